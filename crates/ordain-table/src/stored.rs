//! Gives a table what a workbook stores behind the text of its cells.

use ordain_syntax::wording::quote;
use ordain_syntax::{Diagnostic, Stored};

use crate::Table;
use crate::capped::Capped;

/// Notes the stored numbers of a table that is read from a sheet, and reports the cells that have
/// no value. Titles, comments and notes are not in the table, so they may hold anything.
pub fn apply(table: &mut Table, errors: &mut Vec<Diagnostic>) {
    let source = table.source.clone();
    let Some(sheet) = source.as_sheet() else { return };
    let rows: Vec<_> = table.rows.iter().map(|row| source.line_of(row.range().start) - 1).collect();
    for index in 0..table.columns.len() {
        let (mut errors, mut numbers) = (Capped::new(errors), vec![None; rows.len()]);
        let column = crate::Column { table, cells: &table.columns[index] };
        for (row, &in_sheet) in rows.iter().enumerate() {
            let (message, hint) =
                match sheet.stored_at((in_sheet as u32, column.cells.position as u32)) {
                    None => continue,
                    Some(Stored::Number(number)) => {
                        numbers[row] = Some(number);
                        continue;
                    }
                    Some(Stored::Error) => (
                        format!(
                            "this cell holds the error {}",
                            quote(column.text(row).unwrap_or_default())
                        ),
                        "mend its formula, and save the workbook again",
                    ),
                    Some(Stored::Uncalculated) => (
                        "this formula was saved without its result".into(),
                        "open the workbook in a spreadsheet program, recalculate it, and save it",
                    ),
                    Some(Stored::Merged) => (
                        "this cell is merged into another, so it has no value of its own".into(),
                        "unmerge the cells, and fill in each",
                    ),
                };
            errors.push(|| {
                column.locate(row, Diagnostic::error("bad-cell", message).with_hint(hint))
            });
        }
        errors.finish(source.name(), &format!("column `{}`", column.name()));
        table.columns[index].numbers = numbers;
    }
}
