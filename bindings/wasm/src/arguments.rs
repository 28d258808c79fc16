//! Validates arguments from JavaScript. In each function, `what` names the argument in errors.

use js_sys::{Array, Reflect, Uint8Array};
use ordain::{Diagnostic, Limits};
use wasm_bindgen::prelude::*;

use crate::error::{Result, Thrown, refusal};

// These imports catch exceptions, unlike their js-sys versions. An exception that crossed Rust
// frames would skip destructors and leave a world borrowed.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Object, js_name = entries)]
    fn own_entries(object: &JsValue) -> std::result::Result<Array, JsValue>;

    #[wasm_bindgen(catch, js_namespace = Array, js_name = from)]
    fn copy_of(list: &JsValue) -> std::result::Result<Array, JsValue>;

    #[wasm_bindgen(js_namespace = ArrayBuffer, js_name = isView)]
    fn is_typed_array(value: &JsValue) -> bool;
}

pub fn is_list(value: &JsValue) -> bool {
    value.is_array() || is_typed_array(value)
}

pub fn mismatch(what: &str, expected: &str, found: &JsValue) -> Thrown {
    let found = match (found.as_f64(), found.js_typeof().as_string().unwrap_or_default()) {
        (Some(number), _) if number.is_nan() => "NaN".into(),
        (Some(number), _) if number.is_infinite() => "an infinite number".into(),
        (Some(number), _) => ordain::format_number(number),
        _ if found.is_null() => "null".into(),
        _ if found.is_undefined() => "undefined".into(),
        _ if is_list(found) => "an array".into(),
        (_, name) if name == "object" => "an object".into(),
        (_, name) => format!("a {name}"),
    };
    refusal("type-mismatch", format!("{what} must be {expected}, not {found}"))
}

pub fn text(what: &str, value: &JsValue) -> Result<String> {
    value.as_string().ok_or_else(|| mismatch(what, "a string", value))
}

pub fn flag(what: &str, value: &JsValue) -> Result<bool> {
    value.as_bool().ok_or_else(|| mismatch(what, "true or false", value))
}

pub fn bytes(what: &str, value: &JsValue) -> Result<Vec<u8>> {
    let bytes = value.dyn_ref().map(Uint8Array::to_vec);
    bytes.ok_or_else(|| mismatch(what, "a Uint8Array", value))
}

/// Reads a `u64` from a non-negative safe integer or a `bigint`.
pub fn whole(what: &str, value: &JsValue) -> Result<u64> {
    let is_exact =
        |n: &f64| n.trunc() == *n && (0.0..=js_sys::Number::MAX_SAFE_INTEGER).contains(n);
    let number = value.as_f64().filter(is_exact).map(|number| number as u64);
    let number = number.or_else(|| u64::try_from(value.clone()).ok());
    number.ok_or_else(|| {
        mismatch(what, "a whole number from 0 to 2^53 - 1, or a bigint below 2^64", value)
    })
}

pub fn list(what: &str, value: &JsValue) -> Result<Vec<JsValue>> {
    if is_list(value) {
        Ok(copy_of(value)?.to_vec())
    } else {
        Err(mismatch(what, "an array", value))
    }
}

/// Returns the properties of a plain object, or an empty list for `undefined`.
pub fn entries(what: &str, value: &JsValue) -> Result<Vec<(String, JsValue)>> {
    if value.is_undefined() {
        return Ok(Vec::new());
    }
    // Reject a `Map` or a promise, which has no own properties and would look like an empty object.
    let is_plain = value.is_object()
        && !is_list(value)
        && Reflect::get(value, &js_sys::Symbol::to_string_tag())?.is_undefined();
    if !is_plain {
        return Err(mismatch(what, "a plain object", value));
    }
    let pairs = own_entries(value)?.into_iter().map(<Array>::unchecked_from_js);
    Ok(pairs.map(|pair| (pair.get(0).as_string().unwrap_or_default(), pair.get(1))).collect())
}

/// Returns the value of each option in `names`, in that order, with `None` for a missing one. Any
/// other key is an error.
pub fn options<const N: usize>(
    what: &str,
    value: &JsValue,
    names: [&str; N],
) -> Result<[Option<JsValue>; N]> {
    let mut found = [const { None }; N];
    for (name, value) in entries(what, value)? {
        found[choice(&format!("key of {what}"), &name, &names)?] =
            Some(value).filter(|value| !value.is_undefined());
    }
    Ok(found)
}

/// Returns the index of `name` in `names`, or an error that lists the allowed names.
pub fn choice(what: &str, name: &str, names: &[&str]) -> Result<usize> {
    names.iter().position(|known| *known == name).ok_or_else(|| {
        Diagnostic::error("wrong-arguments", format!("`{name}` is no {what}"))
            .with_nearest(name, names.iter().copied())
            .with_hint(format!("the choices are {}", names.join(", ")))
            .into()
    })
}

pub fn limits(value: &JsValue) -> Result<Limits> {
    let names = ["nesting", "source", "work", "memory", "valueSize", "reactions"];
    let setters: [fn(Limits, u64) -> Limits; 6] = [
        |limits, levels| limits.nesting(levels.try_into().unwrap_or(u32::MAX)),
        Limits::source,
        Limits::work,
        Limits::memory,
        Limits::value_size,
        |limits, levels| limits.reactions(levels.try_into().unwrap_or(u32::MAX)),
    ];
    let mut limits = Limits::defaults();
    for (at, given) in options("the limits", value, names)?.iter().enumerate() {
        if let Some(given) = given {
            limits = setters[at](limits, whole(&format!("`{}`", names[at]), given)?);
        }
    }
    Ok(limits)
}
