//! Lends each machine the parts of a column that hold its rows, so that threads can store in
//! parallel.

use ordain_world::{Column, Shared};
use smallvec::SmallVec;

/// Disjoint slices of a column in ascending order, each paired with the slot at which it starts.
pub struct Extents<'a, T>(SmallVec<[(usize, &'a mut [T]); 1]>);

/// The parts of a column that one machine may write.
pub enum Loan<'a> {
    Numbers(Extents<'a, f64>),
    Words(Extents<'a, u32>),
    Bools(Extents<'a, bool>),
}

impl<T> Default for Extents<'_, T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<'a, T> Extents<'a, T> {
    fn split(mut values: &'a mut [T], cuts: &[(u32, usize)], machines: usize) -> Vec<Self> {
        let mut all: Vec<_> = (0..machines).map(|_| Self::default()).collect();
        for &(slot, machine) in cuts.iter().rev() {
            let extent = values.split_off_mut(slot as usize..).unwrap_or_default();
            all[machine].0.push((slot as usize, extent));
        }
        all.iter_mut().for_each(|extents| extents.0.reverse());
        all
    }

    #[inline(always)]
    fn holding(&self, slot: usize) -> usize {
        if self.0.len() == 1 { 0 } else { self.0.partition_point(|&(first, _)| first <= slot) - 1 }
    }

    /// Returns the extent that contains `slot`, and the extent's first slot.
    #[inline(always)]
    pub fn at(&self, slot: usize) -> (&[T], usize) {
        let (first, values) = &self.0[self.holding(slot)];
        (values, *first)
    }

    #[inline(always)]
    pub fn at_mut(&mut self, slot: usize) -> (&mut [T], usize) {
        let at = self.holding(slot);
        let (first, values) = &mut self.0[at];
        (values, *first)
    }
}

impl<'a> Loan<'a> {
    /// Splits `column` into one loan per machine. Each cut is the first slot of an extent and the
    /// index of the machine that gets the extent.
    pub fn split(column: &'a mut Column, cuts: &[(u32, usize)], machines: usize) -> Vec<Self> {
        match column {
            Column::Number(values) => Extents::split(values.make_mut(), cuts, machines)
                .into_iter()
                .map(Self::Numbers)
                .collect(),
            Column::Word(values) => {
                Extents::split(&mut Shared::make_mut(values)[..], cuts, machines)
                    .into_iter()
                    .map(Self::Words)
                    .collect()
            }
            Column::Bool(values) => {
                Extents::split(&mut Shared::make_mut(values)[..], cuts, machines)
                    .into_iter()
                    .map(Self::Bools)
                    .collect()
            }
            Column::Text(_)
            | Column::Flags(_)
            | Column::SparseNumbers(_)
            | Column::SparseLists(_)
            | Column::WordLists(_) => {
                unreachable!("a pass stores only into plain fields")
            }
        }
    }
}
