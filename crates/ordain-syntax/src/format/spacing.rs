//! The spaces within a line.

use super::pieces::Piece;
use crate::token::Tok::*;

pub fn join(code: &[Piece]) -> String {
    let mut line = String::from(code.first().map_or("", |first| first.text));
    for pair in code.windows(2) {
        if !touch(&pair[0], &pair[1]) {
            line.push(' ');
        }
        line += pair[1].text;
    }
    line
}

fn touch(left: &Piece, right: &Piece) -> bool {
    let (Some(before), Some(after)) = (left.kind, right.kind) else { return false };
    match (before, after) {
        // Without a space, the dot would be lexed as the number's decimal point.
        (Number | Dice, Dot) => false,
        (_, Comma | Semicolon | Colon | Question | Dot | ParenClose | SquareClose) => true,
        (ParenOpen | SquareOpen | Dot, _) | (BraceOpen, BraceClose) => true,
        (Minus, _) => left.starts_operand,
        (DotDot, _) => right.starts_operand,
        (_, DotDot) => before != In,
        (Colon, _) => false,
        (_, ParenOpen | SquareOpen) => !right.starts_operand,
        _ => right.is_percentage,
    }
}
