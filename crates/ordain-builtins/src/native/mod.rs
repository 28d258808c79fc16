//! The only `unsafe` in the engine: what safe code cannot ask of the processor, and the benchmark
//! showed to be worth having. Each part has a portable form that gives the same bits.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(not(target_arch = "x86_64"))]
#[path = "absent.rs"]
mod avx2;
mod view;
#[cfg(target_arch = "x86_64")]
mod wide;

pub use avx2::Avx2;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use avx2::WideLeg;
pub use view::View;
#[cfg(target_arch = "x86_64")]
pub(crate) use wide::WideLeg;

/// Hints that these values will soon be read. Kernels read memory in short bursts, which the
/// processor does not see coming, so over tables larger than its caches they would mostly wait.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    const LINE_BYTES: usize = 64;
    for value in values.iter().step_by(LINE_BYTES / size_of::<T>()) {
        // SAFETY: the instruction needs SSE, which every x86-64 processor has. It changes nothing.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = value;
    }
}

/// Children lie in the order of their parents' ids, but parents are visited in an order of their
/// own, so the ranges of this many parents ahead are fetched early.
pub const RANGES_AHEAD: usize = 6;

/// Hints that a range of a column will soon be read. Once it is begun, the processor follows a long one.
#[inline(always)]
pub fn prefetch_range<T>(column: &[T], start: usize, length: usize) {
    const MOST_BYTES: usize = 1024;
    const FEWEST_BYTES: usize = 256;
    let rest = column.get(start..).unwrap_or_default();
    match rest.get(..FEWEST_BYTES / size_of::<T>()) {
        // Most ranges are short, and a fixed length needs no loop.
        Some(short) if length <= short.len() => prefetch(short),
        _ => prefetch(&rest[..rest.len().min(length).min(MOST_BYTES / size_of::<T>())]),
    }
}
