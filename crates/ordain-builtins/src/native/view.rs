//! The lanes of a batch, for a loop that reads some and writes others, and finds them by number.
//! Cells would do, but a column that is only read cannot be lent as cells.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::lanes::{CHUNKS, Chunk, LANES};

const BATCH: usize = CHUNKS * LANES;

#[derive(Clone, Copy)]
pub struct View<'a, T> {
    first: *mut T,
    /// The bits of the number of a lane that count, which keep it within the batch.
    lane_bits: u32,
    is_writable: bool,
    lanes: PhantomData<&'a [Cell<T>]>,
}

impl<'a, T: Copy> View<'a, T> {
    #[inline(always)]
    pub fn reading(chunks: &'a [Chunk<T>; CHUNKS]) -> Self {
        Self::new(chunks.as_ptr().cast_mut(), false)
    }

    #[inline(always)]
    pub fn writing(chunks: &'a mut [Chunk<T>; CHUNKS]) -> Self {
        Self::new(chunks.as_mut_ptr(), true)
    }

    #[inline(always)]
    fn new(first: *mut Chunk<T>, is_writable: bool) -> Self {
        Self { first: first.cast(), lane_bits: BATCH as u32 - 1, is_writable, lanes: PhantomData }
    }

    /// Its first so many lanes, or its first strip if that is more, in the place of all others.
    #[inline(always)]
    pub fn repeating(self, lanes: usize) -> Self {
        Self { lane_bits: self.lane_bits & (lanes as u32 - 1), ..self }
    }

    /// The strip of `N` lanes that holds a lane.
    #[inline(always)]
    fn strip<const N: usize>(self, lane: usize) -> *mut [T; N] {
        const { assert!(N.is_power_of_two() && BATCH.is_multiple_of(N)) };
        self.first.wrapping_add(lane & !(N - 1) & self.lane_bits as usize).cast()
    }

    /// Hints that a later strip will soon be read. It may lie beyond the batch, where a column goes on.
    #[inline(always)]
    pub fn prefetch<const N: usize>(self, lane: usize) {
        super::prefetch_into::<T, 2>(self.first.wrapping_add(lane), N);
    }

    #[inline(always)]
    pub fn get<const N: usize>(self, lane: usize) -> [T; N] {
        // SAFETY: the strip lies within the chunks, which are borrowed, and a view stays on its thread.
        unsafe { self.strip(lane).read() }
    }

    #[inline(always)]
    pub fn set<const N: usize>(self, lane: usize, values: [T; N]) {
        assert!(self.is_writable);
        // SAFETY: as in `get`, and the borrow is unique. No reference into the chunks is given out.
        unsafe { self.strip(lane).write(values) }
    }
}
