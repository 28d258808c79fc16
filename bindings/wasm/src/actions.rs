//! Listing, previewing and taking actions.

use ordain::{Entity, Record, Value};
use wasm_bindgen::prelude::*;

use crate::arguments::text;
use crate::error::Result;
use crate::world::World;

#[wasm_bindgen]
impl World {
    /// Lists what an entity is offered, or the actions of the whole world if `entity` is null.
    #[wasm_bindgen(unchecked_return_type = "t.Offer[]")]
    pub fn offers(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
    ) -> Result<JsValue> {
        let entity = self.rules().values().entity_or_world(&entity)?;
        Ok(self.result(&self.read()?.offers(entity)?))
    }

    /// Returns the offer with these arguments, or null if the entity is not offered it.
    #[wasm_bindgen(unchecked_return_type = "t.Offer | null")]
    pub fn offer(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] action: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "readonly t.Value[]")] args: JsValue,
    ) -> Result<JsValue> {
        let (entity, action, args) = self.order(&entity, &action, &args)?;
        let offer = self.read()?.offer(entity, &action, &args)?;
        Ok(offer.map_or(JsValue::NULL, |offer| self.result(&offer)))
    }

    /// Whether the entity is offered the action with these arguments, and the offer is open.
    pub fn can(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] action: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "readonly t.Value[]")] args: JsValue,
    ) -> Result<bool> {
        let (entity, action, args) = self.order(&entity, &action, &args)?;
        Ok(self.read()?.can(entity, &action, &args)?)
    }

    /// Takes an action if it is offered and open. A fault undoes it, and exceeding a limit throws.
    #[wasm_bindgen(unchecked_return_type = "t.Taken")]
    pub fn take(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] action: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "readonly t.Value[]")] args: JsValue,
    ) -> Result<JsValue> {
        let (entity, action, args) = self.order(&entity, &action, &args)?;
        let taken = self.write()?.take(entity, &action, &args)?;
        Ok(self.result(&taken))
    }

    /// Reports what `take` would change and return, without changing this world.
    #[wasm_bindgen(js_name = previewAction, unchecked_return_type = "t.ActionPreview")]
    pub fn preview_action(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] action: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "readonly t.Value[]")] args: JsValue,
    ) -> Result<JsValue> {
        let (entity, action, args) = self.order(&entity, &action, &args)?;
        let (taken, preview) = self.read()?.preview_action(entity, &action, &args)?;
        Ok(self
            .rules()
            .values()
            .record(&Record::linked(&preview).with("taken", Record::of(&taken))))
    }
}

impl World {
    /// Reads who is to take which action, and with what arguments.
    fn order(
        &self,
        entity: &JsValue,
        action: &JsValue,
        args: &JsValue,
    ) -> Result<(Option<Entity>, String, Vec<Value>)> {
        let rules = self.rules();
        let kinds = rules.values();
        Ok((kinds.entity_or_world(entity)?, text("an action", action)?, kinds.arguments(args)?))
    }
}
