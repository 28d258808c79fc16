//! Ordain for JavaScript. The comments on what is exported become those of the TypeScript types.
//!
//! Arguments arrive as `JsValue` and are checked here, as wasm-bindgen would turn a wrong one into
//! a wrong value without a word.

mod arguments;
mod choices;
mod entities;
mod error;
mod formula;
mod host;
mod inspect;
mod output;
mod rules;
mod values;
mod world;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"import type * as t from "../js/types.js";"#;
