//! Reading and writing entities, globals and columns.

use js_sys::Float64Array;
use ordain::{Entity, Field, FieldType, Kind, Value};
use wasm_bindgen::prelude::*;

use crate::arguments::{text, whole};
use crate::error::{Result, refusal};
use crate::output::array;
use crate::world::World;

#[wasm_bindgen]
impl World {
    /// How many entities of a kind there are.
    pub fn count(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
    ) -> Result<usize> {
        Ok(self.read()?.count(self.kind(&kind)?))
    }

    /// The entities of a kind in canonical order: by their parent's id, then by their own.
    #[wasm_bindgen(unchecked_return_type = "t.Entity[]")]
    pub fn entities(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
    ) -> Result<JsValue> {
        let world = self.read()?;
        let entities = world.entities(self.kind(&kind)?);
        Ok(array(entities.map(|entity| self.rules().values().export(&entity.into()))))
    }

    /// The entity with this key, or null. A composite key is an array.
    #[wasm_bindgen(unchecked_return_type = "t.Entity | null")]
    pub fn find(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
        #[wasm_bindgen(unchecked_param_type = "t.Value")] key: JsValue,
    ) -> Result<JsValue> {
        let (kind, key) = (self.kind(&kind)?, self.rules().values().import(&key)?);
        let found = self.read()?.find(kind, key.as_list().unwrap_or(std::slice::from_ref(&key)));
        Ok(self.rules().values().export(&found.into()))
    }

    /// The entity with this id, or null.
    #[wasm_bindgen(unchecked_return_type = "t.Entity | null")]
    pub fn entity(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
        #[wasm_bindgen(unchecked_param_type = "number")] id: JsValue,
    ) -> Result<JsValue> {
        let found = self.read()?.entity(self.kind(&kind)?, whole("an id", &id)?);
        Ok(self.result(&Value::from(found)))
    }

    /// Whether an entity exists.
    pub fn contains(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity")] entity: JsValue,
    ) -> Result<bool> {
        let entity = self.rules().values().entity(&entity)?;
        Ok(self.read()?.contains(entity))
    }

    /// Returns an entity's key if that is a single text, number or enum member, and otherwise null.
    #[wasm_bindgen(unchecked_return_type = "t.Value")]
    pub fn key(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity")] entity: JsValue,
    ) -> Result<JsValue> {
        let entity = self.rules().values().entity(&entity)?;
        Ok(self.rules().values().export(&self.read()?.key(entity).into()))
    }

    /// Reads a field. A derived one is computed now, and a set reads as an array. A keyed field is
    /// named with its key, as in `stock.grain`.
    #[wasm_bindgen(unchecked_return_type = "t.Value")]
    pub fn get(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity")] entity: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] field: JsValue,
    ) -> Result<JsValue> {
        let (entity, field) = self.cell(&entity, &field)?;
        Ok(self.rules().values().export(&self.read()?.get(entity, field)?))
    }

    /// Stores into a field as `=` does: a number is clamped and rounded.
    pub fn set(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity")] entity: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] field: JsValue,
        #[wasm_bindgen(unchecked_param_type = "t.Value")] value: JsValue,
    ) -> Result<()> {
        let ((entity, field), value) =
            (self.cell(&entity, &field)?, self.rules().values().import(&value)?);
        Ok(self.write()?.set(entity, field, value)?)
    }

    /// Reads a global.
    #[wasm_bindgen(unchecked_return_type = "t.Value")]
    pub fn global(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] name: JsValue,
    ) -> Result<JsValue> {
        let global = self.rules().inner.global(&text("a global", &name)?)?;
        Ok(self.rules().values().export(&self.read()?.global(global)?))
    }

    /// Stores into a global.
    #[wasm_bindgen(js_name = setGlobal)]
    pub fn set_global(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] name: JsValue,
        #[wasm_bindgen(unchecked_param_type = "t.Value")] value: JsValue,
    ) -> Result<()> {
        let global = self.rules().inner.global::<Value>(&text("a global", &name)?)?;
        let value = self.rules().values().import(&value)?;
        Ok(self.write()?.set_global(global, value)?)
    }

    /// Creates an entity. Fields that are left out have their defaults.
    #[wasm_bindgen(unchecked_return_type = "t.Entity")]
    pub fn spawn(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] fields: JsValue,
    ) -> Result<JsValue> {
        let fields = self.rules().values().import_named("the fields", &fields)?;
        let (mut world, name) = (self.write()?, text("a kind", &kind)?);
        let mut spawn = world.spawn(self.kind(&kind)?);
        for (field, value) in fields {
            spawn = spawn.set(self.rules().inner.field::<Value>(&name, &field)?, value);
        }
        Ok(self.rules().values().export(&spawn.finish()?.into()))
    }

    /// Creates entities with default values, for `fill`. The kind must have no key and no parent.
    #[wasm_bindgen(js_name = spawnMany)]
    pub fn spawn_many(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
        #[wasm_bindgen(unchecked_param_type = "number")] count: JsValue,
    ) -> Result<()> {
        let count = whole("a count", &count)?.try_into().unwrap_or(usize::MAX);
        Ok(self.write()?.spawn_many(self.kind(&kind)?, count)?)
    }

    /// Destroys an entity and the children that require it. Returns whether the entity existed.
    pub fn destroy(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity")] entity: JsValue,
    ) -> Result<bool> {
        let entity = self.rules().values().entity(&entity)?;
        Ok(self.write()?.try_destroy(entity)?)
    }

    /// A copy of a number field of every entity, in the order of `entities`.
    pub fn column(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] field: JsValue,
    ) -> Result<Float64Array> {
        self.field::<Value>(&kind, &field)?;
        // Replace the engine's error, which names a Rust type.
        let numbers = self.field::<f64>(&kind, &field).map_err(|_| {
            let name = field.as_string().unwrap_or_default();
            refusal("type-mismatch", format!("`{name}` does not hold numbers; read it with `get`"))
        })?;
        let world = self.read()?;
        Ok(Float64Array::from(&*match world.column(numbers) {
            Err(derived) if derived.code() == "not-assignable" => {
                world.entities(self.kind(&kind)?).map(|entity| world.get(entity, numbers)).collect()
            }
            column => column,
        }?))
    }

    /// Stores a value for every entity, in the order of `entities`. If any value is invalid,
    /// nothing is stored.
    pub fn fill(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] field: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Float64Array | readonly t.Value[]")] values: JsValue,
    ) -> Result<()> {
        if let Some(numbers) = values.dyn_ref().map(Float64Array::to_vec)
            && let Ok(field) = self.field(&kind, &field)
        {
            return Ok(self.write()?.fill(field, &numbers)?);
        }
        let values = self.rules().values().import_all("the values", &values)?;
        Ok(self.write()?.fill(self.field(&kind, &field)?, &values)?)
    }

    /// Returns all entities of a kind as CSV text, in the format of a data file.
    #[wasm_bindgen(js_name = toCsv)]
    pub fn to_csv(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] kind: JsValue,
    ) -> Result<String> {
        let mut csv = Vec::new();
        self.read()?.write_table(self.kind(&kind)?, &mut csv)?;
        Ok(String::from_utf8_lossy(&csv).into())
    }
}

impl World {
    fn kind(&self, name: &JsValue) -> Result<Kind> {
        Ok(self.rules().inner.kind(&text("a kind", name)?)?)
    }

    fn field<T: FieldType>(&self, kind: &JsValue, name: &JsValue) -> Result<Field<T>> {
        Ok(self.rules().inner.field(&text("a kind", kind)?, &text("a field", name)?)?)
    }

    pub(crate) fn cell(&self, entity: &JsValue, field: &JsValue) -> Result<(Entity, Field<Value>)> {
        let rules = self.rules();
        let entity = rules.values().entity(entity)?;
        Ok((entity, rules.inner.field(rules.values().name(entity), &text("a field", field)?)?))
    }
}
