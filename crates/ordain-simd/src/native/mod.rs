//! The only `unsafe` in the engine: what safe code cannot ask of the processor, and the benchmark
//! showed to be worth having. Each part has a portable form that gives the same bits.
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

/// Hints that these values will soon be read. Kernels read memory in short bursts, which the
/// processor does not see coming, so over tables larger than its caches they would mostly wait.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    prefetch_into::<T, 1>(values.as_ptr(), values.len());
}

/// Into the first or the second level of cache. The second can wait for more lines at a time.
#[inline(always)]
fn prefetch_into<T, const LEVEL: u8>(first: *const T, count: usize) {
    for at in (0..count).step_by(crate::per_line::<T>()) {
        let value = first.wrapping_add(at);
        // SAFETY: every x86-64 processor has the instruction, which changes nothing and takes any address.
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
