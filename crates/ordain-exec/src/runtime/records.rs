//! The one form in which every binding shows offers, what has come of an action, and tooltips.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Offer, Taken};
use crate::interp::Tooltip;
use crate::value::Value;

/// It is written as `done`, the `outcome`, the `reasons` of a closed offer, and the text of any `fault`.
impl Serialize for Taken {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (outcome, reasons, fault) = match self {
            Self::Done => ("done", &[][..], None),
            Self::NotOffered => ("not-offered", &[][..], None),
            Self::Closed(reasons) => ("closed", &reasons[..], None),
            Self::Faulted(fault) => ("faulted", &[][..], Some(fault.to_string())),
        };
        let mut record = serializer.serialize_struct("Taken", 4)?;
        record.serialize_field("done", &matches!(self, Self::Done))?;
        record.serialize_field("outcome", outcome)?;
        record.serialize_field("reasons", reasons)?;
        record.serialize_field("fault", &fault)?;
        record.end()
    }
}

/// Returns the JSON form of a record with one part given as it is, since JSON has an id in place of
/// each entity.
fn with_entities(record: &impl Serialize, name: &str, part: Value) -> Value {
    let mut whole = Value::from(Value::from_serde(record));
    if let Value::Object(parts) = &mut whole
        && let Some((_, own)) = parts.iter_mut().find(|(own, _)| own == name)
    {
        *own = part;
    }
    whole
}

/// The object is the offer's JSON form, but its `args` keep their entities.
impl From<&Offer> for Value {
    fn from(offer: &Offer) -> Self {
        with_entities(offer, "args", Self::List(offer.args.clone()))
    }
}

/// The object is the tooltip's JSON form, but its `value` keeps its entities.
impl From<&Tooltip> for Value {
    fn from(tooltip: &Tooltip) -> Self {
        with_entities(tooltip, "value", tooltip.value.clone())
    }
}

/// The object is the JSON form.
impl From<&Taken> for Value {
    fn from(taken: &Taken) -> Self {
        Self::from_serde(taken).into()
    }
}
