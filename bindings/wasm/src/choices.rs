//! Events whose options the player chooses.

use wasm_bindgen::prelude::*;

use crate::arguments::{flag, text, whole};
use crate::error::Result;
use crate::world::World;

#[wasm_bindgen]
impl World {
    /// Sets whether the host chooses the options of an entity's events, or of world-wide events if
    /// `entity` is null. Unclaimed events draw an option by weight. Claims are saved and hashed.
    pub fn claim(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "boolean", js_name = isClaimed)] is_claimed: JsValue,
    ) -> Result<()> {
        let entity = self.rules().values().entity_or_world(&entity)?;
        let is_claimed = is_claimed.is_undefined() || flag("`isClaimed`", &is_claimed)?;
        Ok(self.write()?.claim(entity, is_claimed)?)
    }

    /// The pending choices. They are saved, and stay until they are made or their entity is gone.
    #[wasm_bindgen(getter, unchecked_return_type = "t.Choice[]")]
    pub fn choices(&self) -> Result<JsValue> {
        Ok(self.result(&self.read()?.choices()))
    }

    /// Resolves the pending choice with this event and id by running the named option.
    pub fn choose(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] event: JsValue,
        #[wasm_bindgen(unchecked_param_type = "number")] id: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] option: JsValue,
    ) -> Result<()> {
        let (event, option) = (text("an event", &event)?, text("an option", &option)?);
        Ok(self.write()?.choose(&event, whole("an id", &id)?, &option)?)
    }

    /// Sets the language of titles and options, such as `fr`. The language is not saved or hashed.
    #[wasm_bindgen(js_name = setLanguage)]
    pub fn set_language(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] language: JsValue,
    ) -> Result<()> {
        Ok(self.write()?.set_language(&text("a language", &language)?)?)
    }

    /// Returns the Fluent message with this name, such as a modifier's, in the world's language.
    /// Returns undefined if there is none.
    pub fn translate(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] name: JsValue,
    ) -> Result<Option<String>> {
        Ok(self.read()?.translate(&text("a name", &name)?))
    }
}
