//! Static types.

use std::sync::Arc;

use ecow::EcoString;

use crate::{EnumId, KindId, Schema};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Bool,
    Text,
    /// A place on a hex map, held as a list of its two coordinates.
    Loc,
    /// An object from the host, held as a list of its fields' values. The pointer is thin, as every
    /// node has a type, and nodes of over 128 bytes are much slower to move.
    Record(Arc<Vec<(EcoString, Type)>>),
    /// A value from the host that has no one type: a list whose elements differ, or a field in which
    /// the objects of a list do. It is only carried along.
    Mixed,
    /// A value of a dynamically typed dialect, which tells its type as it runs. Only the row evaluator meets it.
    Any,
    Enum(EnumId),
    /// An entity of this kind, or none.
    Entity(KindId),
    List(Arc<Type>),
    /// What a search among values that cannot be none gives, held as a list of one or no element.
    Maybe(Arc<Type>),
    /// The literal `none`, before it meets a kind.
    None,
    /// The element of an empty list. It fits everywhere, as no such value exists.
    Nothing,
    /// The type of a mistake that has been reported. It fits everywhere, so that none follows from it.
    Error,
}

impl Type {
    pub fn list(element: Type) -> Type {
        if element == Type::Error { element } else { Type::List(Arc::new(element)) }
    }

    /// Whether a value is one number or one word, which the batch evaluator can hold in a lane.
    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Number | Self::Bool | Self::Enum(_) | Self::Entity(_) | Self::None)
    }

    pub fn kind(&self) -> Option<KindId> {
        if let Self::Entity(kind) = self { Some(*kind) } else { None }
    }

    /// The place and type of a field of an object.
    pub fn part(&self, name: &str) -> Option<(usize, &Type)> {
        let Self::Record(parts) = self else { return None };
        parts.iter().enumerate().find(|(_, (part, _))| part == name).map(|(at, (_, ty))| (at, ty))
    }

    /// The kind of the entities in a value, through any lists.
    pub fn held_kind(&self) -> Option<KindId> {
        match self {
            Self::List(inner) | Self::Maybe(inner) => inner.held_kind(),
            _ => self.kind(),
        }
    }

    /// Whether a value is a number, or holds some through any lists.
    pub(crate) fn holds_numbers(&self) -> bool {
        match self {
            Self::List(inner) | Self::Maybe(inner) => inner.holds_numbers(),
            _ => *self == Self::Number,
        }
    }

    /// Whether a value holds an object from the host, through any lists.
    pub fn holds_record(&self) -> bool {
        match self {
            Self::List(inner) | Self::Maybe(inner) => inner.holds_record(),
            _ => matches!(self, Self::Record(_)),
        }
    }

    /// Whether it is, or holds, an `any`.
    pub fn is_untyped(&self) -> bool {
        match self {
            Self::List(inner) | Self::Maybe(inner) => inner.is_untyped(),
            _ => *self == Self::Any,
        }
    }

    /// How many lists deep it is.
    pub(crate) fn depth(&self) -> u32 {
        if let Self::List(inner) | Self::Maybe(inner) = self { 1 + inner.depth() } else { 0 }
    }

    /// Whether a value of this type is also one of `wanted`, just as it is.
    pub(crate) fn fits(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            (Self::Error | Self::Nothing, _) | (_, Self::Error) | (Self::None, Self::Entity(_)) => {
                true
            }
            (Self::List(a), Self::List(b)) | (Self::Maybe(a), Self::Maybe(b)) => a.fits(b),
            _ => self == wanted,
        }
    }

    /// As it is written in a declaration.
    pub fn name(&self, schema: &Schema) -> String {
        match self {
            Self::Number => "number".into(),
            Self::Bool => "bool".into(),
            Self::Text => "text".into(),
            Self::Loc => "loc".into(),
            Self::Record(_) => "object".into(),
            Self::Mixed => "mixed list".into(),
            Self::Any => "any".into(),
            Self::Enum(id) => schema[*id].name.to_string(),
            Self::Entity(id) => schema[*id].name.to_string(),
            Self::List(element) => format!("[{}]", element.name(schema)),
            Self::Maybe(inner) => inner.name(schema),
            Self::None => "none".into(),
            Self::Nothing | Self::Error => "…".into(),
        }
    }

    /// As a message names it: "a number".
    pub fn describe(&self, schema: &Schema) -> String {
        match self {
            Self::Text | Self::None => self.name(schema),
            Self::Number | Self::Bool | Self::Loc => format!("a {}", self.name(schema)),
            Self::Record(_) => "an object".into(),
            Self::Mixed => "a list whose elements have different types".into(),
            Self::Enum(_) => format!("a member of `{}`", self.name(schema)),
            Self::Entity(_) => format!("an entity of `{}`", self.name(schema)),
            Self::List(element) if **element == Self::Nothing => "a list".into(),
            Self::List(element) => format!("a list of `{}`", element.name(schema)),
            Self::Maybe(inner) => inner.describe(schema),
            Self::Any | Self::Nothing | Self::Error => "a value".into(),
        }
    }
}
