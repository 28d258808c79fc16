//! What the engine reports, as objects, so that C needs one way to read them all.

use std::fmt::Display;

use ordain::{Diagnostic, Fault, Message, Outcome, Value};

pub fn object<'a>(parts: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Object(parts.into_iter().map(|(name, part)| (name.into(), part)).collect())
}

fn whole(number: u64) -> Value {
    (number as f64).into()
}

fn diagnostic_parts(found: &Diagnostic) -> [(&'static str, Value); 8] {
    [
        ("severity", found.severity().to_string().into()),
        ("code", found.code().into()),
        ("message", found.message().into()),
        ("file", found.file().into()),
        ("line", found.line().map(|line| line as f64).into()),
        ("column", found.column().map(|column| column as f64).into()),
        ("hints", found.hints().to_vec().into()),
        ("display", found.to_string().into()),
    ]
}

pub fn diagnostics(all: &[Diagnostic]) -> Value {
    Value::List(all.iter().map(|found| object(diagnostic_parts(found))).collect())
}

pub fn fault(fault: &Fault) -> Value {
    object(diagnostic_parts(&fault.diagnostic()).into_iter().chain([
        ("rule", fault.rule().into()),
        ("cause", fault.cause().into()),
        ("count", whole(fault.count())),
        ("entity", fault.entity().into()),
        ("tick", whole(fault.tick())),
    ]))
}

pub fn message(message: Message) -> Option<Value> {
    Some(match message {
        Message::Log { tick, text, .. } => {
            object([("type", "log".into()), ("tick", whole(tick)), ("text", text.into())])
        }
        Message::Emit { tick, name, args, .. } => object([
            ("type", "emit".into()),
            ("tick", whole(tick)),
            ("name", name.into()),
            ("args", args.into()),
        ]),
        _ => return None,
    })
}

pub fn outcome(outcome: Outcome) -> Value {
    object([
        ("value", outcome.value),
        ("set", Value::Object(outcome.assignments)),
        ("warnings", diagnostics(&outcome.warnings)),
    ])
}

/// The keys of its JSON form, and `display`.
pub fn displayed(record: &(impl serde::Serialize + Display)) -> Value {
    let mut parts = match Value::from_serde(record) {
        Some(Value::Object(parts)) => parts,
        _ => Vec::new(),
    };
    parts.push(("display".into(), record.to_string().into()));
    Value::Object(parts)
}
