//! A strip: as many lanes as eight vector registers hold, which stay there from one operation to
//! the next.

use ordain_builtins::Vector;
use ordain_builtins::lanes::LANES;

use crate::threaded::{Handler, HandlerArgs, InstrSet};

/// The lanes of a strip with AVX2, and with AVX-512.
pub const WIDE: usize = 2 * LANES;
pub const WIDEST: usize = 4 * LANES;

pub const VECTORS: usize = 8;

pub type Strip<V> = [V; VECTORS];

/// How a processor works on strips of `N` lanes. A mask has a bit for each lane.
pub trait Width<const N: usize>: Copy {
    type Vector: Vector;

    fn splat(self, number: f64) -> Self::Vector;
    fn strip(self, numbers: [f64; N]) -> Strip<Self::Vector>;
    fn numbers(self, strip: Strip<Self::Vector>) -> [f64; N];

    /// The mask of the results of [`Vector::holds`].
    fn mask(self, holding: Strip<Self::Vector>) -> u64;

    /// The reverse of `mask`, for one vector. It need only be good for [`Vector::pick`].
    fn holding(self, mask: u64, vector: usize) -> Self::Vector;

    fn words_equal(self, a: [u32; N], b: [u32; N]) -> u64;

    fn dispatch<R: InstrSet>(
        self,
        to: &Handler<R>,
        x: Strip<Self::Vector>,
        args: HandlerArgs<R>,
    ) -> usize;
}

/// A strip, with no loop that the compiler might leave in place.
#[inline(always)]
pub fn each_vector<V>(vector: impl Fn(usize) -> V) -> Strip<V> {
    [vector(0), vector(1), vector(2), vector(3), vector(4), vector(5), vector(6), vector(7)]
}

/// As `array::from_fn`, which is not always inlined.
#[inline(always)]
pub fn each<T: Copy + Default, const N: usize>(lane: impl Fn(usize) -> T) -> [T; N] {
    let mut lanes = [T::default(); N];
    for (at, out) in lanes.iter_mut().enumerate() {
        *out = lane(at);
    }
    lanes
}

/// A bit for each of `N` lanes that passes the test.
#[inline(always)]
pub fn bits<const N: usize>(test: impl Fn(usize) -> bool) -> u32 {
    let mut bits = 0;
    for at in 0..N {
        bits |= u32::from(test(at)) << at;
    }
    bits
}
