//! Reads the sheets of an `.ods` file.

use std::io::{BufReader, Cursor, Read};
use std::ops::Range;

use calamine::{CellErrorType, Data, Dimensions, Ods, OdsError, Reader};
use ordain_syntax::Position;
use quick_xml::events::{BytesStart, Event};

use super::shown::Look;
use super::{Archive, Budget, CELL_BYTES, Failure, Grid, is_table};

pub const CONTENT: &str = "content.xml";

pub fn read(
    bytes: &[u8],
    archive: &mut Archive,
    budget: &mut Budget,
) -> Result<Vec<Grid>, Failure> {
    let mut manifest = String::new();
    archive.by_name("META-INF/manifest.xml")?.read_to_string(&mut manifest)?;
    if manifest.contains("<manifest:encryption-data") {
        return Err(Failure::Password);
    }
    // The survey comes first, as `calamine` expands repeated rows and cells as soon as it opens.
    let surveys = survey(archive, &mut Budget(budget.0))?;
    let mut book = Ods::new(Cursor::new(bytes)).map_err(|error| match error {
        OdsError::CellLimitExceeded { .. } => Failure::TooLarge,
        other => other.into(),
    })?;
    let mut grids = Vec::new();
    for (sheet, survey) in book.sheets_metadata().to_vec().iter().zip(surveys) {
        if is_table(sheet) {
            grids.push(survey.grid(&sheet.name, &book.worksheet_range(&sheet.name)?, budget)?);
        }
    }
    Ok(grids)
}

/// What `calamine` does not tell about a sheet.
#[derive(Default)]
struct Survey {
    /// Each filled cell, with the rows and the columns over which it repeats.
    runs: Vec<(Range<u32>, Range<u32>, Cell)>,
    /// The position of the next cell, and the number of rows that its row stands for.
    next: Position,
    rows: u32,
    /// The rows and columns up to the last filled cell, all of which `calamine` allocates.
    size: (u64, u64),
}

/// A cell's element, which may stand for a run of equal cells.
struct Cell {
    columns: u32,
    /// The rows and the columns that it is merged over.
    span: (u32, u32),

    value_type: Option<String>,
    has_value: bool,
    has_formula: bool,
    /// A formula whose result is empty text has no type, but still has a paragraph.
    has_paragraph: bool,
    /// The bytes of its attributes and of its padding, which are copied for each cell of the run.
    extra_bytes: u64,
    text: String,
}

fn survey(archive: &mut Archive, budget: &mut Budget) -> Result<Vec<Survey>, Failure> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(archive.by_name(CONTENT)?));
    xml.config_mut().expand_empty_elements = true;
    let (mut surveys, mut buffer) = (Vec::<Survey>::new(), Vec::new());
    let (mut cell, mut is_in_text) = (None::<Cell>, false);
    loop {
        buffer.clear();
        match (xml.read_event_into(&mut buffer)?, &mut cell, surveys.last_mut()) {
            (Event::Eof, ..) => return Ok(surveys),
            (Event::Start(tag), Some(cell), _) => match tag.name().0 {
                "office:annotation" => _ = xml.read_to_end_into(tag.name(), &mut Vec::new())?,
                "text:p" => {
                    cell.text.extend(cell.has_paragraph.then_some('\n'));
                    (is_in_text, cell.has_paragraph) = (true, true);
                }
                "text:s" => {
                    cell.text.push(' ');
                    cell.extra_bytes += u64::from(count(&tag, "text:c"));
                }
                _ => {}
            },
            (Event::Text(text), Some(cell), _) if is_in_text => cell.text += &text.xml10_content(),
            (Event::GeneralRef(name), Some(cell), _) => {
                cell.text.extend(name.resolve_char_ref()?);
                cell.text.extend(quick_xml::escape::resolve_xml_entity(&name.xml10_content()));
            }
            (Event::Start(tag), None, survey) => match (tag.name().0, survey) {
                ("table:table", _) if attribute(&tag, "table:name").is_some() => {
                    surveys.push(Survey::default());
                }
                ("table:table-row", Some(survey)) => {
                    survey.next = (survey.next.0.saturating_add(survey.rows), 0);
                    survey.rows = count(&tag, "table:number-rows-repeated");
                }
                (name, _) if is_cell(name) => cell = Some(Cell::of(&tag)),
                _ => {}
            },
            (Event::End(tag), _, Some(survey)) if is_cell(tag.name().0) => {
                cell.take().map_or(Ok(()), |cell| survey.add(cell, budget))?;
            }
            (Event::End(tag), ..) if tag.name().0 == "text:p" => is_in_text = false,
            _ => {}
        }
    }
}

impl Cell {
    /// Some programs store a failed formula as 0 or as text, and only show its error.
    fn error(&self) -> Option<Data> {
        let shows_error =
            self.text.starts_with("Err:") || self.text.parse::<CellErrorType>().is_ok();
        let text = if self.text.trim().is_empty() { "#N/A" } else { &self.text };
        (self.value_type.as_deref() == Some("error") || (self.has_formula && shows_error))
            .then(|| Data::Error(CellErrorType::Other(text.into())))
    }

    fn of(tag: &BytesStart) -> Self {
        Self {
            columns: count(tag, "table:number-columns-repeated"),
            span: (
                count(tag, "table:number-rows-spanned"),
                count(tag, "table:number-columns-spanned"),
            ),
            value_type: attribute(tag, "office:value-type"),
            has_value: tag.attributes().flatten().any(|it| it.key.0.starts_with("office:")),
            has_formula: attribute(tag, "table:formula").is_some(),
            extra_bytes: tag.attributes_raw().len() as u64,
            has_paragraph: false,
            text: String::new(),
        }
    }
}

impl Survey {
    fn add(&mut self, cell: Cell, budget: &mut Budget) -> Result<(), Failure> {
        let (top, left) = self.next;
        let (bottom, right) = (top.saturating_add(self.rows), left.saturating_add(cell.columns));
        self.next.1 = right;
        if !cell.has_value && !cell.has_formula && cell.text.is_empty() {
            return Ok(());
        }
        let area = self.size.0 * self.size.1;
        self.size = (self.size.0.max(bottom.into()), self.size.1.max(right.into()));
        budget.spend((self.size.0 * self.size.1 - area).saturating_mul(CELL_BYTES))?;
        let copies = u64::from(self.rows) * u64::from(cell.columns);
        budget.spend(copies.saturating_mul(cell.extra_bytes + cell.text.len() as u64))?;
        self.runs.push((top..bottom, left..right, cell));
        Ok(())
    }

    fn grid(
        &self,
        name: &str,
        values: &calamine::Range<Data>,
        budget: &mut Budget,
    ) -> Result<Grid, Failure> {
        let mut grid = Grid::new(name);
        for (rows, columns, cell) in &self.runs {
            let is_percentage = cell.value_type.as_deref() == Some("percentage");
            let (look, error) = (Look::Text { text: &cell.text, is_percentage }, cell.error());
            for at in rows.clone().flat_map(|row| columns.clone().map(move |column| (row, column)))
            {
                match error.as_ref().or(values.get_value(at)).unwrap_or(&Data::Empty) {
                    Data::Empty if cell.has_formula && !cell.has_paragraph => {
                        grid.add_uncalculated(at)
                    }
                    // A cell with no type holds the text that it shows.
                    Data::Empty => grid.add(at, &Data::String(cell.text.clone()), look, budget)?,
                    value => grid.add(at, value, look, budget)?,
                }
            }
        }
        let merged = self.runs.iter().filter(|(.., cell)| cell.span != (1, 1)).map(
            |(rows, columns, cell)| {
                let last = |first: u32, count: u32| first.saturating_add(count.saturating_sub(1));
                Dimensions::new(
                    (rows.start, columns.start),
                    (last(rows.start, cell.span.0), last(columns.start, cell.span.1)),
                )
            },
        );
        grid.merge(merged, budget)?;
        Ok(grid)
    }
}

fn is_cell(name: &str) -> bool {
    matches!(name, "table:table-cell" | "table:covered-table-cell")
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into())
}

fn count(tag: &BytesStart, name: &str) -> u32 {
    let count = attribute(tag, name).and_then(|text| text.parse::<u64>().ok());
    count.map_or(1, |count| count.try_into().unwrap_or(u32::MAX))
}
