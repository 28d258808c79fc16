//! Contextual keywords, which have a meaning in some positions and are valid names elsewhere.

use ordain_syntax::{DECLARATION_WORDS, STATEMENT_WORDS};

pub const OPERATORS: [&str; 5] = ["and", "or", "xor", "in", "not in"];
pub const NUMBER_TYPES: [&str; 3] = ["number", "int", "decimal"];
pub const DISABLED: [&str; 6] = ["rule", "event", "action", "modifier", "effect", "test"];

/// The words that start what an item does, in its block or in its content.
pub const LOGIC: [&str; 4] = ["fn", "effect", "modifier", "title"];

/// The clauses of a set expression, in the order in which they must be written.
pub const SET: [&str; 7] = ["as", "by", "where", "order by", "desc", "limit", "one by one"];

/// The clauses that each declaration or statement may have, keyed by its first word.
pub const CLAUSES: [(&str, &[&str]); 13] = [
    ("content", &["was"]),
    ("kind", &["was"]),
    ("rule", &["every", "after", "before"]),
    ("test", &["with data"]),
    ("spawn", &["as"]),
    ("modifier", &["on", "as", "stacks", "while", "where", "unique"]),
    ("action", &["on", "as", "where"]),
    ("transfer", &["from", "to"]),
    ("event", &["on", "as", "where", "mean", "once", "once per entity"]),
    ("on", &["changed", "as", "where"]),
    ("option", &["where", "weight"]),
    ("attach", &["for"]),
    ("fire", &["after"]),
];

const OTHERS: &str = "any asc best bool can held id key loc match mutual of old option parent per \
                      require set stat super text this tick ticks_left title was world";

/// Returns whether `name` is a contextual keyword, which the parser or checker may treat specially.
pub fn is_special(name: &str) -> bool {
    let lists = [&DECLARATION_WORDS[..], &STATEMENT_WORDS, &NUMBER_TYPES, &SET, &[OTHERS]];
    let phrases = lists.into_iter().chain(CLAUSES.map(|(_, clauses)| clauses)).flatten();
    phrases.flat_map(|phrase| phrase.split(' ')).any(|word| word == name)
}
