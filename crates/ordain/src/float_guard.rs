//! Runs a host's own arithmetic in the floating-point mode that Ordain uses.

use std::fmt;

use ordain_simd::FloatMode;

/// Keeps this thread in IEEE 754's default floating-point mode, and restores the earlier mode when
/// it is dropped.
///
/// Calls into Ordain need no guard. Use one for your own arithmetic that must be bit-exact in a
/// process which may flush subnormal numbers to zero or change the rounding direction. Host
/// functions still run in the mode that the thread had before the guard. The guard takes effect on
/// x86-64 and AArch64.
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
    /// Switches this thread to the default mode until the guard is dropped.
    ///
    /// The compiler keeps calls and memory accesses within the guard's lifetime, but may move pure
    /// arithmetic outside it if the result is only returned. Use [`compute`](Self::compute) for
    /// such arithmetic.
    #[inline]
    pub fn enter() -> Self {
        Self { _restore: FloatMode::enter() }
    }

    /// Runs `arithmetic` in the default mode, so that the compiler cannot move it elsewhere.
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
