//! The rows and columns that hold notes for people, and no data.

use ordain_syntax::wording::quote;
use ordain_syntax::{Diagnostic, Source};

use crate::Format;
use crate::scan::Row;

pub const MARK: char = '#';

/// Whether a row starts with `# `, or holds nothing but `#`.
///
/// Quotes make no difference, as a spreadsheet adds them to any comment that has a comma.
#[inline]
pub fn is_comment_row(text: &str, row: &Row) -> bool {
    marked_cell(text, row).is_some_and(|cell| {
        let is_alone = cell.len() == 1 && row.filled().count() == 1;
        is_alone || text[cell.start..].starts_with("# ")
    })
}

/// Returns whether a header cell marks a column of notes. The caller must check that it is not the
/// name of a known column.
pub fn is_comment_header(word: &str) -> bool {
    word.starts_with([MARK, '_'])
}

/// Returns the byte range of a row's first cell, if that cell starts with `#`.
#[inline]
pub fn marked_cell(text: &str, row: &Row) -> Option<std::ops::Range<usize>> {
    let cell = row.cells.first()?.extent.range();
    text[cell.clone()].starts_with(MARK).then_some(cell)
}

/// Returns the warning for a row such as `#b,2`, which may be a comment or start with a key or a
/// colour.
pub fn may_be_comment(source: &Source, cell: std::ops::Range<usize>) -> Diagnostic {
    let shown = quote(&source.text()[cell.clone()]);
    let message = format!("this row starts with {shown}, and is loaded as data");
    let remedy =
        if Format::of(source) == Format::Json { "remove it" } else { "put a space after `#`" };
    Diagnostic::warning("doubtful-comment", message)
        .at(source, cell)
        .with_hint(format!("to leave the row out, {remedy}; to keep it, put `'` before `#`"))
}
