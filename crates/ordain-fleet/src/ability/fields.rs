//! Cuts an ability string into actions and fields.

use std::ops::Range;

/// A field without the space around it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Field<'a> {
    fn trimmed(text: &'a str, start: usize) -> Self {
        let rest = text.trim_start();
        Self { text: rest.trim_end(), start: start + text.len() - rest.len() }
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is(self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    /// What stands before and after the first `mark`.
    pub fn split(self, mark: char) -> Option<(Self, Self)> {
        let (before, after) = self.text.split_once(mark)?;
        let second = self.start + before.len() + mark.len_utf8();
        Some((Self::trimmed(before, self.start), Self::trimmed(after, second)))
    }
}

/// A place in an ability string. Copy it to look ahead.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    text: &'a str,
    /// The start of the next field, or else the end of the action.
    at: usize,
    action_ended: bool,
    /// Where the last field ended.
    pub end: usize,
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, action_ended: false, end: 0 }
    }

    /// The next field of this action.
    pub fn next(&mut self) -> Option<Field<'a>> {
        self.cut(0)
    }

    /// As `next`, but a formula in braces may hold commas and bars.
    pub fn next_number(&mut self) -> Option<Field<'a>> {
        self.cut(formula_length(&self.text[self.at..]).unwrap_or(0))
    }

    /// Skips what is left of this action, and says whether another follows.
    pub fn next_action(&mut self) -> bool {
        while self.next_number().is_some() {}
        let more = self.at < self.text.len();
        if more {
            (self.at, self.action_ended) = (self.at + 1, false);
        }
        more
    }

    fn cut(&mut self, unbroken: usize) -> Option<Field<'a>> {
        if self.action_ended {
            return None;
        }
        let from = self.at + unbroken;
        let end = self.text[from..].find([',', '|']).map_or(self.text.len(), |at| from + at);
        let field = Field::trimmed(&self.text[self.at..end], self.at);
        self.end = field.span().end;
        match self.text[end..].strip_prefix(',').map(str::trim_start) {
            Some(rest) => {
                self.at = self.text.len() - rest.len();
                self.action_ended = rest.is_empty() || rest.starts_with('|');
            }
            None => (self.at, self.action_ended) = (end, true),
        }
        Some(field)
    }
}

/// The bytes of the `{formula}` that `text` starts with.
fn formula_length(text: &str) -> Option<usize> {
    let mut in_quotes = false;
    for (at, byte) in text.strip_prefix('{')?.bytes().enumerate() {
        match byte {
            b'"' => in_quotes = !in_quotes,
            b'}' if !in_quotes => return Some(at + 2),
            b'{' if !in_quotes => break,
            _ => {}
        }
    }
    None
}
