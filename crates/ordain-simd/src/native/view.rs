//! Read-only and writable views of a batch's values. Both have one type, so that a loop can keep
//! them in one slice and find them by index. `&[Cell<T>]` would do, except that a read-only column
//! cannot be borrowed as cells.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::strip::WIDEST;

#[derive(Clone, Copy)]
pub struct View<'a, T> {
    first: *mut T,
    /// The mask that is applied to each lane index to keep it within the view.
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

    /// `lanes` must be a power of two, and at least the length of the widest strip. Lane indices
    /// past the end wrap around.
    #[inline(always)]
    fn new(first: *mut T, lanes: usize, is_writable: bool) -> Self {
        assert!(lanes.is_power_of_two() && lanes >= WIDEST);
        Self { first, lane_bits: (lanes - 1) as u32, is_writable, lanes: PhantomData }
    }

    /// Returns a view that maps every lane index to the first strip, for a value that all rows
    /// share.
    #[inline(always)]
    pub fn first_only(self) -> Self {
        Self { lane_bits: 0, ..self }
    }

    /// Returns a pointer to the strip of `N` lanes that contains `lane`.
    #[inline(always)]
    fn strip<const N: usize>(self, lane: usize) -> *mut [T; N] {
        const { assert!(N.is_power_of_two() && N <= WIDEST) };
        self.first.wrapping_add(lane & !(N - 1) & self.lane_bits as usize).cast()
    }

    /// Prefetches `N` values from `lane` on. The index does not wrap, so it can reach the part of a
    /// column that lies beyond this batch.
    #[inline(always)]
    pub fn prefetch<const N: usize>(self, lane: usize) {
        super::prefetch_into::<T, 2>(self.first.wrapping_add(lane), N);
    }

    #[inline(always)]
    pub fn get<const N: usize>(self, lane: usize) -> [T; N] {
        // SAFETY: the strip lies within the borrowed slice, and a view cannot leave its thread.
        unsafe { self.strip(lane).read() }
    }

    #[inline(always)]
    pub fn set<const N: usize>(self, lane: usize, values: [T; N]) {
        assert!(self.is_writable);
        // SAFETY: the strip lies within the slice, which a writable view borrows uniquely. A view
        // cannot leave its thread, and never hands out a reference into the slice.
        unsafe { self.strip(lane).write(values) }
    }
}
