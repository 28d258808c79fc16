//! The words that the REPL offers for tab completion.

use std::collections::BTreeSet;

use ordain::{Dialect, Value, World};
use ordain_syntax::STATEMENT_WORDS;

use super::commands::COMMANDS;
use super::prompt::Prompt;

/// The keywords of the Ordain dialect, apart from those in `STATEMENT_WORDS`.
const KEYWORDS: &str = "and or xor not in true false none it where order by desc limit if else tick \
                        has base match can stacks ticks_left from to any best of";

#[derive(Default)]
pub struct Words {
    all: BTreeSet<String>,
    /// The field names, which are offered after a dot.
    fields: BTreeSet<String>,
}

impl Words {
    pub fn of(Prompt { dialect, variables, world, .. }: &Prompt) -> Self {
        let mut words = Self::default();
        let keywords = if *dialect == Dialect::Ordain { KEYWORDS } else { "and or not where" };
        let known = COMMANDS.map(|(name, ..)| name).into_iter().chain(dialect.functions());
        words.all.extend(known.chain(keywords.split(' ')).map(String::from));
        variables.0.iter().for_each(|(name, value)| add_paths(name, value, &mut words));
        if let Some(rules) = world.as_ref().map(World::rules) {
            words.all.extend(rules.names().chain(STATEMENT_WORDS).map(String::from));
            // A keyed field has a name for each key, but a formula uses only the part before the dot.
            let stored = |kind| rules.field_names(kind).filter_map(|name| name.split('.').next());
            let fields = |kind| stored(kind).chain(rules.derived_names(kind));
            words.fields.extend(rules.kind_names().flat_map(fields).map(String::from));
        }
        words
    }

    /// Returns the byte offset of the word that ends the text `before` the cursor, and the word's
    /// completions. After a dot that is not part of a known path, field names are offered.
    pub fn completions(&self, before: &str) -> (usize, Vec<String>) {
        let starting = |words: &BTreeSet<String>, start: &str| -> Vec<String> {
            words.iter().filter(|word| word.starts_with(start)).cloned().collect()
        };
        let path = before
            .trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | ':'))
            .len();
        let name = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        match starting(&self.all, &before[path..]) {
            found if !found.is_empty() => (path, found),
            _ => (
                name,
                starting(
                    if before[..name].ends_with('.') { &self.fields } else { &self.all },
                    &before[name..],
                ),
            ),
        }
    }
}

/// Adds a variable's name to `words`, and recursively the names and dotted paths of its fields.
fn add_paths(path: &str, value: &Value, words: &mut Words) {
    match value {
        Value::Object(parts) => parts.iter().for_each(|(name, part)| {
            words.fields.insert(name.clone());
            words.all.insert(name.clone());
            add_paths(format!("{path}.{name}").trim_start_matches('.'), part, words);
        }),
        Value::List(items) => items.iter().take(1).for_each(|item| add_paths("", item, words)),
        _ => {}
    }
    words.all.extend((!path.is_empty()).then(|| path.into()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_names_paths_and_commands() {
        let words = Words {
            all: ["pc", "pc.money", "prestige", "money", "more", ":tick"].map(String::from).into(),
            fields: ["money".into()].into(),
        };
        let complete = |before| words.completions(before);
        assert_eq!(complete("1 + pr"), (4, vec!["prestige".into()]));
        assert_eq!(complete("pc.m"), (0, vec!["pc.money".into()]));
        assert_eq!(complete("Nation[\"é\"].mo"), (13, vec!["money".into()]));
        assert_eq!(complete(":t"), (0, vec![":tick".into()]));
    }
}
