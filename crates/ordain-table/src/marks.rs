//! Reads a column of numbers, inferring its decimal mark from its cells and the rest of the file.

use ordain_syntax::Diagnostic;
use ordain_syntax::wording::quote;

use crate::number::{self, Mark, Reading};
use crate::{Column, Format};

/// For each decimal mark, the number of cells that use it and the row of the first such cell.
#[derive(Default)]
struct Tally([(usize, usize); 2]);

impl Tally {
    fn add(&mut self, mark: Mark, row: usize) {
        let (count, first) = &mut self.0[mark as usize];
        if *count == 0 {
            *first = row;
        }
        *count += 1;
    }

    fn first(&self, mark: Mark) -> Option<usize> {
        let (count, first) = self.0[mark as usize];
        (count > 0).then_some(first)
    }

    fn commonest(&self) -> Option<Mark> {
        let [(points, _), (commas, _)] = self.0;
        (points + commas > 0).then_some(if commas > points { Mark::Comma } else { Mark::Point })
    }
}

impl Column<'_> {
    /// Parses every cell as a finite number. An empty or invalid cell is `None`, and an invalid one
    /// is also reported in `errors`.
    pub fn numbers(&self, errors: &mut Vec<Diagnostic>) -> Vec<Option<f64>> {
        self.read_numbers(false, errors)
    }

    /// As [`numbers`](Self::numbers), for a column that is meant to hold whole numbers. There
    /// `1.500` is 1500 or an error, and never one and a half.
    pub fn whole_numbers(&self, errors: &mut Vec<Diagnostic>) -> Vec<Option<f64>> {
        self.read_numbers(true, errors)
    }

    /// Whether any cell is filled with something other than a number.
    pub fn has_text(&self) -> bool {
        let mut buffer = String::new();
        let mut cells = (0..self.table.len()).filter_map(|row| Some((row, self.text(row)?)));
        cells.any(|(row, text)| self.reading(row, text, &mut buffer).is_none())
    }

    #[inline(always)]
    fn reading(&self, row: usize, text: &str, buffer: &mut String) -> Option<Reading> {
        self.stored(row).map(Reading::Plain).or_else(|| number::read(text, buffer))
    }

    fn read_numbers(&self, are_whole: bool, errors: &mut Vec<Diagnostic>) -> Vec<Option<f64>> {
        let mut buffer = String::new();
        let (mut sure, mut unsure, mut bad) = (Tally::default(), Tally::default(), false);
        let read = |row| {
            let reading = self.reading(row, self.text(row)?, &mut buffer);
            match reading {
                Some(Reading::Plain(_)) => {}
                Some(Reading::Marked(_, mark)) => sure.add(mark, row),
                Some(Reading::Either(_, mark)) => unsure.add(mark, row),
                None => bad = true,
            }
            reading.map(Reading::value)
        };
        let values = (0..self.table.len()).map(read).collect();

        let decimal =
            sure.commonest().or_else(|| unsure.commonest().and_then(|_| self.file_mark()));
        let is_decimal = |mark| decimal.or(self.usual_mark()) == Some(mark);
        let as_read = |mark| sure.first(mark).or(unsure.first(mark)).is_none() || is_decimal(mark);
        let needs_review = bad || (are_whole && unsure.commonest().is_some());
        if !needs_review && as_read(Mark::Point) && as_read(Mark::Comma) {
            return values;
        }
        self.convert(
            errors,
            |row, text| match self.reading(row, text, &mut buffer)? {
                Reading::Plain(value) => Some(value),
                // Whole numbers are seldom written with three decimals, so the delimiter is too
                // weak evidence here. Only other numbers can show that `12.000` is twelve.
                Reading::Either(value, mark) if are_whole && is_decimal(mark) => {
                    Some(value).filter(|value| decimal.is_some() && value.fract() == 0.0)
                }
                Reading::Marked(value, mark) | Reading::Either(value, mark) if is_decimal(mark) => {
                    Some(value)
                }
                Reading::Either(value, _) => decimal.map(|_| number::as_grouped(value)),
                Reading::Marked(..) => None,
            },
            |text| self.why_not(text, &sure, are_whole),
        )
    }

    /// Returns the decimal mark of the file's number columns, or `None` if they show none or
    /// disagree.
    pub(crate) fn file_mark(&self) -> Option<Mark> {
        *self.table.decimal_mark.get_or_init(|| {
            let mut marks = self
                .table
                .columns()
                // A number in a list of JSON has a decimal point, whatever the strings beside it have.
                .filter(|column| !column.cells.has_lists && self.table.format != Format::Json)
                .filter_map(|column| column.shown_mark());
            marks.next().filter(|&first| marks.all(|mark| mark == first))
        })
    }

    /// Returns the column's most common unambiguous decimal mark, or `None` if it has none or holds
    /// any text. A cell with a guard apostrophe counts as text.
    fn shown_mark(&self) -> Option<Mark> {
        let (mut tally, mut buffer) = (Tally::default(), String::new());
        for row in 0..self.table.len() {
            if let Some(cell) = self.guarded(row)
                && let Reading::Marked(_, mark) = self.reading(row, cell, &mut buffer)?
            {
                tally.add(mark, row);
            }
        }
        tally.commonest()
    }

    /// Returns the decimal mark that usually goes with the file's delimiter. This evidence is too
    /// weak to treat the other mark as a thousands separator.
    pub(crate) fn usual_mark(&self) -> Option<Mark> {
        match self.table.delimiter {
            _ if self.table.format == Format::Workbook => None,
            b',' => Some(Mark::Point),
            b';' => Some(Mark::Comma),
            _ => None,
        }
    }

    fn why_not(&self, text: &str, sure: &Tally, are_whole: bool) -> Diagnostic {
        match number::read(text, &mut String::new()) {
            Some(Reading::Either(value, _)) if are_whole => {
                let (name, grouped) = (self.name(), number::as_grouped(value));
                let message = format!("`{text}` in column `{name}` could be {value} or {grouped}");
                Diagnostic::error("ambiguous-number", message).with_hint(format!(
                    "the column holds whole numbers, so write `{grouped}` or `{}`",
                    value.round()
                ))
            }
            Some(Reading::Either(value, mark)) => {
                let (name, mark, grouped) = (self.name(), mark.name(), number::as_grouped(value));
                let message = format!(
                    "`{text}` in column `{name}` could be {value} or {grouped}: nothing settles \
                     whether its {mark} marks decimals or thousands"
                );
                // A number is ambiguous only with exactly three decimals, so the hint suggests more
                // or fewer.
                let decimal = match text.trim_end_matches('0') {
                    short if short == text => format!("add a zero as a fourth place: `{text}0`"),
                    short => format!("write `{}`", short.trim_end_matches(['.', ','])),
                };
                Diagnostic::error("ambiguous-number", message).with_hint(format!(
                    "if it marks thousands, write `{grouped}`; if decimals, {decimal}"
                ))
            }
            Some(Reading::Marked(_, mark)) => {
                let (name, own, other) = (self.name(), mark.name(), mark.other().name());
                let message = format!(
                    "{} is a number only with a decimal {own}, but column `{name}` uses a decimal \
                     {other}",
                    quote(text)
                );
                let error = Diagnostic::error("ambiguous-number", message)
                    .with_hint("write all the numbers of a column in the same way");
                match sure.first(mark.other()).and_then(|row| self.place(row)) {
                    Some(bytes) => {
                        let label = format!("this needs a decimal {other}");
                        error.with_related(&self.table.source, bytes, label)
                    }
                    None => error,
                }
            }
            _ => self.bad_cell("a number", text).with_hint(number::advice(text)),
        }
    }
}
