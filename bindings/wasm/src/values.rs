//! Values to and from JavaScript.

use ordain::{Diagnostic, Entity, Rules, Value};
use wasm_bindgen::JsValue;

use crate::arguments::{entries, is_list, list, mismatch};
use crate::error::{Result, refusal};
use crate::output::{array, object};

/// The deepest nesting that the engine allows in a value. The limit also stops the recursion on a
/// value that contains itself.
const MOST_DEPTH: u32 = 32;

/// Converts values to and from JavaScript, where an entity is a plain `{ kind, id }` that needs no
/// freeing and can be stored or posted. It holds each kind's name with the bits of that kind's
/// entity handle for id 0. For a formula, which has no kinds, it is empty.
#[derive(Default)]
pub struct Kinds(Vec<(String, u64)>);

impl Kinds {
    pub fn of(rules: &Rules) -> Self {
        let bits = |name| Some(rules.entity(rules.kind(name).ok()?, 0)?.to_bits());
        Self(rules.kind_names().filter_map(|name| Some((name.into(), bits(name)?))).collect())
    }

    pub fn name(&self, entity: Entity) -> &str {
        let bits = entity.to_bits() - entity.id();
        self.0.iter().find(|kind| kind.1 == bits).map_or("", |(name, _)| name)
    }

    pub fn export(&self, value: &Value) -> JsValue {
        match value {
            Value::Number(number) => (*number).into(),
            Value::Bool(truth) => (*truth).into(),
            Value::Text(text) => text.into(),
            Value::Entity(entity) => {
                object([("kind", self.name(*entity).into()), ("id", (entity.id() as f64).into())])
            }
            Value::List(items) => self.export_all(items),
            Value::Object(parts) => self.export_named(parts),
            _ => JsValue::NULL,
        }
    }

    pub fn export_all(&self, values: &[Value]) -> JsValue {
        array(values.iter().map(|value| self.export(value)))
    }

    pub fn export_named(&self, parts: &[(String, Value)]) -> JsValue {
        object(parts.iter().map(|(name, part)| (name.as_str(), self.export(part))))
    }

    pub fn import(&self, value: &JsValue) -> Result<Value> {
        self.import_at(value, 0)
    }

    pub fn import_all(&self, what: &str, values: &JsValue) -> Result<Vec<Value>> {
        list(what, values)?.iter().map(|value| self.import(value)).collect()
    }

    pub fn import_named(&self, what: &str, parts: &JsValue) -> Result<Vec<(String, Value)>> {
        let parts = entries(what, parts)?.into_iter();
        parts.map(|(name, part)| Ok((name, self.import(&part)?))).collect()
    }

    pub fn entity(&self, value: &JsValue) -> Result<Entity> {
        let entity = self.import(value).map(|found| found.as_entity());
        match entity {
            Err(error) if value.is_object() => Err(error),
            Ok(Some(entity)) => Ok(entity),
            _ => Err(mismatch("an entity", "`{ kind, id }`", value)),
        }
    }

    /// Reads an entity, or null for the whole world.
    pub fn entity_or_world(&self, value: &JsValue) -> Result<Option<Entity>> {
        (!value.is_null()).then(|| self.entity(value)).transpose()
    }

    /// Reads the arguments of an effect or an action, which may be left out if there are none.
    pub fn arguments(&self, args: &JsValue) -> Result<Vec<Value>> {
        if args.is_undefined() { Ok(Vec::new()) } else { self.import_all("the arguments", args) }
    }

    fn import_at(&self, value: &JsValue, depth: u32) -> Result<Value> {
        let plain = value.as_f64().map(Value::Number).or_else(|| value.as_bool().map(Value::Bool));
        if let Some(plain) = plain.or_else(|| value.as_string().map(Value::Text)) {
            return Ok(plain);
        } else if value.is_null() {
            return Ok(Value::None);
        } else if !value.is_object() {
            let expected = "a number, a boolean, a string, null, an array or an object";
            return Err(mismatch("a value", expected, value));
        } else if depth == MOST_DEPTH {
            return Err(refusal("limit", format!("a value nests more than {MOST_DEPTH} deep")));
        }
        let inner = |part: &JsValue| self.import_at(part, depth + 1);
        if is_list(value) {
            return list("a list", value)?
                .iter()
                .map(inner)
                .collect::<Result<_>>()
                .map(Value::List);
        }
        let parts = entries("a value", value)?.into_iter();
        let parts: Vec<_> =
            parts.map(|(name, part)| Ok((name, inner(&part)?))).collect::<Result<_>>()?;
        let part = |name| parts.iter().find(|(own, _)| own == name).map(|(_, part)| part);
        match (part("kind"), part("id")) {
            (Some(Value::Text(kind)), Some(&Value::Number(id)))
                if parts.len() == 2 && !self.0.is_empty() =>
            {
                self.handle(kind, id).map(Value::Entity)
            }
            _ => Ok(Value::Object(parts)),
        }
    }

    fn handle(&self, kind: &str, id: f64) -> Result<Entity> {
        let (_, bits) = self.0.iter().find(|(name, _)| name == kind).ok_or_else(|| {
            Diagnostic::error("unknown-kind", format!("the rules have no kind `{kind}`"))
                .with_nearest(kind, self.0.iter().map(|(name, _)| name.as_str()))
        })?;
        if f64::from(id as u32) != id {
            return Err(mismatch("an id", "a whole number below 2^32", &id.into()));
        }
        Ok(Entity::from_bits(bits | id as u64))
    }
}
