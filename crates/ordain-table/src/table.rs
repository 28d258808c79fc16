//! Reads the rows of a table into columns of cells.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use ordain_syntax::wording::quote;
use ordain_syntax::{CURLY_QUOTES, Diagnostic, Source};

use crate::capped::Capped;
use crate::guard::{self, GUARD};
use crate::header::{self, Header};
use crate::number::Mark;
use crate::objects::{self, Value};
use crate::scan::{Cell, Extent, Row, Scanner, escapes};
use crate::{Column, Format, comments, stored, totals};

/// The largest file in bytes. Offsets have 32 bits, and must cover both the source and an unescaped
/// copy of it.
pub(crate) const LARGEST_FILE: usize = (u32::MAX / 2) as usize;

/// A table with a valid header and well-formed rows. Its cells are read through [`Table::column`].
pub struct Table {
    pub(crate) source: Source,
    pub(crate) format: Format,
    pub(crate) delimiter: u8,
    pub(crate) decimal_mark: OnceLock<Option<Mark>>,
    pub(crate) rows: Vec<Extent>,
    pub(crate) columns: Vec<Cells>,
    /// The unescaped text of the cells that had doubled quotes or CRLF. Their extents are offset by
    /// the length of the source, as if this string followed it.
    unescaped: String,
    /// For each unescaped cell, the start of its new extent and its original extent in the source.
    origins: Vec<(u32, Extent)>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// Whether the rows are the elements of another table's lists.
    has_elements: bool,
}

pub(crate) struct Cells {
    pub name: String,
    /// The index of this column's cell within each row.
    pub position: usize,
    pub extents: Vec<Extent>,
    /// The numbers that a workbook or JSON stores as such, which no decimal mark can change. It may
    /// end before the rows do.
    pub numbers: Vec<Option<f64>>,
    pub has_lists: bool,
}

impl Cells {
    pub fn new(name: &str, position: usize) -> Self {
        Self {
            name: name.into(),
            position,
            extents: Vec::new(),
            numbers: Vec::new(),
            has_lists: false,
        }
    }
}

impl Table {
    fn new(source: &Source) -> Self {
        Self {
            source: source.clone(),
            format: Format::of(source),
            delimiter: b',',
            decimal_mark: OnceLock::new(),
            rows: Vec::new(),
            columns: Vec::new(),
            unescaped: String::new(),
            origins: Vec::new(),
            warnings: Vec::new(),
            has_elements: false,
        }
    }

    /// Reads a table and detects its delimiter and header row. `names` lists the columns that may
    /// appear. A source whose name ends in `.json` is a list of objects.
    ///
    /// All errors in the header and in the shape of the rows are returned together.
    pub fn read(source: &Source, names: &[&str]) -> Result<Table, Vec<Diagnostic>> {
        let (table, errors) = Self::read_despite_errors(source, names);
        if errors.is_empty() { Ok(table) } else { Err(errors) }
    }

    /// Like [`read`](Self::read), but also returns the columns and rows that are sound if others are not.
    pub fn read_despite_errors(source: &Source, names: &[&str]) -> (Table, Vec<Diagnostic>) {
        let mut table = Table::new(source);
        if source.text().len() > LARGEST_FILE {
            let error = Diagnostic::error("bad-table", "a table must be smaller than 2 GiB");
            return (table, vec![error.in_file(source.name())]);
        }
        let mut errors = Vec::new();
        if table.format == Format::Json {
            objects::read(&mut table, names, &mut errors);
            return (table, errors);
        }
        let text = without_trailer(source.text());
        let Some(header) = Header::find(text, table.format, names) else { return (table, errors) };
        table.delimiter = header.delimiter;

        if let Some(stray) = &header.stray {
            errors.push(
                Diagnostic::error("bad-table", "this row looks like data, but is above the header")
                    .at(source, stray.bytes.clone())
                    .with_related(source, header.row.bytes.clone(), "the header is here")
                    .with_hint("move the header above all the data"),
            );
        }
        errors.extend(header.row.unclosed.map(|at| table.unclosed_quote(at)));
        let columns = header::columns(source, &header.words(text), names, &mut errors);
        for (position, name) in columns.into_iter().enumerate() {
            table.columns.extend(name.map(|name| Cells::new(names[name], position)));
        }
        table.read_rows(text, &header.row, &mut errors);
        stored::apply(&mut table, &mut errors);
        errors.extend(totals::find(&table));
        (table, errors)
    }

    /// The number of rows of data. Blank rows and comments do not count.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows of data.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Returns a column by one of the names passed to [`read`](Self::read), if the file has it.
    pub fn column(&self, name: &str) -> Option<Column<'_>> {
        self.columns().find(|column| column.name() == name)
    }

    /// Gives the column `old` another name, by which [`column`](Self::column) then finds it.
    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(cells) = self.columns.iter_mut().find(|cells| cells.name == old) {
            cells.name = new.into();
        }
    }

    /// Says that a column holds lists, so that a cell such as `1,5` in it is not taken as a sign
    /// that the file has decimal commas.
    pub fn expect_lists(&mut self, name: &str) {
        if let Some(cells) = self.columns.iter_mut().find(|cells| cells.name == name) {
            cells.has_lists = true;
            self.decimal_mark.take();
        }
    }

    /// Returns warnings about rows that were read as data, but may have been meant as comments.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Points `diagnostic` at a row of data, counted from 0.
    pub fn locate_row(&self, row: usize, diagnostic: Diagnostic) -> Diagnostic {
        self.point(self.rows.get(row).map(|row| row.range()), diagnostic)
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.columns.iter().map(|cells| Column { table: self, cells })
    }

    pub(crate) fn point(&self, bytes: Option<Range<usize>>, diagnostic: Diagnostic) -> Diagnostic {
        match bytes {
            Some(bytes) => diagnostic.at(&self.source, bytes),
            None => diagnostic.in_file(self.source.name()),
        }
    }

    #[inline]
    pub(crate) fn cell_text(&self, cell: Extent) -> &str {
        let (text, Range { start, end }) = (self.source.text(), cell.range());
        if end <= text.len() {
            &text[start..end]
        } else {
            &self.unescaped[start - text.len()..end - text.len()]
        }
    }

    /// Returns a function from an offset in a cell's unescaped text to its offset in the source.
    /// An element of a list may have been unescaped twice, and JSON has escapes of its own, so
    /// for those only the two ends are known.
    pub(crate) fn offsets(&self, cell: Extent) -> impl Fn(usize) -> usize + use<> {
        let (mut origin, mut removed, mut last) = (cell.range(), Vec::new(), None);
        if origin.end > self.source.text().len() {
            origin =
                self.origins[self.origins.partition_point(|&(at, _)| at < cell.start)].1.range();
            if self.has_elements || self.format == Format::Json {
                last = Some(cell.range().len());
            } else {
                let escapes = escapes(&self.source.text()[origin.clone()]).enumerate();
                removed.extend(escapes.map(|(earlier, escape)| escape - earlier));
            }
        }
        move |at| match last {
            Some(last) if at >= last => origin.end,
            Some(_) => origin.start,
            None => origin.start + at + removed.partition_point(|&escape| escape <= at),
        }
    }

    /// Returns a table with no rows yet, for the elements of the lists in one of this table's columns.
    pub(crate) fn for_elements(&self, lists: Column) -> Self {
        Self {
            delimiter: self.delimiter,
            decimal_mark: lists.file_mark().into(),
            columns: vec![Cells::new(lists.name(), 0)],
            has_elements: true,
            ..Self::new(&self.source)
        }
    }

    /// Adds a row to a table of elements. `place` is where the source has the element.
    pub(crate) fn push_element(
        &mut self,
        text: Option<&str>,
        number: Option<f64>,
        place: Range<usize>,
    ) {
        let (origin, source) = (Extent::new(place.clone()), self.source.text());
        let cell = match text {
            None => Extent::new(place.start..place.start),
            Some(text) if !text.is_empty() && guard::remove(&source[place]) == text => origin,
            Some(text) => {
                let start = source.len() + self.unescaped.len();
                // Reading a cell removes its guard, so a text that looks guarded gets another.
                let is_guarded = text.is_empty() || guard::remove(text) != text;
                self.unescaped.extend(is_guarded.then_some(GUARD));
                self.unescaped.push_str(text);
                self.unescaped.extend((is_guarded && guard::closes(text)).then_some(GUARD));
                self.origins.push((start as u32, origin));
                Extent::new(start..source.len() + self.unescaped.len())
            }
        };
        self.rows.push(origin);
        self.columns[0].extents.push(cell);
        if number.is_some() {
            self.columns[0].numbers.resize(self.rows.len() - 1, None);
            self.columns[0].numbers.push(number);
        }
    }

    /// Adds a row of JSON, which has a value or none for each column.
    pub(crate) fn push_values(&mut self, row: Range<usize>, values: Vec<Option<Value>>) {
        let source = self.source.text();
        for (column, value) in self.columns.iter_mut().zip(values) {
            column.numbers.push(value.as_ref().and_then(|value| value.number));
            column.extents.push(Extent::new(match value {
                None => row.start..row.start,
                Some(Value { text, place, .. })
                    if text.is_empty() || source[place.clone()] == text =>
                {
                    place.start..place.start + text.len()
                }
                Some(Value { text, place, .. }) => {
                    let start = source.len() + self.unescaped.len();
                    self.unescaped.push_str(&text);
                    self.origins.push((start as u32, Extent::new(place)));
                    start..start + text.len()
                }
            }));
        }
        self.rows.push(Extent::new(row));
    }

    fn read_rows(&mut self, text: &str, header: &Row, errors: &mut Vec<Diagnostic>) {
        let mut found = Vec::new();
        let (mut errors, mut warnings) = (Capped::new(errors), Capped::new(&mut found));
        let mut scanner = Scanner::new(text, self.delimiter, header.bytes.end + 1);
        let mut row = Row::default();
        let named: Vec<bool> = header.cells.iter().map(|cell| !cell.extent.is_empty()).collect();
        while scanner.next_row(&mut row) {
            if comments::is_comment_row(text, &row) {
                continue;
            }
            let is_extra = |&(at, cell): &(usize, &Cell)| {
                named.get(at) != Some(&true) && !cell.extent.is_empty()
            };
            if let Some(at) = row.unclosed {
                errors.push(|| self.unclosed_quote(at));
            } else if let Some((at, cell)) = row.cells.iter().enumerate().find(is_extra) {
                errors.push(|| self.extra_cell(&row, at, cell));
            } else if self.has_data(&row)
                || is_row_of_defaults(&text[row.bytes.clone()], named.len())
            {
                if let Some(cell) = comments::marked_cell(text, &row) {
                    warnings.push(|| comments::may_be_comment(&self.source, cell));
                }
                self.push(&row);
            }
        }
        errors.finish(self.source.name(), "the shape of the rows");
        warnings.finish(self.source.name(), "the rows that start with `#`");
        self.warnings = found;
    }

    /// Whether a row fills any column other than those of notes.
    fn has_data(&self, row: &Row) -> bool {
        let mut cells = self.columns.iter().filter_map(|column| row.cells.get(column.position));
        cells.any(|cell| !cell.extent.is_empty())
    }

    fn push(&mut self, row: &Row) {
        let text = self.source.text();
        self.rows.push(Extent::new(row.bytes.clone()));
        for column in &mut self.columns {
            column.extents.push(match row.cells.get(column.position) {
                Some(cell) if cell.escaped => {
                    let start = text.len() + self.unescaped.len();
                    let (raw, mut from) = (&text[cell.extent.range()], 0);
                    for escape in escapes(raw).chain([raw.len()]) {
                        self.unescaped.push_str(&raw[from..escape]);
                        from = escape + 1;
                    }
                    self.origins.push((start as u32, cell.extent));
                    Extent::new(start..text.len() + self.unescaped.len())
                }
                Some(cell) => cell.extent,
                None => Extent::new(row.bytes.end..row.bytes.end),
            });
        }
    }

    fn unclosed_quote(&self, at: usize) -> Diagnostic {
        Diagnostic::error("bad-table", "this quote opens a cell, but no quote ends that cell")
            .at(&self.source, at..at + 1)
            .with_hint("end the cell with `\"`, and write each quote inside it as `\"\"`")
    }

    fn extra_cell(&self, row: &Row, position: usize, cell: &Cell) -> Diagnostic {
        let (text, number) = (quote(self.cell_text(cell.extent)), position + 1);
        let message = format!("{text} is cell {number} of its row, and has no name in the header");
        let delimiter = match self.delimiter {
            b'\t' => "a tab".to_owned(),
            other => format!("`{}`", char::from(other)),
        };
        let is_curly = |cell: &Cell| self.cell_text(cell.extent).starts_with(CURLY_QUOTES);
        let hint = if self.format == Format::Workbook {
            "name the column, with `#` before the name if it holds notes".into()
        } else if row.cells[..position].iter().any(is_curly) {
            format!("type straight quotes: curly ones do not keep {delimiter} inside a cell")
        } else {
            format!("name or remove the column; if a cell holds {delimiter}, put it in quotes")
        };
        Diagnostic::error("bad-table", message)
            .at(&self.source, cell.extent.range())
            .with_hint(hint)
    }
}

/// Drops the Ctrl-Z that old programs end a file with, or the end of a pasted Markdown fence.
fn without_trailer(text: &str) -> &str {
    let unfenced = text.trim_end().strip_suffix("```").filter(|_| text.starts_with("```"));
    unfenced.or(text.strip_suffix('\x1a')).unwrap_or(text)
}

/// Returns whether `line` has the form `"",,`, by which `Writer` marks a row of empty cells so that
/// it is not skipped as blank.
fn is_row_of_defaults(line: &str, width: usize) -> bool {
    line.strip_prefix("\"\"")
        .is_some_and(|rest| rest.len() + 1 == width && rest.bytes().all(|byte| byte == b','))
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table({:?}, {} rows)", self.source.name(), self.len())
    }
}
