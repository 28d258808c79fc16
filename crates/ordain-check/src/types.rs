//! Static types.

use std::sync::Arc;

use ecow::EcoString;

use crate::{EnumId, KindId, Schema};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Bool,
    Text,
    /// A location on a hex map, held as a list of its two coordinates.
    Loc,
    /// An object from the host, held as a list of its fields' values. `Arc<Vec<_>>` is a thin
    /// pointer, which keeps `Type` small: every tree node has a type, and nodes over 128 bytes move
    /// much more slowly.
    Record(Arc<Vec<(EcoString, Type)>>),
    /// A host value with no single type: a list whose elements differ in type, or a field whose
    /// type differs between the objects of a list. A formula can only pass such a value along.
    Mixed,
    /// A value of a dynamically typed dialect, whose type is known only at run time. Only the row
    /// evaluator handles it.
    Any,
    Enum(EnumId),
    /// An entity of this kind, or none.
    Entity(KindId),
    List(Arc<Type>),
    /// The result of a search such as `find` over values that cannot be none, such as numbers. It
    /// is held as a list of zero or one elements.
    Maybe(Arc<Type>),
    /// The type of the literal `none`, before it is coerced to an entity of some kind.
    None,
    /// The element type of an empty list. It is compatible with every type, as no such value
    /// exists.
    Nothing,
    /// The type of an expression whose error has been reported. It is compatible with every type,
    /// so that the error does not cascade.
    Error,
}

/// How the evaluators hold a value of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repr {
    Number,
    /// A bool, a member of an enum, or the slot of an entity.
    Word,
    /// Any other value. It is held as a `Datum`, which does not fit in a SIMD lane.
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

    /// Returns how a field of this type is stored, or `None` if no declared field can have this
    /// type, which includes `Error`.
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

    /// Whether this is the result of a search among the members of an enum.
    pub fn is_optional_member(&self) -> bool {
        matches!(self, Self::Maybe(inner) if matches!(**inner, Self::Enum(_)))
    }

    /// Returns the element type of a `List` or a `Maybe`.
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

    /// Returns the type inside all levels of `List` and `Maybe`.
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

    /// Returns the index and type of the field `name`, if this type is a `Record` that has it.
    pub fn part(&self, name: &str) -> Option<(usize, &Type)> {
        let Self::Record(parts) = self else { return None };
        parts.iter().enumerate().find(|(_, (part, _))| part == name).map(|(at, (_, ty))| (at, ty))
    }

    /// Returns the kind of an entity type, or of the entities in a list nested to any depth.
    pub fn held_kind(&self) -> Option<KindId> {
        self.innermost().kind()
    }

    /// Whether this type is a number, or a list of numbers nested to any depth.
    pub(crate) fn holds_numbers(&self) -> bool {
        *self.innermost() == Self::Number
    }

    /// Whether this type is a host object, or a list of them nested to any depth.
    pub fn holds_record(&self) -> bool {
        matches!(self.innermost(), Self::Record(_))
    }

    /// Whether this type is `any`, or a list of `any` nested to any depth.
    pub fn is_untyped(&self) -> bool {
        *self.innermost() == Self::Any
    }

    /// Returns the number of list levels in this type: 0 for `number`, 2 for `[[number]]`.
    pub(crate) fn depth(&self) -> u32 {
        self.element().map_or(0, |element| 1 + element.depth())
    }

    /// Whether a value of this type can be used as a `wanted` without conversion.
    pub(crate) fn fits(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            (Self::Error | Self::Nothing, _) | (_, Self::Error) | (Self::None, Self::Entity(_)) => {
                true
            }
            (Self::List(a), Self::List(b)) | (Self::Maybe(a), Self::Maybe(b)) => a.fits(b),
            _ => self == wanted,
        }
    }

    /// Returns the type's name as a declaration writes it.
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

    /// Returns a phrase that describes the type in a diagnostic, such as "a number".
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
