//! The choice of instruction set.

use ordain_builtins::lanes::{Chunk, Kernels, Lanes};

use crate::native::{Avx2, Avx512};

/// The instruction set that the kernels use. All choices produce bit-identical results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isa {
    /// The widest vector instructions that this processor supports.
    #[default]
    Best,
    /// AVX2 if this processor has it.
    Avx2,
    Portable,
}

impl Isa {
    /// Returns the token for calling AVX2 kernels, if this choice and the processor both allow
    /// them.
    #[inline]
    pub fn avx2(self) -> Option<Avx2> {
        if self == Self::Portable { None } else { Avx2::detect() }
    }

    /// Returns the token for calling AVX-512 kernels, if this choice and the processor both allow
    /// them.
    #[inline]
    pub fn avx512(self) -> Option<Avx512> {
        if self == Self::Best { Avx512::detect() } else { None }
    }

    /// Applies a built-in function to a batch of values, using the widest kernel that is allowed.
    #[inline]
    pub fn map(self, kernels: &Kernels, args: &[Lanes<f64>], out: &mut [Chunk<f64>]) {
        match (self.avx512(), self.avx2()) {
            (Some(avx512), _) => avx512.map(kernels, args, out),
            (_, Some(avx2)) => avx2.map(kernels, args, out),
            _ => kernels.portable()(args, out),
        }
    }

    /// Runs `kernel` with AVX2 enabled if that is allowed. The closure must be inlined, or it will
    /// not be compiled separately for each instruction set.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self.avx2() {
            Some(avx2) => avx2.run(kernel),
            None => portably(kernel),
        }
    }

    /// Like [`Self::run`], but uses AVX-512 if that is allowed. A kernel that loops over chunks
    /// must call [`end_chunk`](ordain_builtins::lanes::end_chunk) in each iteration.
    #[inline(always)]
    pub fn run_wide<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self.avx512() {
            Some(avx512) => avx512.run(kernel),
            None => self.run(kernel),
        }
    }
}

#[inline(never)]
fn portably<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}
