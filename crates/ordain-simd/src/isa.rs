//! The choice of instruction set.

use ordain_builtins::lanes::{Chunk, Kernels, Lanes};

use crate::native::{Avx2, Avx512};

/// Which instructions the kernels use. All choices give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isa {
    /// The widest that this processor has.
    #[default]
    Best,
    /// AVX2 if this processor has it.
    Avx2,
    Portable,
}

impl Isa {
    /// The kernels that are written for AVX2, if they may be used.
    #[inline]
    pub fn avx2(self) -> Option<Avx2> {
        if self == Self::Portable { None } else { Avx2::detect() }
    }

    /// The same for AVX-512.
    #[inline]
    pub fn avx512(self) -> Option<Avx512> {
        if self == Self::Best { Avx512::detect() } else { None }
    }

    /// Runs the batch form of a built-in function.
    #[inline]
    pub fn map(self, kernels: &Kernels, args: &[Lanes<f64>], out: &mut [Chunk<f64>]) {
        match (self.avx512(), self.avx2()) {
            (Some(avx512), _) => avx512.map(kernels, args, out),
            (_, Some(avx2)) => avx2.map(kernels, args, out),
            _ => kernels.portable()(args, out),
        }
    }

    /// Runs a kernel, which must be inlined to be compiled for each instruction set.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self.avx2() {
            Some(avx2) => avx2.run(kernel),
            None => portably(kernel),
        }
    }

    /// As [`Self::run`], for a kernel that also gains from AVX-512. One that loops over chunks must
    /// call [`end_chunk`](ordain_builtins::lanes::end_chunk) in each turn.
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
