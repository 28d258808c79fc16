//! Lends the columns of number fields as cells, for statements whose rows each choose a column by a key.

use std::cell::Cell;

use ordain_check::FieldId;
use ordain_world::Column;

use super::Writer;
use crate::physical::choose;

/// The cells of one field, by key and then by slot. A key that no row uses has none.
pub struct KeyedCells<'a>(Vec<&'a [Cell<f64>]>);

impl KeyedCells<'_> {
    /// Returns `None` if the key or the slot is empty.
    #[inline(always)]
    pub fn get(&self, key: u32, slot: u32) -> Option<&Cell<f64>> {
        self.0.get(key as usize)?.get(slot as usize)
    }
}

/// Lends `write` the cells of each field, for the keys that are given with the field. Returns false and does
/// nothing if a column cannot be written directly, or if there are too few rows to repay the lending.
pub fn with_cells<const N: usize>(
    writer: &mut Writer,
    fields: [(FieldId, &[u32]); N],
    rows: usize,
    write: impl FnOnce([KeyedCells; N]),
) -> bool {
    let schema = writer.state.schema().clone();
    // A field whose key is written out is that key's column, with the key 0.
    let by_key = |field: FieldId| (0..schema.key_count(field)).map(move |key| field.at_key(key));
    let mut used = Vec::new();
    for (field, keys) in fields {
        let count = schema.key_count(field) as usize;
        if count > rows {
            return false;
        }
        let mut is_used = vec![false; count + 1];
        keys.iter().for_each(|&key| is_used[count.min(key as usize)] = true);
        used.extend(by_key(field).zip(is_used).filter_map(|(it, is)| is.then_some(it)));
    }
    used.sort_unstable();
    used.dedup();
    let cx = writer.cx();
    if !used.iter().all(|&column| choose::writes_cells(&cx, column, rows / used.len())) {
        return false;
    }
    let mut columns: Vec<_> = used.iter().map(|&column| writer.state.lend_column(column)).collect();
    let cells = columns.iter_mut().map(|column| {
        let Column::Number(numbers) = column else { unreachable!("only plain numbers are lent") };
        Cell::from_mut(numbers.make_mut()).as_slice_of_cells()
    });
    let cells: Vec<_> = cells.collect();
    let of_column = |column| used.binary_search(&column).map_or(&[][..], |at| cells[at]);
    write(fields.map(|(field, _)| KeyedCells(by_key(field).map(of_column).collect())));
    used.into_iter().zip(columns).for_each(|(field, it)| writer.state.return_column(field, it));
    true
}
