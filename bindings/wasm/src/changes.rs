//! The change feed.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::arguments::{list, text};
use crate::error::{Result, refusal};
use crate::rules::Rules;
use crate::world::World;

/// Says which fields a host follows, and remembers what it has been told of them. It works with any
/// world of its rules, across roll-backs, clones and loaded saves.
#[wasm_bindgen]
pub struct ChangeFeed(RefCell<ordain::ChangeFeed>);

#[wasm_bindgen]
impl ChangeFeed {
    /// Follows all globals and stored fields, or what `names` list. `Unit` is the stored fields of a
    /// kind, `Unit.id` only its spawning and destruction, `Unit.attack` one field, stat or derived
    /// field, and `gold` a global.
    #[wasm_bindgen(constructor)]
    pub fn new(
        rules: &Rules,
        #[wasm_bindgen(unchecked_optional_param_type = "readonly string[]")] names: JsValue,
    ) -> Result<ChangeFeed> {
        if names.is_undefined() {
            return Ok(Self(ordain::ChangeFeed::new(&rules.inner).into()));
        }
        let names = list("the names", &names)?;
        let names = names.iter().map(|name| text("a name", name)).collect::<Result<Vec<_>>>()?;
        Ok(Self(ordain::ChangeFeed::of(&rules.inner, names)?.into()))
    }
}

#[wasm_bindgen]
impl World {
    /// Returns what has changed since the feed was last read. The first call lists everything as new.
    #[wasm_bindgen(unchecked_return_type = "t.Changes")]
    pub fn changes(&self, since: &ChangeFeed) -> Result<JsValue> {
        let busy = |_| refusal("busy", "a host function cannot use the feed that is being read");
        let mut feed = since.0.try_borrow_mut().map_err(busy)?;
        Ok(self.result(&self.write()?.changes(&mut feed)?))
    }
}
