//! Reads a column of lists as a column of their elements, which then convert as any cells do.

use std::ops::Range;

use ordain_syntax::Diagnostic;
use ordain_syntax::wording::quote;

use crate::capped::Capped;
use crate::list::{self, NONE, Piece};
use crate::number::{self, Mark, Reading};
use crate::{Column, Table};

/// What the elements of a column of lists are, as far as that decides how its cells are split.
#[derive(Clone, Copy, Debug, Default)]
pub struct ListFormat<'a> {
    /// The elements are numbers, so a comma may be part of one.
    pub has_numbers: bool,
    /// The numbers are whole, so a comma is no decimal mark.
    pub are_whole: bool,
    /// An unquoted `none` among the elements reads as an empty cell.
    pub has_nones: bool,
    /// A cell of just `none` is an empty list.
    pub none_is_empty: bool,
    /// Sorted names that are one element when they fill a cell, such as `Washington, D.C.`.
    pub names: &'a [&'a str],
}

/// The elements of all the lists in a column. Made by [`Column::elements`].
#[derive(Debug)]
pub struct Elements {
    table: Table,
    lengths: Vec<usize>,
}

impl Elements {
    /// Returns a column with a row for each element, in order. Its errors point at the elements.
    pub fn column(&self) -> Column<'_> {
        self.table.columns().next().expect("a table of elements has one column")
    }

    /// Returns the number of elements in each of the original cells.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }
}

impl Column<'_> {
    /// Splits each cell into elements at `;` and `|`, or if it has neither at commas and line
    /// breaks. A list may be in brackets, and an element in quotes. Mistakes go to `found`.
    pub fn elements(&self, format: ListFormat, found: &mut Vec<Diagnostic>) -> Elements {
        let (mut table, mut lengths) = (self.table.for_elements(*self), Vec::new());
        let (mut found, mut split_numbers) = (Capped::new(found), Vec::new());
        let mut has_decimal_commas = false;
        for row in 0..self.table.len() {
            let (cell, before) = (self.text(row).unwrap_or_default(), table.len());
            let (pieces, place) = (pieces(cell, format), self.places_within(row));
            if let Some(number) = self.stored(row) {
                // A spreadsheet turns the list `100,200` into a number as it is typed.
                if number.abs() >= 1000.0 && number.fract() == 0.0 && pieces.len() > 1 {
                    found.push(|| self.locate(row, self.grouped_number(cell)));
                }
                table.push_element(Some(cell), Some(number), place(0..cell.len()));
                lengths.push(1);
                continue;
            }
            if format.has_numbers {
                has_decimal_commas |= pieces.iter().any(|it| number::shows_decimal_comma(&it.text));
                let reading = number::read(cell, &mut String::new()).filter(|_| pieces.len() > 1);
                split_numbers.extend(reading.map(|reading| (row, cell, reading)));
            }
            for Piece { bytes, text, is_quoted } in pieces {
                let at =
                    |bytes: Range<usize>, mistake| self.table.point(Some(place(bytes)), mistake);
                if !is_quoted && text.is_empty() {
                    found.push(|| at(bytes.start..bytes.start + 1, empty_element()));
                    continue;
                }
                if !is_quoted && text.rfind('"') == Some(0) {
                    found.push(|| at(bytes.clone(), unclosed_quote()));
                }
                let is_none = format.has_nones && !is_quoted && text == NONE;
                table.push_element((!is_none).then_some(&text), None, place(bytes));
            }
            lengths.push(table.len() - before);
        }
        has_decimal_commas |= self.file_mark().or(self.usual_mark()) == Some(Mark::Comma);
        for (row, cell, reading) in split_numbers {
            let may_be_decimal = has_decimal_commas && !format.are_whole;
            if let Some(doubt) = self.split_number(cell, reading, may_be_decimal) {
                found.push(|| self.locate(row, doubt));
            }
        }
        found.finish(self.table.source.name(), &format!("column `{}`", self.name()));
        Elements { table, lengths }
    }

    fn grouped_number(&self, cell: &str) -> Diagnostic {
        let message = format!("{} in column `{}` is read as one number", quote(cell), self.name());
        let several = cell.replace(',', "; ");
        Diagnostic::warning("ambiguous-number", message)
            .with_hint(format!("show it without separators, or write `{several}` for several"))
    }

    /// Returns the doubt, if any, about a cell such as `1,5` that was split but is also one number.
    fn split_number(
        &self,
        cell: &str,
        reading: Reading,
        may_be_decimal: bool,
    ) -> Option<Diagnostic> {
        let is_padded = |part: &str| part.starts_with('0') && part.len() > 1 && &part[1..2] != ".";
        let may_be_grouped = !matches!(reading, Reading::Marked(_, Mark::Comma));
        let is_unlikely_list =
            cell.split(',').skip(1).any(|part| part.is_ascii() && is_padded(part))
                || (may_be_decimal && !matches!(reading, Reading::Marked(_, Mark::Point)));
        let subject = format!("{} in column `{}`", quote(cell), self.name());
        let doubt = if is_unlikely_list {
            Diagnostic::error(
                "ambiguous-number",
                format!("{subject} could be one number or several"),
            )
        } else if may_be_grouped {
            Diagnostic::warning("ambiguous-number", format!("{subject} is read as several numbers"))
        } else {
            return None;
        };
        let several = cell.replace(',', "; ");
        Some(doubt.with_hint(format!("write `{cell};` for one, or `{several}` for several")))
    }
}

fn pieces<'a>(cell: &'a str, format: ListFormat) -> Vec<Piece<'a>> {
    if !cell.is_empty() && format.names.binary_search(&cell).is_ok() {
        vec![Piece { bytes: 0..cell.len(), text: cell.into(), is_quoted: true }]
    } else if format.none_is_empty && cell == NONE {
        Vec::new()
    } else {
        list::split(cell)
    }
}

fn empty_element() -> Diagnostic {
    Diagnostic::warning("bad-cell", "no element stands before this separator, so it is left out")
        .with_hint("remove the separator, or fill in the element")
}

fn unclosed_quote() -> Diagnostic {
    Diagnostic::error("bad-cell", "this quote opens an element, but no quote ends that element")
        .with_hint("end the element with `\"`, and write each quote inside it as `\"\"`")
}
