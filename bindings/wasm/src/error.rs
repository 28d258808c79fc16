//! The errors that exported functions throw to JavaScript.

use ordain::Diagnostic;
use wasm_bindgen::prelude::*;

use crate::output;

#[wasm_bindgen(raw_module = "../js/error.js")]
extern "C" {
    type OrdainError;

    #[wasm_bindgen(constructor)]
    fn new(message: &str, code: &str, diagnostics: JsValue) -> OrdainError;
}

pub type Result<T> = std::result::Result<T, Thrown>;

pub enum Thrown {
    Ordain(ordain::Error),
    /// An exception from the caller's own JavaScript, such as a getter. It is rethrown unchanged.
    Foreign(JsValue),
}

pub fn refusal(code: &'static str, message: impl Into<String>) -> Thrown {
    Diagnostic::error(code, message).into()
}

impl From<ordain::Error> for Thrown {
    fn from(error: ordain::Error) -> Self {
        Self::Ordain(error)
    }
}

impl From<Diagnostic> for Thrown {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Ordain(diagnostic.into())
    }
}

impl From<JsValue> for Thrown {
    fn from(thrown: JsValue) -> Self {
        Self::Foreign(thrown)
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        match thrown {
            Thrown::Ordain(error) => {
                let diagnostics = output::diagnostics(error.diagnostics());
                OrdainError::new(&error.to_string(), error.code(), diagnostics).into()
            }
            Thrown::Foreign(thrown) => thrown,
        }
    }
}
