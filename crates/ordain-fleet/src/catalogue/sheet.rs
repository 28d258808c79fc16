//! Finds the sheet of a workbook that holds the catalogue.

use std::path::Path;

use ordain::{Diagnostic, Source};
use ordain_report::quoted;

const NAMES: [&str; 2] = ["ships", "ship"];

/// Returns the table of ship types, and a warning for each other one. It is the only table, or the
/// sheet that is named for ships or like its file.
pub fn choose(
    file: &str,
    mut tables: Vec<Source>,
) -> Result<(Source, Vec<Diagnostic>), Diagnostic> {
    let stem = Path::new(file).file_stem().and_then(|stem| stem.to_str());
    let position = |name: &str| {
        let is_named = |sheet: &str| sheet.trim().eq_ignore_ascii_case(name);
        tables.iter().position(|table| table.sheet_name().is_some_and(is_named))
    };
    let only = (tables.len() == 1).then_some(0);
    let Some(at) = only.or_else(|| NAMES.into_iter().chain(stem).find_map(position)) else {
        let error = Diagnostic::error("bad-table", "this workbook has no sheet of ship types");
        return Err(error.in_file(file).with_hint("name that sheet `ships`"));
    };
    let chosen = tables.remove(at);
    let unread = tables.iter().filter_map(Source::sheet_name).map(|sheet| {
        Diagnostic::warning("unread-sheet", format!("sheet {} is not read", quoted(sheet)))
            .in_file(file)
            .with_hint("start its name with `#` if it holds notes")
    });
    Ok((chosen, unread.collect()))
}
