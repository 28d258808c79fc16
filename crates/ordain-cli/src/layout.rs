//! Numbers, names and columns for people to read.

use ordain::{Rules, printable};
use unicode_width::UnicodeWidthStr;

/// Lines are filled up to this width, which any terminal has.
const LINE_WIDTH: usize = 80;

/// Names and texts are cut to this many characters, so that one cannot stretch a table.
const LONGEST_NAME: usize = 36;

/// Rounds to four digits or to a whole number, whichever keeps more.
pub fn rounded(number: f64) -> String {
    let size = number.abs();
    if size == 0.0 {
        "0".into()
    } else if !(1e-4..1e15).contains(&size) {
        let text = format!("{number:.3e}");
        let Some((digits, power)) = text.split_once('e') else { return text };
        format!("{}e{power}", digits.trim_end_matches('0').trim_end_matches('.'))
    } else if size >= 1000.0 {
        let sign = if number < 0.0 { "-" } else { "" };
        format!("{sign}{}", grouped(size.round() as u64))
    } else {
        let places = [100.0, 10.0, 1.0, 0.1, 0.01, 0.001].iter().filter(|step| size < **step);
        let text = format!("{number:.*}", places.count() + 1);
        text.trim_end_matches('0').trim_end_matches('.').into()
    }
}

/// Commas start at 10,000, so that years stay years.
pub fn grouped(number: u64) -> String {
    let mut text = number.to_string();
    if text.len() > 4 {
        (1..text.len()).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    }
    text
}

/// Such as "1 tick" or "12,000 ticks".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Such as " (+12)", or nothing if there is no change.
pub fn change(from: f64, to: f64) -> String {
    match to - from {
        by if by == 0.0 || !by.is_finite() => String::new(),
        by => format!(" ({}{})", if by > 0.0 { "+" } else { "" }, rounded(by)),
    }
}

/// A user's text, safe to show and not too long.
pub fn name(text: &str) -> String {
    match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into(),
    }
}

/// The name and version of a game.
pub fn title(rules: &Rules) -> String {
    format!("{} {}", name(rules.name()), name(rules.version()))
}

/// Items with commas between them, on as few indented lines as hold them.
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
    /// A label, then text that runs across the columns.
    Text(String, String),
}

/// One line for each row.
pub fn aligned(rows: &[Row]) -> Vec<String> {
    let (mut label_width, mut widths) = (0, Vec::new());
    for row in rows {
        let (Row::Cells(label, _) | Row::Text(label, _)) = row;
        label_width = label_width.max(label.width());
        if let Row::Cells(_, cells) = row {
            widths.resize(widths.len().max(cells.len()), 0);
            widths.iter_mut().zip(cells).for_each(|(most, cell)| *most = cell.width().max(*most));
        }
    }
    let gap = |text: &str, width: usize| " ".repeat(width - text.width());
    let line = |row: &Row| match row {
        Row::Text(label, text) => format!("{label}{}   {text}", gap(label, label_width)),
        Row::Cells(label, cells) => {
            let start = format!("{label}{}", gap(label, label_width));
            let cells = cells.iter().zip(&widths);
            cells.fold(start, |line, (cell, width)| format!("{line}   {}{cell}", gap(cell, *width)))
        }
    };
    rows.iter().map(|row| line(row).trim_end().into()).collect()
}
