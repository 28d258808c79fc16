//! Operands of the batch kernels, and the batch form of a numeric function.
//!
//! Kernels never branch on a fault. They carry it along as *poison*: a number that is not finite,
//! or the word [`POISON`]. Every kernel gives poison for a poisoned operand, except that a
//! selection drops the poison of the branch not taken.

/// Kernels work on whole chunks of this many lanes, so their loops need no remainder.
pub const LANES: usize = 16;

pub type Chunk<T> = [T; LANES];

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

/// A numeric function of `N` arguments. It is a type, so that each kernel is compiled with it inlined.
pub trait Meaning<const N: usize> {
    fn of(args: [f64; N]) -> f64;
}

impl Kernels {
    /// This is the only way to make kernels, so each needs no more features than its name says.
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

    /// It needs AVX2, and is otherwise safe.
    pub fn avx2(&self) -> FeatureKernel {
        self.avx2
    }

    /// It needs AVX-512 F, VL and DQ, and is otherwise safe.
    pub fn avx512(&self) -> FeatureKernel {
        self.avx512
    }
}

/// 0 for a finite number and NaN for poison: adding it hands the poison on.
#[inline(always)]
pub fn taint(number: f64) -> f64 {
    number * 0.0
}

/// Keeps the compiler from making vectors across the turns of a loop, which it would fill lane by lane.
#[inline(always)]
pub fn end_chunk() {
    std::hint::black_box(());
}

/// The batch form of a function of `N` numbers.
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
