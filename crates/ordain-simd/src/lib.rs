//! Ordain's processor-level code: SIMD kernels, threaded code, the floating-point mode and the
//! hand-off of work to other threads. All of the engine's `unsafe` is in `native`. Internal to
//! Ordain: use the `ordain` crate.

mod isa;
mod narrow;
pub mod native;
pub mod permute;
pub mod segments;
pub mod selection;
pub mod strip;
pub mod threaded;

pub use isa::Isa;
pub use narrow::Narrow;
pub use native::{Crew, FloatGuard, FloatMode, without_negative_zero};

/// Returns how many values of type `T` fit in a cache line.
pub const fn per_line<T>() -> usize {
    64 / size_of::<T>()
}

/// Returns how many values lie between `first` and the next cache line boundary, or 0 if `first` is
/// on a boundary.
#[inline]
pub fn before_line<T>(first: *const T) -> usize {
    first.addr().wrapping_neg() / size_of::<T>() % per_line::<T>()
}
