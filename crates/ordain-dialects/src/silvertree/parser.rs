//! Parses one Silver Tree formula, stopping at the first error.

use ordain_syntax::ast::Name;
use ordain_syntax::{Reporter, Span, with_stack};

use super::ast::{Expr, ExprKind, Op};
use super::scan::{self, KEYWORDS, Level};

/// Parses the reporter's first source, or reports an error and returns `None`. `nesting` is the
/// maximum nesting depth.
pub fn parse(nesting: u32, reporter: &mut Reporter) -> Option<Expr> {
    let source = reporter.source(0).clone();
    let text = source.text();
    Parser { text, at: 0, taken: 0, depth: 0, nesting, in_list: false, reporter }.whole()
}

struct Parser<'a> {
    /// The source up to the end of the current formula. A formula embedded in a string ends at `}`.
    text: &'a str,
    /// The byte offset of the next token. `taken` is the offset at which the previous token ended.
    at: usize,
    taken: usize,
    depth: u32,
    nesting: u32,
    /// Whether the parser is in a list or in arguments. There a comma ends the item instead of
    /// starting another `where` binding.
    in_list: bool,
    reporter: &'a mut Reporter,
}

fn span(start: usize, end: usize) -> Span {
    Span { file: 0, start: start as u32, end: end as u32 }
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, bytes: usize) {
        self.taken = self.at + bytes;
        self.at = self.text.len() - scan::skip_blanks(&self.text[self.taken..]).len();
    }

    fn eat(&mut self, sign: char) -> bool {
        let found = self.rest().starts_with(sign);
        found.then(|| self.take(1)).is_some()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = scan::word(self.rest()) == word;
        found.then(|| self.take(word.len())).is_some()
    }

    fn node(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: span(start, self.taken) }
    }

    fn expected<T>(&mut self, what: &str) -> Option<T> {
        let rest = self.rest();
        let (word, digits, foreign) = (scan::word(rest), scan::digits(rest), scan::foreign(rest));
        let longest =
            [word, digits, foreign.unwrap_or_default().0, &rest[..rest.ceil_char_boundary(1)]];
        let found = longest.into_iter().max_by_key(|found| found.len()).unwrap_or_default();
        let message = match found {
            "" => format!("expected {what}, found the end of the formula"),
            _ => format!("expected {what}, found `{found}`"),
        };
        let mut report =
            self.reporter.error(span(self.at, self.at + found.len()), "syntax", message);
        match (foreign, found) {
            (Some((_, advice)), _) => report.hint(advice),
            (_, ")" | "]") if what == "an operator" => report.hint("this bracket closes nothing"),
            (_, "not") if scan::word(scan::skip_blanks(&rest[found.len()..])) == "in" => {
                report.hint("write `(not x in list)`")
            }
            (_, "!") => report.hint("write `not`"),
            _ if word.starts_with('d') && what != "a value" => {
                report.hint("for dice with a name, leave a space: `3 d faces`")
            }
            _ => report.nearest(word, KEYWORDS),
        };
        None
    }

    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        if self.depth > self.nesting {
            self.reporter.too_nested(span(self.at, self.at + 1), self.nesting);
            return None;
        }
        Some(())
    }

    fn nested<T>(
        &mut self,
        in_list: bool,
        inner: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let outer = (self.depth, std::mem::replace(&mut self.in_list, in_list));
        self.descend()?;
        let result = with_stack(|| inner(self));
        (self.depth, self.in_list) = outer;
        result
    }

    fn whole(&mut self) -> Option<Expr> {
        self.take(0);
        let expr = self.nested(false, |parser| parser.binary(Level::Where))?;
        if self.rest().is_empty() { Some(expr) } else { self.expected("an operator") }
    }

    /// Parses an expression whose operators bind at least as tightly as `loosest`.
    fn binary(&mut self, loosest: Level) -> Option<Expr> {
        let (start, depth) = (self.at, self.depth);
        let mut left = self.prefix(loosest)?;
        let next = |parser: &Self| {
            scan::operator(parser.rest()).map(|(op, bytes)| (op, bytes, op.levels()))
        };
        while let Some((.., (level, _))) = next(self).filter(|(.., (level, _))| *level >= loosest) {
            let mut rest = Vec::new();
            while let Some((op, bytes, (_, tighter))) =
                next(self).filter(|(.., (own, _))| *own == level)
            {
                let sign = self.at;
                self.take(bytes);
                let right = if op == Op::Index {
                    let index = self.bracketed(']')?;
                    self.node(sign, index)
                } else {
                    self.binary(tighter)?
                };
                rest.push((op, right));
            }
            left = self.node(start, ExprKind::Chain(Box::new(left), rest));
        }
        while loosest == Level::Where && self.eat_word("where") {
            self.descend()?;
            let bindings = self.bindings()?;
            left = self.node(start, ExprKind::Where(Box::new(left), bindings));
        }
        self.depth = depth;
        Some(left)
    }

    fn bindings(&mut self) -> Option<Vec<(Name, Expr)>> {
        let mut bindings = Vec::new();
        loop {
            let Some(name) = self.name() else { return self.expected("a name") };
            if scan::foreign(self.rest()).is_some() || !self.eat('=') {
                return self.expected("`=`");
            }
            bindings.push((name, self.binary(Level::Or)?));
            if self.in_list || !self.eat(',') {
                return Some(bindings);
            }
        }
    }

    fn name(&mut self) -> Option<Name> {
        let (start, word) = (self.at, scan::word(self.rest()));
        scan::is_name(word).then(|| {
            self.take(word.len());
            Name { text: word.into(), span: span(start, self.taken) }
        })
    }

    /// Parses an operand with any leading `not` or `-`. After a tighter operator, as in `2*-3`, the
    /// prefix covers only that operator's right operand.
    fn prefix(&mut self, loosest: Level) -> Option<Expr> {
        let start = self.at;
        let kind = if self.eat_word("not") {
            let inner = self.nested(self.in_list, |parser| parser.binary(loosest))?;
            self.warn_of_reach(start, &inner);
            ExprKind::Not(Box::new(inner))
        } else if self.eat('-') {
            let inner =
                self.nested(self.in_list, |parser| parser.binary(loosest.max(Level::Product)))?;
            ExprKind::Negate(Box::new(inner))
        } else {
            self.operand()?
        };
        Some(self.node(start, kind))
    }

    /// Warns about `not a and not b`, in which the first `not` surprisingly covers the whole rest.
    fn warn_of_reach(&mut self, start: usize, inner: &Expr) {
        if let ExprKind::Chain(first, rest) = &inner.kind
            && first.span.start == inner.span.start
            && rest.iter().any(|(op, right)| {
                matches!((op, &right.kind), (Op::And | Op::Or, ExprKind::Not(_)))
            })
        {
            self.reporter
                .warning(
                    span(start, self.taken),
                    "loose-not",
                    "the first `not` applies to all that follows it",
                )
                .hint("write `(not a) and (not b)`, or `not (a and not b)`");
        }
    }

    /// Parses what follows an opening bracket, up to and including `close`.
    fn bracketed(&mut self, close: char) -> Option<ExprKind> {
        let inner = self.nested(false, |parser| parser.binary(Level::Where))?;
        if self.eat(close) {
            Some(inner.kind)
        } else {
            self.expected(&format!("an operator or `{close}`"))
        }
    }

    fn operand(&mut self) -> Option<ExprKind> {
        if self.eat('(') {
            return self.bracketed(')');
        } else if self.eat('[') {
            return self.items(']').map(ExprKind::List);
        } else if self.rest().starts_with('\'') {
            return self.quoted();
        }
        match self.name() {
            Some(name) if self.eat('(') => Some(ExprKind::Call(name, self.items(')')?)),
            Some(name) => Some(ExprKind::Name(name.text)),
            None => self.integer(),
        }
    }

    fn integer(&mut self) -> Option<ExprKind> {
        let (start, digits) = (self.at, scan::digits(self.rest()));
        if digits.is_empty() {
            return self.expected("a value");
        }
        self.take(digits.len());
        let integer = digits.parse().ok();
        if integer.is_none() {
            self.reporter
                .error(span(start, self.taken), "syntax", "this integer leaves the 32-bit range")
                .hint("the largest is 2147483647, and the smallest is written `-2147483647 - 1`");
        }
        integer.map(ExprKind::Integer)
    }

    fn items(&mut self, close: char) -> Option<Vec<Expr>> {
        self.nested(true, |parser| {
            let mut items = Vec::new();
            while !parser.eat(close) {
                items.push(parser.binary(Level::Where)?);
                if !parser.eat(',') && !parser.rest().starts_with(close) {
                    return parser.expected(&format!("`,` or `{close}`"));
                }
            }
            Some(items)
        })
    }

    /// Parses a quoted string and any `{formulas}` in it. An unclosed `{` is an ordinary character.
    fn quoted(&mut self) -> Option<ExprKind> {
        let (text, open) = (self.text, self.at);
        let Some(close) = text[open + 1..].find('\'').map(|bytes| open + 1 + bytes) else {
            self.reporter
                .error(span(open, text.len()), "syntax", "this text is never closed")
                .hint("end it with a straight `'`");
            return None;
        };
        let find = |sign, from: usize| text[from..close].find(sign).map(|bytes| from + bytes);
        let piece = |from: usize, to: usize| Expr {
            kind: ExprKind::Text(text[from..to].into()),
            span: span(from, to),
        };
        let (mut parts, mut from) = (Vec::new(), open + 1);
        while let Some(hole) = find('{', from)
            && let Some(end) = find('}', hole)
        {
            (self.text, self.at) = (&text[..end], hole + 1);
            parts.extend([piece(from, hole), self.whole()?]);
            from = end + 1;
        }
        (self.text, self.at) = (text, close);
        self.take(1);
        let last = piece(from, close);
        if parts.is_empty() {
            return Some(last.kind);
        }
        parts.push(last);
        Some(ExprKind::Template(parts))
    }
}
