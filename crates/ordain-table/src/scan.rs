//! Cuts text into rows of cells.
//!
//! The `csv` crate does not fit here: it reports no cell positions, treats a quote after padding as
//! text, and silently lets an unclosed quote swallow the rest of the file.

use std::ops::Range;

use ordain_syntax::is_space;

pub const DELIMITERS: [u8; 4] = *b",;\t|";

/// A byte range in a text. Every cell has one, so it uses 32-bit offsets to save memory.
#[derive(Clone, Copy)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    /// The cell's byte range, without the padding and the outer quotes.
    pub extent: Extent,
    /// Whether the cell needs unescaping, because it has `""` for a quote or CRLF for LF.
    pub escaped: bool,
}

/// Returns the offsets within an [escaped](Cell::escaped) cell of the bytes that unescaping
/// removes: the second quote of each pair, and the CR of each CRLF.
pub fn escapes(raw: &str) -> impl Iterator<Item = usize> {
    let mut quotes = 0;
    raw.match_indices(['"', '\r']).filter_map(move |(at, found)| {
        quotes += usize::from(found == "\"");
        let is_escape = if found == "\"" { quotes % 2 == 0 } else { raw[at..].starts_with("\r\n") };
        is_escape.then_some(at)
    })
}

#[derive(Clone, Default)]
pub struct Row {
    pub bytes: Range<usize>,
    pub cells: Vec<Cell>,
    /// The offset of the first quote that opens a cell and is never closed.
    pub unclosed: Option<usize>,
}

impl Row {
    pub fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.extent.is_empty())
    }

    pub fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }
}

pub struct Scanner<'a> {
    text: &'a str,
    delimiter: u8,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, delimiter: u8, at: usize) -> Self {
        Self { text, delimiter, at }
    }

    /// Reads the next row into `row`, or returns `false` at the end of the text. CR and LF each end
    /// a row, so CRLF produces an extra blank row.
    pub fn next_row(&mut self, row: &mut Row) -> bool {
        if self.at >= self.text.len() {
            return false;
        }
        row.cells.clear();
        row.unclosed = None;
        row.bytes.start = self.at;
        loop {
            let cell = self.cell(&mut row.unclosed);
            row.cells.push(cell);
            row.bytes.end = self.at;
            self.at += 1;
            if self.text.as_bytes().get(row.bytes.end) != Some(&self.delimiter) {
                return true;
            }
        }
    }

    #[inline(always)]
    fn cell(&mut self, unclosed: &mut Option<usize>) -> Cell {
        let end = self.cell_end(self.at);
        let plain = self.trim(self.at..end);
        if self.text.as_bytes()[plain.clone()].first() == Some(&b'"')
            && let Some(cell) = self.quoted(plain.start, end, unclosed)
        {
            return cell;
        }
        self.at = end;
        Cell { extent: Extent::new(plain), escaped: false }
    }

    /// Reads the quoted cell that starts at `open`. Returns `None` if the quotes do not enclose the
    /// whole cell.
    fn quoted(
        &mut self,
        open: usize,
        plain_end: usize,
        unclosed: &mut Option<usize>,
    ) -> Option<Cell> {
        let bytes = self.text.as_bytes();
        let (mut close, mut escaped) = (open + 1, false);
        loop {
            close += bytes[close..].iter().take_while(|&&byte| byte != b'"').count();
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, escaped) = (close + 2, true);
        }
        if close < bytes.len() {
            let end = self.cell_end(close + 1);
            if self.trim(close + 1..end).is_empty() {
                self.at = end;
                let inner = self.trim(open + 1..close);
                let escaped = escaped || bytes[inner.clone()].contains(&b'\r');
                return Some(Cell { extent: Extent::new(inner), escaped });
            }
        }
        // A quote that closes within the cell, as in `"Iron" Duke`, is plain text and not an error.
        if close >= plain_end {
            unclosed.get_or_insert(open);
        }
        None
    }

    #[inline(always)]
    fn cell_end(&self, mut from: usize) -> usize {
        // Eight bytes are tested at a time, as the exit of a byte-by-byte loop is hard to predict.
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        while let Some(&chunk) = self.text.as_bytes()[from..].first_chunk() {
            // The lowest bit that is set lies in the first byte that equals `byte`.
            let find = |byte: u8| {
                let difference = u64::from_le_bytes(chunk) ^ (ONES * u64::from(byte));
                difference.wrapping_sub(ONES) & !difference & (ONES << 7)
            };
            match find(self.delimiter) | find(b'\n') | find(b'\r') {
                0 => from += chunk.len(),
                found => return from + found.trailing_zeros() as usize / 8,
            }
        }
        let rest = &self.text.as_bytes()[from..];
        let ends = |&byte: &u8| byte == self.delimiter || byte == b'\n' || byte == b'\r';
        from + rest.iter().position(ends).unwrap_or(rest.len())
    }

    #[inline(always)]
    fn trim(&self, range: Range<usize>) -> Range<usize> {
        let bytes = &self.text.as_bytes()[range.clone()];
        if bytes.first().is_none_or(u8::is_ascii_graphic)
            && bytes.last().is_none_or(u8::is_ascii_graphic)
        {
            return range;
        }
        self.trim_padded(range)
    }

    fn trim_padded(&self, range: Range<usize>) -> Range<usize> {
        let rest = self.text[range.clone()].trim_start_matches(is_space);
        let start = range.end - rest.len();
        start..start + rest.trim_end_matches(is_space).len()
    }
}
