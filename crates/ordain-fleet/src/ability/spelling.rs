//! Diagnostics, with spelling suggestions, for unknown action and trigger names.

use ordain::Diagnostic;
use ordain_report::quoted;

use super::Trigger;
use super::fields::Field;
use super::parse::FORMS;

/// Prefixes of words that users often try, each with the action that is meant. These words differ
/// too much from the real names for the spelling suggestion to find them.
const ACTION_STEMS: [(&str, &str); 10] = [
    ("fight", "f"),
    ("fire", "f"),
    ("attack", "f"),
    ("modif", "mod"),
    ("recons", "reconst"),
    ("revive", "reconst"),
    ("self", "sd"),
    ("spawn", "create"),
    ("heal", "repair"),
    ("flee", "retreat"),
];

const TRIGGER_STEMS: [(&str, Trigger); 10] = [
    ("jam", Trigger::Jam),
    ("re", Trigger::Reconstructed),
    ("pl", Trigger::Plus),
    ("add", Trigger::Plus),
    ("mu", Trigger::Multiply),
    ("bl", Trigger::Blast),
    ("h", Trigger::Hit),
    ("de", Trigger::Destruction),
    ("di", Trigger::Destruction),
    ("kill", Trigger::Destruction),
];

fn by_stem<T: Copy>(word: &str, stems: &[(&str, T)]) -> Option<T> {
    stems.iter().find(|(stem, _)| word.starts_with(stem)).map(|&(_, meant)| meant)
}

pub fn no_trigger(field: Field) -> Diagnostic {
    let message = format!("unknown trigger {}", quoted(field.text));
    let (error, names) =
        (Diagnostic::error("unknown-trigger", message), Trigger::ALL.map(Trigger::name));
    // All trigger names start with `trigger_`, so only the part after that prefix is compared.
    let lower = field.text.to_lowercase();
    let event = lower.rsplit(['_', '-', ' ']).next().unwrap_or_default();
    let by_spelling = |name: &&str| {
        let end = name.trim_start_matches("trigger_");
        ordain::hints::nearest(event, [end]).is_some()
    };
    let meant =
        by_stem(event, &TRIGGER_STEMS).map(Trigger::name).or(names.into_iter().find(by_spelling));
    suggest(error, meant).with_hint(format!("the triggers are {}", names.join(", ")))
}

pub fn no_action(field: Field) -> Diagnostic {
    if field.is("rogue") {
        let message = "the game's `rogue` action has no known meaning, so it is dropped";
        return Diagnostic::warning("dropped-action", message);
    }
    if field.text.is_empty() {
        return Diagnostic::error("bad-ability", "expected an action here")
            .with_hint("write `|` only between two actions, and `@` only before one");
    }
    let error =
        Diagnostic::error("unknown-action", format!("unknown action {}", quoted(field.text)));
    let lower = field.text.to_lowercase();
    if lower.starts_with("trigger") {
        return error.with_hint("join one trigger to one action with `@`, as in `trigger_hit@f`");
    }
    let names = FORMS.each_ref().map(|form| form.name);
    let error = error.with_nearest(field.text, names);
    let meant = by_stem(&lower, &ACTION_STEMS).filter(|_| error.hints().is_empty());
    suggest(error, meant).with_hint(format!("the actions are {}", names.join(", ")))
}

fn suggest(error: Diagnostic, meant: Option<&str>) -> Diagnostic {
    meant.into_iter().fold(error, |error, name| error.with_hint(format!("did you mean `{name}`?")))
}
