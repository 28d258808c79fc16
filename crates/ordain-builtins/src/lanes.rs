//! Operands of the batch kernels, and the batch form of a numeric function.
//!
//! Kernels never branch on a fault. They propagate it as *poison*: a number that is not finite, or
//! the word [`POISON`]. Every kernel returns poison for a poisoned operand, except that a selection
//! drops the poison of the branch not taken.

/// Kernels work on whole chunks of this many lanes, so their loops need no remainder.
pub const LANES: usize = 16;

pub type Chunk<T> = [T; LANES];

/// The sentinel that marks a fault in a lane of bools, enum members or entities.
pub const POISON: u32 = u32::MAX - 1;

/// A kernel's operand, as a slice of chunks. An index past the end reads the last chunk, so a value
/// that is the same in every lane needs only one chunk.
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

    /// Returns the lanes of the first `chunks` chunks, or of the only chunk of a broadcast operand.
    #[inline(always)]
    pub fn distinct(self, chunks: usize) -> &'a [T] {
        self.0[..chunks.min(self.0.len())].as_flattened()
    }

    /// Returns the first `lanes` lanes. The operand must store them all, rather than broadcast one
    /// chunk.
    #[inline(always)]
    pub fn first(self, lanes: usize) -> &'a [T] {
        &self.0.as_flattened()[..lanes]
    }

    #[inline(always)]
    pub fn lane(self, index: usize) -> T {
        self.chunk(index / LANES)[index % LANES]
    }
}

/// A batch function, which computes each output lane from the corresponding lanes of its operands.
pub type Kernel = fn(&[Lanes<f64>], &mut [Chunk<f64>]);

/// A kernel that may only be called on a processor with the features that it is compiled for.
pub type FeatureKernel = unsafe fn(&[Lanes<f64>], &mut [Chunk<f64>]);

/// The batch form of a numeric function, compiled for each instruction set.
#[derive(Clone, Copy, Debug)]
pub struct Kernels {
    portable: Kernel,
    avx2: FeatureKernel,
    avx512: FeatureKernel,
}

/// A numeric function of `N` arguments. It is a type, so that each kernel is compiled with it
/// inlined.
pub trait Meaning<const N: usize> {
    fn of(args: [f64; N]) -> f64;
}

impl Kernels {
    /// Compiles `M` for each instruction set. This is the only constructor, which guarantees that
    /// each kernel needs no processor features beyond those in its name.
    pub const fn of<const N: usize, M: Meaning<N>>() -> Self {
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
        fn avx2<const N: usize, M: Meaning<N>>(args: &[Lanes<f64>], out: &mut [Chunk<f64>]) {
            map(args, out, M::of)
        }
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx512f,avx512vl,avx512dq"))]
        fn avx512<const N: usize, M: Meaning<N>>(args: &[Lanes<f64>], out: &mut [Chunk<f64>]) {
            map(args, out, M::of)
        }
        Self {
            portable: |args, out| map(args, out, M::of),
            avx2: avx2::<N, M>,
            avx512: avx512::<N, M>,
        }
    }

    pub fn portable(&self) -> Kernel {
        self.portable
    }

    /// Returns the AVX2 kernel, which is safe to call if the processor has AVX2.
    pub fn avx2(&self) -> FeatureKernel {
        self.avx2
    }

    /// Returns the AVX-512 kernel, which is safe to call if the processor has AVX-512 F, VL and DQ.
    pub fn avx512(&self) -> FeatureKernel {
        self.avx512
    }
}

/// Returns 0 for a finite number and NaN otherwise. Adding it to a result propagates a fault
/// without branching.
#[inline(always)]
pub fn taint(number: f64) -> f64 {
    number * 0.0
}

/// An optimization barrier for the end of a loop over chunks. Without it, the compiler vectorizes
/// across iterations, and has to fill those vectors one lane at a time.
#[inline(always)]
pub fn end_chunk() {
    std::hint::black_box(());
}

/// Applies `scalar` to each lane of `N` operands. A lane's result is NaN if any of its operands is
/// not finite.
#[inline(always)]
fn map<const N: usize>(
    args: &[Lanes<f64>],
    out: &mut [Chunk<f64>],
    scalar: impl Fn([f64; N]) -> f64,
) {
    let args: [Lanes<f64>; N] = std::array::from_fn(|at| args[at]);
    for (index, out) in out.iter_mut().enumerate() {
        let chunks: [Chunk<f64>; N] = std::array::from_fn(|arg| *args[arg].chunk(index));
        for (at, out) in out.iter_mut().enumerate() {
            let args: [f64; N] = std::array::from_fn(|arg| chunks[arg][at]);
            *out = args.into_iter().fold(scalar(args), |result, arg| result + taint(arg));
        }
        end_chunk();
    }
}
