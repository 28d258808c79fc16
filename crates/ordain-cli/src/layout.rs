//! Formats numbers, names and tables for the terminal.

use ordain::{Rules, Value, World, printable};
pub use ordain_report::{counted, grouped};
use ordain_report::{rounded, shortened};
use unicode_width::UnicodeWidthStr;

use crate::json::Json;

/// The width at which lists are wrapped. Any terminal is at least this wide.
const LINE_WIDTH: usize = 80;

/// A text that is only shown as an example is cut to this many characters.
pub const LONGEST_EXCERPT: usize = 36;

/// A wider label gets a line to itself, so that it neither stretches its table nor has to be cut.
const WIDEST_LABEL: usize = 44;

/// Formats `to - from` as a suffix such as " (+12)". Returns an empty string if the difference is 0
/// or not finite, or if `from` is 0, where it would only repeat the value.
pub fn change(from: f64, to: f64) -> String {
    match to - from {
        by if by == 0.0 || from == 0.0 || !by.is_finite() => String::new(),
        by => format!(" ({}{})", if by > 0.0 { "+" } else { "" }, rounded(by)),
    }
}

/// Escapes the control characters of an untrusted name, for display in a terminal. A name is never
/// cut, because two names may differ only at their ends.
pub fn name(text: &str) -> String {
    printable(text).into()
}

/// Like [`name`], but only the start of a long text.
pub fn excerpt(text: &str) -> String {
    name(&shortened(text, LONGEST_EXCERPT))
}

/// Returns a value's display name. An entity is shown as its key, or as `#id` if it has no key.
pub fn label(value: &Value, world: &World) -> String {
    match value {
        Value::Text(text) => text.clone(),
        Value::Entity(entity) => match world.key(*entity) {
            Some(key) => label(&key, world),
            None => format!("#{}", entity.id()),
        },
        Value::List(parts) => {
            parts.iter().map(|part| label(part, world)).collect::<Vec<_>>().join(", ")
        }
        _ => Json::value(value, world).to_string(),
    }
}

/// The name and version of a game.
pub fn title(rules: &Rules) -> String {
    format!("{} {}", excerpt(rules.name()), excerpt(rules.version()))
}

/// Joins items with commas, and wraps them into indented lines of at most `LINE_WIDTH` columns.
pub fn filled(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        if let Some(line) = lines.last_mut() {
            line.push(',');
            if line.width() + item.width() + 2 <= LINE_WIDTH {
                *line += &format!(" {item}");
                continue;
            }
        }
        lines.push(format!("  {item}"));
    }
    lines
}

/// A line of a table.
pub enum Row {
    /// A label, then cells that are aligned to the right.
    Cells(String, Vec<String>),
    /// A label, right-aligned cells, and a remark after the cells.
    Remarked(String, Vec<String>, String),
    /// A label, then text that runs across the columns.
    Text(String, String),
    /// A line that is printed as it is, and does not affect the column widths.
    Line(String),
}

/// Formats rows as a table with aligned columns, and returns the text of each row.
pub fn aligned(rows: &[Row]) -> Vec<String> {
    let (mut label_width, mut widths) = (0, Vec::new());
    for row in rows {
        if let Row::Cells(label, _) | Row::Remarked(label, ..) | Row::Text(label, _) = row
            && label.width() <= WIDEST_LABEL
        {
            label_width = label_width.max(label.width());
        }
        if let Row::Cells(_, cells) | Row::Remarked(_, cells, _) = row {
            widths.resize(widths.len().max(cells.len()), 0);
            widths.iter_mut().zip(cells).for_each(|(most, cell)| *most = cell.width().max(*most));
        }
    }
    let gap = |text: &str, width: usize| " ".repeat(width - text.width());
    let columns = |label: &str, cells: &[String]| {
        let start = match label.width() > label_width {
            true => format!("{label}\n{}", gap("", label_width)),
            false => format!("{label}{}", gap(label, label_width)),
        };
        let cells = cells.iter().zip(&widths);
        cells.fold(start, |line, (cell, width)| format!("{line}   {}{cell}", gap(cell, *width)))
    };
    let line = |row: &Row| match row {
        Row::Cells(label, cells) => columns(label, cells),
        Row::Remarked(label, cells, remark) => format!("{}   {remark}", columns(label, cells)),
        Row::Text(label, text) => format!("{}   {text}", columns(label, &[])),
        Row::Line(line) => line.clone(),
    };
    rows.iter().map(|row| line(row).trim_end().into()).collect()
}
