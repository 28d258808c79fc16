//! Gives C any result of the engine as a tree of values.

use ordain::{Error, Record, Value};
use serde::Serialize;

use crate::error::{Status, give};
use crate::pointers::Out;
use crate::value::CValue;

impl From<Record> for CValue {
    fn from(record: Record) -> Self {
        Value::from(record).into()
    }
}

/// Like `give`, for a result that has parts.
pub fn give_record<T: Serialize>(
    out: Out<CValue>,
    body: impl FnOnce() -> Result<T, Error>,
) -> Status {
    give(out, || Ok(Record::of(&body()?).into()))
}

/// Like `give_record`, for a result that holds explanations. They nest as deeply as the rules do,
/// so converting them needs more stack than a caller promises.
pub fn give_deep_record<T: Serialize>(
    out: Out<CValue>,
    body: impl FnOnce() -> Result<T, Error>,
) -> Status {
    give(out, || {
        let result = body()?;
        Ok(ordain::with_large_stack(move || Record::of(&result).into()))
    })
}
