//! What a lane holds: a number or a word.

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Compare, Vector};
use ordain_simd::native::Avx2;
use ordain_simd::strip::{WIDE, Width, bits, each_vector};

pub trait Lane: Copy + PartialOrd + Default {
    const POISON: Self;
    fn is_poison(self) -> bool;
    /// Returns whether any lane is poison. It reads every lane without branching, so that it
    /// vectorises.
    fn any_poison(lanes: &[Self]) -> bool;

    /// Returns a bit for each lane, set where `lane op value` holds.
    fn holding(avx2: Option<Avx2>, op: Compare, lanes: &[Self; WIDE], value: Self) -> u32;
}

impl Lane for f64 {
    const POISON: Self = f64::NAN;
    #[inline(always)]
    fn is_poison(self) -> bool {
        !self.is_finite()
    }

    /// Adds 1 to each exponent. Only an all-ones exponent (infinity or NaN) carries into the sign
    /// bit.
    #[inline(always)]
    fn any_poison(lanes: &[f64]) -> bool {
        lanes.iter().fold(0, |any, lane| any | (lane.abs().to_bits() + (1 << 52))) >> 63 == 1
    }

    #[inline(always)]
    fn holding(avx2: Option<Avx2>, op: Compare, lanes: &[f64; WIDE], value: f64) -> u32 {
        match avx2 {
            Some(avx2) => {
                let (lanes, value) = (avx2.strip(*lanes), avx2.splat(value));
                avx2.mask(each_vector(
                    #[inline(always)]
                    |at| lanes[at].holds(op, value),
                )) as u32
            }
            None => bits::<WIDE>(|at| op.holds(&lanes[at], &value)),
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
    fn any_poison(lanes: &[u32]) -> bool {
        // A minimum of XORs keeps the lanes 32 bits wide, whereas the compiler would repack bools.
        lanes.iter().fold(u32::MAX, |least, lane| least.min(lane ^ POISON)) == 0
    }

    #[inline(always)]
    fn holding(avx2: Option<Avx2>, op: Compare, lanes: &[u32; WIDE], value: u32) -> u32 {
        match (avx2, op) {
            (Some(avx2), Compare::Eq) => avx2.words_equal(*lanes, [value; WIDE]) as u32,
            (Some(avx2), Compare::Ne) => !avx2.words_equal(*lanes, [value; WIDE]) as u32,
            _ => bits::<WIDE>(|at| op.holds(&lanes[at], &value)),
        }
    }
}
