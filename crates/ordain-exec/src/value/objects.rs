//! Tracks the host's objects during one evaluation of an untyped formula.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_builtins::{Cause, Datum, Limit, Meter, Object as Held};
use ordain_syntax::{Span, nearest};

use super::Value;
use super::input::{Given, Object};
use crate::Map;

/// Lets running code read and export the host's objects. The trait hides their lifetime.
pub trait Objects {
    fn member(
        &self,
        object: &Datum,
        name: &EcoString,
        span: Span,
        meter: &mut Meter,
    ) -> Result<Datum, Cause>;
    fn export(&self, value: &Datum, meter: &mut Meter) -> Result<Value, Cause>;
}

/// Used by typed code, to which the host lends no objects.
impl Objects for () {
    fn member(
        &self,
        object: &Datum,
        name: &EcoString,
        span: Span,
        meter: &mut Meter,
    ) -> Result<Datum, Cause> {
        Loans::default().member(object, name, span, meter)
    }

    fn export(&self, value: &Datum, meter: &mut Meter) -> Result<Value, Cause> {
        Loans::default().export(value, meter)
    }
}

#[derive(Default)]
pub struct Loans<'a> {
    lent: RefCell<Vec<&'a dyn Object>>,
    /// The objects seen so far, by address and type, so that one reached twice equals itself.
    known: RefCell<Map<(usize, &'static str), Datum>>,
    pub unknown: RefCell<BTreeMap<Span, Unknown>>,
}

/// A name that a formula read but that does not exist.
pub struct Unknown {
    pub name: EcoString,
    pub is_null: bool,
    /// Whether the name was looked up on an object. If so, `nearest` is its most similar field
    /// name.
    pub is_field: bool,
    pub nearest: Option<String>,
}

/// Converts a host value to a value of type `any`, or returns why that is impossible.
pub fn untyped(value: &Value, depth: u32) -> Result<Datum, String> {
    let inner = |value| untyped(value, deeper(depth)?);
    match value {
        Value::None => Ok(Datum::NULL),
        Value::Number(number) if f64::from(*number as i32) == *number => Ok(Datum::Number(*number)),
        Value::Number(number) => Err(format!("{number} is no 32-bit integer")),
        Value::Bool(truth) => Ok(Datum::Number((*truth).into())),
        Value::Text(text) => Ok(text.as_str().into()),
        Value::Entity(_) => Err("an entity cannot be a value of this dialect".into()),
        Value::List(items) => items.iter().map(inner).collect(),
        Value::Object(_) if let Some((x, y)) = value.as_loc() => Ok(Held::Loc(x, y).into()),
        Value::Object(parts) => {
            let parts = parts.iter().map(|(name, part)| Ok((name.into(), inner(part)?)));
            Ok(Held::Record(parts.collect::<Result<_, String>>()?).into())
        }
    }
}

pub fn deeper(depth: u32) -> Result<u32, String> {
    let most = Datum::MOST_DEPTH / 2;
    if depth < most { Ok(depth + 1) } else { Err(format!("it nests more than {most} levels deep")) }
}

impl<'a> Loans<'a> {
    /// Converts an input to a value of type `any`. Objects are not copied: their fields are read
    /// from the host on demand.
    pub(crate) fn import(&self, given: Given<'a>, depth: u32) -> Result<Datum, String> {
        let place = if let Given::Borrowed(value) = given { value.as_loc() } else { None };
        match given.opened() {
            Given::Owned(value) => untyped(&value, depth),
            Given::Borrowed(value) => untyped(value, depth),
            Given::List(items) => {
                items.into_iter().map(|item| self.import(item.0, deeper(depth)?)).collect()
            }
            Given::Object(object) => {
                let identity = (std::ptr::from_ref(object).addr(), object.type_name());
                let mut lent = self.lent.borrow_mut();
                let lend = || {
                    lent.push(object);
                    place.map_or(Held::Lent(lent.len() - 1), |(x, y)| Held::Loc(x, y)).into()
                };
                Ok(self.known.borrow_mut().entry(identity).or_insert_with(lend).clone())
            }
        }
    }

    fn field(&self, object: &Held, name: &str, meter: &mut Meter) -> Result<Option<Datum>, Cause> {
        Ok(match (object, name) {
            (Held::Loc(x, _), "x") => Some(Datum::Number(*x)),
            (Held::Loc(_, y), "y") => Some(Datum::Number(*y)),
            (Held::Loc(x, y), "valid") => Some(Datum::Number((*x >= 0.0 && *y >= 0.0).into())),
            (Held::Assignment(name, _), "name") => Some(Datum::Text(name.clone())),
            (Held::Assignment(_, value), "value") => Some(value.clone()),
            (Held::Record(parts), _) => {
                parts.iter().find(|(own, _)| own == name).map(|(_, part)| part.clone())
            }
            (Held::Lent(index), _) => {
                let object = self.lent.borrow()[*index];
                let Some(given) = object.get(name) else { return Ok(None) };
                let refuse = |why| Cause::Host(eco_format!("cannot read `{name}`: {why}"));
                Some(meter.admit(self.import(given.0, 0).map_err(refuse)?)?)
            }
            _ => None,
        })
    }

    fn names<'o>(&self, object: &'o Held) -> Vec<&'o str>
    where
        'a: 'o,
    {
        match object {
            Held::Loc(..) => vec!["x", "y"],
            Held::Assignment(..) => vec!["name", "value"],
            Held::Record(parts) => parts.iter().map(|(name, _)| name.as_str()).collect(),
            Held::Lent(index) => self.lent.borrow()[*index].names(),
        }
    }

    /// Converts `value` to a host value. `within` holds the enclosing objects, with `None` for each
    /// enclosing list. An object that occurs inside itself is exported with no fields.
    fn export_within(
        &self,
        value: &Datum,
        meter: &mut Meter,
        within: &mut Vec<Option<*const Held>>,
    ) -> Result<Value, Cause> {
        meter.charge(2 * Meter::ELEMENT + value.text().len() as u64)?;
        if within.len() > 2 * Datum::MOST_DEPTH as usize {
            return Err(Limit::ValueDepth.into());
        }
        let own = if let Datum::Object(object) = value { Some(Arc::as_ptr(object)) } else { None };
        let is_cycle = own.is_some() && within.contains(&own);
        within.push(own);
        let exported = match value {
            Datum::Number(number) => Value::Number(number + 0.0),
            Datum::Word(_) => Value::None,
            Datum::Text(text) => Value::Text(text.into()),
            Datum::List(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.export_within(item, meter, within))
                    .collect::<Result<_, _>>()?,
            ),
            Datum::Object(object) => {
                let mut parts = Vec::new();
                for name in self.names(object).into_iter().filter(|_| !is_cycle) {
                    if let Some(field) = self.field(object, name, meter)? {
                        parts.push((name.into(), self.export_within(&field, meter, within)?));
                    }
                }
                Value::Object(parts)
            }
        };
        within.pop();
        Ok(exported)
    }
}

impl Objects for Loans<'_> {
    fn member(
        &self,
        value: &Datum,
        name: &EcoString,
        span: Span,
        meter: &mut Meter,
    ) -> Result<Datum, Cause> {
        let object = if let Datum::Object(object) = value { Some(&**object) } else { None };
        match object.map(|object| self.field(object, name, meter)).transpose()? {
            Some(Some(field)) => return Ok(field),
            Some(None) if name == "self" => return Ok(value.clone()),
            _ => {}
        }
        let is_null = matches!(object, Some(Held::Loc(..)));
        self.unknown.borrow_mut().entry(span).or_insert_with(|| Unknown {
            name: name.clone(),
            is_null,
            is_field: object.is_some(),
            nearest: object.and_then(|object| nearest(name, self.names(object))).map(String::from),
        });
        Ok(if is_null { Datum::NULL } else { Datum::Number(0.0) })
    }

    fn export(&self, value: &Datum, meter: &mut Meter) -> Result<Value, Cause> {
        self.export_within(value, meter, &mut Vec::new())
    }
}
