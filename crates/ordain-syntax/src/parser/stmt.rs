//! Statements and blocks.

use super::expr::Level;
use super::{Failed, Parse, Parser, ends_statement};
use crate::Span;
use crate::ast::{AssignOp, Block, Expr, ExprKind, Name, Stmt, StmtKind};
use crate::token::Tok;

const SCOPE_WORDS: [&str; 5] = ["where", "order", "limit", "as", "by"];
pub const STATEMENT_WORDS: [&str; 15] = [
    "every", "repeat", "spawn", "destroy", "ensure", "log", "emit", "let", "attach", "detach",
    "fire", "advance", "expect", "transfer", "take",
];

/// Returns a hint with Ordain's equivalent of a statement keyword from another language.
fn advice_for(word: &str) -> Option<&'static str> {
    Some(match word {
        "for" | "foreach" => "write a scope: `Kind { … }`, or `every list as name { … }`",
        "while" | "until" => "rules must always end: write `repeat n { if condition { … } }`",
        "elif" | "elseif" | "elsif" | "else_if" => "write `else if`",
        "return" => "a block gives no value; to skip the rest of it, put that in an `if`",
        "require" => {
            "a requirement stands directly in an `action`; join its conditions with `and` or `or`"
        }
        "print" | "echo" => "write `log \"text\"`",
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn script(&mut self) -> Block {
        let mut block = Block::new();
        loop {
            while self.eat(Tok::Newline) || self.eat(Tok::Semicolon) {}
            let read = match self.peek() {
                Tok::End => return block,
                Tok::BraceClose => {
                    self.stray_brace();
                    continue;
                }
                _ if self.at_declaration() => self.expected_with(
                    "a statement",
                    Some("declarations belong in the game's .ord files"),
                ),
                _ => self.statement().map(|stmt| block.push(stmt)),
            };
            self.end_item(read, false);
        }
    }

    pub(super) fn stray_brace(&mut self) {
        let span = self.bump();
        self.error(span, "this `}` closes nothing").hint("remove it, or add the missing `{`");
    }

    pub(super) fn block(&mut self) -> Parse<Block> {
        let mut block = Block::new();
        self.braced(false, |parser| parser.statement().map(|stmt| block.push(stmt)))?;
        Ok(block)
    }

    pub(super) fn statement(&mut self) -> Parse<Stmt> {
        let start = self.span();
        let before_name = self.token(1).kind == Tok::Name && !self.at_strong_clause(1);
        let before_value = self.starts_expr(1) && !self.at_strong_clause(1);
        let before_bracket = self.token(1).kind == Tok::ParenOpen;
        let kind = match (self.peek(), self.word(0)) {
            (Tok::If, _) if !self.at_if_value(0) => return self.branch(),
            (first, word)
                if first == Tok::Let
                    || (matches!(word, "var" | "local")
                        && self.token(2).kind == Tok::Eq
                        && before_name) =>
            {
                self.bump();
                if first != Tok::Let {
                    self.error(start, format!("expected a statement, found `{word}`"))
                        .hint("write `let`");
                }
                let (name, value) = self.binding()?;
                StmtKind::Let { name, value }
            }
            (_, "every") if before_value && (!before_bracket || self.block_follows(0)) => {
                self.bump();
                let source = self.recovering(|parser| parser.binary(Level::Range));
                return self.scope(start, true, false, source);
            }
            (_, "ensure") if before_name => {
                self.bump();
                let source = self.recovering(Self::postfix);
                return self.scope(start, false, true, source);
            }
            (_, "repeat") if before_value && (!before_bracket || self.block_follows(0)) => {
                self.bump();
                let (count, span) = (self.recovering(Self::expr), self.since(start));
                return Ok(Stmt { kind: StmtKind::Repeat { count, body: self.block()? }, span });
            }
            (_, "transfer") if before_value && self.at_transfer() => self.transfer()?,
            (_, "spawn") if before_name => return self.spawn(),
            (_, "take") if before_name && !self.block_follows(0) && !self.at_clause(1) => {
                self.take()?
            }
            (_, "emit") if before_name => {
                self.bump();
                let name = self.name("the name of a message")?;
                let args = if self.at_statement_end() { Vec::new() } else { self.arguments()? };
                StmtKind::Emit { name, args }
            }
            (_, "attach" | "detach" | "fire") if before_name && !self.block_follows(0) => {
                self.command()?
            }
            (_, word @ ("log" | "expect" | "advance"))
                if before_value
                    && (!before_bracket || self.bracket_is_operand())
                    && !self.block_follows(0) =>
            {
                self.bump();
                let value = self.expr()?;
                match word {
                    "log" => StmtKind::Log(value),
                    "expect" => StmtKind::Expect(value),
                    _ => StmtKind::Advance(Some(value)),
                }
            }
            (Tok::Name, _) if self.at_match() && !self.block_follows(0) => {
                return self.expected_with(
                    "a statement",
                    Some("`match` gives a value: store it, as in `x = match … { … }`"),
                );
            }
            (Tok::Else, _) => {
                return self.expected_with("a statement", Some("`else` must follow an `if` block"));
            }
            (_, word)
                if before_value
                    && !self.at_clause(1)
                    && (!before_bracket || self.block_follows(0))
                    && advice_for(word).is_some() =>
            {
                return self.expected_with("a statement", advice_for(word));
            }
            (Tok::Name | Tok::It | Tok::If | Tok::ParenOpen | Tok::SquareOpen, _) => {
                return self.headed_by_value();
            }
            _ => return self.expected("a statement"),
        };
        Ok(Stmt { kind, span: self.since(start) })
    }

    /// Reads `name = value`, after `let`.
    pub(super) fn binding(&mut self) -> Parse<(Name, Expr)> {
        let name = self.name("a name")?;
        let value = self
            .recovering(|parser| parser.expect(Tok::Eq, "`=`").and_then(|()| parser.right_side()));
        Ok((name, value))
    }

    /// Whether a `transfer` starts here, and not a call of an effect or a scope with that name.
    fn at_transfer(&self) -> bool {
        let head =
            self.ahead_outside_arms().take_while(|&ahead| !ends_statement(self.token(ahead).kind));
        let is_bracketed = matches!(self.token(1).kind, Tok::ParenOpen | Tok::SquareOpen);
        let follows_operand = |ahead: usize| {
            matches!(
                self.token(ahead - 1).kind,
                Tok::ParenClose
                    | Tok::SquareClose
                    | Tok::ArmsClose
                    | Tok::Name
                    | Tok::Number
                    | Tok::Dice
            )
        };
        let has_from = || {
            head.into_iter().any(|ahead| {
                self.word(ahead) == "from" && follows_operand(ahead) && self.starts_expr(ahead + 1)
            })
        };
        !self.block_follows(0) && !self.at_clause(1) && (!is_bracketed || has_from())
    }

    fn transfer(&mut self) -> Parse<StmtKind> {
        self.bump();
        // `from` is no keyword, so `10% from a` would read as a remainder.
        let is_percentage = |ahead| {
            self.token(ahead).kind == Tok::Percent
                && self.word(ahead + 1) == "from"
                && self.word(ahead + 2) != "from"
        };
        let line = (0..).take_while(|&ahead| !ends_statement(self.token(ahead).kind));
        if let Some(sign) = line.into_iter().find(|&ahead| is_percentage(ahead)) {
            self.error(self.token(sign).span, "a `transfer` moves an amount, not a percentage")
                .hint("write the share as a product, as in `transfer gold * 0.1 from gold to tax`");
            return Err(Failed);
        }
        let amount = self.expr()?;
        let mut place = |word: &str| {
            if !self.eat_word(word) {
                return self.expected_with(
                    &format!("`{word}`"),
                    Some("write `transfer amount from field to field`"),
                );
            }
            self.postfix()
        };
        Ok(StmtKind::Transfer { amount, from: place("from")?, to: place("to")? })
    }

    /// Returns whether the `(` after a keyword starts an operand, as in `log (a + b) * c`, rather
    /// than the arguments of a call, whose `)` would end the statement.
    fn bracket_is_operand(&self) -> bool {
        let mut open = 0_usize;
        for ahead in self.ahead_outside_arms() {
            match self.token(ahead).kind {
                Tok::ParenOpen => open += 1,
                Tok::ParenClose if open > 1 => open -= 1,
                Tok::ParenClose => return !ends_statement(self.token(ahead + 1).kind),
                kind if ends_statement(kind) => break,
                _ => {}
            }
        }
        false
    }

    /// Returns whether this `if` starts an expression, as in `if(c, a, b).field = …`, not a branch.
    pub(super) fn at_if_value(&self, ahead: usize) -> bool {
        let mut open = 0_usize;
        for at in self.ahead_outside_arms().skip_while(|&at| at <= ahead) {
            match self.token(at).kind {
                Tok::ParenOpen | Tok::SquareOpen => open += 1,
                Tok::ParenClose | Tok::SquareClose => open = open.saturating_sub(1),
                Tok::Comma if open == 1 => return self.token(ahead + 1).kind == Tok::ParenOpen,
                Tok::Newline | Tok::End => return false,
                _ => {}
            }
            if open == 0 {
                return false;
            }
        }
        false
    }

    fn branch(&mut self) -> Parse<Stmt> {
        let start = self.bump();
        let condition = self.recovering(Self::expr);
        let span = self.since(start);
        let (mut arms, mut otherwise) = (vec![(condition, self.block()?)], Block::new());
        while self.token(self.past_lines(0)).kind == Tok::Else {
            self.skip_lines();
            self.bump();
            if !self.eat(Tok::If) {
                otherwise = self.block()?;
                break;
            }
            arms.push((self.recovering(Self::expr), self.block()?));
        }
        Ok(Stmt { kind: StmtKind::If { arms, otherwise }, span })
    }

    fn scope(&mut self, start: Span, every: bool, ensure: bool, source: Expr) -> Parse<Stmt> {
        let set = self.clauses(every, source, true)?;
        let span = self.since(start);
        if self.peek() == Tok::Name {
            let (word, at) = (self.word(0), self.span());
            self.error(at, format!("expected `{{` or a clause, found `{word}`"))
                .nearest(word, SCOPE_WORDS)
                .or_hint("a scope reads `Kind as name by link where condition order by key limit n one by one { }`");
            self.skip_head();
            self.blamed = Some(self.at);
        }
        Ok(Stmt { kind: StmtKind::Scope { set, ensure, body: self.block()? }, span })
    }

    fn spawn(&mut self) -> Parse<Stmt> {
        let start = self.bump();
        let kind = self.name("the name of a kind")?;
        let name =
            if self.eat_word("as") { Some(self.name("a name for the entity")?) } else { None };
        let span = self.since(start);
        let mut fields = Vec::new();
        if !self.at_statement_end() || self.token(self.past_lines(0)).kind == Tok::BraceOpen {
            self.braced(true, |parser| parser.field_value().map(|field| fields.push(field)))?;
        }
        Ok(Stmt { kind: StmtKind::Spawn { kind, name, fields }, span })
    }

    /// Reads `field = value`, in a `spawn`.
    fn field_value(&mut self) -> Parse<(Name, Expr)> {
        let field = self.name("the name of a field")?;
        let value = self
            .recovering(|parser| parser.expect(Tok::Eq, "`=`").and_then(|()| parser.right_side()));
        Ok((field, value))
    }

    /// Parses the value after an `=`, which may start on the next line.
    pub(super) fn right_side(&mut self) -> Parse<Expr> {
        self.continue_line();
        self.value()
    }

    /// Parses a statement that starts with an expression: an assignment, a scope, an effect call,
    /// or a bare `destroy` or `advance`.
    fn headed_by_value(&mut self) -> Parse<Stmt> {
        let (start, first_word) = (self.span(), self.word(0));
        let head = self.postfix()?;
        let op = match self.peek() {
            token if let Some(op) = assign_op(token) => op,
            Tok::EqEq => {
                self.error(self.span(), "`==` compares, but a statement is needed here")
                    .hint("write `=` to store");
                AssignOp::Set
            }
            Tok::Plus | Tok::Minus if self.token(1).kind == self.peek() => {
                let hint = format!("write `{}= 1`", self.spelling(0));
                return self.expected_with("an assignment", Some(&hint));
            }
            _ => return self.unassigned(start, first_word, head),
        };
        self.bump();
        let (value, percent) = self.assigned_value(op);
        let kind = StmtKind::Assign { target: head, op, value, percent };
        let line = Stmt { kind, span: self.since(start) };
        if self.peek() != Tok::If {
            return Ok(line);
        }
        if !self.is_in_modifier {
            return self.expected_with(
                "a new line or `;`",
                Some("only a line of a modifier may end in `if`; write `if condition { … }`"),
            );
        }
        self.bump();
        let arms = vec![(self.recovering(Self::expr), vec![line])];
        Ok(Stmt { kind: StmtKind::If { arms, otherwise: Block::new() }, span: self.since(start) })
    }

    /// Parses the value after `op`. Also returns whether it is a percentage.
    pub(super) fn assigned_value(&mut self, op: AssignOp) -> (Expr, bool) {
        self.takes_percent = matches!(op, AssignOp::Add | AssignOp::Sub);
        let value = self.recovering(Self::right_side);
        let percent = std::mem::take(&mut self.takes_percent) && self.peek() == Tok::Percent;
        if percent {
            let sign = self.bump();
            self.note_percentage(sign);
        }
        (value, percent)
    }

    fn unassigned(&mut self, start: Span, first_word: &str, head: Expr) -> Parse<Stmt> {
        let next = self.past_lines(0);
        let opens = self.token(next).kind == Tok::BraceOpen;
        let misspelled =
            || self.peek() == Tok::Name && crate::nearest(first_word, STATEMENT_WORDS).is_some();
        let kind = match head.kind {
            _ if opens || self.at_clause(0) || self.at_strong_clause(next) => {
                return self.scope(start, false, false, head);
            }
            ExprKind::Call(name, args) => StmtKind::Call { owner: None, name, args },
            ExprKind::Method(owner, name, args) => {
                StmtKind::Call { owner: Some(*owner), name, args }
            }
            ExprKind::Name(name) if name == "advance" && self.at_statement_end() => {
                StmtKind::Advance(None)
            }
            ExprKind::Name(name) if name == "destroy" && self.at_statement_end() => {
                StmtKind::Destroy
            }
            ExprKind::Name(name) if name == "destroy" => {
                return self.expected_with(
                    "a new line or `;`",
                    Some("to destroy another entity, write `link { destroy }`"),
                );
            }
            _ if self.at_clause(next)
                || (self.peek() == Tok::Name && !misspelled() && self.block_follows(0)) =>
            {
                return self.scope(start, false, false, head);
            }
            _ => {
                self.error(head.span, "expected an assignment, a scope or a call")
                    .nearest(first_word, STATEMENT_WORDS)
                    .or_hint("a statement changes something: `field += 1`, or `Kind where condition { … }`");
                return Err(Failed);
            }
        };
        Ok(Stmt { kind, span: self.since(start) })
    }
}

pub(super) fn assign_op(token: Tok) -> Option<AssignOp> {
    match token {
        Tok::Eq => Some(AssignOp::Set),
        Tok::PlusEq => Some(AssignOp::Add),
        Tok::MinusEq => Some(AssignOp::Sub),
        Tok::StarEq => Some(AssignOp::Mul),
        Tok::SlashEq => Some(AssignOp::Div),
        _ => None,
    }
}
