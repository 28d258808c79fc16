//! Expressions and sets.

use ecow::EcoString;

use super::{Failed, Parse, Parser};
use crate::Span;
use crate::ast::{BinaryOp, Expr, ExprKind, Name, Set};

use crate::token::Tok;

const CHOICE_HINT: &str = "to choose a value, write `if(condition, a, b)`";

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Or,
    And,
    Not,
    Compare,
    Range,
    Sum,
    Product,
    Sign,
}

impl Parser<'_> {
    pub(super) fn formula(&mut self) -> Expr {
        self.skip_lines();
        self.recovering(|parser| {
            let expr = parser.value()?;
            parser.skip_lines();
            if parser.peek() == Tok::End { Ok(expr) } else { parser.expected("an operator") }
        })
    }

    /// Runs `read`. If it fails, skips to the statement's block or end, and returns an error node.
    pub(super) fn recovering(&mut self, read: impl FnOnce(&mut Self) -> Parse<Expr>) -> Expr {
        let start = self.span();
        read(self).unwrap_or_else(|Failed| {
            self.skip_head();
            self.blamed = Some(self.at);
            self.node(start, ExprKind::Error)
        })
    }

    fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// Parses an expression, or a set with clauses such as `Pop where size > 0`.
    pub(super) fn value(&mut self) -> Parse<Expr> {
        if self.grammar.is_plain_formula {
            return self.expr();
        }
        let start = self.span();
        let starts_source =
            matches!(self.token(1).kind, Tok::Name | Tok::SquareOpen | Tok::Number | Tok::It)
                || self.word(0) == "every" && self.range_follows();
        let every = starts_source && !self.at_clause(1) && self.eat_word("every");
        let source = self.expr()?;
        if !every && !self.at_clause(0) {
            return Ok(source);
        }
        let set = self.clauses(every, source, false)?;
        Ok(self.node(start, ExprKind::Set(set)))
    }

    /// Returns whether a range that starts with `-` or `(` follows this word, as in `every -1..1`.
    /// The spacing tells that from a subtraction or a call, for a name that is spelt like the word.
    fn range_follows(&self) -> bool {
        let is_spaced = |ahead| self.token(ahead).span.end < self.token(ahead + 1).span.start;
        let starts_operand = match self.token(1).kind {
            Tok::Minus => !is_spaced(1),
            kind => kind == Tok::ParenOpen,
        };
        let mut open = 0;
        let is_inside = |kind: &Tok| {
            open += i32::from(matches!(kind, Tok::ParenOpen | Tok::SquareOpen));
            open -= i32::from(matches!(kind, Tok::ParenClose | Tok::SquareClose));
            open >= i32::from(*kind == Tok::Comma) && !super::ends_statement(*kind)
        };
        let mut rest = (1..).map(|ahead| self.token(ahead).kind).take_while(is_inside);
        starts_operand && is_spaced(0) && rest.any(|kind| kind == Tok::DotDot)
    }

    pub(super) fn at_clause(&self, ahead: usize) -> bool {
        match self.word(ahead) {
            "as" | "by" | "where" => true,
            "limit" => self.starts_expr(ahead + 1) && !self.at_strong_clause(ahead + 1),
            "order" | "one" => self.word(ahead + 1) == "by",
            _ => false,
        }
    }

    /// Returns whether the token at offset `ahead` is an `as` or a `where` that an expression follows.
    /// It then starts a clause, and cannot be a name.
    pub(super) fn at_strong_clause(&self, ahead: usize) -> bool {
        matches!(self.word(ahead), "as" | "where") && self.starts_expr(ahead + 1)
    }

    pub(super) fn starts_expr(&self, ahead: usize) -> bool {
        self.token(ahead).kind.starts_expr()
    }

    /// Parses the clauses, such as `where` and `limit`, after a set's source. If `head` is set,
    /// they belong to a scope statement: they may start new lines, and parsing recovers from errors
    /// in them.
    pub(super) fn clauses(&mut self, every: bool, source: Expr, head: bool) -> Parse<Box<Set>> {
        let (name, by, filter, order, limit, one_by_one) = Default::default();
        let mut set = Box::new(Set {
            every,
            source,
            name,
            by,
            filter,
            order,
            descending: false,
            limit,
            one_by_one,
        });
        let operand = |parser: &mut Self| {
            parser.skip_lines();
            if head { Ok(parser.recovering(Self::expr)) } else { parser.expr() }
        };
        loop {
            let ahead = if head { self.past_lines(0) } else { 0 };
            if !self.at_clause(ahead) {
                return Ok(set);
            }
            self.at += ahead;
            let (word, start) = (self.word(0), self.bump());
            let repeated = match word {
                "as" => set.name.replace(self.name("a name for the entity")?).is_some(),
                "by" => set.by.replace(self.name("the name of a link")?).is_some(),
                "where" => set.filter.replace(operand(self)?).is_some(),
                "limit" => set.limit.replace(operand(self)?).is_some(),
                "order" => {
                    self.bump();
                    let key = operand(self)?;
                    set.descending = !self.eat_word("asc") && self.eat_word("desc");
                    set.order.replace(key).is_some()
                }
                _ => {
                    self.bump();
                    if !self.eat_word("one") {
                        return self.expected("`one by one`");
                    }
                    set.one_by_one.replace(self.since(start)).is_some()
                }
            };
            if repeated {
                let mut report = self.error(start, format!("`{word}` is given twice"));
                report.hint(if word == "where" {
                    "join the conditions with `and`"
                } else {
                    "keep one of them"
                });
            }
        }
    }

    pub(super) fn expr(&mut self) -> Parse<Expr> {
        let start = self.span();
        let value = self.binary(Level::Or)?;
        // The `else` of a branch or of a `match` is followed by a block, an `if` or `=>`.
        let word = self.past_lines(0);
        let has_reason = self.token(word).kind == Tok::Else
            && self.starts_expr(word + 1)
            && !self.at_condition(word + 1);
        if !has_reason || self.grammar.is_plain_formula {
            return Ok(value);
        }
        self.at += word + 1;
        let reason = self.binary(Level::Range)?;
        if self.operator().is_some() {
            return self.expected_with(
                "the end of the reason",
                Some("`else` binds loosest of all: write `(a else \"text\") and b`"),
            );
        }
        Ok(self.node(start, ExprKind::Reason(Box::new([value, reason]))))
    }

    /// An expression of operators that bind at least as tightly as `loosest`.
    pub(super) fn binary(&mut self, loosest: Level) -> Parse<Expr> {
        let start = self.span();
        let mut left = self.prefix(loosest)?;
        while let Some((_, level, _)) = self.operator().filter(|&(_, level, _)| level >= loosest) {
            let mut rest = Vec::new();
            while let Some((op, _, tighter)) = self.operator().filter(|&(_, next, _)| next == level)
            {
                if self.peek() == Tok::Newline {
                    self.skip_lines();
                    self.error(self.span(), "a line cannot start with an operator").hint(
                        "move it to the end of the line above, or put both lines in brackets",
                    );
                }
                if let word @ ("AND" | "OR") = self.word(0) {
                    self.error(self.span(), format!("`{word}` is not an operator"))
                        .hint(format!("write `{}`", word.to_lowercase()));
                }
                if self.peek() == Tok::Eq && !self.grammar.is_plain_formula {
                    self.error(self.span(), "`=` stores a value, but a comparison is needed here")
                        .hint("write `==`");
                }
                if self.peek() == Tok::Arrow {
                    self.error(self.span(), "`=>` is not an operator").hint("write `>=`");
                }
                self.at += if op == BinaryOp::NotIn { 2 } else { 1 };
                self.continue_line();
                rest.push((op, self.binary(tighter)?));
            }
            left = self.node(start, ExprKind::Chain(Box::new(left), rest));
        }
        if self.at_percentage(0) && !self.at_final_percentage() {
            self.error(self.span(), "a percentage can only end a `+=` or a `-=`")
                .hint("write a plain number, such as 0.1 for a tenth");
            return Err(Failed);
        }
        if self.peek() == Tok::Question {
            return self.expected_with("an operator", Some(CHOICE_HINT));
        }
        Ok(left)
    }

    /// Returns the next binary operator, its precedence, and the precedence of its right operand.
    /// An operator that starts the next line is an error, but is returned so that parsing can
    /// continue.
    pub(super) fn operator(&self) -> Option<(BinaryOp, Level, Level)> {
        let compare = |op| (op, Level::Compare, Level::Range);
        let ahead = self.past_lines(0);
        let kind = match self.word(0) {
            "AND" => Tok::And,
            "OR" => Tok::Or,
            _ => self.token(ahead).kind,
        };
        Some(match kind {
            Tok::Or => (BinaryOp::Or, Level::Or, Level::And),
            Tok::Xor => (BinaryOp::Xor, Level::Or, Level::And),
            Tok::And => (BinaryOp::And, Level::And, Level::Not),
            Tok::EqEq | Tok::Eq => compare(BinaryOp::Eq),
            Tok::NotEq => compare(BinaryOp::Ne),
            Tok::Less => compare(BinaryOp::Lt),
            Tok::LessEq => compare(BinaryOp::Le),
            Tok::Greater => compare(BinaryOp::Gt),
            Tok::GreaterEq | Tok::Arrow => compare(BinaryOp::Ge),
            Tok::In => compare(BinaryOp::In),
            Tok::Not if self.token(ahead + 1).kind == Tok::In => compare(BinaryOp::NotIn),
            Tok::DotDot => (BinaryOp::Range, Level::Range, Level::Sum),
            Tok::Plus => (BinaryOp::Add, Level::Sum, Level::Product),

            Tok::Minus if ahead > 0 && self.lines_may_be_negative => return None,
            Tok::Minus => (BinaryOp::Sub, Level::Sum, Level::Product),
            Tok::Star => (BinaryOp::Mul, Level::Product, Level::Sign),
            Tok::Slash => (BinaryOp::Div, Level::Product, Level::Sign),
            Tok::Percent if !self.at_percentage(ahead) => {
                (BinaryOp::Rem, Level::Product, Level::Sign)
            }
            _ => return None,
        })
    }

    fn prefix(&mut self, loosest: Level) -> Parse<Expr> {
        let start = self.span();
        self.note_operand(start);
        if loosest <= Level::Not && self.eat(Tok::Not) {
            let inner = self.nested(|parser| parser.binary(Level::Not))?;
            return Ok(self.node(start, ExprKind::Not(Box::new(inner))));
        }
        if self.eat(Tok::Minus) {
            let inner = self.nested(|parser| parser.prefix(Level::Sign))?;
            return Ok(self.node(start, ExprKind::Negate(Box::new(inner))));
        }
        let base = self.postfix()?;
        if !self.eat(Tok::Caret) {
            return Ok(base);
        }
        self.continue_line();
        let exponent = self.nested(|parser| parser.prefix(Level::Sign))?;
        Ok(self.node(start, ExprKind::Chain(Box::new(base), vec![(BinaryOp::Pow, exponent)])))
    }

    pub(super) fn postfix(&mut self) -> Parse<Expr> {
        let start = self.span();
        self.note_operand(start);
        self.nested(|parser| {
            let mut expr = parser.primary()?;
            loop {
                let kind = if parser.eat(Tok::Dot) {
                    let name = parser.name("the name of a field")?;
                    if parser.peek() == Tok::ParenOpen && !parser.grammar.is_plain_formula {
                        ExprKind::Method(Box::new(expr), name, parser.arguments()?)
                    } else {
                        ExprKind::Field(Box::new(expr), name)
                    }
                } else if parser.eat(Tok::SquareOpen) {
                    ExprKind::Index(Box::new(expr), parser.separated(Tok::SquareClose, Self::expr)?)
                } else {
                    return Ok(expr);
                };
                expr = parser.node(start, kind);
                parser.descend()?;
            }
        })
    }

    pub(super) fn arguments(&mut self) -> Parse<Vec<Expr>> {
        self.expect(Tok::ParenOpen, "`(`")?;
        self.separated(Tok::ParenClose, Self::value)
    }

    fn primary(&mut self) -> Parse<Expr> {
        let (start, spelling) = (self.span(), self.spelling(0));
        let kind = match self.peek() {
            Tok::Name if self.at_match() => self.match_expr()?,
            Tok::Name | Tok::If if self.token(1).kind == Tok::ParenOpen => {
                let name = Name { text: spelling.into(), span: self.bump() };
                ExprKind::Call(name, self.arguments()?)
            }
            Tok::If => {
                return self.expected_with("a value", Some(CHOICE_HINT));
            }
            Tok::Not => {
                return self
                    .expected_with("a value", Some("put `not` and its condition in brackets"));
            }
            Tok::Plus => return self.expected_with("a value", Some("a number needs no `+`")),
            Tok::ParenOpen => {
                self.bump();
                let inner = self.value()?;
                self.expect(Tok::ParenClose, "`)`")?;
                inner.kind
            }
            Tok::SquareOpen => {
                self.bump();
                ExprKind::List(self.separated(Tok::SquareClose, Self::expr)?)
            }
            Tok::TextOpen => self.text()?,
            single => {
                let kind = match single {
                    Tok::Name => ExprKind::Name(spelling.into()),
                    Tok::Number => ExprKind::Number(self.number(spelling)?),
                    Tok::Dice => {
                        let (count, faces) = spelling.split_once('d').unwrap_or_default();
                        ExprKind::Dice { count: self.number(count)?, faces: self.number(faces)? }
                    }
                    Tok::True | Tok::False => ExprKind::Bool(single == Tok::True),
                    Tok::None => ExprKind::None,
                    Tok::It => ExprKind::It,
                    _ => return self.expected("a value"),
                };
                self.bump();
                kind
            }
        };
        Ok(self.node(start, kind))
    }

    pub(super) fn number(&mut self, digits: &str) -> Parse<f64> {
        digits.replace('_', "").parse().ok().filter(|n: &f64| n.is_finite()).ok_or_else(|| {
            self.error(self.span(), "this number is too large")
                .hint("the largest is about 1.8e308");
            Failed
        })
    }

    pub(super) fn text(&mut self) -> Parse<ExprKind> {
        let mut start = self.bump();
        let (mut parts, mut piece) = (Vec::new(), EcoString::new());
        loop {
            let (kind, spelling) = (self.peek(), self.spelling(0));
            self.bump();
            match kind {
                Tok::TextPiece => piece.push_str(spelling),
                Tok::TextEscape(c) => piece.push(c),
                Tok::HoleOpen => {
                    parts.push(self.node(start, ExprKind::Text(std::mem::take(&mut piece))));
                    if self.peek() == Tok::HoleClose {
                        return self.expected_with(
                            "a value",
                            Some("write `{{` and `}}` for braces in text"),
                        );
                    }
                    parts.push(self.value()?);
                    start = self.span();
                    self.expect(Tok::HoleClose, "`}`")?;
                }
                _ if parts.is_empty() => return Ok(ExprKind::Text(piece)),
                _ => {
                    parts.push(self.node(start, ExprKind::Text(piece)));
                    return Ok(ExprKind::Template(parts));
                }
            }
        }
    }
}
