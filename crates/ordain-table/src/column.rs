//! One column of a table: its cells as text, booleans or choices, and their source locations.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use ordain_syntax::Diagnostic;
use ordain_syntax::wording::quote;

use crate::capped::{Capped, list};
use crate::names::Names;
use crate::table::Cells;
use crate::{Format, Table, guard};

/// A spreadsheet saves a boolean in its user's language.
#[rustfmt::skip]
const TRUE: &[&str] = &[
    "true", "yes", "1", "t", "y", "on", "1.0", "1,0", "wahr", "vrai", "verdadero", "verdadeiro",
    "vero", "waar", "sant", "sann", "sand", "tosi", "prawda", "pravda", "igaz", "истина", "ja",
    "oui", "sí", "sì", "si", "sim",
];

#[rustfmt::skip]
const FALSE: &[&str] = &[
    "false", "no", "0", "f", "n", "off", "0.0", "0,0", "falsch", "faux", "falso", "onwaar",
    "falskt", "usann", "falsk", "epätosi", "fałsz", "nepravda", "hamis", "ложь", "nein", "nee",
    "nej", "non", "não",
];

/// One column of a [`Table`]. Rows count from 0, and a row past the end is empty.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub(crate) table: &'a Table,
    pub(crate) cells: &'a Cells,
}

impl<'a> Column<'a> {
    /// Returns a cell's text without padding or the apostrophe that guards it from a spreadsheet.
    /// An empty cell is `None`, and a cell with only that apostrophe is `Some("")`.
    #[inline]
    pub fn text(&self, row: usize) -> Option<&'a str> {
        self.guarded(row).map(guard::remove)
    }

    /// Like [`text`](Self::text), but a workbook's number has all its digits, however it is shown.
    pub fn unrounded_text(&self, row: usize) -> Option<Cow<'a, str>> {
        let stored = self.stored(row).filter(|_| self.table.format == Format::Workbook);
        stored.map(|number| number.to_string().into()).or(self.text(row).map(Cow::from))
    }

    /// Parses every cell as a boolean. An empty or invalid cell is `None`, and an invalid one is
    /// also reported in `errors`.
    pub fn bools(&self, errors: &mut Vec<Diagnostic>) -> Vec<Option<bool>> {
        let mut words = Names::ignoring_case(&[TRUE, FALSE].concat());
        self.convert(
            errors,
            |_, text| words.find(text).map(|at| at < TRUE.len()),
            |text| {
                self.bad_cell("true or false", text)
                    .with_hint("write `true` or `false`, `yes` or `no`, or `1` or `0`")
            },
        )
    }

    /// Parses every cell as an index into `members`. An empty or invalid cell is `None`, and an
    /// invalid one is also reported in `errors`.
    ///
    /// Letter case is ignored unless it tells two members apart.
    pub fn choices(&self, members: &[&str], errors: &mut Vec<Diagnostic>) -> Vec<Option<usize>> {
        let mut names = Names::ignoring_case(members);
        self.convert(
            errors,
            |_, text| names.find(text),
            |text| {
                self.bad_cell("one of its choices", text)
                    .with_nearest(text, members.iter().copied())
                    .with_hint(format!("the choices are {}", list(members)))
            },
        )
    }

    /// Points `diagnostic` at a cell.
    pub fn locate(&self, row: usize, diagnostic: Diagnostic) -> Diagnostic {
        self.table.point(self.place(row), diagnostic)
    }

    /// Points `diagnostic` at a byte range of the string that [`text`](Self::text) returns for a
    /// cell.
    pub fn locate_within(
        &self,
        row: usize,
        bytes_of_text: Range<usize>,
        diagnostic: Diagnostic,
    ) -> Diagnostic {
        let place = (row < self.table.len()).then(|| self.places_within(row)(bytes_of_text));
        self.table.point(place, diagnostic)
    }

    /// Returns a function from a byte range of a cell's [`text`](Self::text) to that of the source.
    pub(crate) fn places_within(&self, row: usize) -> impl Fn(Range<usize>) -> Range<usize> {
        let cell = self.cells.extents[row];
        let (text, offset) = (guard::inside(self.table.cell_text(cell)), self.table.offsets(cell));
        move |bytes| {
            let offset = |at: usize| offset(text.start + at.min(text.len()));
            offset(bytes.start)..offset(bytes.end)
        }
    }

    pub(crate) fn name(&self) -> &'a str {
        &self.cells.name
    }

    #[inline]
    pub(crate) fn guarded(&self, row: usize) -> Option<&'a str> {
        let cell = self.cells.extents.get(row).filter(|cell| !cell.is_empty())?;
        Some(self.table.cell_text(*cell))
    }

    /// Returns the cell's number, if its file stores it as one.
    #[inline]
    pub(crate) fn stored(&self, row: usize) -> Option<f64> {
        *self.cells.numbers.get(row)?
    }

    pub(crate) fn place(&self, row: usize) -> Option<Range<usize>> {
        let cell = *self.cells.extents.get(row)?;
        let offset = self.table.offsets(cell);
        Some(offset(0)..offset(cell.range().len()))
    }

    pub(crate) fn bad_cell(&self, expected: &str, text: &str) -> Diagnostic {
        let found = if text.is_empty() { "empty text".to_owned() } else { quote(text) };
        let message = format!("column `{}` expects {expected}, but found {found}", self.name());
        Diagnostic::error("bad-cell", message)
    }

    /// Parses every non-empty cell. Where `parse` fails, adds the diagnostic from `explain` to
    /// `errors`.
    pub(crate) fn convert<T>(
        &self,
        errors: &mut Vec<Diagnostic>,
        mut parse: impl FnMut(usize, &str) -> Option<T>,
        explain: impl Fn(&str) -> Diagnostic,
    ) -> Vec<Option<T>> {
        let mut errors = Capped::new(errors);
        let convert = |row| {
            let text = self.text(row)?;
            let value = parse(row, text);
            if value.is_none() {
                errors.push(|| self.locate(row, explain(text)));
            }
            value
        };
        let values = (0..self.table.len()).map(convert).collect();
        errors.finish(self.table.source.name(), &format!("column `{}`", self.name()));
        values
    }
}

impl fmt::Debug for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Column({:?})", self.name())
    }
}
