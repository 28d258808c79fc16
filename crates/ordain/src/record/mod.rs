//! The one form in which results reach the bindings.

mod keys;
mod recorder;

use serde::Serialize;

use self::recorder::Recorder;
use crate::Value;

/// A result of any type, as a tree that a binding to another language converts without knowing the
/// type. Unlike JSON, it keeps the handles of entities, and has the `display` text of each part that
/// has one.
///
/// ```
/// use ordain::{Record, Rules, Value, World};
///
/// let mut world = World::new(&Rules::compile(r#"setup { log "hello" }"#)?, 0)?;
/// let Value::Object(parts) = Record::of(&world.take_messages()[0]).into() else { panic!() };
/// assert_eq!(parts[2], ("text".into(), "hello".into()));
/// # Ok::<(), ordain::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    /// An optional field that has no value. The rules' `none` is a [`Value`](Self::Value) instead.
    Absent,
    /// A whole number that is no value of the rules, such as a count, a line or a tick.
    Count(u64),
    /// A number, a bool, text, an entity or none.
    Value(Value),
    /// A list.
    List(Vec<Record>),
    /// Parts whose names are data, such as those of a game's fields.
    Map(Vec<(String, Record)>),
    /// The name of a type, such as `Diagnostic`, and its fields.
    Struct(&'static str, Vec<(&'static str, Record)>),
}

impl Record {
    /// Converts a result. Inside an explanation an entity is its id, as in JSON.
    ///
    /// # Panics
    ///
    /// If the type's `Serialize` fails, which none of this crate's does.
    pub fn of(result: &(impl Serialize + ?Sized)) -> Self {
        Recorder::default().record(result)
    }

    /// Like [`of`](Self::of), for an editor that leads from a result to what it is about. Diagnostics
    /// and explanations have a `span` in UTF-16 code units, and explanations keep their handles.
    pub fn linked(result: &(impl Serialize + ?Sized)) -> Self {
        Recorder { is_linked: true, ..Recorder::default() }.record(result)
    }

    /// Makes a map from names to texts, such as the hash of each column.
    pub fn texts(pairs: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Self {
        let pairs = pairs.into_iter();
        Self::Map(pairs.map(|(name, it)| (name.to_string(), Self::of(&it.to_string()))).collect())
    }

    /// Adds a field, if this is a struct.
    #[must_use]
    pub fn with(mut self, key: &'static str, field: Self) -> Self {
        if let Self::Struct(_, fields) = &mut self {
            fields.push((key, field));
        }
        self
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Self {
        match record {
            Record::Absent => Self::None,
            Record::Count(count) => Self::Number(count as f64),
            Record::Value(value) => value,
            Record::List(items) => items.into(),
            Record::Map(parts) => object(parts),
            Record::Struct(_, fields) => object(fields),
        }
    }
}

fn object(parts: Vec<(impl Into<String>, Record)>) -> Value {
    Value::Object(parts.into_iter().map(|(name, part)| (name.into(), part.into())).collect())
}
