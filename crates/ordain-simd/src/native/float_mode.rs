//! Keeps the host's floating-point mode from changing results.
//!
//! A host may flush subnormal numbers to zero, round in another direction, or trap on exceptions.
//! Ordain needs IEEE 754's defaults, so it sets them on entry and restores the host's mode on leaving.

use std::cell::Cell;
use std::hint::black_box;
use std::marker::PhantomData;

thread_local! {
    /// The host's saved mode while this thread runs Ordain's code, or `None` while it runs the
    /// host's. Nested calls check this value, as reading the control register takes several
    /// nanoseconds.
    static HOST: Cell<Option<FloatMode>> = const { Cell::new(None) };
}

/// The bits of the processor's floating-point control register: MXCSR or FPCR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(u32);

/// Restores the earlier mode when it is dropped, which includes unwinding.
#[must_use = "the mode is restored as soon as this is dropped"]
pub struct FloatGuard {
    earlier_host: Option<FloatMode>,
    /// The mode to restore to the control register on drop, or `None` to leave the register alone.
    earlier_mode: Option<FloatMode>,
    /// Makes the guard `!Send`, because each thread has its own control register.
    not_send: PhantomData<*const ()>,
}

impl FloatMode {
    const DEFAULT: Self = Self(register::DEFAULT);

    /// Returns non-default modes that hosts are known to set, each with a name. Tests use them.
    pub fn unusual() -> impl Iterator<Item = (&'static str, Self)> {
        register::UNUSUAL.iter().map(|&(name, bits)| (name, Self(bits)))
    }

    /// The mode of this thread.
    #[inline]
    pub fn current() -> Self {
        Self(register::read())
    }

    /// Returns the mode that the host had set on this thread when it called Ordain.
    pub fn of_host() -> Self {
        HOST.get().unwrap_or_else(Self::current)
    }

    /// Whether this thread is already in the default mode, so that arithmetic needs no guard.
    #[inline]
    pub fn is_default() -> bool {
        HOST.get().is_some() || Self::current() == Self::DEFAULT
    }

    /// Sets the default mode until the guard is dropped. Every public function that computes with
    /// floats calls this first.
    ///
    /// The compiler keeps calls and memory accesses within the guard's lifetime, but it may move
    /// arithmetic whose result is only returned. For such arithmetic, use
    /// [`compute`](Self::compute).
    #[inline]
    pub fn enter() -> FloatGuard {
        match HOST.get() {
            Some(host) => FloatGuard::new(Some(host), None),
            None => {
                let host = Self::current();
                Self::DEFAULT.replace(host, Some(host))
            }
        }
    }

    /// Runs `arithmetic` in the default mode, and keeps the compiler from moving it past the guard.
    #[inline]
    pub fn compute<T>(arithmetic: impl FnOnce() -> T) -> T {
        let _mode = Self::enter();
        black_box(black_box(arithmetic)())
    }

    /// Like [`enter`](Self::enter), but for a job on a pool thread, with `self` as the host's mode.
    /// Host functions then run in the same mode whichever thread calls them.
    pub fn enter_job(self) -> FloatGuard {
        Self::DEFAULT.replace(Self::current(), Some(self))
    }

    /// Restores the host's mode for a callback into the host. Dropping the guard sets the default
    /// mode again, even if the callback has changed the mode.
    #[inline]
    pub fn leave() -> FloatGuard {
        let Some(host) = HOST.get() else { return FloatGuard::new(None, None) };
        let mut guard = host.replace(Self::DEFAULT, None);
        guard.earlier_mode = Some(Self::DEFAULT);
        guard
    }

    /// Sets this mode as a host would, for tests.
    pub fn set(self) -> FloatGuard {
        self.replace(Self::current(), None)
    }

    #[inline]
    fn replace(self, current: Self, host: Option<Self>) -> FloatGuard {
        let differs = self != current;
        if differs {
            register::write(self.0);
        }
        FloatGuard::new(HOST.replace(host), differs.then_some(current))
    }
}

impl FloatGuard {
    #[inline]
    fn new(earlier_host: Option<FloatMode>, earlier_mode: Option<FloatMode>) -> Self {
        Self { earlier_host, earlier_mode, not_send: PhantomData }
    }
}

impl Drop for FloatGuard {
    #[inline]
    fn drop(&mut self) {
        HOST.set(self.earlier_host);
        if let Some(mode) = self.earlier_mode
            && mode != FloatMode::current()
        {
            register::write(mode.0);
        }
    }
}

/// Turns -0 into 0 without arithmetic, so that reading a stored number needs no guard.
#[inline]
pub fn without_negative_zero(number: f64) -> f64 {
    // This compares with the bits of -0 alone. A test for both zeros would compile to `== 0.0`,
    // which is also true of a subnormal if the host flushes those to zero.
    if number.to_bits() == (-0.0_f64).to_bits() { 0.0 } else { number }
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
mod register {
    use std::arch::asm;

    /// The default MXCSR value, which masks every exception and rounds to nearest.
    pub const DEFAULT: u32 = 0x1f80;
    /// The MXCSR status flags, which only record past exceptions and are not part of the mode.
    const STATUS: u32 = 0x3f;

    pub const UNUSUAL: &[(&str, u32)] = &[
        ("flush to zero", DEFAULT | 0x8040),
        ("round down", DEFAULT | 0x2000),
        ("round up", DEFAULT | 0x4000),
        ("round toward zero", DEFAULT | 0x6000),
        ("trap on every exception", 0),
    ];

    #[inline]
    pub fn read() -> u32 {
        let mut bits = std::mem::MaybeUninit::<u32>::uninit();
        // SAFETY: every x86-64 processor has `stmxcsr`, which initialises all four bytes of `bits`.
        unsafe {
            asm!("stmxcsr [{}]", in(reg) bits.as_mut_ptr(), options(nostack, preserves_flags));
            bits.assume_init() & !STATUS
        }
    }

    #[cold]
    pub fn write(bits: u32) {
        // SAFETY: no reserved bit is set, as the value is a constant above or came from `read`.
        // It is either the mode that Rust assumes or the one that the host had set itself.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &bits, options(nostack)) };
    }
}

#[cfg(all(target_arch = "aarch64", not(miri)))]
mod register {
    use std::arch::asm;

    pub const DEFAULT: u32 = 0;

    /// There is no trapping mode here, because most AArch64 processors ignore the trap-enable bits.
    pub const UNUSUAL: &[(&str, u32)] = &[
        ("flush to zero", 1 << 24),
        ("round up", 1 << 22),
        ("round down", 2 << 22),
        ("round toward zero", 3 << 22),
    ];

    #[inline]
    pub fn read() -> u32 {
        let bits: u64;
        // SAFETY: any program may read the register, whose upper half is reserved and zero.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits as u32
    }

    #[cold]
    pub fn write(bits: u32) {
        // SAFETY: the value is either the mode that Rust assumes or the one that the host had set.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(bits), options(nostack)) };
    }
}

/// A stub that does nothing. WebAssembly has only one floating-point mode, and on other
/// architectures the host must keep the default.
#[cfg(any(miri, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod register {
    pub const DEFAULT: u32 = 0;
    pub const UNUSUAL: &[(&str, u32)] = &[];

    #[inline]
    pub fn read() -> u32 {
        DEFAULT
    }

    pub fn write(_: u32) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_has_its_own_mode_even_after_a_panic() {
        for (name, mode) in FloatMode::unusual() {
            let _host = mode.set();
            let unwound = std::panic::catch_unwind(|| {
                let _outer = FloatMode::enter();
                drop(FloatMode::enter());
                assert_eq!(FloatMode::current(), FloatMode::DEFAULT, "{name}");
                let _callback = FloatMode::leave();
                assert_eq!(FloatMode::current(), mode, "{name}");
                assert_eq!(FloatMode::compute(FloatMode::current), FloatMode::DEFAULT, "{name}");
                std::panic::resume_unwind(Box::new(7));
            });
            assert!(unwound.unwrap_err().is::<i32>());
            assert_eq!((FloatMode::current(), FloatMode::is_default()), (mode, false), "{name}");
        }
    }

    #[test]
    fn a_mode_that_a_callback_leaves_behind_is_undone() {
        for (name, mode) in FloatMode::unusual() {
            let _entered = FloatMode::enter();
            let callback = FloatMode::leave();
            register::write(mode.0);
            drop(callback);
            assert_eq!(FloatMode::current(), FloatMode::DEFAULT, "{name}");
        }
    }
}
