//! Previews of what an action would change, and traces of the writes to a field.

use js_sys::Function;
use ordain::{Change, Preview, Value, Write};
use wasm_bindgen::prelude::*;

use crate::arguments::{mismatch, text};
use crate::error::Result;
use crate::output::{array, faults, messages, object, variant};
use crate::values::Kinds;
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
            let copy = Self::of(&self.rules, world.clone());
            let (state, copy) = (copy.inner.clone(), JsValue::from(copy));
            outcome = act.call1(&JsValue::UNDEFINED, &copy);
            // Ignore the error: `free` fails only if `act` has already freed the copy.
            let _ = copy.unchecked_ref::<Exported>().free();
            *world = state.borrow().clone();
            Ok(())
        });
        let (_, preview) = (outcome?, preview?);
        Ok(object(preview_parts(self.rules.values(), &preview)))
    }

    /// Starts recording each change of an entity's field, or of a global if `entity` is null.
    /// `takeWrites` returns the records.
    pub fn trace(
        &self,
        #[wasm_bindgen(unchecked_param_type = "t.Entity | null")] entity: JsValue,
        #[wasm_bindgen(unchecked_param_type = "string")] field: JsValue,
    ) -> Result<()> {
        if entity.is_null() {
            let global = self.rules.inner.global::<Value>(&text("a global", &field)?)?;
            return Ok(self.write()?.trace_global(global)?);
        }
        let (entity, field) = self.cell(&entity, &field)?;
        Ok(self.write()?.trace(entity, field)?)
    }

    /// Removes and returns the recorded changes of traced fields, in order.
    #[wasm_bindgen(js_name = takeWrites, unchecked_return_type = "t.Write[]")]
    pub fn take_writes(&self) -> Result<JsValue> {
        Ok(array(self.write()?.take_writes().iter().map(|own| write(self.rules.values(), own))))
    }

    /// Stops all traces. Ticks are slower while any trace is active.
    #[wasm_bindgen(js_name = stopTracing)]
    pub fn stop_tracing(&self) -> Result<()> {
        self.write()?.stop_tracing();
        Ok(())
    }
}

pub fn preview_parts(kinds: &Kinds, preview: &Preview) -> [(&'static str, JsValue); 4] {
    let changes = preview.diff.changes();
    let count: usize = preview.diff.counts().map(|(.., count)| count).sum();
    [
        ("changes", array(changes.iter().map(|own| change(kinds, own)))),
        ("omitted", count.saturating_sub(changes.len()).into()),
        ("messages", messages(kinds, &preview.messages)),
        ("faults", faults(&preview.faults)),
    ]
}

fn change(kinds: &Kinds, change: &Change) -> JsValue {
    let entity = match change.kind.as_str() {
        "" => JsValue::NULL,
        kind => object([("kind", kind.into()), ("id", (change.id as f64).into())]),
    };
    object([
        ("action", variant(change.action)),
        ("entity", entity),
        ("key", kinds.export(&change.key)),
        ("name", change.name.as_str().into()),
        ("before", kinds.export(&change.before)),
        ("after", kinds.export(&change.after)),
        ("rendered", change.to_string().into()),
    ])
}

fn write(kinds: &Kinds, write: &Write) -> JsValue {
    object([
        ("tick", (write.tick as f64).into()),
        ("target", write.target.as_str().into()),
        ("before", kinds.export(&write.before)),
        ("after", kinds.export(&write.after)),
        ("by", write.by.as_str().into()),
        ("file", write.place.as_ref().map(|(file, _)| file).into()),
        ("line", write.place.as_ref().map(|&(_, line)| line).into()),
        ("rendered", write.to_string().into()),
    ])
}
