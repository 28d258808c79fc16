//! The reasons of conditions, and the ids of the Fluent messages that translate them.

use std::collections::{BTreeMap, BTreeSet};

use ecow::{EcoString, eco_format};

use super::Expr;

/// The first word of the id of every reason's message.
pub const REASON_PREFIX: &str = "reason";

#[derive(Debug)]
pub struct Reason {
    pub text: Expr,
    /// Whether it is given only if no part of the condition has a reason. Otherwise it replaces theirs.
    pub is_fallback: bool,
    /// The id of its message. `None` if a formula computes the text, whose value then gives the id.
    pub message: Option<EcoString>,
    /// The parts of the text that are in braces, under the names that the message knows them by.
    pub variables: Vec<(EcoString, Expr)>,
}

/// The messages that a game's reasons may have.
#[derive(Clone, Debug, Default)]
pub struct ReasonMessages {
    /// The names of each message's variables, by its id.
    pub variables: BTreeMap<EcoString, BTreeSet<EcoString>>,
    /// Whether some reason is computed, so that its id is not known.
    pub is_open: bool,
}

/// Joins the words of some names with `-`. Fluent allows only ASCII in an id, so any other letter is
/// written as its code, as in `Cafu00e9`.
pub fn message_id<'a>(names: impl IntoIterator<Item = &'a str>) -> EcoString {
    let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut id = EcoString::new();
    for word in names.into_iter().flat_map(|name| name.split(is_gap)).filter(|it| !it.is_empty()) {
        id.extend((!id.is_empty()).then_some('-'));
        for letter in word.chars() {
            match letter.is_ascii() {
                true => id.push(letter),
                false => id.push_str(&eco_format!("u{:04x}", u32::from(letter))),
            }
        }
    }
    id
}

/// Returns the id of the message for a reason with these words, such as `reason-needs-silver`.
pub fn reason_id(words: &str) -> EcoString {
    message_id([REASON_PREFIX, &words.to_lowercase()])
}
