//! Recognises the next word or operator in the text. There is no separate lexer, because `d6` is a
//! name or a dice operator depending on where it stands.

use ordain_syntax::{is_name_part, is_name_start, is_space};

use super::ast::Op;

/// The precedence levels of operators, from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Where,
    Or,
    And,
    Compare,
    Sum,
    Product,
    Remainder,
    Power,
    Dice,
    Dot,
    Operand,
}

/// The operator symbols. Each comes before any that is a prefix of it, so the longest matches.
const SIGNS: [(&str, Op); 14] = [
    ("!=", Op::Ne),
    ("<=", Op::Le),
    (">=", Op::Ge),
    ("=", Op::Eq),
    ("<", Op::Lt),
    (">", Op::Gt),
    ("+", Op::Add),
    ("-", Op::Sub),
    ("*", Op::Mul),
    ("/", Op::Div),
    ("%", Op::Rem),
    ("^", Op::Pow),
    (".", Op::Dot),
    ("[", Op::Index),
];

/// Symbols from other languages and from word processors, each with a hint on what to write
/// instead.
const FOREIGN: [(&str, &str); 14] = [
    ("==", "write `=` to compare"),
    ("<>", "write `!=`"),
    ("=>", "write `>=`"),
    ("=<", "write `<=`"),
    ("&&", "write `and`"),
    ("||", "write `or`"),
    ("**", "write `^`"),
    ("\"", "text goes in straight single quotes: 'text'"),
    ("“", "text goes in straight single quotes: 'text'"),
    ("‘", "text goes in straight single quotes: 'text'"),
    ("–", "write `-`"),
    ("−", "write `-`"),
    ("?", "to choose a value, write `if(condition, a, b)`"),
    ("#", "a comment ends with a second `#`"),
];

/// The words that cannot be names. `in` can, as it is an operator only where one is expected.
pub(super) const KEYWORDS: [&str; 4] = ["and", "or", "not", "where"];

impl Op {
    /// Returns the operator's precedence level, and the level at which its right operand is parsed.
    pub(super) fn levels(self) -> (Level, Level) {
        match self {
            Self::Or => (Level::Or, Level::And),
            Self::And => (Level::And, Level::Compare),
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge | Self::In => {
                (Level::Compare, Level::Sum)
            }
            Self::Add | Self::Sub => (Level::Sum, Level::Product),
            Self::Mul | Self::Div => (Level::Product, Level::Remainder),
            Self::Rem => (Level::Remainder, Level::Power),
            Self::Pow => (Level::Power, Level::Dice),
            Self::Dice => (Level::Dice, Level::Dot),
            Self::Dot | Self::Index => (Level::Dot, Level::Operand),
        }
    }
}

/// Returns `text` without the spaces and `# comments #` that it starts with.
pub(super) fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_space);
        match text.strip_prefix('#').and_then(|comment| comment.split_once('#')) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && word(text) == text && !KEYWORDS.contains(&text)
}

/// Returns the name or keyword at the start of `text`, or an empty string if there is none.
pub(super) fn word(text: &str) -> &str {
    if !text.starts_with(is_name_start) {
        return "";
    }
    &text[..text.find(|c| !is_name_part(c)).unwrap_or(text.len())]
}

pub(super) fn digits(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len())]
}

/// Returns the binary operator at the start of `text` and its length in bytes. Call this only where
/// an operator is expected, since it reads the `d` of `d6` as one.
pub(super) fn operator(text: &str) -> Option<(Op, usize)> {
    if text.strip_prefix('d').is_some_and(|rest| !rest.starts_with(char::is_alphabetic)) {
        return Some((Op::Dice, 1));
    }
    match word(text) {
        "and" => Some((Op::And, 3)),
        "or" => Some((Op::Or, 2)),
        "in" => Some((Op::In, 2)),
        _ if foreign(text).is_some() => None,
        _ => SIGNS
            .iter()
            .find(|(sign, _)| text.starts_with(sign))
            .map(|(sign, op)| (*op, sign.len())),
    }
}

/// Returns the symbol in `FOREIGN` that `text` starts with, and the hint for that symbol.
pub(super) fn foreign(text: &str) -> Option<(&'static str, &'static str)> {
    FOREIGN.into_iter().find(|(sign, _)| text.starts_with(sign))
}
