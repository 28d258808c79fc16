//! The numbers of one register. Left to find these itself, the compiler loses them in a large loop.

use std::ops::{Add, Div, Mul, Sub};

use crate::Compare;

/// Each lane gets the very bits that a number would.
pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// Another vector of this kind, with the number in every lane.
    fn splat(self, number: f64) -> Self;

    /// All bits in the lanes where it holds. If either is NaN, only `Ne` does.
    fn holds(self, op: Compare, other: Self) -> Self;

    /// Of the result of `holds`: `a` in those lanes, and `b` in the others.
    fn pick(self, a: Self, b: Self) -> Self;

    /// Of the result of `holds`: a bit for each lane.
    fn bits(self) -> u32;

    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn trunc(self) -> Self;
    fn sqrt(self) -> Self;
    fn copysign(self, sign: Self) -> Self;

    /// As [`Arith::apply`](crate::Arith::apply), so `other` if either is NaN.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        self.holds(Compare::Lt, other).pick(self, other)
    }

    #[inline(always)]
    fn greatest(self, other: Self) -> Self {
        self.holds(Compare::Gt, other).pick(self, other)
    }
}

/// The methods that a type has by the same names.
macro_rules! own_methods {
    ($($name:ident($($arg:ident)?)),+) => {$(
        #[inline(always)]
        fn $name(self $(, $arg: Self)?) -> Self {
            Self::$name(self $(, $arg)?)
        }
    )+};
}

impl Vector for f64 {
    own_methods!(abs(), floor(), ceil(), trunc(), sqrt(), copysign(sign));

    #[inline(always)]
    fn splat(self, number: f64) -> Self {
        number
    }

    #[inline(always)]
    fn holds(self, op: Compare, other: Self) -> Self {
        Self::from_bits(if op.holds(&self, &other) { u64::MAX } else { 0 })
    }

    #[inline(always)]
    fn pick(self, a: Self, b: Self) -> Self {
        if self.to_bits() == 0 { b } else { a }
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        u32::from(self.to_bits() != 0)
    }
}
