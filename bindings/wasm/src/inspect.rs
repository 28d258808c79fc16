//! Previews of what an action would change, and traces of the writes to a field.

use js_sys::Function;
use ordain::{Diff, Value};
use wasm_bindgen::prelude::*;

use crate::arguments::{mismatch, text};
use crate::error::Result;
use crate::world::World;

#[wasm_bindgen]
extern "C" {
    type Exported;

    #[wasm_bindgen(method, catch)]
    fn free(this: &Exported) -> std::result::Result<(), JsValue>;
}

#[wasm_bindgen]
impl World {
    /// Reports what an order, an option or a tick would do, without changing this world. `act` gets
    /// a copy, which makes the same random draws as this world would and is freed when `act`
    /// returns.
    #[wasm_bindgen(unchecked_return_type = "t.Preview")]
    pub fn preview(
        &self,
        #[wasm_bindgen(unchecked_param_type = "(copy: World) => void")] act: JsValue,
    ) -> Result<JsValue> {
        let act: &Function = act.dyn_ref().ok_or_else(|| mismatch("`act`", "a function", &act))?;
        let (original, mut outcome) = (self.read()?.clone(), Ok(JsValue::UNDEFINED));
        let preview = original.preview(|world| {
            let copy = Self::of(&self.rules(), world.clone());
            let (state, copy) = (copy.inner.clone(), JsValue::from(copy));
            outcome = act.call1(&JsValue::UNDEFINED, &copy);
            // Ignore the error: `free` fails only if `act` has already freed the copy.
            let _ = copy.unchecked_ref::<Exported>().free();
            *world = state.borrow().clone();
            Ok(())
        });
        let (_, preview) = (outcome?, preview?);
        Ok(self.result(&preview))
    }

    /// Lists the changes from this world to `later`, up to 1,000 for each field.
    #[wasm_bindgen(unchecked_return_type = "t.Change[]")]
    pub fn diff(&self, later: &World) -> Result<JsValue> {
        Ok(self.result(Diff::of_saves(&self.save()?, &later.save()?)?.changes()))
    }

    /// Starts recording each change of an entity's field, or of a global if `entity` is null.
    /// `takeWrites` returns the records.
    pub fn trace(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] field: JsValue,
    ) -> Result<()> {
        if entity.is_null() {
            let global = self.rules().inner.global::<Value>(&text("a global", &field)?)?;
            return Ok(self.write()?.trace_global(global)?);
        }
        let (entity, field) = self.cell(&entity, &field)?;
        Ok(self.write()?.trace(entity, field)?)
    }

    /// Removes and returns the recorded changes of traced fields, in order.
    #[wasm_bindgen(js_name = takeWrites, unchecked_return_type = "t.Write[]")]
    pub fn take_writes(&self) -> Result<JsValue> {
        Ok(self.result(&self.write()?.take_writes()))
    }

    /// Stops all traces. Ticks are slower while any trace is active.
    #[wasm_bindgen(js_name = stopTracing)]
    pub fn stop_tracing(&self) -> Result<()> {
        self.write()?.stop_tracing();
        Ok(())
    }
}
