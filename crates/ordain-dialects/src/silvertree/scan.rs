//! Finds the next word or sign. There are no tokens, as what `d6` is depends on where it stands.

use ordain_syntax::{is_name_part, is_name_start};

use super::ast::Op;

/// How tightly operators bind, loosest first.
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

/// Longer signs come before their prefixes.
const SIGNS: [(&str, Op); 13] = [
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
];

/// Signs of other languages and of word processors, with what to write instead.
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
    ("#", "this dialect has no comments"),
];

pub(super) const KEYWORDS: [&str; 4] = ["and", "or", "not", "where"];

impl Op {
    /// Its level, and that of its right side.
    pub(super) fn levels(self) -> (Level, Level) {
        match self {
            Self::Or => (Level::Or, Level::And),
            Self::And => (Level::And, Level::Compare),
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge => {
                (Level::Compare, Level::Sum)
            }
            Self::Add | Self::Sub => (Level::Sum, Level::Product),
            Self::Mul | Self::Div => (Level::Product, Level::Remainder),
            Self::Rem => (Level::Remainder, Level::Power),
            Self::Pow => (Level::Power, Level::Dice),
            Self::Dice => (Level::Dice, Level::Dot),
            Self::Dot => (Level::Dot, Level::Operand),
        }
    }
}

/// The name or keyword that the text starts with, or "".
pub(super) fn word(text: &str) -> &str {
    if !text.starts_with(is_name_start) {
        return "";
    }
    &text[..text.find(|c| !is_name_part(c)).unwrap_or(text.len())]
}

pub(super) fn digits(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len())]
}

/// The operator that the text starts with, where one may stand, and its length.
pub(super) fn operator(text: &str) -> Option<(Op, usize)> {
    if text.strip_prefix('d').is_some_and(|rest| !rest.starts_with(char::is_alphabetic)) {
        return Some((Op::Dice, 1));
    }
    match word(text) {
        "and" => Some((Op::And, 3)),
        "or" => Some((Op::Or, 2)),
        _ if foreign(text).is_some() => None,
        _ => SIGNS
            .iter()
            .find(|(sign, _)| text.starts_with(sign))
            .map(|(sign, op)| (*op, sign.len())),
    }
}

/// The foreign sign that the text starts with, and the advice for it.
pub(super) fn foreign(text: &str) -> Option<(&'static str, &'static str)> {
    FOREIGN.into_iter().find(|(sign, _)| text.starts_with(sign))
}
