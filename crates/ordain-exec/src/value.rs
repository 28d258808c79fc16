//! Values as the host sees them. They hold no slots, so they stay true as the world changes.

use ordain_builtins::native::without_negative_zero;
use ordain_builtins::{Datum, NONE};
use ordain_check::{KindId, Type};
use ordain_world::State;

use crate::{Engine, mixed};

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

    /// The coordinates, if this is an object of just the integers `x` and `y`: a Silver Tree location.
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

    fn describe(&self) -> &'static str {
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

impl Engine {
    /// The handle for an id, which need not be alive.
    pub fn entity(&self, kind: KindId, id: u32) -> Entity {
        Entity { tag: self.tags[kind.index()], id }
    }

    /// The entity in a slot that is not none.
    #[inline]
    pub fn entity_at(&self, state: &State, kind: KindId, slot: u32) -> Entity {
        Entity { tag: self.tags[kind.index()], id: state.ids(kind)[slot as usize] }
    }

    /// The kind of an entity, if these rules have it.
    pub fn kind_of(&self, entity: Entity) -> Option<KindId> {
        self.kinds_by_tag.get(&entity.tag).copied().filter(|&kind| kind != KindId::GLOBALS)
    }

    /// The slot of an entity, if it is alive and of this kind.
    #[inline]
    pub fn slot(&self, state: &State, kind: KindId, entity: Entity) -> Option<u32> {
        if self.tags[kind.index()] == entity.tag { state.slot_of(kind, entity.id) } else { None }
    }

    pub fn export(&self, state: &State, datum: &Datum, ty: &Type) -> Value {
        match (datum, ty) {
            (_, Type::Mixed) => mixed::unpack(datum).into(),
            (Datum::Number(number), _) => Value::Number(without_negative_zero(*number)),
            (Datum::Text(text), _) => Value::Text(text.into()),
            (Datum::Word(word), Type::Bool) => Value::Bool(*word == 1),
            (Datum::Word(word), Type::Enum(id)) => {
                state.schema()[*id].members.get(*word as usize).map(|name| name.as_str()).into()
            }
            (Datum::Word(slot), Type::Entity(kind)) if state.is_alive(*kind, *slot) => {
                self.entity_at(state, *kind, *slot).into()
            }
            (Datum::Word(_) | Datum::Object(_), _) => Value::None,
            (Datum::List(found), Type::Maybe(inner)) => {
                found.first().map(|found| self.export(state, found, inner)).into()
            }
            (Datum::List(items), Type::List(element)) => {
                Value::List(items.iter().map(|item| self.export(state, item, element)).collect())
            }
            (Datum::List(values), Type::Record(parts)) => Value::Object(
                parts
                    .iter()
                    .zip(values)
                    .filter(|((_, ty), value)| *ty != Type::Mixed || !value.list().is_empty())
                    .map(|((name, ty), value)| (name.into(), self.export(state, value, ty)))
                    .collect(),
            ),
            (Datum::List(parts), _) => {
                Value::List(parts.iter().map(|part| Value::Number(part.number())).collect())
            }
        }
    }

    /// Takes a value from the host as one of this type, or says why it is not.
    pub fn import(&self, state: &State, value: &Value, ty: &Type) -> Result<Datum, String> {
        let schema = state.schema();
        match (value, ty) {
            (_, Type::Any) => crate::formula::untyped(value, 0),
            (Value::Number(number), Type::Number) if number.is_finite() => {
                Ok(Datum::Number(*number))
            }
            (Value::Bool(truth), Type::Bool) => Ok((*truth).into()),
            (Value::Text(text), Type::Text) => Ok(text.as_str().into()),
            (Value::Text(name), Type::Enum(id)) => schema[*id]
                .member(name)
                .map(Datum::Word)
                .ok_or_else(|| format!("`{}` has no member `{name}`", schema[*id].name)),
            (Value::None, Type::Entity(_) | Type::None) => Ok(Datum::Word(NONE)),
            (Value::Entity(entity), Type::Entity(kind)) if self.kind_of(*entity) == Some(*kind) => {
                self.slot(state, *kind, *entity)
                    .map(Datum::Word)
                    .ok_or_else(|| format!("{} {} does not exist", schema[*kind].name, entity.id))
            }
            (Value::List(items), Type::List(element)) => {
                items.iter().map(|item| self.import(state, item, element)).collect()
            }
            (Value::List(parts), Type::Loc) if parts.len() == 2 => {
                self.import(state, value, &Type::list(Type::Number))
            }
            (_, Type::Mixed) => mixed::pack(value, 0),
            (Value::Object(given), Type::Record(parts)) => {
                let part = |(at, (name, ty)): (usize, &(ecow::EcoString, Type))| {
                    let found =
                        given.get(at).into_iter().chain(given).find(|(given, _)| name == given);
                    if found.is_none() && *ty == Type::Mixed {
                        return Ok(mixed::missing());
                    }
                    self.import(
                        state,
                        &found.ok_or_else(|| format!("the object has no field `{name}`"))?.1,
                        ty,
                    )
                };
                parts.iter().enumerate().map(part).collect()
            }
            (Value::Entity(_), Type::Entity(_)) => {
                Err(format!("expected {}, found one of another kind", ty.describe(schema)))
            }
            _ => Err(format!("expected {}, found {}", ty.describe(schema), value.describe())),
        }
    }
}
