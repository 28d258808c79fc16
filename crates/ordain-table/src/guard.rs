//! The *guard*: an apostrophe around a cell's text that stops a spreadsheet from running it as a
//! formula, and stops the reader from trimming it.

use std::ops::Range;

use ordain_syntax::is_space;

use crate::comments;
use crate::number::shows_decimal_comma;

pub const GUARD: char = '\'';

/// The characters that start a spreadsheet formula. East Asian versions accept the full-width
/// forms.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Returns whether `text` must be written with a guard (an apostrophe) before it.
///
/// Leading apostrophes are skipped in the test, so that text which looks guarded is guarded too.
pub fn opens(text: &str, starts_row: bool) -> bool {
    let core = text.trim_start_matches(GUARD);
    core.chars().next().is_none_or(|c| is_space(c) || FORMULA_STARTS.contains(&c))
        || text.ends_with(is_space)
        || (text.starts_with(GUARD) && closes(text))
        || (core.starts_with(comments::MARK) && (starts_row || text.starts_with(GUARD)))
        // Unguarded, the text `1,5` would suggest a decimal comma, and `1.234` in another column
        // would then be read as 1234.
        || shows_decimal_comma(core)
}

/// Returns whether guarded `text` also needs an apostrophe after it, to protect trailing spaces.
pub fn closes(text: &str) -> bool {
    text.trim_end_matches(GUARD).ends_with(is_space)
}

/// Returns the byte range of a trimmed cell without the guard apostrophes that a writer adds.
pub fn inside(cell: &str) -> Range<usize> {
    if let Some(rest) = cell.strip_prefix(GUARD) {
        let text = rest.strip_suffix(GUARD).filter(|text| closes(text)).unwrap_or(rest);
        if opens(text, true) {
            return 1..1 + text.len();
        }
    }
    0..cell.len()
}

/// Returns a trimmed cell without its guard apostrophes.
#[inline]
pub fn remove(cell: &str) -> &str {
    if cell.starts_with(GUARD) { &cell[inside(cell)] } else { cell }
}
