//! Writes JSON that keeps the order of its keys, formats numbers as the rules language does, and
//! escapes terminal control characters.

use std::{fmt, io};

use ordain::{Record, Value, World, format_number};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use serde_json::value::{RawValue, to_raw_value};

/// A JSON value, which displays on one line. Unlike a `serde_json::Value`, it keeps the order of
/// its keys.
pub enum Json {
    Null,
    Bool(bool),
    Whole(i128),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
    /// JSON that `serde_json` made from a result of the library or a kit. Its numbers keep
    /// `serde_json`'s format, so they match what any other host gets.
    Serialized(Box<RawValue>),
}

impl Json {
    pub fn serialized(value: &impl Serialize) -> Self {
        to_raw_value(value).map_or(Self::Null, Self::Serialized)
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<Json>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn object<'a>(parts: impl IntoIterator<Item = (&'a str, Json)>) -> Self {
        Self::Object(parts.into_iter().map(|(name, part)| (name.into(), part)).collect())
    }

    /// Converts a value to JSON. An entity is written as its key, or as its id if it has no key.
    pub fn value(value: &Value, world: &World) -> Self {
        Self::value_in(value, Some(world))
    }

    pub fn value_in(value: &Value, world: Option<&World>) -> Self {
        let inner = |value| Self::value_in(value, world);
        match value {
            Value::Number(number) => (*number).into(),
            Value::Bool(truth) => (*truth).into(),
            Value::Text(text) => text.as_str().into(),
            Value::Entity(entity) => match world.and_then(|world| world.key(*entity)) {
                Some(key) => Self::value_in(&key, None),
                None => entity.id().into(),
            },
            Value::List(items) => Self::list(items.iter().map(inner)),
            Value::Object(parts) => {
                Self::object(parts.iter().map(|(name, part)| (name.as_str(), inner(part))))
            }
            _ => Self::Null,
        }
    }

    /// Converts a record that holds values. Its entities are written as in [`value`](Self::value).
    pub fn record(record: &impl Serialize, world: &World) -> Self {
        let mut json = Self::value(&Record::of(record).into(), world);
        if let Self::Object(parts) = &mut json {
            parts.retain(|(key, _)| key != "display");
        }
        json
    }

    /// Renames a key of an object.
    pub fn renamed(mut self, old: &str, new: &str) -> Self {
        if let Self::Object(parts) = &mut self {
            parts.iter_mut().filter(|(key, _)| key == old).for_each(|(key, _)| *key = new.into());
        }
        self
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Json {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<u64> for Json {
    fn from(number: u64) -> Self {
        Self::Whole(number.into())
    }
}

impl From<i64> for Json {
    fn from(number: i64) -> Self {
        Self::Whole(number.into())
    }
}

impl From<bool> for Json {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<usize> for Json {
    fn from(number: usize) -> Self {
        Self::Whole(number as i128)
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(truth) => truth.serialize(out),
            Self::Whole(number) => number.serialize(out),
            Self::Number(number) => number.serialize(out),
            Self::Text(text) => text.serialize(out),
            Self::List(items) => items.serialize(out),
            Self::Object(parts) => out.collect_map(parts.iter().map(|(name, part)| (name, part))),
            Self::Serialized(raw) => raw.serialize(out),
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = Vec::new();
        let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, ForTerminal);
        self.serialize(&mut serializer).map_err(|_| fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(&bytes))
    }
}

/// A compact JSON formatter that writes numbers as the rules language does, and also escapes the
/// characters that could control a terminal.
struct ForTerminal;

impl Formatter for ForTerminal {
    fn write_f64<W: io::Write + ?Sized>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        out.write_all(format_number(number).as_bytes())
    }

    fn write_string_fragment<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        for c in text.chars() {
            if is_obeyed(c) {
                write!(out, "\\u{:04x}", u32::from(c))?;
            } else {
                out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(())
    }

    /// Escapes terminal control characters in JSON that is already serialized. They can occur only
    /// inside its strings, so escaping all of them is safe.
    fn write_raw_fragment<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        json: &str,
    ) -> io::Result<()> {
        self.write_string_fragment(out, json)
    }
}

/// Returns whether a terminal may act on `c` although JSON does not escape it: DEL, the C1
/// controls, the Unicode line and paragraph separators, and the bidirectional controls.
fn is_obeyed(c: char) -> bool {
    matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_the_languages_unless_a_result_serializes_itself() {
        let numbers = Json::list([1.0, -0.0, 1e20, 1e21, 1e-7, f64::NAN]);
        assert_eq!(numbers.to_string(), "[1,0,100000000000000000000,1e21,1e-7,null]");
        assert_eq!(Json::list([Json::serialized(&1.0)]).to_string(), "[1.0]");
        assert_eq!(Json::from(u64::MAX).to_string(), "18446744073709551615");
    }

    #[test]
    fn keys_keep_their_order_and_no_control_is_let_through() {
        let text = "é\u{1b}\u{9b}\u{202e}";
        let object = Json::object([(text, text.into()), ("a", Json::serialized(&[text]))]);
        let escaped = r#""é\u001b\u009b\u202e""#;
        assert_eq!(object.to_string(), format!(r#"{{{escaped}:{escaped},"a":[{escaped}]}}"#));
    }
}
