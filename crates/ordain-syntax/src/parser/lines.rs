//! Decides whether a statement continues on the next line, allowing for common mistakes.

use super::{Parser, ends_statement};
use crate::token::Tok;

impl Parser<'_> {
    /// Skips a line break after an operator, unless the next line clearly starts something new. A
    /// dangling operator is then reported on its own line, and the next statement still parses.
    pub(super) fn continue_line(&mut self) {
        let next = self.past_lines(0);
        if next > 0 && !self.starts_item(next) {
            self.at += next;
        }
    }

    /// Returns whether the token `ahead` starts a declaration, a field, a `let` or an assignment,
    /// or ends a block or the file.
    pub(super) fn starts_item(&self, ahead: usize) -> bool {
        let kind = |ahead| self.token(ahead).kind;
        if matches!(kind(ahead), Tok::BraceClose | Tok::Let | Tok::End) || self.declares(ahead) {
            return true;
        }
        let mut after_path = ahead + 1;
        while kind(after_path) == Tok::Dot && kind(after_path + 1) == Tok::Name {
            after_path += 2;
        }
        kind(ahead) == Tok::Name
            && match kind(after_path) {
                Tok::PlusEq | Tok::MinusEq | Tok::StarEq | Tok::SlashEq | Tok::Colon => true,
                // If a block follows, the line is more likely a condition with `=` mistyped for
                // `==`.
                Tok::Eq => !self.block_follows(after_path),
                _ => false,
            }
    }

    /// Whether a block opens before the statement ends.
    pub(super) fn block_follows(&self, mut ahead: usize) -> bool {
        loop {
            match self.token(ahead).kind {
                Tok::BraceOpen => return true,
                kind if ends_statement(kind) => return false,
                _ => ahead = self.past_arms(ahead) + 1,
            }
        }
    }

    /// Whether the `%` here is a percentage rather than a remainder.
    pub(super) fn at_percentage(&self, ahead: usize) -> bool {
        if self.token(ahead).kind != Tok::Percent {
            return false;
        }
        let next = self.past_lines(ahead + 1);
        let ends_line = next > ahead + 1;
        !self.starts_expr(next)
            || self.at_condition(next)
            || (ends_line && (self.takes_percent || self.starts_item(next)))
    }

    /// Whether the `%` here ends a `+=` or a `-=`.
    pub(super) fn at_final_percentage(&self) -> bool {
        self.takes_percent && (ends_statement(self.token(1).kind) || self.at_condition(1))
    }

    /// Returns whether the token `ahead` is the `if` of a condition, not of `if(c, a, b)`.
    pub(super) fn at_condition(&self, ahead: usize) -> bool {
        self.token(ahead).kind == Tok::If && !self.at_if_value(ahead)
    }
}
