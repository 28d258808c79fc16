//! Diagnostics, messages and explanations as plain objects. `js/types.d.ts` has their shapes.

use std::ops::Range;

use js_sys::{Array, Object};
use ordain::{Diagnostic, Explanation, Fault, Message, Source, StatLine};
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

/// Converts a byte range to a `Span` in UTF-16 code units, which JavaScript editors count in.
fn span((source, bytes): (&Source, Range<usize>)) -> JsValue {
    let units = |bytes: &[u8]| -> usize {
        bytes.iter().map(|&byte| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0)).sum()
    };
    let text = source.text().as_bytes();
    let from = units(&text[..bytes.start]);
    let to = from + units(&text[bytes]);
    object([("file", source.name().into()), ("from", from.into()), ("to", to.into())])
}

pub fn diagnostics<'a>(found: impl IntoIterator<Item = &'a Diagnostic>) -> JsValue {
    array(found.into_iter().map(|diagnostic| {
        object([
            ("severity", diagnostic.severity().to_string().into()),
            ("code", diagnostic.code().into()),
            ("message", diagnostic.message().into()),
            ("file", diagnostic.file().into()),
            ("line", diagnostic.line().into()),
            ("column", diagnostic.column().into()),
            ("span", diagnostic.place().map(span).into()),
            ("hints", array(diagnostic.hints())),
            ("rendered", diagnostic.to_string().into()),
        ])
    }))
}

pub fn faults(faults: &[Fault]) -> JsValue {
    diagnostics(&faults.iter().map(Fault::diagnostic).collect::<Vec<_>>())
}

/// Returns the name of an enum variant in lower case, as the JSON output spells it.
pub fn variant(own: impl std::fmt::Debug) -> JsValue {
    format!("{own:?}").to_lowercase().into()
}

pub fn messages(kinds: &Kinds, all: &[Message]) -> JsValue {
    array(all.iter().filter_map(|one| message(kinds, one)))
}

fn message(kinds: &Kinds, message: &Message) -> Option<JsValue> {
    Some(match message {
        Message::Log { tick, text, .. } => {
            object([("type", "log".into()), ("tick", (*tick as f64).into()), ("text", text.into())])
        }
        Message::Emit { tick, name, args, .. } => object([
            ("type", "emit".into()),
            ("tick", (*tick as f64).into()),
            ("name", name.into()),
            ("args", kinds.export_all(args)),
        ]),
        Message::Event { tick, name, entity, title, option, .. } => object([
            ("type", "event".into()),
            ("tick", (*tick as f64).into()),
            ("name", name.into()),
            ("entity", kinds.export(&(*entity).into())),
            ("title", title.into()),
            ("option", option.as_ref().into()),
        ]),
        _ => return None,
    })
}

pub fn explanation(kinds: &Kinds, whole: &Explanation) -> JsValue {
    part(kinds, whole, Some(whole.to_string()))
}

fn part(kinds: &Kinds, own: &Explanation, rendered: Option<String>) -> JsValue {
    object([
        ("text", own.text().into()),
        ("span", span(own.place())),
        ("role", own.role().name().into()),
        ("value", own.value().map(|value| kinds.export(value)).into()),
        ("holds", own.holds().into()),
        ("fault", own.fault().map(Diagnostic::message).into()),
        ("parts", array(own.parts().iter().map(|inner| part(kinds, inner, None)))),
        ("lines", array(own.lines().iter().map(|line| stat_line(kinds, line)))),
        ("omitted", own.omitted().into()),
        ("rendered", rendered.into()),
    ])
}

fn stat_line(kinds: &Kinds, line: &StatLine) -> JsValue {
    object([
        ("term", variant(line.term)),
        ("amount", line.amount.into()),
        ("change", line.change.into()),
        ("modifier", line.modifier.as_ref().into()),
        ("title", line.title.as_ref().into()),
        ("item", line.item.map(|item| kinds.export(&item.into())).into()),
        ("holder", line.holder.map(|holder| kinds.export(&holder.into())).into()),
        ("source", line.source.as_ref().into()),
        ("ticksLeft", line.ticks_left.map(|ticks| ticks as f64).into()),
        ("parts", array(line.parts.iter().map(|inner| part(kinds, inner, None)))),
    ])
}
