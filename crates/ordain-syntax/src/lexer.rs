//! The lexer. It continues after errors, and uses no recursion.

use crate::brackets::{join_bracketed_lines, mark_arms};
use crate::token::{FOREIGN_SIGNS, SIGNS, Tok, Token, operator_word, reserved};
use crate::words::{is_name_part, is_name_start, is_space};
use crate::{Reporter, Span, pasted_hint};

pub struct Lexed {
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
}

/// How a dialect that shares the lexer and the parser differs from the rules language.
#[derive(Clone, Copy, Debug)]
pub struct Grammar {
    /// Whether the text is a single formula of operators and calls. If so, line breaks count as
    /// spaces, `=` compares, there are no sets, and only operator words are reserved, in any letter
    /// case.
    pub is_plain_formula: bool,
    /// Operators from other languages, such as `<>`, that the dialect accepts without an error.
    pub accepted_signs: &'static [&'static str],
}

impl Grammar {
    pub const RULES: Self = Self { is_plain_formula: false, accepted_signs: &[] };
}

pub fn lex(text: &str, file: u32, grammar: Grammar, reporter: &mut Reporter) -> Lexed {
    let mut lexer = Lexer {
        text,
        grammar,
        file,
        at: 0,
        tokens: Vec::new(),
        comments: Vec::new(),
        texts: Vec::new(),
        reporter,
    };
    while let Some(c) = lexer.peek() {
        match lexer.texts.last() {
            Some(_) if matches!(c, '\n' | '\r') => lexer.abandon_texts(),
            Some(open) if !open.in_hole => lexer.text_part(c),
            _ => lexer.token(c),
        }
    }
    lexer.abandon_texts();
    lexer.push(Tok::End, lexer.at);
    mark_arms(text, &mut lexer.tokens);
    Lexed { tokens: join_bracketed_lines(lexer.tokens), comments: lexer.comments }
}

struct Lexer<'a> {
    text: &'a str,
    grammar: Grammar,
    file: u32,
    at: usize,
    tokens: Vec<Token>,
    comments: Vec<Span>,
    texts: Vec<OpenText>,
    reporter: &'a mut Reporter,
}

struct OpenText {
    first_token: usize,
    closers: &'static [char],
    in_hole: bool,
    /// How many `match`es in the interpolation wait for their `{`, and how many for their `}`.
    matches: [usize; 2],
    /// The first `}` in the literal that closes no interpolation. It is reported only if the
    /// literal is closed, as it otherwise most likely ends a block.
    stray_brace: Option<Span>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        self.at += self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len());
    }

    fn span(&self, start: usize) -> Span {
        Span { file: self.file, start: start as u32, end: self.at as u32 }
    }

    fn push(&mut self, kind: Tok, start: usize) {
        self.tokens.push(Token { kind, span: self.span(start) });
    }

    fn take(&mut self, kind: Tok, bytes: usize) {
        self.at += bytes;
        self.push(kind, self.at - bytes);
    }

    fn complain(&mut self, start: usize, message: impl Into<String>, hint: impl Into<String>) {
        self.reporter.error(self.span(start), "syntax", message).hint(hint);
    }

    fn token(&mut self, c: char) {
        let start = self.at;
        let rest = self.rest();
        match c {
            '\n' | '\r' if !self.grammar.is_plain_formula => self.take(Tok::Newline, 1),
            _ if is_space(c) => self.at += c.len_utf8(),
            '#' if self.texts.is_empty() => self.comment(),
            '/' if rest.starts_with("//") && self.texts.is_empty() => {
                self.comment();
                self.complain(start, "`//` does not start a comment", "write `#`");
            }
            '/' if rest.starts_with("/*") && self.texts.is_empty() => {
                self.at += 2;
                self.complain(start, "`/*` does not start a comment", "start each line with `#`");
                self.at += self.rest().find("*/").map_or(self.rest().len(), |end| end + 2);
            }
            '"' => self.open_text(c, &['"']),
            '“' | '”' | '„' => self.open_text(c, &['”', '“', '"']),
            '\'' | '‘' | '’' => self.open_text(c, &['\'', '’']),
            '{' if let Some(OpenText { matches: [waiting @ (1..), open], .. }) =
                self.texts.last_mut() =>
            {
                (*waiting, *open) = (*waiting - 1, *open + 1);
                self.take(Tok::BraceOpen, 1);
            }
            '}' if let Some(OpenText { matches: [_, open @ (1..)], .. }) =
                self.texts.last_mut() =>
            {
                *open -= 1;
                self.take(Tok::BraceClose, 1);
            }
            '}' if !self.texts.is_empty() => self.set_hole(false),
            '0'..='9' => self.number(),
            '.' if starts_with_digit(&rest[1..]) => self.number(),
            _ if is_name_start(c) => {
                self.skip_while(is_name_part);
                let word = &self.text[start..self.at];
                if let Some(text) = self.texts.last_mut().filter(|_| word == "match") {
                    text.matches[0] += 1;
                }
                let keyword = if self.grammar.is_plain_formula {
                    operator_word(word)
                } else {
                    reserved(word)
                };
                self.push(keyword.unwrap_or(Tok::Name), start);
            }
            _ => self.sign(c),
        }
    }

    fn comment(&mut self) {
        let start = self.at;
        self.skip_while(|c| c != '\n' && c != '\r');
        self.comments.push(self.span(start));
    }

    fn sign(&mut self, c: char) {
        let (start, rest) = (self.at, self.rest());
        if let Some((sign, ours, kind)) =
            FOREIGN_SIGNS.iter().find(|(sign, ..)| rest.starts_with(sign))
        {
            self.take(*kind, sign.len());
            if !self.grammar.accepted_signs.contains(sign) {
                self.complain(
                    start,
                    format!("`{sign}` is not an operator"),
                    format!("write `{ours}`"),
                );
            }
        } else if let Some((sign, kind)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
            self.take(*kind, sign.len());
        } else if c == '!' {
            self.take(Tok::Not, 1);
            self.complain(start, "`!` is not an operator", "write `not`");
        } else {
            self.skip_while(|next| next == c);
            self.push(Tok::Error, start);
            let message = format!("unexpected character `{c}` (U+{:04X})", u32::from(c));
            let fence = rest.get(..3).filter(|run| *run == "```").and_then(pasted_hint);
            self.complain(start, message, fence.unwrap_or("remove it, or put it in quotes"));
        }
    }

    fn digits(&mut self) {
        self.skip_while(|c| c.is_ascii_digit());
        while self.skip_before_digit(&["_"]) {
            self.skip_while(|c| c.is_ascii_digit());
        }
    }

    /// Skips one of `marks` if a digit follows it.
    fn skip_before_digit(&mut self, marks: &[&str]) -> bool {
        let rest = self.rest();
        let mark =
            marks.iter().find(|mark| rest.strip_prefix(**mark).is_some_and(starts_with_digit));
        self.at += mark.map_or(0, |mark| mark.len());
        mark.is_some()
    }

    fn number(&mut self) {
        let start = self.at;
        self.digits();
        let mut kind = Tok::Number;
        if self.skip_before_digit(&["d"]) {
            self.digits();
            kind = Tok::Dice;
        } else {
            for marks in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
                if self.skip_before_digit(marks) {
                    self.digits();
                }
            }
        }
        if self.rest().starts_with('.') && !self.rest().starts_with("..") {
            let stray = self.at;
            self.at += 1;
            self.skip_while(|c| c.is_ascii_digit());
            self.push(Tok::Error, start);
            if self.at == stray + 1 {
                self.complain(
                    start,
                    "a decimal point needs a digit after it",
                    "add a 0, or drop the point",
                );
            } else {
                self.complain(
                    start,
                    "this is not a number",
                    "a number has one decimal point: `1_234.5`",
                );
            }
        } else if self.peek().is_some_and(is_name_part) {
            self.skip_while(is_name_part);
            self.push(Tok::Error, start);
            self.complain(
                start,
                "this is not a number",
                "a name cannot start with a digit; to multiply, write `*`",
            );
        } else {
            self.push(kind, start);
        }
    }

    fn open_text(&mut self, quote: char, closers: &'static [char]) {
        let start = self.at;
        self.texts.push(OpenText {
            first_token: self.tokens.len(),
            closers,
            in_hole: false,
            matches: [0; 2],
            stray_brace: None,
        });
        self.take(Tok::TextOpen, quote.len_utf8());
        if quote != '"' {
            self.complain(
                start,
                format!("text cannot start with {quote}"),
                "write straight double quotes: \"text\"",
            );
        }
    }

    fn set_hole(&mut self, open: bool) {
        self.take(if open { Tok::HoleOpen } else { Tok::HoleClose }, 1);
        if let Some(text) = self.texts.last_mut() {
            (text.in_hole, text.matches) = (open, [0; 2]);
        }
    }

    fn text_part(&mut self, c: char) {
        let (start, rest) = (self.at, self.rest());
        let closers = self.texts.last().map_or(&[][..], |text| text.closers);
        match c {
            _ if closers.contains(&c) => {
                if let Some(brace) = self.texts.pop().and_then(|text| text.stray_brace) {
                    self.reporter
                        .error(brace, "syntax", "this `}` closes nothing")
                        .hint("write `}}` for a brace in text");
                }
                self.take(Tok::TextClose, c.len_utf8());
            }
            '{' | '}' if rest[1..].starts_with(c) => self.take(Tok::TextEscape(c), 2),
            '{' => self.set_hole(true),
            '}' => {
                self.take(Tok::TextEscape(c), 1);
                let brace = self.span(start);
                if let Some(text) = self.texts.last_mut() {
                    text.stray_brace.get_or_insert(brace);
                }
            }
            '\\' => match rest[1..].chars().next() {
                Some('n') => self.take(Tok::TextEscape('\n'), 2),
                Some('t') => self.take(Tok::TextEscape('\t'), 2),
                Some(c @ ('"' | '\\')) => self.take(Tok::TextEscape(c), 2),
                _ => {
                    self.take(Tok::TextEscape(c), 1);
                    self.complain(
                        start,
                        "unknown escape",
                        r#"the escapes are `\\`, `\"`, `\n` and `\t`"#,
                    );
                }
            },
            _ => {
                self.skip_while(|c| {
                    !closers.contains(&c) && !matches!(c, '{' | '}' | '\\' | '\n' | '\r')
                });
                self.push(Tok::TextPiece, start);
            }
        }
    }

    /// Replaces a text literal that is still open at the end of its line with one error token.
    fn abandon_texts(&mut self) {
        let Some(first) = self.texts.first() else { return };
        let (in_hole, span) = (first.in_hole, self.tokens[first.first_token].span);
        self.tokens.truncate(first.first_token);
        self.texts.clear();
        let start = span.start as usize;
        // Braces at the end of the unclosed literal most likely belong to blocks, so they are lexed
        // again.
        let line = &self.text[start..self.at];
        let tail = line.trim_end_matches(['}', ' ', '\t']);
        let unpaired = line.matches('}').count().saturating_sub(line.matches('{').count());
        if unpaired > 0 {
            self.at = start + tail.len();
        } else if let Some(head) = line.trim_end().strip_suffix('{') {
            self.at = start + head.len();
        }
        self.push(Tok::Error, start);
        if in_hole && self.text[start..self.at].contains('{') {
            self.complain(
                start,
                "a `{` in this text is never closed",
                "close it with `}`, or write `{{` for a brace",
            );
        } else if line.contains('”') {
            self.complain(start, "this text is never closed", "end it with a straight `\"`, not ”");
        } else {
            self.complain(start, "this text is never closed", "end it with `\"` on the same line");
        }
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
