//! The only `unsafe` code in the engine: processor features that safe code cannot use, and that the
//! benchmark showed to be worthwhile. Each has a portable form with bit-identical results.
#![allow(unsafe_code)]

mod crew;
mod float_mode;
mod view;
#[cfg_attr(not(target_arch = "x86_64"), path = "absent.rs")]
mod x86;

pub use crew::Crew;
pub use float_mode::{FloatGuard, FloatMode, without_negative_zero};
pub use view::View;
pub use x86::{Avx2, Avx512};
pub(crate) use x86::{OctHandler, QuadHandler};

/// Prefetches `values` into the cache. Kernels read memory in short bursts that the hardware
/// prefetcher does not predict, so they would otherwise stall on tables larger than the caches.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    prefetch_into::<T, 1>(values.as_ptr(), values.len());
}

/// Prefetches `count` values into the L1 cache if `LEVEL` is 1, and otherwise into L2, which can
/// have more cache lines in flight at once.
#[inline(always)]
fn prefetch_into<T, const LEVEL: u8>(first: *const T, count: usize) {
    for at in (0..count).step_by(crate::per_line::<T>()) {
        let value = first.wrapping_add(at);
        // SAFETY: every x86-64 processor can prefetch, which has no side effects and accepts any
        // address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
            match LEVEL {
                1 => _mm_prefetch::<_MM_HINT_T0>(value.cast()),
                _ => _mm_prefetch::<_MM_HINT_T1>(value.cast()),
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = value;
    }
}
