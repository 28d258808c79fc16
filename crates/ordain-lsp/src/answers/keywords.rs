//! The words that mean something in some places, and may be names in others.

use ordain_syntax::{DECLARATION_WORDS, STATEMENT_WORDS};

pub const OPERATORS: [&str; 5] = ["and", "or", "xor", "in", "not in"];
pub const NUMBER_TYPES: [&str; 3] = ["number", "int", "decimal"];
pub const DISABLED: [&str; 5] = ["rule", "event", "modifier", "effect", "test"];

/// Of a set, in the order in which they are written.
pub const SET: [&str; 7] = ["as", "by", "where", "order by", "desc", "limit", "one by one"];

/// By the word that starts their declaration or statement.
pub const CLAUSES: [(&str, &[&str]); 10] = [
    ("kind", &["was"]),
    ("rule", &["every", "after", "before"]),
    ("test", &["with data"]),
    ("spawn", &["as"]),
    ("modifier", &["on", "as", "stacks", "while"]),
    ("event", &["on", "as", "where", "mean", "once", "once per entity"]),
    ("on", &["changed", "as", "where"]),
    ("option", &["where", "weight"]),
    ("attach", &["for"]),
    ("fire", &["after"]),
];

const OTHERS: &str = "asc bool id key loc old option parent per stat text tick title was world";

/// Whether the parser or the checker may take a name for something else.
pub fn is_special(name: &str) -> bool {
    let lists = [&DECLARATION_WORDS[..], &STATEMENT_WORDS, &NUMBER_TYPES, &SET, &[OTHERS]];
    let phrases = lists.into_iter().chain(CLAUSES.map(|(_, clauses)| clauses)).flatten();
    phrases.flat_map(|phrase| phrase.split(' ')).any(|word| word == name)
}
