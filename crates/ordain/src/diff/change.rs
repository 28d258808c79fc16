//! One difference between two worlds, as data and in plain English.

use std::fmt;

use ordain_simd::FloatMode;
use ordain_syntax::wording::{list_change, plural, short_list};

use crate::{Value, display_number, printable};

/// One way in which a later world differs from an earlier one. It displays as a line of English.
///
/// A link is given as its target's key, or else its id, so reading a change needs no world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// What has happened.
    pub action: Action,
    /// The kind of the entity; empty for a global or an event of the whole world.
    pub kind: String,
    /// The id of the entity.
    pub id: u64,
    /// The entity's key, if it has one.
    pub key: Value,
    /// The name of the field, modifier or event. It is empty for a spawned or destroyed entity.
    pub name: String,
    /// The earlier value of the field.
    pub before: Value,
    /// The later value of the field. For a new entity, an object of its fields. For a modifier or
    /// an event, the number of ticks until it ends or is due, if any remain.
    pub after: Value,
}

/// The type of a [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Action {
    /// A field has changed its value.
    Set,
    /// The entity is new.
    Spawn,
    /// The entity is gone.
    Destroy,
    /// The entity has gained a modifier or another stack of one, or a modifier has been renewed.
    Attach,
    /// The entity has lost a modifier, or one stack of a modifier.
    Detach,
    /// An event has become pending for the entity.
    Fire,
    /// An event is no longer pending for the entity.
    Resolve,
}

fn shown(value: &Value) -> String {
    match value {
        Value::Number(number) => display_number(*number),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => format!("\"{text}\""),
        Value::Object(parts) => parts
            .iter()
            .map(|(name, part)| format!("{name} = {}", shown(part)))
            .collect::<Vec<_>>()
            .join(", "),
        Value::List(elements) => short_list(elements.iter().map(shown)),
        _ => "none".into(),
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let _mode = FloatMode::enter();
        let Self { kind, name, before, after, .. } = self;
        let who = match &self.key {
            _ if kind.is_empty() => "the world".into(),
            Value::None => format!("{kind} {}", self.id),
            key => format!("{kind} {}", shown(key)),
        };
        let ticks = |word| match after.as_number() {
            Some(ticks) => {
                format!(" {word} {} {}", display_number(ticks), plural(ticks as u64, "tick"))
            }
            None => String::new(),
        };
        let line = match self.action {
            Action::Set => {
                // Rounding the difference to twelve digits hides binary rounding error.
                let by = before
                    .as_number()
                    .zip(after.as_number())
                    .and_then(|(old, new)| format!("{:.11e}", new - old).parse::<f64>().ok());
                let by = by.filter(|by| by.is_finite()).map_or(String::new(), |by| {
                    format!(" ({}{})", if by > 0.0 { "+" } else { "" }, display_number(by))
                });
                let owner = if kind.is_empty() { String::new() } else { format!("{who}: ") };
                match before.as_list().zip(after.as_list()) {
                    Some((old, new)) => {
                        let [old, new] =
                            [old, new].map(|list| Vec::from_iter(list.iter().map(shown)));
                        format!("{owner}{name} {}", list_change(&old, &new))
                    }
                    None => format!("{owner}{name} {} → {}{by}", shown(before), shown(after)),
                }
            }
            Action::Spawn if *after == Value::Object(Vec::new()) => format!("{who} is new"),
            Action::Spawn => format!("{who} is new, with {}", shown(after)),
            Action::Destroy => format!("{who} is gone"),
            Action::Attach => format!("{who} gets the modifier {name}{}", ticks("for")),
            Action::Detach => format!("{who} loses the modifier {name}"),
            Action::Fire => format!("{who} has the event {name} pending{}", ticks("in")),
            Action::Resolve => format!("{who} no longer has the event {name} pending"),
        };
        f.write_str(&printable(&line))
    }
}
