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

/// How the evaluators hold a value of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repr {
    Number,
    /// A bool, a member of an enum, or the slot of an entity.
    Word,
    /// A whole `Datum`, which fits in no lane.
    Other,
}

/// The types that a declared field can have. Code that stores, saves or compares fields matches on
/// this, so that the compiler lists what a new type of field needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageClass {
    Number,
    Bool,
    Text,
    Enum(EnumId),
    Link(KindId),
    /// A list or a set, whose elements have one of the other classes.
    List,
}

impl Type {
    pub fn list(element: Type) -> Type {
        if element == Type::Error { element } else { Type::List(Arc::new(element)) }
    }

    #[inline]
    pub fn repr(&self) -> Repr {
        match self {
            Self::Number => Repr::Number,
            Self::Bool | Self::Enum(_) | Self::Entity(_) | Self::None => Repr::Word,
            Self::Text
            | Self::Loc
            | Self::Record(_)
            | Self::Mixed
            | Self::Any
            | Self::List(_)
            | Self::Maybe(_)
            | Self::Nothing
            | Self::Error => Repr::Other,
        }
    }

    /// None if no declared field can have this type, and for a mistake.
    #[inline]
    pub fn storage_class(&self) -> Option<StorageClass> {
        match self {
            Self::Number => Some(StorageClass::Number),
            Self::Bool => Some(StorageClass::Bool),
            Self::Text => Some(StorageClass::Text),
            Self::Enum(id) => Some(StorageClass::Enum(*id)),
            Self::Entity(kind) => Some(StorageClass::Link(*kind)),
            Self::List(_) => Some(StorageClass::List),
            Self::Loc
            | Self::Record(_)
            | Self::Mixed
            | Self::Any
            | Self::Maybe(_)
            | Self::None
            | Self::Nothing
            | Self::Error => None,
        }
    }

    /// The type of the elements, for a list or for what a search gives.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::List(element) | Self::Maybe(element) => Some(element),
            Self::Number
            | Self::Bool
            | Self::Text
            | Self::Loc
            | Self::Record(_)
            | Self::Mixed
            | Self::Any
            | Self::Enum(_)
            | Self::Entity(_)
            | Self::None
            | Self::Nothing
            | Self::Error => None,
        }
    }

    /// The type that is left when all lists around it are taken away.
    fn innermost(&self) -> &Type {
        self.element().map_or(self, Self::innermost)
    }

    /// Whether a value is one number or one word, which the batch evaluator can hold in a lane.
    pub fn is_scalar(&self) -> bool {
        self.repr() != Repr::Other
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
        self.innermost().kind()
    }

    /// Whether a value is a number, or holds some through any lists.
    pub(crate) fn holds_numbers(&self) -> bool {
        *self.innermost() == Self::Number
    }

    /// Whether a value holds an object from the host, through any lists.
    pub fn holds_record(&self) -> bool {
        matches!(self.innermost(), Self::Record(_))
    }

    /// Whether it is, or holds, an `any`.
    pub fn is_untyped(&self) -> bool {
        *self.innermost() == Self::Any
    }

    /// How many lists deep it is.
    pub(crate) fn depth(&self) -> u32 {
        self.element().map_or(0, |element| 1 + element.depth())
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
