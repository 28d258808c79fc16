//! Loads the links to items, which a save knows only by their names.

use ordain_builtins::NONE;
use ordain_check::Enum;
use ordain_syntax::Diagnostic;

use super::matching;
use super::read::{SavedKind, Texts, Values, Words, damaged};
use crate::IdMap;

/// The entities of a saved kind that the rules declare as content.
pub(super) struct SavedItems<'a> {
    names: Texts<'a>,
    /// For each of `names`, the item that it is now, or `NONE`.
    items: Vec<u32>,
    /// For each saved row, the index of its name. `None` if the names are in the order of the rows.
    name_of_row: Option<Words<'a>>,
    rows: IdMap,
}

impl<'a> SavedItems<'a> {
    /// Returns `None` if the saved kind has no key of text or of an enum.
    pub fn new(saved: &SavedKind<'a>, items: &Enum) -> Option<Self> {
        let (names, name_of_row) = match saved.fields.iter().find(|field| field.is_label)?.values {
            Values::Texts(names) => (names, None),
            Values::Members { names, places } => (names, Some(places)),
            Values::Numbers(_) | Values::Bools(_) | Values::Links { .. } => return None,
        };
        let items = matching::members(items, names).map(|item| item.unwrap_or(NONE)).collect();
        Some(Self {
            names,
            items,
            name_of_row,
            rows: IdMap::new(&saved.ids.iter().collect::<Vec<_>>()).0,
        })
    }

    /// Returns the item that a saved link leads to, which is `NONE` for an empty link. If that item
    /// is gone, returns the index of its name as the inner error.
    pub fn item(&self, id: u32) -> Result<Result<u32, usize>, Diagnostic> {
        if id == 0 {
            return Ok(Ok(NONE));
        }
        let row = self.rows.row(id).ok_or_else(|| damaged("a link in it leads nowhere"))? as usize;
        let name = self.name_of_row.map_or(row, |names| names.get(row) as usize);
        Ok(if self.items[name] == NONE { Err(name) } else { Ok(self.items[name]) })
    }

    pub fn name(&self, index: usize) -> &'a str {
        self.names.iter().nth(index).unwrap_or_default()
    }
}
