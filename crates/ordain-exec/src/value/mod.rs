//! Values as the host sees them. They refer to entities by id and not by slot, so they stay valid
//! as the world changes.

mod input;
mod objects;
#[cfg(feature = "serde")]
mod serde;
pub mod tagged;

pub(crate) use input::Given;
pub use input::{Input, Object};
pub use objects::{Loans, Objects, Unknown, deeper, untyped};

/// A handle to an entity. It stays valid across ticks, clones and saves, and never comes to refer
/// to another entity. A handle to an item expires under rules that give its content other items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Entity {
    /// A hash of the name of the entity's kind, which stays valid when kinds are added or removed.
    pub(crate) tag: u32,
    pub(crate) id: u32,
}

impl Entity {
    /// The entity's `id`: a whole number from 1 within its kind.
    pub fn id(self) -> u64 {
        self.id.into()
    }

    /// Returns the handle as one number, for use in bindings. The low 32 bits are the id.
    pub fn to_bits(self) -> u64 {
        u64::from(self.tag) << 32 | self.id()
    }

    /// Rebuilds a handle from the result of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self { tag: (bits >> 32) as u32, id: bits as u32 }
    }
}

/// Any value that passes between rules and the host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An empty link, or a search that found nothing.
    None,
    /// A number, always finite when it comes from rules.
    Number(f64),
    /// `true` or `false`.
    Bool(bool),
    /// Text, or the name of an enum member.
    Text(String),
    /// An entity.
    Entity(Entity),
    /// A list. A `loc` is the list of its two coordinates.
    List(Vec<Value>),
    /// Named values, which a formula reads as `input.name`. Only the host makes these.
    Object(Vec<(String, Value)>),
}

/// A message from the rules to the host.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(::serde::Serialize),
    serde(tag = "type", rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Message {
    /// The message of a `log "text"` statement.
    #[non_exhaustive]
    Log {
        /// The tick in which it was logged.
        tick: u64,
        /// The text. It comes from rules, so escape it before showing it.
        text: String,
    },
    /// The message of an `emit name(args)` statement.
    #[non_exhaustive]
    Emit {
        /// The tick in which it was emitted.
        tick: u64,
        /// The name after `emit`.
        name: String,
        /// The values of the arguments.
        args: Vec<Value>,
    },
    /// An event that has a title has happened.
    #[non_exhaustive]
    Event {
        /// The tick in which it happened.
        tick: u64,
        /// The name of the event.
        name: String,
        /// The entity that the event happened to, or `None` for an event of the whole world.
        #[cfg_attr(feature = "serde", serde(serialize_with = "as_value"))]
        entity: Option<Entity>,
        /// The event's title. It comes from rules, so escape it before showing it.
        title: String,
        /// The name of the option that was drawn. `None` if the host chooses, or no option was
        /// open.
        option: Option<String>,
    },
}

impl Value {
    /// Returns the number, or `None` for any other variant.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Returns the bool, or `None` for any other variant.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    /// Returns the text or the enum member's name, or `None` for any other variant.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Returns the entity, or `None` for any other variant.
    pub fn as_entity(&self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(*entity) } else { None }
    }

    /// Returns the elements of a list, or `None` for any other variant.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// Returns `(x, y)` if the value is a location: an object with just the integers `x` and `y`.
    pub fn as_loc(&self) -> Option<(f64, f64)> {
        let Self::Object(parts) = self else { return None };
        let part = |name| {
            parts
                .iter()
                .find(|(own, _)| own == name)?
                .1
                .as_number()
                .filter(|n| f64::from(*n as i32) == *n)
        };
        if parts.len() == 2 { part("x").zip(part("y")) } else { None }
    }

    /// Returns an estimate of the bytes of memory that the value takes.
    pub(crate) fn bytes(&self) -> u64 {
        let inside = match self {
            Self::Text(text) => text.len() as u64,
            Self::List(items) => items.iter().map(Self::bytes).sum(),
            Self::Object(parts) => {
                parts.iter().map(|(name, part)| name.len() as u64 + part.bytes()).sum()
            }
            _ => 0,
        };
        inside + 32
    }

    pub(crate) fn describe(&self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Number(number) if !number.is_finite() => "a number that is not finite",
            Self::Number(_) => "a number",
            Self::Bool(_) => "a bool",
            Self::Text(_) => "text",
            Self::Entity(_) => "an entity",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }
}

macro_rules! value_from {
    ($($from:ty => |$name:ident| $value:expr,)*) => {$(
        impl From<$from> for Value {
            fn from($name: $from) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    f64 => |number| Self::Number(number),
    i32 => |number| Self::Number(number.into()),
    u32 => |number| Self::Number(number.into()),
    bool => |truth| Self::Bool(truth),
    &str => |text| Self::Text(text.into()),
    String => |text| Self::Text(text),
    Entity => |entity| Self::Entity(entity),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Serializes a field as its `Value`, so that a whole number has no decimal point, and an empty link
/// is the rules' `none`.
#[cfg(feature = "serde")]
pub(crate) fn as_value<S: ::serde::Serializer>(
    field: &(impl Copy + Into<Value>),
    to: S,
) -> Result<S::Ok, S::Error> {
    ::serde::Serialize::serialize(&(*field).into(), to)
}
