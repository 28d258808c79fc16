//! Writes JSON with its keys in order, numbers as the language shows them, and nothing that a
//! terminal would obey.

use std::fmt;

use ordain::{Diagnostic, Value, World, format_number};

/// A JSON value, already written, on one line.
pub struct Json(String);

impl Json {
    pub fn null() -> Self {
        Self("null".into())
    }

    pub fn serialized(value: &impl serde::Serialize) -> Self {
        let Ok(text) = serde_json::to_string(value) else { return Self::null() };
        // JSON lets these through: DEL, the C1 controls, two line breaks and the marks that reorder text.
        let is_obeyed = |c| matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let mut safe = String::with_capacity(text.len() + 2);
        for c in text.chars() {
            if is_obeyed(c) { safe += &format!("\\u{:04x}", u32::from(c)) } else { safe.push(c) }
        }
        Self(safe)
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<Json>>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| item.into().0).collect();
        Self(format!("[{}]", items.join(",")))
    }

    pub fn object<'a>(parts: impl IntoIterator<Item = (&'a str, Json)>) -> Self {
        let parts = parts.into_iter().map(|(name, part)| format!("{}:{part}", Self::from(name)));
        Self(format!("{{{}}}", parts.collect::<Vec<_>>().join(",")))
    }

    /// An entity is written as its key, or else its id.
    pub fn value(value: &Value, world: &World) -> Self {
        Self::value_in(value, Some(world))
    }

    pub fn value_in(value: &Value, world: Option<&World>) -> Self {
        let inner = |value| Self::value_in(value, world);
        match value {
            Value::Number(number) => (*number).into(),
            Value::Bool(truth) => Self(truth.to_string()),
            Value::Text(text) => text.as_str().into(),
            Value::Entity(entity) => match world.and_then(|world| world.key(*entity)) {
                Some(key) => Self::value_in(&key, None),
                None => entity.id().into(),
            },
            Value::List(items) => Self::list(items.iter().map(inner)),
            Value::Object(parts) => {
                Self::object(parts.iter().map(|(name, part)| (name.as_str(), inner(part))))
            }
            _ => Self::null(),
        }
    }

    pub fn diagnostic(diagnostic: &Diagnostic) -> Self {
        Self::object([
            ("severity", diagnostic.severity().to_string().as_str().into()),
            ("code", diagnostic.code().into()),
            ("message", diagnostic.message().into()),
            ("file", diagnostic.file().into()),
            ("line", diagnostic.line().into()),
            ("column", diagnostic.column().into()),
            ("hints", Self::list(diagnostic.hints().iter().map(String::as_str))),
        ])
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::serialized(&text)
    }
}

impl From<f64> for Json {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self(format_number(number)) } else { Self::null() }
    }
}

impl From<u64> for Json {
    fn from(number: u64) -> Self {
        Self(number.to_string())
    }
}

impl From<i64> for Json {
    fn from(number: i64) -> Self {
        Self(number.to_string())
    }
}

impl From<bool> for Json {
    fn from(truth: bool) -> Self {
        Self(truth.to_string())
    }
}

impl From<usize> for Json {
    fn from(number: usize) -> Self {
        Self(number.to_string())
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(Self::null, Into::into)
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
