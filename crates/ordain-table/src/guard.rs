//! The apostrophe that carries text safely through a spreadsheet and through trimming.

use std::ops::Range;

use ordain_syntax::is_space;

use crate::comments;
use crate::number::shows_decimal_comma;

pub const GUARD: char = '\'';

/// East Asian spreadsheets also obey the full-width forms.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Whether `text` is written with a guard before it.
///
/// The text's own apostrophes are looked past, so that what looks guarded gets a guard too.
pub fn opens(text: &str, starts_row: bool) -> bool {
    let core = text.trim_start_matches(GUARD);
    core.chars().next().is_none_or(|c| is_space(c) || FORMULA_STARTS.contains(&c))
        || text.ends_with(is_space)
        || (text.starts_with(GUARD) && closes(text))
        || (core.starts_with(comments::MARK) && (starts_row || text.starts_with(GUARD)))
        // Left bare, the text `1,5` would make the number `1.234` in another column a thousand.
        || shows_decimal_comma(core)
}

/// Whether `text`, if it has a guard before it, also has one after it.
pub fn closes(text: &str) -> bool {
    text.trim_end_matches(GUARD).ends_with(is_space)
}

/// The bytes of a trimmed cell that are left without the guards that a writer would have added.
pub fn inside(cell: &str) -> Range<usize> {
    if let Some(rest) = cell.strip_prefix(GUARD) {
        let text = rest.strip_suffix(GUARD).filter(|text| closes(text)).unwrap_or(rest);
        if opens(text, true) {
            return 1..1 + text.len();
        }
    }
    0..cell.len()
}

/// A trimmed cell without its guards.
#[inline]
pub fn remove(cell: &str) -> &str {
    if cell.starts_with(GUARD) { &cell[inside(cell)] } else { cell }
}
