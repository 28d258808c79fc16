//! Values as the host sees them. They hold no slots, so they stay true as the world changes.

mod input;
mod objects;
#[cfg(feature = "serde")]
mod serde;
pub mod tagged;

pub(crate) use input::Given;
pub use input::{Input, Object};
pub use objects::{Loans, Objects, Unknown, deeper, untyped};

/// A handle to an entity. It stays valid across ticks, clones and saves, and never names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Entity {
    /// A hash of its kind's name, which holds when other kinds come and go.
    pub(crate) tag: u32,
    pub(crate) id: u32,
}

impl Entity {
    /// The entity's `id`: a whole number from 1 within its kind.
    pub fn id(self) -> u64 {
        self.id.into()
    }

    /// The handle as one number, for another language to hold. Its low 32 bits are the id.
    pub fn to_bits(self) -> u64 {
        u64::from(self.tag) << 32 | self.id()
    }

    /// The handle that [`to_bits`](Self::to_bits) described.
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

/// What rules tell the host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Message {
    /// From `log "text"`.
    #[non_exhaustive]
    Log {
        /// The tick in which it was logged.
        tick: u64,
        /// The text. It comes from rules, so escape it before showing it.
        text: String,
    },
    /// From `emit name(args)`.
    #[non_exhaustive]
    Emit {
        /// The tick in which it was emitted.
        tick: u64,
        /// The name after `emit`.
        name: String,
        /// The values in the brackets.
        args: Vec<Value>,
    },
    /// An event that has a title has happened.
    #[non_exhaustive]
    Event {
        /// The tick in which it happened.
        tick: u64,
        /// The name of the event.
        name: String,
        /// Whom it is about; none for the whole world.
        entity: Option<Entity>,
        /// Its title. It comes from rules, so escape it before showing it.
        title: String,
        /// The name of the option that was drawn; none if the host chooses, or none was open.
        option: Option<String>,
    },
}

impl Value {
    /// The number, if this is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The bool, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    /// The text or the name of the member, if this is one.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The entity, if this is one.
    pub fn as_entity(&self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(*entity) } else { None }
    }

    /// The elements, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The coordinates, if this is an object of just the integers `x` and `y`: a location.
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

    /// About how much memory it takes.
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
