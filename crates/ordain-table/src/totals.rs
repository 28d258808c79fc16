//! Notices the row of totals that a spreadsheet leaves under its data.

use ordain_syntax::Diagnostic;

use crate::{Column, Format, Table};

const LABELS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];

/// The relative tolerance for matching a sum, as a total is often shown with fewer digits.
const TOLERANCE: f64 = 1e-3;

/// Returns whether `text` is a usual label for a row of totals. `Writer` quotes such text, to mark
/// it as data.
pub fn is_label(text: &str) -> bool {
    let word = text.strip_suffix(':').unwrap_or(text);
    LABELS.iter().any(|label| word.eq_ignore_ascii_case(label))
}

/// Returns an error if the last row looks like totals: it starts with an unquoted label such as
/// `Total`, and one of its cells is the sum of the column above.
pub fn find(table: &Table) -> Option<Diagnostic> {
    // At least two rows must be above, or any repeated value would look like a sum.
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
            .with_hint(if table.format == Format::Workbook {
                format!("write `# {label}` to make it a comment, or move it up if it is data")
            } else {
                format!("remove it, or write `\"{label}\"` in quotes if it is data")
            });
        table.locate_row(last, error)
    })
}
