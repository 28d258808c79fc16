//! What a lane holds: a number or a word.

use ordain_builtins::Compare;
use ordain_builtins::lanes::{Chunk, LANES, POISON};
use ordain_builtins::native::Avx2;

pub trait Lane: Copy + PartialOrd + Default {
    const POISON: Self;
    fn is_poison(self) -> bool;
    /// It looks at all of them, with no branch.
    fn any_poison(lanes: &[Self]) -> bool;

    /// `a` where all bits of `mask` are set, and `b` where none is.
    fn blend(mask: u64, a: Self, b: Self) -> Self;

    /// A bit for each lane for which the comparison with `value` holds.
    fn holding<const N: usize>(
        avx2: Option<Avx2>,
        op: Compare,
        lanes: &[Self; N],
        value: Self,
    ) -> u32;
}

impl Lane for f64 {
    const POISON: Self = f64::NAN;
    #[inline(always)]
    fn is_poison(self) -> bool {
        !self.is_finite()
    }

    #[inline(always)]
    fn blend(mask: u64, a: Self, b: Self) -> Self {
        Self::from_bits(a.to_bits() & mask | b.to_bits() & !mask)
    }

    /// Only an exponent of all ones carries into the sign.
    #[inline(always)]
    fn any_poison(lanes: &[f64]) -> bool {
        lanes.iter().fold(0, |any, lane| any | (lane.abs().to_bits() + (1 << 52))) >> 63 == 1
    }

    #[inline(always)]
    fn holding<const N: usize>(
        avx2: Option<Avx2>,
        op: Compare,
        lanes: &[f64; N],
        value: f64,
    ) -> u32 {
        match avx2 {
            Some(avx2) => avx2.numbers_where(op, lanes, value),
            None => bits(lanes, |lane| op.holds(&lane, &value)),
        }
    }
}

impl Lane for u32 {
    const POISON: Self = POISON;
    #[inline(always)]
    fn is_poison(self) -> bool {
        self == POISON
    }

    #[inline(always)]
    fn blend(mask: u64, a: Self, b: Self) -> Self {
        a & mask as u32 | b & !mask as u32
    }

    #[inline(always)]
    fn any_poison(lanes: &[u32]) -> bool {
        // The least of the differences stays as wide as the lanes, where flags would be repacked.
        lanes.iter().fold(u32::MAX, |least, lane| least.min(lane ^ POISON)) == 0
    }

    #[inline(always)]
    fn holding<const N: usize>(
        avx2: Option<Avx2>,
        op: Compare,
        lanes: &[u32; N],
        value: u32,
    ) -> u32 {
        match (avx2, op) {
            (Some(avx2), Compare::Eq) => avx2.words_equal(lanes, value),
            (Some(avx2), Compare::Ne) => avx2.words_equal(lanes, value) ^ u32::MAX >> (32 - N),
            _ => bits(lanes, |lane| op.holds(&lane, &value)),
        }
    }
}

/// A bit for each value that passes the test.
#[inline(always)]
pub fn bits<T: Copy, const N: usize>(values: &[T; N], test: impl Fn(T) -> bool) -> u32 {
    let mut bits = 0;
    for (at, &value) in values.iter().enumerate() {
        bits |= u32::from(test(value)) << at;
    }
    bits
}

/// It is also true of some numbers that are nearly too large, as testing two at once is quicker.
#[inline(always)]
pub fn may_hold_poison(numbers: &Chunk<f64>) -> bool {
    let mut any = false;
    for at in 0..LANES / 2 {
        any |= !(numbers[at] + numbers[at + LANES / 2]).is_finite();
    }
    any
}
