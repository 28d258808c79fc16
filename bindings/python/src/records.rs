//! Gives Python any result of the engine, as the classes of `ordain._records`.

use ordain::{Record, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;

use crate::convert::{Kinds, to_python};
use crate::report::{Object, Result, record};

/// The records that are dicts in the shape of their JSON, where a whole number is an `int`.
const LIKE_JSON: [&str; 2] = ["Explanation", "Change"];

pub fn result(
    py: Python,
    result: &(impl Serialize + ?Sized),
    kinds: &impl Kinds,
) -> Result<Object> {
    convert(py, &Record::of(result), kinds)
}

pub fn convert(py: Python, record: &Record, kinds: &impl Kinds) -> Result<Object> {
    Converter { py, kinds, is_like_json: false }.any(record)
}

struct Converter<'a, K> {
    py: Python<'a>,
    kinds: &'a K,
    is_like_json: bool,
}

impl<K: Kinds> Converter<'_, K> {
    fn any(&self, whole: &Record) -> Result<Object> {
        let py = self.py;
        Ok(match whole {
            Record::Absent => py.None(),
            Record::Count(count) => count.into_py_any(py)?,
            Record::Value(Value::Number(number)) if self.is_like_json && is_whole(*number) => {
                (*number as i64).into_py_any(py)?
            }
            Record::Value(value) => to_python(py, value, self.kinds)?,
            Record::List(items) => {
                items.iter().map(|it| self.any(it)).collect::<Result<Vec<_>>>()?.into_py_any(py)?
            }
            Record::Map(parts) => self.dict(parts)?,
            Record::Struct(name, fields) => {
                let is_like_json = self.is_like_json || LIKE_JSON.contains(name);
                record(py, "build", (*name, Converter { is_like_json, ..*self }.dict(fields)?))?
            }
        })
    }

    fn dict(&self, parts: &[(impl AsRef<str>, Record)]) -> Result<Object> {
        let dict = PyDict::new(self.py);
        for (name, part) in parts {
            dict.set_item(name.as_ref(), self.any(part)?)?;
        }
        Ok(dict.into_any().unbind())
    }
}

fn is_whole(number: f64) -> bool {
    number.trunc() == number && number.abs() <= (1_u64 << 53) as f64
}
