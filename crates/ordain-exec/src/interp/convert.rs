//! Converts between the values of rules and those of the host.

use ordain_builtins::{Datum, NONE};
use ordain_check::{KindId, Type};
use ordain_simd::without_negative_zero;
use ordain_world::State;

use super::{Library, Scalar};
use crate::value::{Entity, Value, tagged, untyped};

impl Library {
    /// Returns the handle for an id. The entity need not be alive.
    pub fn entity(&self, kind: KindId, id: u32) -> Entity {
        Entity { tag: self.tags[kind.index()], id }
    }

    /// Returns the handle of the entity in `slot`, which must not be `NONE`.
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
        let (word, items) = (datum.word(), datum.list());
        match ty {
            Type::Mixed => tagged::unpack(datum).into(),
            _ if let Datum::Number(number) = datum => Value::Number(without_negative_zero(*number)),
            _ if let Datum::Text(text) = datum => Value::Text(text.into()),
            Type::Bool => Value::Bool(word == 1),
            Type::Enum(id) => {
                state.schema()[*id].members.get(word as usize).map(|name| name.as_str()).into()
            }
            Type::Entity(kind) if state.is_alive(*kind, word) => {
                self.entity_at(state, *kind, word).into()
            }
            // An object's field that the formula never reads holds a placeholder word, not its
            // value.
            _ if !matches!(datum, Datum::List(_)) => Value::None,
            Type::Maybe(inner) => {
                items.first().map(|found| self.export(state, found, inner)).into()
            }
            Type::List(element) => {
                Value::List(items.iter().map(|item| self.export(state, item, element)).collect())
            }
            Type::Record(parts) => Value::Object(
                parts
                    .iter()
                    .zip(items)
                    .filter(|((_, ty), value)| *ty != Type::Mixed || !value.list().is_empty())
                    .map(|((name, ty), value)| (name.into(), self.export(state, value, ty)))
                    .collect(),
            ),
            Type::Loc | Type::Any => {
                Value::List(items.iter().map(|part| Value::Number(part.number())).collect())
            }
            Type::Number
            | Type::Text
            | Type::Entity(_)
            | Type::None
            | Type::Nothing
            | Type::Error => Value::None,
        }
    }

    /// The fast path of [`import`](Self::import) for a number, a bool or an entity. Returns `None`
    /// for any other value, or one that is not of type `ty`.
    #[inline(always)]
    pub(crate) fn import_scalar(&self, state: &State, value: &Value, ty: &Type) -> Option<Scalar> {
        match (value, ty) {
            (&Value::Number(number), Type::Number) if number.is_finite() => {
                Some(Scalar::Number(number))
            }
            (&Value::Entity(entity), &Type::Entity(kind)) if kind != KindId::GLOBALS => {
                self.slot(state, kind, entity).map(Scalar::Word)
            }
            (&Value::Bool(truth), Type::Bool) => Some(Scalar::Word(truth.into())),
            (Value::None, Type::Entity(_) | Type::None) => Some(Scalar::Word(NONE)),
            _ => None,
        }
    }

    /// Converts a value from the host to type `ty`, or returns why that is impossible.
    pub fn import(&self, state: &State, value: &Value, ty: &Type) -> Result<Datum, String> {
        if let Some(scalar) = self.import_scalar(state, value, ty) {
            return Ok(scalar.into());
        }
        let schema = state.schema();
        match ty {
            Type::Any => untyped(value, 0),
            Type::Text if let Value::Text(text) = value => Ok(text.as_str().into()),
            Type::Enum(id) if let Value::Text(name) = value => schema[*id]
                .member(name)
                .map(Datum::Word)
                .ok_or_else(|| format!("`{}` has no member `{name}`", schema[*id].name)),
            Type::Entity(kind)
                if let (Value::Text(name), Some(content)) = (value, &schema[*kind].content) =>
            {
                content.items.member(name).map(Datum::Word).ok_or_else(|| {
                    let nearest = ordain_syntax::nearest(name, content.items.member_names());
                    let hint = nearest.map(|nearest| format!("; did you mean `{nearest}`?"));
                    format!(
                        "`{}` has no item `{name}`{}",
                        schema[*kind].name,
                        hint.unwrap_or_default()
                    )
                })
            }
            Type::Entity(kind)
                if let Value::Entity(entity) = value
                    && schema.is_content(*kind)
                    && self.kind_of(*entity).is_none() =>
            {
                let name = &schema[*kind].name;
                Err(format!(
                    "this is no `{name}` of these rules; after a reload, find the item again"
                ))
            }
            Type::Entity(kind)
                if let Value::Entity(entity) = value
                    && self.kind_of(*entity) == Some(*kind) =>
            {
                Err(format!("{} {} does not exist", schema[*kind].name, entity.id))
            }
            Type::List(element) if let Value::List(items) = value => {
                items.iter().map(|item| self.import(state, item, element)).collect()
            }
            Type::Loc
                if let Value::List(parts) = value
                    && parts.len() == 2 =>
            {
                self.import(state, value, &Type::list(Type::Number))
            }
            Type::Mixed => tagged::pack(value, 0),
            Type::Record(parts) if let Value::Object(given) = value => {
                let part = |(at, (name, ty)): (usize, &(ecow::EcoString, Type))| {
                    let found =
                        given.get(at).into_iter().chain(given).find(|(given, _)| name == given);
                    if found.is_none() && *ty == Type::Mixed {
                        return Ok(tagged::missing());
                    }
                    self.import(
                        state,
                        &found.ok_or_else(|| format!("the object has no field `{name}`"))?.1,
                        ty,
                    )
                };
                parts.iter().enumerate().map(part).collect()
            }
            Type::Entity(_) if let Value::Entity(_) = value => {
                Err(format!("expected {}, found one of another kind", ty.describe(schema)))
            }
            Type::Number
            | Type::Bool
            | Type::Text
            | Type::Loc
            | Type::Record(_)
            | Type::Enum(_)
            | Type::Entity(_)
            | Type::List(_)
            | Type::Maybe(_)
            | Type::None
            | Type::Nothing
            | Type::Error => {
                Err(format!("expected {}, found {}", ty.describe(schema), value.describe()))
            }
        }
    }
}
