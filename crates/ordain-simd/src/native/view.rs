//! The lanes of a batch, for a loop that reads some and writes others, and finds them by number.
//! Cells would do, but a column that is only read cannot be lent as cells.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::strip::WIDEST;

#[derive(Clone, Copy)]
pub struct View<'a, T> {
    first: *mut T,
    /// The bits of the number of a lane that count, which keep it within the view.
    lane_bits: u32,
    is_writable: bool,
    lanes: PhantomData<&'a [Cell<T>]>,
}

impl<'a, T: Copy> View<'a, T> {
    #[inline(always)]
    pub fn reading(lanes: &'a [T]) -> Self {
        Self::new(lanes.as_ptr().cast_mut(), lanes.len(), false)
    }

    #[inline(always)]
    pub fn writing(lanes: &'a mut [T]) -> Self {
        Self::new(lanes.as_mut_ptr(), lanes.len(), true)
    }

    /// The lanes must be a power of two, and a strip of any width at least. They stand for all others in turn.
    #[inline(always)]
    fn new(first: *mut T, lanes: usize, is_writable: bool) -> Self {
        assert!(lanes.is_power_of_two() && lanes >= WIDEST);
        Self { first, lane_bits: (lanes - 1) as u32, is_writable, lanes: PhantomData }
    }

    /// Its first strip, in the place of every other.
    #[inline(always)]
    pub fn first_only(self) -> Self {
        Self { lane_bits: 0, ..self }
    }

    /// The strip of `N` lanes that holds a lane.
    #[inline(always)]
    fn strip<const N: usize>(self, lane: usize) -> *mut [T; N] {
        const { assert!(N.is_power_of_two() && N <= WIDEST) };
        self.first.wrapping_add(lane & !(N - 1) & self.lane_bits as usize).cast()
    }

    /// Hints that a later strip will soon be read. It may lie beyond the batch, where a column goes on.
    #[inline(always)]
    pub fn prefetch<const N: usize>(self, lane: usize) {
        super::prefetch_into::<T, 2>(self.first.wrapping_add(lane), N);
    }

    #[inline(always)]
    pub fn get<const N: usize>(self, lane: usize) -> [T; N] {
        // SAFETY: the strip lies within the lanes, which are borrowed, and a view stays on its thread.
        unsafe { self.strip(lane).read() }
    }

    #[inline(always)]
    pub fn set<const N: usize>(self, lane: usize, values: [T; N]) {
        assert!(self.is_writable);
        // SAFETY: as in `get`, and the borrow is unique. No reference into the lanes is given out.
        unsafe { self.strip(lane).write(values) }
    }
}
