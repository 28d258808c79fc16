//! Source files, and spans within them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::sheet::{Sheet, separators};

/// A named text, such as a rules file. Cloning it is cheap.
#[derive(Clone)]
pub struct Source(Arc<Shared>);

struct Shared {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    sheet: Option<Sheet>,
}

impl Source {
    /// Makes a source. Diagnostics call it by `name`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self(Arc::new(Shared {
            name: name.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            sheet: None,
        }))
    }

    /// Makes a source of a sheet of the workbook `name`. Its lines are the sheet's rows.
    #[doc(hidden)]
    pub fn of_sheet(name: &str, csv: String, sheet: Sheet) -> Self {
        let starts = std::iter::once(0).chain(separators(&csv, b'\n').map(|at| at + 1));
        let line_starts = OnceLock::from(starts.collect::<Vec<_>>());
        Self(Arc::new(Shared { name: name.into(), text: csv, line_starts, sheet: Some(sheet) }))
    }

    /// The sheet that this source was made from, if any.
    #[doc(hidden)]
    pub fn as_sheet(&self) -> Option<&Sheet> {
        self.0.sheet.as_ref()
    }

    /// The name of the workbook's sheet, if this source is one.
    pub fn sheet_name(&self) -> Option<&str> {
        self.as_sheet().map(|sheet| sheet.name.as_str())
    }

    /// The name that diagnostics show.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The number, from 1, of the line that holds the byte at `offset`.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_at(offset).0
    }

    /// Returns the 1-based number and the byte range of the line that contains `offset`. The range
    /// excludes the line ending.
    pub(crate) fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let text = self.text();
        let starts = self.0.line_starts.get_or_init(|| {
            let bytes = text.as_bytes();
            let ends_line = |&at: &usize| {
                bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
            };
            std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
        });
        let number = starts.partition_point(|&start| start <= offset);
        let start = starts[number - 1];
        let line = &text[start..starts.get(number).copied().unwrap_or(text.len())];
        (number, start..start + line.trim_end_matches(['\n', '\r']).len())
    }
}

/// A source named `formula`.
impl From<&str> for Source {
    fn from(text: &str) -> Self {
        Self::new("formula", text)
    }
}

impl From<&Source> for Source {
    fn from(source: &Source) -> Self {
        source.clone()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({:?})", self.name())
    }
}

/// A byte range in one file. `file` is an index into the list of sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.start), ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
