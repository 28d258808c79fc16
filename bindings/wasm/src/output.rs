//! The engine's results as plain objects. `js/types.d.ts` has their shapes.

use js_sys::{Array, Object};
use ordain::{Diagnostic, Record, Value};
use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::values::Kinds;

/// Builds an object from these properties, omitting undefined ones. `__proto__` is treated as an
/// ordinary property name.
pub fn object<'a>(parts: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let parts = parts.into_iter().filter(|(_, value)| !value.is_undefined());
    let pairs: Array = parts.map(|(name, value)| Array::of2(&name.into(), &value)).collect();
    Object::from_entries(&pairs).map_or(JsValue::UNDEFINED, Into::into)
}

pub fn array(items: impl IntoIterator<Item = impl Into<JsValue>>) -> JsValue {
    items.into_iter().map(Into::into).collect::<Array>().into()
}

pub fn diagnostics(all: &[Diagnostic]) -> JsValue {
    Kinds::default().result(all)
}

impl Kinds {
    /// Converts any result of the engine.
    pub fn result(&self, result: &(impl Serialize + ?Sized)) -> JsValue {
        self.record(&Record::linked(result))
    }

    pub fn record(&self, record: &Record) -> JsValue {
        match record {
            Record::Absent => JsValue::UNDEFINED,
            Record::Count(count) => (*count as f64).into(),
            Record::Value(value) => self.export(value),
            Record::List(items) => array(items.iter().map(|item| self.record(item))),
            Record::Map(parts) => {
                object(parts.iter().map(|(name, part)| (name.as_str(), self.record(part))))
            }
            Record::Struct(name, fields) => self.fields(name, fields),
        }
    }

    fn fields(&self, name: &str, fields: &[(&str, Record)]) -> JsValue {
        let mut parts = Vec::with_capacity(fields.len() + 2);
        for (key, field) in fields {
            let value = self.record(field);
            if *key == "display" {
                parts.push(("rendered".into(), value.clone()));
            }
            let key = if (name, *key) == ("Outcome", "set") { "assignments" } else { key };
            parts.push((camel_case(key), value));
        }
        if name == "Change" {
            parts.push(("entity".into(), self.subject(fields)));
        }
        object(parts.iter().map(|(key, value)| (key.as_str(), value.clone())))
    }

    /// Returns the entity that a change names by its `kind` and `id`, or null for a global.
    fn subject(&self, change: &[(&str, Record)]) -> JsValue {
        if change.contains(&("kind", Record::Value(Value::from("")))) {
            return JsValue::NULL;
        }
        let names = change.iter().filter(|(key, _)| matches!(*key, "kind" | "id"));
        object(names.map(|(key, part)| (*key, self.record(part))))
    }
}

fn camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let mut joined = String::from(words.next().unwrap_or_default());
    for (first, rest) in words.filter_map(|word| word.split_at_checked(1)) {
        joined += &first.to_ascii_uppercase();
        joined += rest;
    }
    joined
}
