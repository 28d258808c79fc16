//! The portable implementation of strips: 16 lanes, held in eight vectors of two `f64`s.

use std::ops::{Add, Div, Mul, Sub};

use ordain_builtins::lanes::LANES;
use ordain_builtins::{Compare, Vector};
use wide::{bytemuck::cast, f64x2, i32x4};

use crate::strip::{Strip, Width, each_vector};
use crate::threaded::{Handler, HandlerArgs, InstrSet};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pair(f64x2);

/// Defines methods that forward to the methods of the same names on the wrapped `f64x2`.
macro_rules! forward {
    ($($name:ident($($arg:ident)?)),+) => {$(
        #[inline(always)]
        fn $name(self $(, $arg: Self)?) -> Self {
            Self(self.0.$name($($arg.0)?))
        }
    )+};
}

macro_rules! operators {
    ($($trait:ident::$name:ident),+) => {$(
        impl $trait for Pair {
            type Output = Self;
            forward!($name(other));
        }
    )+};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);

impl Vector for Pair {
    forward!(abs(), floor(), ceil(), trunc(), sqrt(), copysign(sign));

    #[inline(always)]
    fn splat(self, number: f64) -> Self {
        Self(f64x2::splat(number))
    }

    #[inline(always)]
    fn holds(self, op: Compare, Self(other): Self) -> Self {
        Self(match op {
            Compare::Eq => self.0.simd_eq(other),
            Compare::Ne => self.0.simd_ne(other),
            Compare::Lt => self.0.simd_lt(other),
            Compare::Le => self.0.simd_le(other),
            Compare::Gt => self.0.simd_gt(other),
            Compare::Ge => self.0.simd_ge(other),
        })
    }

    #[inline(always)]
    fn pick(self, a: Self, b: Self) -> Self {
        Self(self.0.select(a.0, b.0))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.to_bitmask()
    }
}

/// The portable SIMD width. It uses vectors of two `f64`s, which nearly every processor has.
#[derive(Clone, Copy)]
pub struct Narrow;

impl Width<LANES> for Narrow {
    type Vector = Pair;

    #[inline(always)]
    fn splat(self, number: f64) -> Pair {
        Pair(f64x2::splat(number))
    }

    #[inline(always)]
    fn strip(self, numbers: [f64; LANES]) -> Strip<Pair> {
        cast::<_, Strip<f64x2>>(numbers).map(Pair)
    }

    #[inline(always)]
    fn numbers(self, strip: Strip<Pair>) -> [f64; LANES] {
        cast(strip.map(|pair| pair.0))
    }

    #[inline(always)]
    fn mask(self, holding: Strip<Pair>) -> u64 {
        let [a, b, c, d, e, f, g, h] = each_vector(|at| holding[at].bits() << (2 * at));
        (a | b | c | d | e | f | g | h).into()
    }

    #[inline(always)]
    fn holding(self, mask: u64, vector: usize) -> Pair {
        let bits: i32x4 = cast([1 << (2 * vector), 2 << (2 * vector)].map(|bit: i32| [bit; 2]));
        Pair(cast((i32x4::splat(mask as i32) & bits).simd_eq(bits)))
    }

    #[inline(always)]
    fn words_equal(self, a: [u32; LANES], b: [u32; LANES]) -> u64 {
        let (a, b): ([i32x4; 4], [i32x4; 4]) = (cast(a), cast(b));
        let equal = |at: usize| a[at].simd_eq(b[at]).to_bitmask() << (4 * at);
        (equal(0) | equal(1) | equal(2) | equal(3)).into()
    }

    #[inline(always)]
    fn dispatch<R: InstrSet>(self, to: &Handler<R>, x: Strip<Pair>, args: HandlerArgs<R>) -> usize {
        let ([a, b, c, d, e, f, g, h], HandlerArgs { instrs, numbers, lane, state }) = (x, args);
        (to.narrow)(a, b, c, d, e, f, g, h, instrs, numbers, lane, state)
    }
}
