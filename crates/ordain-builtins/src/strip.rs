//! A strip: as many lanes as eight vector registers hold, which stay there from one operation to
//! the next.

use wide::{bytemuck::cast, f64x2, i32x4};

use crate::Vector;
use crate::lanes::LANES;
use crate::relay::{Baton, Leg, Relay};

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

    fn hand_over<R: Relay>(self, to: &Leg<R>, x: Strip<Self::Vector>, baton: Baton<R>) -> usize;
}

/// For vectors of two numbers, which nearly every processor has.
#[derive(Clone, Copy)]
pub struct Narrow;

impl Width<LANES> for Narrow {
    type Vector = f64x2;

    #[inline(always)]
    fn splat(self, number: f64) -> f64x2 {
        f64x2::splat(number)
    }

    #[inline(always)]
    fn strip(self, numbers: [f64; LANES]) -> Strip<f64x2> {
        cast(numbers)
    }

    #[inline(always)]
    fn numbers(self, strip: Strip<f64x2>) -> [f64; LANES] {
        cast(strip)
    }

    #[inline(always)]
    fn mask(self, holding: Strip<f64x2>) -> u64 {
        let [a, b, c, d, e, f, g, h] = each_vector(|at| holding[at].bits() << (2 * at));
        (a | b | c | d | e | f | g | h).into()
    }

    #[inline(always)]
    fn holding(self, mask: u64, vector: usize) -> f64x2 {
        let bits: i32x4 = cast([1 << (2 * vector), 2 << (2 * vector)].map(|bit: i32| [bit; 2]));
        cast((i32x4::splat(mask as i32) & bits).simd_eq(bits))
    }

    #[inline(always)]
    fn words_equal(self, a: [u32; LANES], b: [u32; LANES]) -> u64 {
        let (a, b): ([i32x4; 4], [i32x4; 4]) = (cast(a), cast(b));
        let equal = |at: usize| a[at].simd_eq(b[at]).to_bitmask() << (4 * at);
        (equal(0) | equal(1) | equal(2) | equal(3)).into()
    }

    #[inline(always)]
    fn hand_over<R: Relay>(self, to: &Leg<R>, x: Strip<f64x2>, baton: Baton<R>) -> usize {
        let ([a, b, c, d, e, f, g, h], Baton { steps, numbers, lane, state }) = (x, baton);
        (to.narrow)(a, b, c, d, e, f, g, h, steps, numbers, lane, state)
    }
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
