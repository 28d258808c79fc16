//! Reads the named inputs of formulas from JSON.

use std::collections::BTreeSet;
use std::fmt;

use ordain::{Diagnostic, Error, Source, Value};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// One JSON object, as its names and values in order.
pub fn object(source: &Source) -> Result<Vec<(String, Value)>, Error> {
    if let Value::Object(parts) = value(source, 0)? {
        return Ok(parts);
    }
    let start = source.text().len() - source.text().trim_start().len();
    Err(Diagnostic::error("bad-json", "the inputs must be one JSON object")
        .at(source, start..start + 1)
        .with_hint(r#"give each input a name: {"level": 3, "items": [1, 2]}"#)
        .into())
}

/// The JSON value that fills a source from byte `start` on.
pub fn value(source: &Source, start: usize) -> Result<Value, Diagnostic> {
    let text = &source.text()[start..];
    serde_json::from_str(text).map(|Input(value)| value).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let at = if error.is_eof() { text.trim_end().len() } else { text.floor_char_boundary(at) };
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let found = Diagnostic::error("bad-json", format!("cannot read this JSON: {message}"))
            .at(source, start + at..start + at + 1);
        match hint(message, text, at) {
            Some(hint) => found.with_hint(hint),
            None => found,
        }
    })
}

fn hint(message: &str, text: &str, at: usize) -> Option<&'static str> {
    Some(match text[at..].trim_ascii_end().chars().next() {
        _ if text.trim().is_empty() => r#"expected a value, such as 3, "Ada" or {"level": 3}"#,
        None => "something that was opened is not closed, or a word lacks its double quotes",
        Some('“' | '”' | '‘' | '’' | '\u{a0}') => {
            "type straight quotes and plain spaces: these come from a word processor"
        }
        Some('`') => "remove the Markdown fence around the JSON",
        Some('N' | 'I') if ["NaN", "Infinity"].iter().any(|word| text[at..].starts_with(word)) => {
            "a number must be finite"
        }
        Some('/' | '#') => "JSON has no comments",
        _ => match message {
            "trailing comma" => "remove the comma after the last item",
            "trailing characters" => "there must be one value, and nothing after it",
            "expected value" | "expected ident" | "key must be a string" => {
                "names and text go in double quotes; the only bare words are true, false and null"
            }
            _ => return None,
        },
    })
}

/// Unlike `serde_json::Value`, it keeps the order of names and refuses one that is repeated.
struct Input(Value);

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(InputVisitor).map(Self)
    }
}

struct InputVisitor;

impl<'de> Visitor<'de> for InputVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Input(item)) = list.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let (mut parts, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(name) = object.next_key::<String>()? {
            if !seen.insert(name.clone()) {
                return Err(de::Error::custom(format_args!("`{name}` is given twice")));
            }
            parts.push((name, object.next_value::<Input>()?.0));
        }
        Ok(Value::Object(parts))
    }
}
