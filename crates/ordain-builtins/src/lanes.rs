//! Operands of the batch kernels, and the choice of instruction set.
//!
//! Kernels never branch on a fault. They carry it along as *poison*: a number that is not finite,
//! or the word [`POISON`]. Every kernel gives poison for a poisoned operand, except that a
//! selection drops the poison of the branch not taken.

use crate::native::{Avx2, Avx512};

/// Kernels work on whole chunks of this many lanes, so their loops need no remainder.
pub const LANES: usize = 16;

pub type Chunk<T> = [T; LANES];

/// The lanes of a strip with AVX2, and with AVX-512.
pub const WIDE: usize = 2 * LANES;
pub const WIDEST: usize = 4 * LANES;

/// How many values fill a cache line.
pub const fn per_line<T>() -> usize {
    64 / size_of::<T>()
}

/// How many values lie between this place and the start of a cache line.
#[inline]
pub fn before_line<T>(first: *const T) -> usize {
    first.addr().wrapping_neg() / size_of::<T>() % per_line::<T>()
}

/// The word of a lane that has faulted.
pub const POISON: u32 = u32::MAX - 1;

/// The chunks of an operand. The last stands for any beyond it, so a value that is the same in every
/// lane needs only one.
#[derive(Clone, Copy)]
pub struct Lanes<'a, T>(&'a [Chunk<T>]);

impl<'a, T: Copy> Lanes<'a, T> {
    #[inline(always)]
    pub fn new(chunks: &'a [Chunk<T>]) -> Self {
        Self(chunks)
    }

    #[inline(always)]
    pub fn chunk(self, index: usize) -> &'a Chunk<T> {
        &self.0[index.min(self.0.len() - 1)]
    }

    /// The lanes of the first so many chunks; of one chunk, if they are all the same.
    #[inline(always)]
    pub fn distinct(self, chunks: usize) -> &'a [T] {
        self.0[..chunks.min(self.0.len())].as_flattened()
    }

    /// So many lanes, which must be distinct.
    #[inline(always)]
    pub fn first(self, lanes: usize) -> &'a [T] {
        &self.0.as_flattened()[..lanes]
    }

    #[inline(always)]
    pub fn lane(self, index: usize) -> T {
        self.chunk(index / LANES)[index % LANES]
    }
}

/// Fills chunks with a function of the same lanes of its operands.
pub type Kernel = fn(Isa, &[Lanes<f64>], &mut [Chunk<f64>]);

/// 0 for a finite number and NaN for poison: adding it hands the poison on.
#[inline(always)]
pub fn taint(number: f64) -> f64 {
    number * 0.0
}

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

    /// Runs a kernel, which must be inlined to be compiled for each instruction set.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self.avx2() {
            Some(avx2) => avx2.run(kernel),
            None => portably(kernel),
        }
    }

    /// As [`Self::run`], for a kernel that also gains from AVX-512. One that loops over chunks must
    /// call [`end_chunk`] in each turn.
    #[inline(always)]
    pub fn run_wide<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self.avx512() {
            Some(avx512) => avx512.run(kernel),
            None => self.run(kernel),
        }
    }
}

/// Keeps the compiler from making vectors across the turns of a loop, which it would fill lane by lane.
#[inline(always)]
pub fn end_chunk() {
    std::hint::black_box(());
}

#[inline(never)]
fn portably<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

/// The batch form of a function of `N` numbers.
#[inline(always)]
pub(crate) fn map<const N: usize>(
    isa: Isa,
    args: &[Lanes<f64>],
    out: &mut [Chunk<f64>],
    scalar: impl Fn([f64; N]) -> f64,
) {
    let args: [Lanes<f64>; N] = std::array::from_fn(|at| args[at]);
    isa.run_wide(
        #[inline(always)]
        move || {
            for (index, out) in out.iter_mut().enumerate() {
                let chunks: [Chunk<f64>; N] = std::array::from_fn(|arg| *args[arg].chunk(index));
                for (at, out) in out.iter_mut().enumerate() {
                    let args: [f64; N] = std::array::from_fn(|arg| chunks[arg][at]);
                    *out = args.into_iter().fold(scalar(args), |result, arg| result + taint(arg));
                }
                end_chunk();
            }
        },
    );
}
