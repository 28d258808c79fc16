//! A column as it once was, to find the entities whose values have changed since.

use ordain_check::FieldId;

use crate::{Column, Shared, State};

/// A copy of a column, which shares its memory until the next write. The field must not hold
/// entities, as their slots may change.
pub struct ColumnSnapshot {
    field: FieldId,
    ids: Shared<Vec<u32>>,
    column: Column,
}

impl ColumnSnapshot {
    pub fn new(state: &State, field: FieldId) -> Self {
        let ids = state.table(state.schema[field].kind).ids.clone();
        Self { field, ids, column: state.column(field).clone() }
    }

    /// Returns the slots of the living entities that are new or have another value.
    pub fn changed(&self, state: &State) -> Vec<u32> {
        let (kind, column) = (state.schema[self.field].kind, state.column(self.field));
        let ids = state.ids(kind);
        let mut slots = Vec::new();
        if Shared::ptr_eq(&self.ids, &state.table(kind).ids) || ids.starts_with(&self.ids) {
            let old_slots = 0..self.ids.len() as u32;
            if let (Column::Number(old), Column::Number(new)) = (&self.column, column) {
                let pairs = old_slots.zip(old.iter().zip(&new[..]));
                let are_shared = old.is_shared_with(new);
                let changed =
                    pairs.take_while(|_| !are_shared).filter(|(_, (old, new))| old != new);
                slots.extend(changed.map(|(slot, _)| slot));
            } else if !column.is_shared_with(&self.column) {
                slots.extend(old_slots.filter(|&slot| column.get(slot) != self.column.get(slot)));
            }
            slots.extend(self.ids.len() as u32..ids.len() as u32);
        } else {
            // A compaction has moved the rows, so they are matched by their ids.
            let mut is_same = vec![false; ids.len()];
            for (old, &id) in (0..).zip(&self.ids[..]) {
                if let Some(slot) = state.slot_of(kind, id) {
                    is_same[slot as usize] = column.get(slot) == self.column.get(old);
                }
            }
            slots.extend((0..).zip(is_same).filter(|(_, is_same)| !is_same).map(|(slot, _)| slot));
        }
        slots.retain(|&slot| state.is_alive(kind, slot));
        slots
    }
}
