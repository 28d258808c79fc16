//! Notices the row of totals that a spreadsheet leaves under its data.

use ordain_syntax::Diagnostic;

use crate::{Column, Table};

const LABELS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];

/// A total is often shown with fewer digits than its terms have.
const TOLERANCE: f64 = 1e-3;

/// Whether `text` is what a row of totals is called. A writer puts such a text in quotes.
pub fn is_label(text: &str) -> bool {
    let word = text.strip_suffix(':').unwrap_or(text);
    LABELS.iter().any(|label| word.eq_ignore_ascii_case(label))
}

/// An error if the last row has such a label, without quotes, and the sum of some column.
pub fn find(table: &Table) -> Option<Diagnostic> {
    // With one row above it, any equal value would pass for a sum.
    let last = table.len().checked_sub(1).filter(|&last| last > 1)?;
    let (column, label) = table.columns().find_map(|c| Some((c, c.guarded(last)?)))?;
    let quoted = table.source.text()[..column.place(last)?.start].ends_with('"');
    let is_summed = |column: Column<'_>| {
        let numbers = column.numbers(&mut Vec::new());
        let sum: f64 = numbers[..last].iter().flatten().sum();
        numbers[last].is_some_and(|total| (total - sum).abs() < total.abs() * TOLERANCE)
    };
    (is_label(label) && !quoted && table.columns().any(is_summed)).then(|| {
        let error = Diagnostic::error("bad-table", "this row holds the totals of the rows above")
            .with_hint(format!("remove it, or write `\"{label}\"` in quotes if it is data"));
        table.locate_row(last, error)
    })
}
