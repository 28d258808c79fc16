//! Gives a host's own arithmetic the floating-point mode that Ordain's has.

use std::fmt;

use ordain_simd::FloatMode;

/// Keeps this thread in IEEE 754's default floating-point mode, and restores the earlier mode when
/// it is dropped.
///
/// Ordain's own calls need no guard. It is for arithmetic of your own that must be bit-exact in a
/// process which may flush subnormal numbers to zero or round in another direction. Host functions
/// still run in the mode that the thread had before the guard. It acts on x86-64 and AArch64.
///
/// ```
/// let (wins, games) = (81.0, 263.0);
/// let rate = ordain::FloatGuard::compute(|| wins / games);
/// assert_eq!(rate, 81.0 / 263.0);
/// ```
#[must_use = "the mode is restored as soon as this is dropped"]
pub struct FloatGuard {
    _restore: ordain_simd::FloatGuard,
}

impl FloatGuard {
    /// Sets the default mode.
    ///
    /// The compiler keeps calls and memory accesses inside the guard's life, but it may move
    /// arithmetic whose result is only returned. For that, use [`compute`](Self::compute).
    #[inline]
    pub fn enter() -> Self {
        Self { _restore: FloatMode::enter() }
    }

    /// Runs arithmetic in the default mode, where the compiler cannot move it out.
    #[inline]
    pub fn compute<T>(arithmetic: impl FnOnce() -> T) -> T {
        FloatMode::compute(arithmetic)
    }
}

impl fmt::Debug for FloatGuard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FloatGuard").finish_non_exhaustive()
    }
}
