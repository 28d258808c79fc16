//! Prints the messages of a game's rules (logs, emits and events) and its pending choices.

use ordain::{Choice, Message, Value, World, printable};

use crate::console::Console;
use crate::json::Json;
use crate::layout::label;

pub fn relay(messages: &[Message], world: &World, console: &mut Console) {
    for message in messages {
        console.note(if console.json {
            json(message, world).to_string()
        } else {
            line(message, world)
        });
    }
}

pub fn json(message: &Message, world: &World) -> Json {
    match message {
        Message::Log { tick, text, .. } => {
            Json::object([("tick", (*tick).into()), ("log", text.as_str().into())])
        }
        Message::Emit { tick, name, args, .. } => {
            let args = Json::list(args.iter().map(|arg| Json::value(arg, world)));
            Json::object([("tick", (*tick).into()), ("emit", name.as_str().into()), ("args", args)])
        }
        Message::Event { tick, name, entity, title, option, .. } => Json::object([
            ("tick", (*tick).into()),
            ("event", name.as_str().into()),
            ("entity", Json::value(&(*entity).into(), world)),
            ("title", title.as_str().into()),
            ("option", option.as_deref().into()),
        ]),
        _ => Json::Null,
    }
}

pub fn line(message: &Message, world: &World) -> String {
    match message {
        Message::Log { tick, text, .. } => format!("[tick {tick}] {}", printable(text)),
        Message::Emit { tick, name, args, .. } => {
            let args: Vec<_> = args.iter().map(|arg| Json::value(arg, world).to_string()).collect();
            format!("[tick {tick}] emit {}({})", printable(name), args.join(", "))
        }
        Message::Event { tick, name, title, option, .. } => {
            let option = option.as_ref().map_or(String::new(), |option| format!(" → {option}"));
            printable(&format!("[tick {tick}] event {name}: {title}{option}")).into()
        }
        _ => String::new(),
    }
}

pub fn list_choices(world: &World, console: &mut Console) {
    world.choices().iter().for_each(|waiting| console.note(choice(waiting, world, console.json)));
}

/// Formats a pending choice with its options, and for each unavailable option the reason.
fn choice(choice: &Choice, world: &World, is_json: bool) -> String {
    let entity = Value::from(choice.entity);
    if is_json {
        let options = choice.options.iter().map(|option| {
            Json::object([
                ("name", option.name.as_str().into()),
                ("text", option.text.as_str().into()),
                ("open", option.is_open.into()),
                ("condition", Json::serialized(&option.condition)),
            ])
        });
        let parts = [
            ("choice", choice.event.as_str().into()),
            ("id", choice.id.into()),
            ("entity", Json::value(&entity, world)),
        ];
        return Json::object(
            parts
                .into_iter()
                .chain([("title", choice.title.as_str().into()), ("options", Json::list(options))]),
        )
        .to_string();
    }
    let who = choice.entity.map_or("the world".into(), |_| label(&entity, world));
    let mut lines = vec![printable(&format!("{who} must choose: {}", choice.title)).into_owned()];
    for option in &choice.options {
        lines.push(
            printable(&format!("  {}.{}: {}", choice.event, option.name, option.text)).into(),
        );
        let closed = option.condition.iter().filter(|_| !option.is_open).map(ToString::to_string);
        lines.extend(
            closed
                .flat_map(|why| why.lines().map(|line| format!("    {line}")).collect::<Vec<_>>()),
        );
    }
    lines.join("\n")
}
