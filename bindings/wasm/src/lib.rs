//! Ordain for JavaScript. Doc comments on exported items are copied into the TypeScript types.
//!
//! Arguments arrive as `JsValue` and are checked here, because wasm-bindgen would silently coerce
//! an argument of the wrong type.

mod actions;
mod arguments;
mod changes;
mod checkpoints;
mod choices;
mod entities;
mod error;
mod folder;
mod formula;
mod host;
mod inspect;
mod output;
mod rules;
mod values;
mod world;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"import type * as t from "../js/types.js";
import type * as s from "../js/schema.js";"#;
