//! A cache of some totals for each row of a column of sets. A total is computed when it is first
//! read after its set has changed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The bits of a total that is not known. They are a NaN that no operation makes.
const UNKNOWN: u64 = u64::MAX;
/// The upper bits of a total that faults, which are another such NaN. The item is in the lower ones.
const FAULT: u64 = 0xffff_fffe << 32;

/// The cells are atomic, as threads fill them while they share the world. Any two that race store
/// the same value.
#[derive(Debug)]
pub struct Totals {
    per_row: usize,
    cells: Vec<AtomicU64>,
}

impl Totals {
    pub(crate) fn new(rows: usize, per_row: usize) -> Self {
        let mut totals = Self { per_row, cells: Vec::new() };
        totals.resize(rows);
        totals
    }

    /// Returns one of the totals of a row, or `None` if `slot` is out of range, as that of an empty
    /// link is. `compute` is called if the total is not known. An `Err` has the item that faults.
    #[inline(always)]
    pub fn get(
        &self,
        slot: u32,
        index: usize,
        compute: impl FnOnce() -> Result<f64, u32>,
    ) -> Option<Result<f64, u32>> {
        let cell = self.cells.get((slot as usize).checked_mul(self.per_row)? + index)?;
        let mut bits = cell.load(Relaxed);
        if bits == UNKNOWN {
            bits = compute().map_or_else(|item| FAULT | u64::from(item), f64::to_bits);
            cell.store(bits, Relaxed);
        }
        Some(if bits >= FAULT { Err(bits as u32) } else { Ok(f64::from_bits(bits)) })
    }

    pub(crate) fn forget(&mut self, slot: u32) {
        self.cells[slot as usize * self.per_row..][..self.per_row].fill_with(|| UNKNOWN.into());
    }

    pub(crate) fn resize(&mut self, rows: usize) {
        self.cells.resize_with(rows * self.per_row, || UNKNOWN.into());
    }

    /// Returns the totals of the rows in `order`.
    pub(crate) fn reordered(&self, order: &[u32]) -> Self {
        let of_row = |&slot: &u32| &self.cells[slot as usize * self.per_row..][..self.per_row];
        let mut cells = Vec::with_capacity(order.len() * self.per_row);
        order.iter().for_each(|slot| cells.extend(of_row(slot).iter().map(copy)));
        Self { per_row: self.per_row, cells }
    }
}

impl Clone for Totals {
    fn clone(&self) -> Self {
        Self { per_row: self.per_row, cells: self.cells.iter().map(copy).collect() }
    }
}

fn copy(cell: &AtomicU64) -> AtomicU64 {
    cell.load(Relaxed).into()
}
