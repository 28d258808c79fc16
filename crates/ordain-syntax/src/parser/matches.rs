//! `match`, and the bodies of functions.

use super::expr::Level;
use super::{Failed, Parse, Parser, ends_statement};
use crate::ast::{Arm, Expr, ExprKind, Match};
use crate::token::Tok;

const MATCH_FORM: &str = "write `match x { \"a\", \"b\" => 1; else => 0 }`";

impl Parser<'_> {
    /// Returns whether a `match` expression starts here. Anywhere else, `match` is an ordinary
    /// name.
    pub(super) fn at_match(&self) -> bool {
        if self.word(0) != "match" || !self.starts_expr(1) || self.grammar.is_plain_formula {
            return false;
        }
        // These tokens cannot follow a variable named `match`, so they settle it even without arms.
        let is_operand = matches!(self.token(1).kind, Tok::It | Tok::Number | Tok::TextOpen);
        let mut kinds = (1..).map(|ahead| self.token(ahead).kind);
        let end = kinds.position(|kind| {
            ends_statement(kind) || matches!(kind, Tok::BraceOpen | Tok::ArmsOpen)
        });
        let brace = end.map(|end| self.token(self.past_lines(1 + end)).kind);
        is_operand || brace == Some(Tok::ArmsOpen)
    }

    /// If the token `ahead` opens the arms of a `match`, returns the lookahead distance of the
    /// closing brace. Otherwise returns `ahead`.
    pub(super) fn past_arms(&self, ahead: usize) -> usize {
        let mut open = 0_usize;
        let is_last = |&at: &usize| {
            match self.token(at).kind {
                Tok::ArmsOpen => open += 1,
                Tok::ArmsClose => open = open.saturating_sub(1),
                Tok::End => open = 0,
                _ => {}
            }
            open == 0
        };
        (ahead..).find(is_last).unwrap_or(ahead)
    }

    /// The offsets of the tokens after this one, less the arms of any `match`. Their commas, `;`s and
    /// line breaks say nothing about the statement around them.
    pub(super) fn ahead_outside_arms(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(1), |&ahead| Some(self.past_arms(ahead) + 1))
    }

    pub(super) fn match_expr(&mut self) -> Parse<ExprKind> {
        self.bump();
        let subject = self.expr()?;
        let brace = self.past_lines(0);
        if self.token(brace).kind != Tok::ArmsOpen {
            return self.expected_with("`{` and arms with `=>`", Some(MATCH_FORM));
        }
        let close = self.at + self.past_arms(brace);
        self.at += brace + 1;
        let mut read = Match { subject, arms: Vec::new(), otherwise: None, is_broken: false };
        let takes_percent = std::mem::take(&mut self.takes_percent);
        let outer = std::mem::replace(&mut self.lines_may_be_negative, true);
        while self.at < close {
            if self.eat(Tok::Newline) || self.eat(Tok::Semicolon) {
                continue;
            }
            let start = self.span();
            if self.arm(&mut read).is_err() {
                read.is_broken = true;
                while self.at < close && !matches!(self.peek(), Tok::Newline | Tok::Semicolon) {
                    self.at += self.past_arms(0) + 1;
                }
            }
            self.note_item(start);
        }
        self.lines_may_be_negative = outer;
        (self.at, self.takes_percent) = (close + 1, takes_percent);
        Ok(ExprKind::Match(Box::new(read)))
    }

    fn arm(&mut self, read: &mut Match) -> Parse<()> {
        if read.otherwise.is_some() {
            return self.expected_with("`}`", Some("`else` must be the last arm"));
        }
        let mut patterns = Vec::new();
        if !self.eat(Tok::Else) {
            patterns.push(self.binary(Level::Range)?);
            while self.eat(Tok::Comma) {
                self.skip_lines();
                patterns.push(self.binary(Level::Range)?);
            }
        }
        if !self.eat(Tok::Arrow) {
            return self.expected_with("`=>`", Some(MATCH_FORM));
        }
        self.skip_lines();
        let value = self.value()?;
        if patterns.is_empty() {
            read.otherwise = Some(value);
        } else {
            read.arms.push(Arm { patterns, value });
        }
        if matches!(self.peek(), Tok::Newline | Tok::Semicolon | Tok::ArmsClose) {
            return Ok(());
        }
        self.expected_with(
            "a new line or `;`",
            Some("an arm ends at `;` or at the end of its line"),
        )
    }

    /// Reads `{ let a = …; formula }`.
    pub(super) fn function_body(&mut self) -> Parse<Expr> {
        const STATEMENTS: &str =
            "a `fn` holds `let`s and then one formula; for statements, declare an `effect`";
        let start = self.token(self.past_lines(0)).span;
        let (mut bindings, mut result) = (Vec::new(), None);
        let errors = self.reporter.errors();
        let outer = std::mem::replace(&mut self.lines_may_be_negative, true);
        let read = self.braced(false, |parser| {
            if result.is_some() {
                return parser.expected_with("`}`", Some(STATEMENTS));
            }
            if parser.peek() == Tok::Let {
                parser.bump();
                bindings.push(parser.binding()?);
                return Ok(());
            }
            if parser.word(0) == "return" && parser.starts_expr(1) {
                return parser.expected_with(
                    "a formula",
                    Some("drop `return`: the last formula is the result"),
                );
            }
            if parser.peek() == Tok::If && parser.block_follows(0) {
                return parser
                    .expected_with("a formula", Some("in a formula, write `if(condition, a, b)`"));
            }
            if parser.starts_item(0) || parser.block_follows(0) {
                return parser.expected_with("`let` or a formula", Some(STATEMENTS));
            }
            result = Some(parser.value()?);
            Ok(())
        });
        self.lines_may_be_negative = outer;
        read?;
        let span = self.since(start);
        match result {
            Some(result) if bindings.is_empty() => Ok(result),
            Some(result) => Ok(Expr { kind: ExprKind::Let(bindings, Box::new(result)), span }),
            None if self.reporter.errors() > errors => Ok(Expr { kind: ExprKind::Error, span }),
            None => {
                self.error(span, "this function has no result").hint("end its body with a formula");
                Err(Failed)
            }
        }
    }
}
