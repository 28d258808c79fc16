//! Listing, previewing and taking actions.

use ordain::{Entity, Value};
use wasm_bindgen::prelude::*;

use crate::arguments::text;
use crate::error::Result;
use crate::inspect::preview_parts;
use crate::output::{array, object};
use crate::world::World;

#[wasm_bindgen]
impl World {
    /// Lists what an entity is offered, or the actions of the whole world if `entity` is null.
    #[wasm_bindgen(unchecked_return_type = "t.Offer[]")]
    pub fn offers(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
    ) -> Result<JsValue> {
        let entity = self.rules.values().entity_or_world(&entity)?;
        let offers = self.read()?.offers(entity)?;
        Ok(array(offers.iter().map(|offer| self.rules.values().export(&offer.into()))))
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
        Ok(self.rules.values().export(&offer.as_ref().into()))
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
        Ok(self.rules.values().export(&Value::from(&taken)))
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
        let kinds = self.rules.values();
        let taken = ("taken", kinds.export(&Value::from(&taken)));
        Ok(object(preview_parts(kinds, &preview).into_iter().chain([taken])))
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
        let kinds = self.rules.values();
        Ok((kinds.entity_or_world(entity)?, text("an action", action)?, kinds.arguments(args)?))
    }
}
