//! The protocol's positions, which count UTF-16 units, and its errors.

use std::ops::Range as Bytes;

use lsp_server::ErrorCode;
use lsp_types::{Position, Range, TextEdit};

/// The error response to a request: its code and its message.
pub struct Refusal(pub ErrorCode, pub String);

/// Converts between the byte offsets of a text and LSP positions.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        let starts = (0..bytes.len()).filter(ends_line).map(|at| at + 1);
        Self { text, starts: [0].into_iter().chain(starts).collect() }
    }

    /// Returns the byte offset of a position, clamped to the end of its line or of the text.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let mut units = 0;
        let is_there = |c: char| {
            units += c.len_utf16();
            units > character as usize || c == '\n' || c == '\r'
        };
        self.text[start..].find(is_there).map_or(self.text.len(), |at| start + at)
    }

    pub fn bytes(&self, range: Range) -> Bytes<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.starts[line]..offset];
        Position::new(line as u32, before.encode_utf16().count() as u32)
    }

    pub fn range(&self, bytes: Bytes<usize>) -> Range {
        Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    pub fn edit(&self, bytes: Bytes<usize>, text: &str) -> TextEdit {
        TextEdit::new(self.range(bytes), text.into())
    }
}
