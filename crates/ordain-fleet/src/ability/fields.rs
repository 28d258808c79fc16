//! Splits an ability string into actions and fields.

use std::ops::Range;

/// One comma-separated field of an action, with the surrounding whitespace trimmed.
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

    /// Splits the field at the first `mark`, and returns the trimmed parts before and after it.
    pub fn split(self, mark: char) -> Option<(Self, Self)> {
        let (before, after) = self.text.split_once(mark)?;
        let second = self.start + before.len() + mark.len_utf8();
        Some((Self::trimmed(before, self.start), Self::trimmed(after, second)))
    }
}

/// A cursor over the fields of an ability string. Copy the cursor to look ahead.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    text: &'a str,
    /// The byte offset of the next field, or of the end of the action if no field is left.
    at: usize,
    action_ended: bool,
    /// The byte offset at which the most recently read field ended.
    pub end: usize,
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, action_ended: false, end: 0 }
    }

    /// Returns the next field of the current action, or `None` at the end of the action.
    pub fn next(&mut self) -> Option<Field<'a>> {
        self.cut(0)
    }

    /// Returns the next field like `next`, but does not split at a `,` or `|` inside a `{formula}`.
    pub fn next_number(&mut self) -> Option<Field<'a>> {
        self.cut(formula_length(&self.text[self.at..]).unwrap_or(0))
    }

    /// Skips the rest of the current action, and returns whether another action follows.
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

/// Returns the length in bytes of the `{formula}` at the start of `text`, if there is a closed one.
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
