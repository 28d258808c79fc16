//! The tokens of the language: its keywords, operators and punctuation.

use crate::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Tok,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tok {
    Name,
    Number,
    Dice,
    /// A text is `TextOpen`, then pieces and `HoleOpen` … `HoleClose` groups, then `TextClose`.
    TextOpen,
    TextPiece,
    TextEscape(char),
    HoleOpen,
    HoleClose,
    TextClose,
    And,
    Or,
    Xor,
    Not,
    In,
    If,
    Else,
    Let,
    True,
    False,
    None,
    It,
    ParenOpen,
    ParenClose,
    SquareOpen,
    SquareClose,
    BraceOpen,
    BraceClose,
    /// The braces around the arms of a `match`. Unlike a block's, they may appear in an expression.
    ArmsOpen,
    ArmsClose,
    Arrow,
    Comma,
    Colon,
    Semicolon,
    Question,
    Dot,
    DotDot,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Caret,
    Eq,
    PlusEq,
    MinusEq,
    StarEq,
    SlashEq,
    EqEq,
    NotEq,
    Less,
    LessEq,
    Greater,
    GreaterEq,
    Newline,
    End,
    /// Invalid input, for which the lexer has already reported an error.
    Error,
}

impl Tok {
    /// Whether a formula can start with this token.
    pub fn starts_expr(self) -> bool {
        use Tok::*;
        matches!(
            self,
            Name | Number
                | Dice
                | TextOpen
                | True
                | False
                | None
                | It
                | If
                | Not
                | Minus
                | ParenOpen
                | SquareOpen
                | Error
        )
    }
}

/// The operators and punctuation. The first match wins, so each comes before its own prefixes.
pub const SIGNS: &[(&str, Tok)] = &[
    ("==", Tok::EqEq),
    ("!=", Tok::NotEq),
    ("<=", Tok::LessEq),
    (">=", Tok::GreaterEq),
    ("+=", Tok::PlusEq),
    ("-=", Tok::MinusEq),
    ("*=", Tok::StarEq),
    ("/=", Tok::SlashEq),
    ("..", Tok::DotDot),
    ("=>", Tok::Arrow),
    ("(", Tok::ParenOpen),
    (")", Tok::ParenClose),
    ("[", Tok::SquareOpen),
    ("]", Tok::SquareClose),
    ("{", Tok::BraceOpen),
    ("}", Tok::BraceClose),
    (",", Tok::Comma),
    (":", Tok::Colon),
    (";", Tok::Semicolon),
    ("?", Tok::Question),
    (".", Tok::Dot),
    ("+", Tok::Plus),
    ("-", Tok::Minus),
    ("*", Tok::Star),
    ("/", Tok::Slash),
    ("%", Tok::Percent),
    ("^", Tok::Caret),
    ("=", Tok::Eq),
    ("<", Tok::Less),
    (">", Tok::Greater),
];

/// Operators from other languages and from word processors, each with Ordain's spelling and token.
/// The lexer reports one and then emits the intended token, so the rest of the line is still
/// checked.
pub const FOREIGN_SIGNS: &[(&str, &str, Tok)] = &[
    ("&&", "and", Tok::And),
    ("||", "or", Tok::Or),
    ("===", "==", Tok::EqEq),
    ("!==", "!=", Tok::NotEq),
    ("<>", "!=", Tok::NotEq),
    ("~=", "!=", Tok::NotEq),
    ("=<", "<=", Tok::LessEq),
    ("**", "^", Tok::Caret),
    ("≠", "!=", Tok::NotEq),
    ("≤", "<=", Tok::LessEq),
    ("≥", ">=", Tok::GreaterEq),
    ("−=", "-=", Tok::MinusEq),
    ("–=", "-=", Tok::MinusEq),
    ("—=", "-=", Tok::MinusEq),
    ("×=", "*=", Tok::StarEq),
    ("÷=", "/=", Tok::SlashEq),
    ("−", "-", Tok::Minus),
    ("–", "-", Tok::Minus),
    ("—", "-", Tok::Minus),
    ("×", "*", Tok::Star),
    ("÷", "/", Tok::Slash),
];

pub fn reserved(word: &str) -> Option<Tok> {
    Some(match word {
        "and" => Tok::And,
        "or" => Tok::Or,
        "xor" => Tok::Xor,
        "not" => Tok::Not,
        "in" => Tok::In,
        "if" => Tok::If,
        "else" => Tok::Else,
        "let" => Tok::Let,
        "true" => Tok::True,
        "false" => Tok::False,
        "none" => Tok::None,
        "it" => Tok::It,
        _ => return None,
    })
}

/// The operator that a word spells in any letter case.
pub fn operator_word(word: &str) -> Option<Tok> {
    reserved(&word.to_ascii_lowercase())
        .filter(|kind| matches!(kind, Tok::And | Tok::Or | Tok::Xor | Tok::Not))
}
