//! A recovering parser: it always returns a tree, and reports each error once.

mod actions;
mod allow;
mod content;
mod decl;
mod expr;
mod heads;
mod layout;
mod lines;
mod matches;
mod stmt;

pub use decl::DECLARATION_WORDS;
pub use layout::Layout;
pub use stmt::STATEMENT_WORDS;

use crate::ast::{Block, Decl, Expr, Name, Parsed};
use crate::lexer::{Grammar, lex};
use crate::token::{Tok, Token, reserved};
use crate::{Report, Reporter, Span, with_stack};

/// Parses the declarations of a rules file. `nesting` is the maximum nesting depth.
pub fn parse_file(file: u32, nesting: u32, reporter: &mut Reporter) -> Parsed<Vec<Decl>> {
    parse(file, Grammar::RULES, nesting, reporter, |parser| parser.declarations())
}

/// Parses a file of bare statements.
pub fn parse_script(file: u32, nesting: u32, reporter: &mut Reporter) -> Parsed<Block> {
    parse(file, Grammar::RULES, nesting, reporter, |parser| parser.script())
}

/// Parses one expression.
pub fn parse_formula(file: u32, nesting: u32, reporter: &mut Reporter) -> Parsed<Expr> {
    parse(file, Grammar::RULES, nesting, reporter, |parser| parser.formula())
}

/// Parses one formula of a dialect that has this grammar.
pub fn parse_formula_with(
    grammar: Grammar,
    file: u32,
    nesting: u32,
    reporter: &mut Reporter,
) -> Parsed<Expr> {
    parse(file, grammar, nesting, reporter, |parser| parser.formula())
}

fn parse<T>(
    file: u32,
    grammar: Grammar,
    nesting: u32,
    reporter: &mut Reporter,
    whole: impl FnOnce(&mut Parser) -> T,
) -> Parsed<T> {
    let source = reporter.source(file).clone();
    let lexed = lex(source.text(), file, grammar, reporter);
    let allows = allow::find(source.text(), &lexed);
    let count = |kind| lexed.tokens.iter().filter(|token| token.kind == kind).count();
    let mut parser = Parser {
        unclosed: count(Tok::BraceOpen) as isize - count(Tok::BraceClose) as isize,
        text: source.text(),
        grammar,
        tokens: lexed.tokens,
        at: 0,
        depth: 0,
        nesting,
        blamed: None,
        takes_percent: false,
        lines_may_be_negative: false,
        is_in_content: false,
        is_in_modifier: false,
        layout: None,
        reporter,
    };
    Parsed { tree: whole(&mut parser), allows }
}

/// Marks a syntax error that has already been reported.
struct Failed;

type Parse<T> = Result<T, Failed>;

struct Parser<'a> {
    text: &'a str,
    grammar: Grammar,
    tokens: Vec<Token>,
    at: usize,
    depth: u32,
    nesting: u32,
    /// The index of the token of the last error, so that no second error is reported there.
    blamed: Option<usize>,
    /// Set on the right of `+=` and `-=`, where a `%` before a line break is a percentage.
    takes_percent: bool,
    /// Whether a `-` that starts a line is a unary minus, as it is in a `match` and a function's
    /// body.
    lines_may_be_negative: bool,
    /// Whether the block of some content or of an item is open.
    is_in_content: bool,
    /// Whether the body of a modifier is open, whose lines may end in `if`.
    is_in_modifier: bool,
    /// How many more `{` than `}` the file has. Error recovery uses this to guess which is missing.
    unclosed: isize,
    /// The token roles that tools need. It is `None` unless `Layout::of` is parsing.
    layout: Option<Layout>,
    reporter: &'a mut Reporter,
}

fn ends_statement(kind: Tok) -> bool {
    matches!(kind, Tok::Newline | Tok::Semicolon | Tok::BraceClose | Tok::End)
}

impl<'a> Parser<'a> {
    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Tok {
        self.token(0).kind
    }

    fn span(&self) -> Span {
        self.token(0).span
    }

    /// Returns the span from `start` to the end of the last token consumed.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    fn spelling(&self, ahead: usize) -> &'a str {
        &self.text[self.token(ahead).span.range()]
    }

    /// Returns the name `ahead` tokens on, or "" if that token is not a name. Most keywords are
    /// lexed as names.
    fn word(&self, ahead: usize) -> &'a str {
        if self.token(ahead).kind == Tok::Name { self.spelling(ahead) } else { "" }
    }

    fn bump(&mut self) -> Span {
        let span = self.span();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    fn eat(&mut self, kind: Tok) -> bool {
        let found = self.peek() == kind;
        self.at += usize::from(found);
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word(0) == word && self.eat(Tok::Name)
    }

    fn skip_lines(&mut self) {
        while self.eat(Tok::Newline) {}
    }

    /// Returns the lookahead distance of the first token at or after `from` that is not a line
    /// break.
    fn past_lines(&self, from: usize) -> usize {
        (from..).find(|&ahead| self.token(ahead).kind != Tok::Newline).unwrap_or(from)
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Report<'_> {
        self.reporter.error(span, "syntax", message)
    }

    fn expected<T>(&mut self, what: &str) -> Parse<T> {
        self.expected_with(what, None)
    }

    fn expected_with<T>(&mut self, what: &str, hint: Option<&str>) -> Parse<T> {
        if self.peek() == Tok::Error || self.blamed.replace(self.at) == Some(self.at) {
            return Err(Failed);
        }
        let found = match self.peek() {
            Tok::Newline => "the end of the line".into(),
            Tok::End => "the end of the text".into(),
            Tok::TextOpen => "text".into(),
            _ => format!("`{}`", self.spelling(0)),
        };
        let mut report = self.error(self.span(), format!("expected {what}, found {found}"));
        if let Some(hint) = hint {
            report.hint(hint);
        }
        Err(Failed)
    }

    fn expect(&mut self, kind: Tok, what: &str) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { self.expected(what) }
    }

    fn name(&mut self, what: &str) -> Parse<Name> {
        if self.peek() != Tok::Name {
            let hint =
                reserved(self.spelling(0)).map(|_| "this word is reserved; choose another name");
            return self.expected_with(what, hint);
        }
        Ok(Name { text: self.spelling(0).into(), span: self.bump() })
    }

    /// Parses comma-separated items up to and including `close`. A trailing comma is allowed.
    fn separated<T>(
        &mut self,
        close: Tok,
        mut item: impl FnMut(&mut Self) -> Parse<T>,
    ) -> Parse<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if self.peek() != close {
                self.expect(
                    Tok::Comma,
                    if close == Tok::ParenClose { "`,` or `)`" } else { "`,` or `]`" },
                )?;
            }
        }
        Ok(items)
    }

    /// Increases the nesting depth by one, or reports an error if it is at the limit.
    fn descend(&mut self) -> Parse<()> {
        if self.depth >= self.nesting {
            let span = self.span();
            self.reporter.too_nested(span, self.nesting);
            return Err(Failed);
        }
        self.depth += 1;
        Ok(())
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let depth = self.depth;
        self.descend()?;
        let result = with_stack(|| inner(self));
        self.depth = depth;
        result
    }

    fn at_statement_end(&self) -> bool {
        ends_statement(self.peek())
    }

    /// Skips to the end of the statement or to its block, whichever comes first.
    fn skip_head(&mut self) {
        while !self.at_statement_end() && self.peek() != Tok::BraceOpen {
            self.at += self.past_arms(0);
            self.bump();
        }
    }

    /// Skips the rest of a statement, with its blocks.
    fn skip_statement(&mut self) {
        let mut open = 0_usize;
        while self.peek() != Tok::End && (open > 0 || !self.at_statement_end()) {
            open += usize::from(self.peek() == Tok::BraceOpen);
            open -= usize::from(self.peek() == Tok::BraceClose);
            self.at += self.past_arms(0);
            self.bump();
        }
    }

    /// Parses `{ … }`, calling `item` for each entry. Line breaks and `;` separate the entries, as
    /// do commas if `commas` is set.
    fn braced(&mut self, commas: bool, mut item: impl FnMut(&mut Self) -> Parse<()>) -> Parse<()> {
        let brace = self.past_lines(0);
        if self.token(brace).kind == Tok::BraceOpen {
            self.at += brace;
        } else if let Err(failed) = self.expected::<()>("`{`") {
            // If the file has an extra `}`, the `{` was most likely forgotten, so the next line is
            // parsed as the start of the block.
            if brace == 0 || self.unclosed >= 0 {
                return Err(failed);
            }
            self.unclosed += 1;
        }
        self.nested(|parser| {
            let open = parser.bump();
            loop {
                while parser.eat(Tok::Newline)
                    || parser.eat(Tok::Semicolon)
                    || (commas && parser.eat(Tok::Comma))
                {}
                if parser.eat(Tok::BraceClose) {
                    return Ok(());
                }
                if parser.peek() == Tok::End || parser.at_declaration() {
                    if parser.blamed.replace(parser.at) != Some(parser.at) {
                        parser
                            .error(open, "this `{` is never closed")
                            .hint("add a `}` where the block ends");
                    }
                    return Ok(());
                }
                let (start, read) = (parser.span(), item(parser));
                parser.end_item(read, commas);
                parser.note_item(start);
            }
        })
    }

    fn end_item(&mut self, read: Parse<()>, commas: bool) {
        // An unclosed block ends at the next declaration, which must not cause a second error.
        let ended = self.at_statement_end()
            || (commas && self.peek() == Tok::Comma)
            || self.at_declaration()
            || self.tokens[self.at.saturating_sub(1)].kind == Tok::BraceClose;
        let hint = match (self.peek(), self.token(1).kind) {
            (Tok::Comma, Tok::Number) => Some("a number has no commas: write `0.5` or `1_000`"),
            (Tok::Comma, _) => Some("separate statements with `;`"),
            (Tok::ParenClose | Tok::SquareClose, _) => Some("this bracket closes nothing"),
            _ => None,
        };
        if read.is_err() || (!ended && self.expected_with::<()>("a new line or `;`", hint).is_err())
        {
            self.skip_statement();
        }
    }
}
