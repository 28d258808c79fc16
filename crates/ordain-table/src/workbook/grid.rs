//! Collects the cells of a sheet, and writes them as a source.

use std::collections::BTreeMap;

use calamine::{Data, Dimensions, Range};
use ordain_syntax::{Position, Sheet, Source, Stored};

use super::shown::{self, Look};
use super::{Budget, CELL_BYTES, Failure};

/// A short row is padded to at most this many cells, so that an error can name an empty cell at
/// its end. Without a bound, one stray cell far to the right would widen every row.
const MOST_PADDED: u32 = 256;

pub struct Grid {
    name: String,
    cells: BTreeMap<Position, (String, Option<Stored>)>,
}

impl Grid {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), cells: BTreeMap::new() }
    }

    pub fn of_range<'a>(
        name: &str,
        range: &Range<Data>,
        look: impl Fn(Position) -> Look<'a>,
        budget: &mut Budget,
    ) -> Result<Self, Failure> {
        let (mut grid, (top, left)) = (Self::new(name), range.start().unwrap_or_default());
        for (row, column, value) in range.used_cells() {
            let at = (top + row as u32, left + column as u32);
            grid.add(at, value, look(at), budget)?;
        }
        Ok(grid)
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn add(
        &mut self,
        at: Position,
        value: &Data,
        look: Look,
        budget: &mut Budget,
    ) -> Result<(), Failure> {
        let (text, stored) = match value {
            Data::Empty => return Ok(()),
            Data::Int(number) => shown::number(*number as f64, look),
            Data::Float(number) => shown::number(*number, look),
            Data::Bool(truth) => (if *truth { "TRUE" } else { "FALSE" }.into(), None),
            Data::DateTime(moment) => (shown::moment(moment), None),
            Data::DateTimeIso(text) => (text.trim_end_matches("T00:00:00").into(), None),
            Data::DurationIso(text) => {
                (shown::duration(text).unwrap_or_else(|| text.clone()), None)
            }
            Data::String(text) => (text.clone(), None),
            Data::Error(error) => (error.to_string(), Some(Stored::Error)),
        };
        budget.spend(CELL_BYTES + text.len() as u64)?;
        if !text.trim().is_empty() {
            self.cells.insert(at, (text, stored));
        }
        Ok(())
    }

    pub fn add_uncalculated(&mut self, at: Position) {
        self.cells.insert(at, ("=…".into(), Some(Stored::Uncalculated)));
    }

    /// Marks all but the first cell of each filled region of merged cells, as they look filled but are not.
    pub fn merge(
        &mut self,
        regions: impl IntoIterator<Item = Dimensions>,
        budget: &mut Budget,
    ) -> Result<(), Failure> {
        // A title may be merged across the whole sheet, far beyond the tables.
        let last = self.cells.keys().fold((0, 0), |last, at| (at.0.max(last.0), at.1.max(last.1)));
        for Dimensions { start, end } in regions {
            if !self.cells.contains_key(&start) {
                continue;
            }
            let columns = start.1..=end.1.min(last.1).max(start.1);
            let cells = (start.0..=end.0.min(last.0))
                .flat_map(|row| columns.clone().map(move |column| (row, column)));
            for at in cells.skip(1) {
                budget.spend(CELL_BYTES)?;
                self.cells.insert(at, (String::new(), Some(Stored::Merged)));
            }
        }
        Ok(())
    }

    pub fn into_source(self, file: &str, budget: &mut Budget) -> Result<Source, Failure> {
        let (mut text, mut stored) = (String::new(), Vec::new());
        let (mut row, mut column, mut padded) = (0, 0, 0);
        let repeat = |text: &mut String, separator, count: u32, budget: &mut Budget| {
            budget.spend(count.into())?;
            text.extend(std::iter::repeat_n(separator, count as usize));
            Ok::<_, Failure>(())
        };
        for (at, (cell, value)) in self.cells {
            if at.0 > row {
                repeat(&mut text, ',', u32::saturating_sub(padded, column), budget)?;
                repeat(&mut text, '\n', at.0 - row, budget)?;
                column = 0;
            }
            repeat(&mut text, ',', at.1 - column, budget)?;
            (row, column, padded) = (at.0, at.1, padded.max(at.1.min(MOST_PADDED)));
            let before = text.len();
            if cell.contains([',', '"', '\n', '\r']) {
                text.extend(["\"", &cell.replace('"', "\"\""), "\""]);
            } else {
                text.push_str(&cell);
            }
            budget.spend((text.len() - before) as u64)?;
            stored.extend(value.map(|value| (at, value)));
        }
        repeat(&mut text, ',', padded.saturating_sub(column), budget)?;
        Ok(Source::of_sheet(file, text + "\n", Sheet { name: self.name, stored }))
    }
}
