//! The values of a number column. They are aligned to a cache line, because a SIMD load or store
//! that spans two lines takes twice as long.

use std::ops::Deref;

use ordain_simd::{before_line, per_line};

use crate::Shared;

/// Clones share the values until one of them writes.
#[derive(Clone, Debug)]
pub struct Numbers {
    padded: Shared<Vec<f64>>,
    start: usize,
}

impl Numbers {
    /// Collects `values` into an aligned buffer with room for `capacity` numbers.
    pub(crate) fn with_capacity(values: impl Iterator<Item = f64>, capacity: usize) -> Self {
        let mut padded = Vec::<f64>::with_capacity(capacity + per_line::<f64>() - 1);
        let start = before_line(padded.as_ptr());
        padded.resize(start, 0.0);
        padded.extend(values);
        Self { padded: padded.into(), start }
    }

    /// Whether both are clones of one column that neither has written since.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Shared::ptr_eq(&self.padded, &other.padded)
    }

    #[inline]
    pub fn make_mut(&mut self) -> &mut [f64] {
        let start = self.make_room(0);
        &mut Shared::make_mut(&mut self.padded)[start..]
    }

    /// Appends `count` copies of `value`.
    #[inline]
    pub(crate) fn grow(&mut self, count: usize, value: f64) {
        self.make_room(count);
        Shared::make_mut(&mut self.padded).extend(std::iter::repeat_n(value, count));
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        let start = self.make_room(0);
        Shared::make_mut(&mut self.padded).truncate(start + len);
    }

    /// Makes the buffer unshared, with room for `more` values, and returns the offset of the first
    /// value. Any copy is made here, because one made by `Vec` or `Shared` would lose the alignment.
    #[inline]
    fn make_room(&mut self, more: usize) -> usize {
        if !self.padded.is_unique() || self.padded.capacity() - self.padded.len() < more {
            self.move_out(more);
        }
        self.start
    }

    #[cold]
    fn move_out(&mut self, more: usize) {
        let spare = if more == 0 { 0 } else { more.max(self.len() / 2) };
        *self = Self::with_capacity(self.iter().copied(), self.len() + spare);
    }
}

impl Deref for Numbers {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        &self.padded[self.start..]
    }
}

impl FromIterator<f64> for Numbers {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let values = values.into_iter();
        let capacity = values.size_hint().0;
        Self::with_capacity(values, capacity)
    }
}

/// Takes over the vector without copying it. The values may be unaligned until they are next
/// copied.
impl From<Vec<f64>> for Numbers {
    fn from(values: Vec<f64>) -> Self {
        Self { padded: values.into(), start: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_on_a_line_and_clones_keep_their_own() {
        let mut numbers: Numbers = [1.0, 2.0].into_iter().collect();
        for length in 2..100 {
            let before = numbers.clone();
            numbers.make_mut()[0] += 1.0;
            numbers.grow(1, 7.0);
            assert_eq!(numbers.as_ptr().addr() % 64, 0);
            assert_eq!((before.len(), before[0] + 1.0), (length, numbers[0]));
            assert_eq!((numbers[1], numbers[length]), (2.0, 7.0));
        }
    }
}
