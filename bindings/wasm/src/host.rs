//! Calls from rules into JavaScript.

use std::error::Error;

use js_sys::Function;
use ordain::{Call, Value};
use wasm_bindgen::prelude::*;

use crate::arguments::{entries, mismatch, text};
use crate::error::{Result, Thrown};
use crate::values::Kinds;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Callback;

    #[wasm_bindgen(method, catch, js_name = call)]
    fn call(
        this: &Callback,
        receiver: JsValue,
        args: JsValue,
        get: &dyn Fn(JsValue, JsValue) -> std::result::Result<JsValue, JsValue>,
    ) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = String)]
    fn stringified(value: &JsValue) -> std::result::Result<String, JsValue>;
}

pub fn callbacks(functions: Option<JsValue>) -> Result<Vec<(String, Callback)>> {
    let functions = entries("`functions`", &functions.unwrap_or_default())?.into_iter();
    let checked = functions.map(|(name, function)| match function.has_type::<Function>() {
        true => Ok((name, function.unchecked_into())),
        false => Err(mismatch(&format!("`{name}`"), "a function", &function)),
    });
    checked.collect()
}

impl Callback {
    /// Calls the JavaScript function as an `extern fn` of rules, with a `get` that reads fields.
    pub fn in_world(
        &self,
        kinds: &Kinds,
        call: &Call,
    ) -> std::result::Result<Value, Box<dyn Error>> {
        let get = |entity: &JsValue, field: &JsValue| -> Result<JsValue> {
            let entity = kinds.entity(entity)?;
            let field = call.field::<Value>(kinds.name(entity), &text("a field", field)?)?;
            Ok(kinds.export(&call.get(entity, field)?))
        };
        self.run(kinds, call.args(), |entity, field| Ok(get(&entity, &field)?))
    }

    /// Calls the JavaScript function from a formula. There is no world, so its `get` always throws.
    pub fn alone(&self, args: &[Value]) -> std::result::Result<Value, Box<dyn Error>> {
        self.run(&Kinds::default(), args, |_, _| Err("a formula has no entities".into()))
    }

    fn run(
        &self,
        kinds: &Kinds,
        args: &[Value],
        get: impl Fn(JsValue, JsValue) -> std::result::Result<JsValue, JsValue>,
    ) -> std::result::Result<Value, Box<dyn Error>> {
        let result = self.call(JsValue::UNDEFINED, kinds.export_all(args), &get);
        result.map_err(Thrown::from).and_then(|result| kinds.import(&result)).map_err(|thrown| {
            match thrown {
                Thrown::Ordain(error) => error.into(),
                Thrown::Foreign(thrown) => {
                    let text = stringified(&thrown).unwrap_or_default();
                    text.lines().next().unwrap_or("it threw").into()
                }
            }
        })
    }
}
