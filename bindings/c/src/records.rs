//! Converts diagnostics, messages and other reports to object values, so that C reads them all in
//! the same way.

use std::fmt::Display;

use ordain::{Choice, ChoiceOption, Diagnostic, Fault, Message, Outcome, Preview, Value};

pub fn object<'a>(parts: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Object(parts.into_iter().map(|(name, part)| (name.into(), part)).collect())
}

pub fn list<T>(items: impl IntoIterator<Item = T>, convert: impl Fn(T) -> Value) -> Value {
    Value::List(items.into_iter().map(convert).collect())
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
    list(all, |found| object(diagnostic_parts(found)))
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

pub fn messages(all: Vec<Message>) -> Value {
    Value::List(all.into_iter().filter_map(message).collect())
}

fn message(message: Message) -> Option<Value> {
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
        Message::Event { tick, name, entity, title, option, .. } => object([
            ("type", "event".into()),
            ("tick", whole(tick)),
            ("name", name.into()),
            ("entity", entity.into()),
            ("title", title.into()),
            ("option", option.into()),
        ]),
        _ => return None,
    })
}

pub fn choice(choice: Choice) -> Value {
    let option = |it: ChoiceOption| {
        object([
            ("name", it.name.into()),
            ("text", it.text.into()),
            ("is_open", it.is_open.into()),
            ("condition", it.condition.as_ref().map(displayed).into()),
        ])
    };
    object([
        ("event", choice.event.into()),
        ("id", whole(choice.id)),
        ("entity", choice.entity.into()),
        ("title", choice.title.into()),
        ("options", list(choice.options, option)),
    ])
}

pub fn preview(preview: Preview) -> Value {
    object([
        ("changes", list(preview.diff.changes(), displayed)),
        ("display", preview.diff.to_string().into()),
        ("messages", messages(preview.messages)),
        ("faults", list(&preview.faults, fault)),
    ])
}

pub fn outcome(outcome: Outcome) -> Value {
    object([
        ("value", outcome.value),
        ("set", Value::Object(outcome.assignments)),
        ("warnings", diagnostics(&outcome.warnings)),
    ])
}

/// Returns an object with the keys of the record's JSON form, plus its `Display` text as `display`.
pub fn displayed(record: &(impl serde::Serialize + Display)) -> Value {
    with(Value::from_serde(record).into(), "display", record.to_string())
}

/// Adds an item to an object.
pub fn with(object: Value, name: &str, item: impl Into<Value>) -> Value {
    let mut parts = if let Value::Object(parts) = object { parts } else { Vec::new() };
    parts.push((name.into(), item.into()));
    Value::Object(parts)
}
