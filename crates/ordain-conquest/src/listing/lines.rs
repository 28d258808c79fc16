//! Splits a `.map` file into lines and fields that know their places.

use crate::model::Place;
use crate::xml::Text;

/// A trimmed part of the file.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    start: usize,
}

/// Editors leave byte order marks where files were joined, and DOS ends a file with U+001A.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// Returns the lines that are not blank, without the commas that a spreadsheet pads them with.
pub fn lines(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let all = Piece { text, start: 0 }.split(|c| matches!(c, '\n' | '\r'));
    let unpadded =
        all.map(|line| line.to(line.text.trim_end_matches(|c| c == ',' || is_blank(c)).len()));
    unpadded.filter(|line| !line.text.is_empty())
}

impl<'a> Piece<'a> {
    fn trimmed(text: &'a str, start: usize) -> Self {
        let rest = text.trim_start_matches(is_blank);
        match rest.trim_end_matches(is_blank) {
            "" => Self { text: "", start },
            kept => Self { text: kept, start: start + text.len() - rest.len() },
        }
    }

    /// Returns the part before the byte at `end`.
    pub fn to(self, end: usize) -> Self {
        Self::trimmed(&self.text[..end], self.start)
    }

    /// Returns the part from the byte at `start` on.
    pub fn from(self, start: usize) -> Self {
        Self::trimmed(&self.text[start..], self.start + start)
    }

    pub fn split(self, is_separator: fn(char) -> bool) -> impl Iterator<Item = Self> {
        let mut next = self.start;
        self.text.split_inclusive(is_separator).map(move |part| {
            next += part.len();
            Self::trimmed(part.strip_suffix(is_separator).unwrap_or(part), next - part.len())
        })
    }

    /// Returns the words, up to one that starts a `;` comment.
    pub fn words(self) -> impl Iterator<Item = Self> {
        let words = self.split(char::is_whitespace).filter(|word| !word.text.is_empty());
        words.take_while(|word| !word.text.starts_with(';'))
    }

    /// Returns the name in a line such as `[Continents]`.
    pub fn heading(self) -> Option<&'a str> {
        let (name, rest) = self.text.strip_prefix('[')?.split_once(']')?;
        (rest.is_empty() || rest.trim_start().starts_with(';')).then(|| name.trim())
    }

    pub fn place(self) -> Place {
        self.start..self.start + self.text.len()
    }

    /// Returns the piece as a field, which messages call `what`.
    pub fn field(self, what: &str) -> Text {
        Text { text: self.text.into(), place: self.place(), what: what.into() }
    }
}
