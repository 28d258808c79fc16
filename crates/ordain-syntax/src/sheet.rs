//! What a source keeps of the workbook's sheet that it was made from.

/// The row and the column of a cell, both from 0.
pub type Position = (u32, u32);

/// A sheet whose source holds its cells as they are shown, written as CSV.
pub struct Sheet {
    pub name: String,
    /// What the shown text does not tell, sorted by position.
    pub stored: Vec<(Position, Stored)>,
}

/// What a workbook stores in a cell, where that is not the cell's text.
#[derive(Clone, Copy)]
pub enum Stored {
    Number(f64),
    /// An error value, such as `#DIV/0!`.
    Error,
    /// A formula that was saved without its result.
    Uncalculated,
    /// Nothing, as the cell is merged with the filled one above it.
    Merged,
}

impl Sheet {
    pub fn stored_at(&self, position: Position) -> Option<Stored> {
        let at = self.stored.binary_search_by_key(&position, |&(at, _)| at).ok()?;
        Some(self.stored[at].1)
    }

    /// Returns a reference such as `Good!C7`. The row and the column count from 1.
    pub(crate) fn reference(&self, row: usize, mut column: usize) -> String {
        let mut letters = String::new();
        while column > 0 {
            letters.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
            column = (column - 1) / 26;
        }
        if self.name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            format!("{}!{letters}{row}", self.name)
        } else {
            format!("'{}'!{letters}{row}", self.name.replace('\'', "''"))
        }
    }
}

/// Returns the offsets of the `separator`s in a sheet's text that are in no quoted cell.
pub(crate) fn separators(text: &str, separator: u8) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        is_quoted ^= byte == b'"';
        (byte == separator && !is_quoted).then_some(at)
    })
}
