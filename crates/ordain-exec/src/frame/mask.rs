//! Bitmaps of the rows of a frame or of a batch.

use std::ops::{Deref, DerefMut};

use ordain_builtins::lanes::LANES;
use ordain_simd::{Isa, selection};
use smallvec::SmallVec;

/// A bit for each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mask(SmallVec<[u64; 16]>);

/// The rows that have faulted, or `None` if none has. Faults are rare, so the mask is boxed to keep
/// this type cheap to return.
pub type Faulted = Option<Box<Mask>>;

impl Mask {
    /// Returns an empty mask with room for `rows` rows.
    #[inline]
    pub fn none(rows: usize) -> Self {
        Self(SmallVec::from_elem(0, rows.div_ceil(64).max(1)))
    }

    /// Empties the mask and resizes it for `rows` rows, reusing its memory.
    #[inline]
    pub fn reset(&mut self, rows: usize) {
        let words = rows.div_ceil(64).max(1);
        if words != self.len() {
            self.0.resize(words, 0);
        }
        match &mut self[..] {
            [only] => *only = 0,
            all => all.fill(0),
        }
    }

    /// Returns a mask in which the first `rows` rows are set.
    pub fn all(rows: usize) -> Self {
        let mut mask = Self::none(rows);
        mask.set_first(rows);
        mask
    }

    /// Returns the mask of those of `rows` rows that pass `test`.
    #[inline]
    pub fn of_each(rows: usize, test: impl Fn(usize) -> bool) -> Self {
        let mut mask = Self::none(rows);
        for (word, first) in mask.iter_mut().zip((0..rows).step_by(64)) {
            let lanes = 0..(rows - first).min(64);
            *word = lanes.fold(0, |word, lane| word | u64::from(test(first + lane)) << lane);
        }
        mask
    }

    /// Returns an empty mask of the same size.
    #[inline]
    pub fn cleared(&self) -> Self {
        Self::none(64 * self.len())
    }

    /// Sets the first `rows` rows, and clears the rest.
    #[inline]
    pub fn set_first(&mut self, rows: usize) {
        let (full, rest) = self.split_at_mut(rows / 64);
        full.fill(u64::MAX);
        if let Some((partial, empty)) = rest.split_first_mut() {
            *partial = (1 << (rows % 64)) - 1;
            empty.fill(0);
        }
    }

    #[inline(always)]
    pub fn has_rows(&self) -> bool {
        self.iter().fold(0, |any, rows| any | rows) != 0
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        let mut count = 0;
        for word in self.iter() {
            count += word.count_ones() as usize;
        }
        count
    }

    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self[row / 64] >> (row % 64) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, row: usize) {
        self[row / 64] |= 1 << (row % 64);
    }

    #[inline]
    pub fn remove(&mut self, row: usize) {
        self[row / 64] &= !(1 << (row % 64));
    }

    /// The bits of the 64 rows from `first` on.
    #[inline(always)]
    pub fn window(&self, first: usize) -> u64 {
        let word = |index: usize| u128::from(self.0.get(index).copied().unwrap_or(0));
        ((word(first / 64) | word(first / 64 + 1) << 64) >> (first % 64)) as u64
    }

    /// Sets every row that is set in the bitmap `rows`, whose bit 0 stands for row `first`.
    #[inline]
    pub fn insert_all(&mut self, first: usize, rows: &[u64]) {
        let mut carry = 0;
        for (word, &more) in self[first / 64..].iter_mut().zip(rows.iter().chain([&0])) {
            let shifted = u128::from(more) << (first % 64);
            *word |= shifted as u64 | carry;
            carry = (shifted >> 64) as u64;
        }
    }

    /// Returns the first row in the range `rows` that is set.
    #[inline(always)]
    pub fn first_in(&self, rows: std::ops::Range<usize>) -> Option<usize> {
        let mut first = rows.start;
        while first < rows.end {
            let found = self.window(first).trailing_zeros() as usize;
            if found < 64 {
                return Some(first + found).filter(|&row| row < rows.end);
            }
            first += 64;
        }
        None
    }

    /// Writes the indexes of the set rows to the start of `buffer`, and returns that selection
    /// vector.
    #[inline(always)]
    pub fn list_into<'b>(&self, buffer: &'b mut Vec<u32>) -> &'b [u32] {
        let room = self.count() + selection::SLACK;
        if buffer.len() < room {
            buffer.resize(room, 0);
        }
        let count = selection::list(self, buffer);
        &buffer[..count]
    }

    /// Returns the indexes of the set rows, as a selection vector.
    pub fn list(&self, isa: Isa) -> Vec<u32> {
        let mut rows = Vec::new();
        let count = isa.run(
            #[inline(always)]
            || self.list_into(&mut rows).len(),
        );
        rows.truncate(count);
        rows
    }

    #[inline(always)]
    pub fn without(mut self, other: &Self) -> Self {
        self.iter_mut().zip(other.iter()).for_each(|(rows, other)| *rows &= !other);
        self
    }

    #[inline(always)]
    pub fn within(mut self, other: &Self) -> Self {
        self.iter_mut().zip(other.iter()).for_each(|(rows, other)| *rows &= other);
        self
    }

    #[inline(always)]
    pub fn union(mut self, other: &Self) -> Self {
        self.iter_mut().zip(other.iter()).for_each(|(rows, other)| *rows |= other);
        self
    }

    #[inline]
    pub fn into_faulted(self) -> Faulted {
        self.has_rows().then(|| self.into())
    }

    /// Iterates over the indexes of the set rows, in ascending order.
    #[inline]
    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        self.iter().copied().enumerate().flat_map(|(index, mut word)| {
            std::iter::from_fn(move || {
                let lane = (word != 0).then(|| index * 64 + word.trailing_zeros() as usize);
                word &= word.wrapping_sub(1);
                lane
            })
        })
    }

    /// Returns the bits of `width` rows from `lane` on. They must lie within one word.
    #[inline(always)]
    pub fn get(&self, lane: usize, width: usize) -> u64 {
        self[lane / 64] >> (lane % 64) & u64::MAX >> (64 - width)
    }

    /// Overwrites the bits of `width` rows from `lane` on with the low bits of `rows`.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, width: usize, rows: u64) {
        let (word, place) = (&mut self[lane / 64], u64::MAX >> (64 - width) << (lane % 64));
        *word = *word & !place | rows << (lane % 64) & place;
    }

    /// Returns the intersection with a mask that `of_chunk` supplies in `chunks` chunks of `LANES`
    /// bits.
    #[inline(always)]
    pub fn filtered(&self, chunks: usize, of_chunk: impl Fn(usize) -> u32) -> Self {
        let mut found = self.cleared();
        for chunk in 0..chunks {
            found.set(chunk * LANES, LANES, of_chunk(chunk).into());
        }
        found.within(self)
    }
}

impl Deref for Mask {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl DerefMut for Mask {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}
