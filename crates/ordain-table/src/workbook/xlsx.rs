//! Reads the sheets of an `.xlsx` file.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, Xlsx};

use super::shown::Look;
use super::{Archive, Budget, CELL_BYTES, Failure, Grid, is_table};

pub fn read(
    bytes: &[u8],
    archive: &mut Archive,
    budget: &mut Budget,
) -> Result<Vec<Grid>, Failure> {
    let mut book = Xlsx::new(Cursor::new(bytes))?;
    let has_placeholders = awaits_calculation(archive);
    let sheets: Vec<_> = book.sheets_metadata().iter().filter(|it| is_table(it)).cloned().collect();
    let mut grids = Vec::new();
    for calamine::Sheet { name, .. } in &sheets {
        let mut grid = Grid::new(name);
        let mut cells = book.worksheet_cells_reader(name)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let look = Look::Code(format.map_or("", |format| &format.format_code));
            grid.add(cell.get_position(), &cell.get_value().clone().into(), look, budget)?;
        }
        drop(cells);
        // No one pass of `calamine` gives both a cell's style and its formula.
        let mut cells = book.worksheet_cells_reader(name)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata()? {
            let is_placeholder = has_placeholders && cell.value == DataRef::Float(0.0);
            if cell.formula.is_some() && (cell.value == DataRef::Empty || is_placeholder) {
                budget.spend(CELL_BYTES)?;
                grid.add_uncalculated(cell.pos);
            }
        }
        drop(cells);
        grid.merge(book.merge_cells_by_sheet_name(name)?, budget)?;
        grids.push(grid);
    }
    Ok(grids)
}

/// Whether the workbook asks to be calculated when it is opened. Libraries that cannot calculate
/// do so, and some store 0 as the result of every formula.
fn awaits_calculation(archive: &mut Archive) -> bool {
    let mut text = String::new();
    archive.by_name("xl/workbook.xml").is_ok_and(|mut part| part.read_to_string(&mut text).is_ok())
        && ["fullCalcOnLoad=\"1\"", "fullCalcOnLoad=\"true\""].iter().any(|it| text.contains(it))
}
