//! A strip is as many `f64` lanes as fit in eight vector registers. It stays in those registers
//! from one operation to the next.

use ordain_builtins::Vector;
use ordain_builtins::lanes::LANES;

use crate::threaded::{Handler, HandlerArgs, InstrSet};

/// The number of lanes in a strip with AVX2. `WIDEST` is the number with AVX-512.
pub const WIDE: usize = 2 * LANES;
pub const WIDEST: usize = 4 * LANES;

pub const VECTORS: usize = 8;

pub type Strip<V> = [V; VECTORS];

/// One instruction set's operations on strips of `N` lanes. A mask is a `u64` with a bit per lane.
pub trait Width<const N: usize>: Copy {
    type Vector: Vector;

    fn splat(self, number: f64) -> Self::Vector;
    fn strip(self, numbers: [f64; N]) -> Strip<Self::Vector>;
    fn numbers(self, strip: Strip<Self::Vector>) -> [f64; N];

    /// Packs a strip of comparison results from [`Vector::holds`] into a mask with a bit per lane.
    fn mask(self, holding: Strip<Self::Vector>) -> u64;

    /// Expands the bits of `mask` for the strip's vector at index `vector` into a comparison
    /// result. The result only has to be valid as the condition of [`Vector::pick`].
    fn holding(self, mask: u64, vector: usize) -> Self::Vector;

    fn words_equal(self, a: [u32; N], b: [u32; N]) -> u64;

    fn dispatch<R: InstrSet>(
        self,
        to: &Handler<R>,
        x: Strip<Self::Vector>,
        args: HandlerArgs<R>,
    ) -> usize;
}

/// Builds a strip by calling `vector` with each index. The calls are written out, because the
/// compiler might not unroll a loop.
#[inline(always)]
pub fn each_vector<V>(vector: impl Fn(usize) -> V) -> Strip<V> {
    [vector(0), vector(1), vector(2), vector(3), vector(4), vector(5), vector(6), vector(7)]
}

/// Builds an array like `array::from_fn`, which is avoided because it is not always inlined.
#[inline(always)]
pub fn each<T: Copy + Default, const N: usize>(lane: impl Fn(usize) -> T) -> [T; N] {
    let mut lanes = [T::default(); N];
    for (at, out) in lanes.iter_mut().enumerate() {
        *out = lane(at);
    }
    lanes
}

/// Returns a mask in which bit `i` is set if `test(i)` is true, for each of `N` lanes.
#[inline(always)]
pub fn bits<const N: usize>(test: impl Fn(usize) -> bool) -> u32 {
    let mut bits = 0;
    for at in 0..N {
        bits |= u32::from(test(at)) << at;
    }
    bits
}
