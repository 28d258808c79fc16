//! Some cells of one column, with the values that they had before a change.

use ordain_builtins::Datum;
use ordain_check::{FieldId, KindId};
use ordain_world::{Column, State};

use crate::frame::Vector;

pub struct Cells {
    pub slots: Vec<u32>,
    /// The earlier value in each slot. It is empty for entities that were spawned or are destroyed.
    pub old: Vector,
}

impl Cells {
    /// Returns the living entities in `slots`, with their current values in `column`.
    pub fn of(state: &State, column: FieldId, slots: Vec<u32>) -> Self {
        fn gather<T: Copy>(values: &[T], slots: &[u32]) -> Vec<T> {
            slots.iter().map(|&slot| values[slot as usize]).collect()
        }
        let old = if let Column::Number(numbers) = state.column(column) {
            Vector::Number(gather(numbers, &slots))
        } else if let Column::Word(words) = state.column(column) {
            Vector::Word(gather(words, &slots))
        } else {
            let values = slots.iter().map(|&slot| state.get(column, slot).unwrap_or_default());
            Vector::of(&state.schema()[column].ty, values)
        };
        Self { slots, old }
    }

    pub fn of_numbers((slots, old): (Vec<u32>, Vec<f64>)) -> Self {
        Self { slots, old: Vector::Number(old) }
    }

    pub fn without_values(slots: Vec<u32>) -> Self {
        Self { slots, old: Vector::Word(Vec::new()) }
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Returns the sets or lists among the values.
    pub fn lists_mut(&mut self) -> &mut [Datum] {
        if let Vector::Other(lists) = &mut self.old { lists } else { &mut [] }
    }

    /// Drops the cells that hold their old values.
    pub fn keep_changed(&mut self, state: &State, column: FieldId) {
        let column = state.column(column);
        if let (Vector::Number(old), Column::Number(new)) = (&self.old, column) {
            let kept = self.rows_where(|row, slot| old[row] != new[slot as usize]);
            return self.select(kept);
        }
        self.select(self.rows_where(|row, slot| column.get(slot) != Some(self.old.get(row))));
    }

    pub fn keep_living(&mut self, state: &State, kind: KindId) {
        let is_alive = state.living(kind);
        self.select(self.rows_where(|_, slot| is_alive(slot)));
    }

    pub fn sort_canonically(&mut self, state: &State, kind: KindId) {
        let is_in_order = state.is_canonical(kind, &self.slots);
        self.select((!is_in_order).then(|| state.canonical_order(kind, &self.slots)));
    }

    /// Returns the rows that pass a test of their index and their slot, or `None` if all do.
    #[inline]
    fn rows_where(&self, passes: impl Fn(usize, u32) -> bool) -> Option<Vec<u32>> {
        let rows = 0..self.slots.len();
        let first = rows.clone().find(|&row| !passes(row, self.slots[row]))?;
        let kept = rows.filter(|&row| row < first || passes(row, self.slots[row]));
        Some(kept.map(|row| row as u32).collect())
    }

    /// Keeps `rows`, in that order. `None` changes nothing.
    fn select(&mut self, rows: Option<Vec<u32>>) {
        let Some(mut rows) = rows else { return };
        if self.old.len() > 0 {
            self.old = self.old.select(&rows);
        }
        rows.iter_mut().for_each(|row| *row = self.slots[*row as usize]);
        self.slots = rows;
    }
}
