//! Writes a table that reads back the same, and that is safe to open in a spreadsheet.

use std::io;

use crate::guard::{self, GUARD};
use crate::scan::DELIMITERS;
use crate::{list, totals};

/// Output is buffered up to about this many bytes, so that `out` needs no buffer of its own.
const CHUNK: usize = 64 * 1024;

/// A value that fills a cell, or is one element of a list.
#[derive(Clone, Copy, Debug)]
pub enum Element<'a> {
    /// An empty link.
    None,
    /// A finite number.
    Number(f64),
    /// Any text.
    Text(&'a str),
}

/// The text of a list, built an element at a time for [`Writer::list`].
#[derive(Debug, Default)]
pub struct ListCell(String);

impl ListCell {
    /// Appends an element.
    pub fn push(&mut self, element: Element) -> io::Result<()> {
        if !self.0.is_empty() {
            self.0 += "; ";
        }
        match element {
            Element::None => self.0 += list::NONE,
            Element::Number(number) => self.0 += digits(number, &mut zmij::Buffer::new())?,
            Element::Text(text) => list::push_text(&mut self.0, text),
        }
        Ok(())
    }
}

/// Writes UTF-8 with commas and LF, a cell at a time. Call [`finish`](Self::finish) at the end.
#[derive(Debug)]
pub struct Writer<W: io::Write> {
    out: W,
    pending: String,
    row_start: usize,
    width: usize,
    cells_in_row: usize,
}

impl<W: io::Write> Writer<W> {
    /// Starts a table with its header row, which needs at least one name.
    pub fn new(out: W, header: &[&str]) -> io::Result<Self> {
        if header.is_empty() {
            return Err(invalid("a table needs at least one column".into()));
        }
        let width = header.len();
        let mut writer = Self { out, pending: String::new(), row_start: 0, width, cells_in_row: 0 };
        header.iter().try_for_each(|name| writer.text(name))?;
        writer.end_row()?;
        Ok(writer)
    }

    /// Adds a cell of text. It gets a leading apostrophe if a spreadsheet would run it as a
    /// formula, or if reading it back would otherwise change it.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        let guarded = guard::opens(text, self.cells_in_row == 0);
        // Text with any known delimiter is quoted, as a spreadsheet may split at any of them.
        let quoted =
            text.bytes().any(|byte| DELIMITERS.contains(&byte) || b"\"\n\r".contains(&byte))
                || totals::is_label(text);
        let out = self.cell()?;
        out.extend(quoted.then_some('"'));
        out.extend(guarded.then_some(GUARD));
        for piece in text.split_inclusive(['"', '\n']) {
            // A reader drops one CR before each LF, so a CR that belongs to the text is doubled.
            match piece.strip_suffix("\r\n") {
                Some(line) => out.extend([line, "\r\r\n"]),
                None => out.push_str(piece),
            }
            out.extend(piece.ends_with('"').then_some('"'));
        }
        out.extend((guarded && guard::closes(text)).then_some(GUARD));
        out.extend(quoted.then_some('"'));
        Ok(())
    }

    /// Adds a number in the shortest form that reads back exactly. It must be finite.
    pub fn number(&mut self, n: f64) -> io::Result<()> {
        let mut buffer = zmij::Buffer::new();
        let digits = digits(n, &mut buffer)?;
        self.cell().map(|out| out.push_str(digits))
    }

    /// Adds a cell with one value.
    pub fn element(&mut self, element: Element) -> io::Result<()> {
        match element {
            Element::None => self.empty(),
            Element::Number(number) => self.number(number),
            Element::Text(text) => self.text(text),
        }
    }

    /// Adds a cell with a list, which [`Column::elements`](crate::Column::elements) reads back.
    pub fn list(&mut self, list: &ListCell) -> io::Result<()> {
        match list.0.as_str() {
            "" => self.text("[]"),
            list::NONE => self.text("[none]"),
            text => self.text(text),
        }
    }

    /// Adds `true` or `false`.
    pub fn bool(&mut self, b: bool) -> io::Result<()> {
        self.cell().map(|out| out.push_str(if b { "true" } else { "false" }))
    }

    /// Adds an empty cell.
    pub fn empty(&mut self) -> io::Result<()> {
        self.cell().map(|_| ())
    }

    /// Ends a row, filling any remaining columns with empty cells.
    pub fn end_row(&mut self) -> io::Result<()> {
        while self.cells_in_row < self.width {
            self.empty()?;
        }
        // A row of nothing but commas would be skipped as blank.
        if self.pending.len() - self.row_start < self.width {
            self.pending.insert_str(self.row_start, "\"\"");
        }
        self.pending.push('\n');
        (self.row_start, self.cells_in_row) = (self.pending.len(), 0);
        if self.pending.len() >= CHUNK { self.drain() } else { Ok(()) }
    }

    /// Ends any unfinished row, flushes the buffer, and returns the underlying writer.
    pub fn finish(mut self) -> io::Result<W> {
        if self.cells_in_row > 0 {
            self.end_row()?;
        }
        self.drain()?;
        self.out.flush()?;
        Ok(self.out)
    }

    fn cell(&mut self) -> io::Result<&mut String> {
        if self.cells_in_row == self.width {
            return Err(invalid(format!("a row has more cells than the header's {}", self.width)));
        }
        if self.cells_in_row > 0 {
            self.pending.push(',');
        }
        self.cells_in_row += 1;
        Ok(&mut self.pending)
    }

    fn drain(&mut self) -> io::Result<()> {
        self.out.write_all(self.pending.as_bytes())?;
        self.pending.clear();
        self.row_start = 0;
        Ok(())
    }
}

fn digits(n: f64, buffer: &mut zmij::Buffer) -> io::Result<&str> {
    if !n.is_finite() {
        return Err(invalid(format!("a table cannot hold the number {n}")));
    }
    let digits = buffer.format_finite(n);
    Ok(digits.strip_suffix(".0").unwrap_or(digits))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
