//! How far each line is indented.

use super::pieces::Piece;
use crate::token::Tok;

#[derive(Default)]
pub struct Indenter {
    open: Vec<Bracket>,
}

#[derive(Clone, Copy)]
struct Bracket {
    is_brace: bool,
    /// The indent of the lines inside the bracket.
    inner: usize,
    /// The indent of a line that starts with the closing bracket.
    closer: usize,
    /// The indent of the statement that contains the bracket.
    statement: usize,
    /// The indent of the continuation lines of a nested bracket that opens in the middle of a line.
    carried: usize,
}

impl Indenter {
    /// Returns the indent of a new statement or element in the innermost open bracket.
    pub fn inner(&self) -> usize {
        self.open.last().map_or(0, |bracket| bracket.inner)
    }

    /// Returns the indent of the line `code`, and updates the stack of open brackets.
    pub fn place(&mut self, code: &[Piece]) -> usize {
        let (first, around) = (&code[0], self.open.last().copied());
        // Any other `else` gives a reason, which carries on its condition.
        let is_branch = first.kind == Some(Tok::Else)
            && code.get(1).is_none_or(|next| matches!(next.kind, Some(Tok::BraceOpen | Tok::If)));
        let carries_on = !first.starts_item && first.kind != Some(Tok::BraceOpen) && !is_branch;
        let (indent, mut statement) = match around {
            Some(bracket) if first.closes() => (bracket.closer, bracket.statement),
            Some(bracket) if !bracket.is_brace => (bracket.inner, bracket.statement),
            _ => (self.inner() + usize::from(carries_on), self.inner()),
        };
        for (at, piece) in code.iter().enumerate() {
            if piece.closes() {
                statement = self.open.pop().map_or(0, |closed| closed.statement);
            } else if piece.opens() {
                let is_brace = piece.kind == Some(Tok::BraceOpen);
                let outer = self.open.last().filter(|outer| !outer.is_brace);
                // Brackets that open mid-line share one indent, so a chain of `if(` stays flat.
                let carried = outer.map_or(statement + 1, |outer| outer.carried);
                let (inner, closer, carried) = match is_brace {
                    true => (statement + 1, statement, carried),
                    false if at + 1 == code.len() => (indent + 1, indent, indent + 2),
                    false => (carried, indent, carried),
                };
                self.open.push(Bracket { is_brace, inner, closer, statement, carried });
            }
        }
        indent
    }
}
