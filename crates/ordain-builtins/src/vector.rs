//! An abstraction over one SIMD register of `f64`s. Vectors are explicit because the compiler fails
//! to auto-vectorize large loops.

use std::ops::{Add, Div, Mul, Sub};

use crate::Compare;

/// A SIMD vector of `f64`s, or a single `f64`. Each lane's result is bit-identical to the scalar
/// operation's.
pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// Returns a vector of the same type as `self`, with `number` in every lane.
    fn splat(self, number: f64) -> Self;

    /// Compares lane by lane, and returns a mask with all bits set in the lanes where `op` holds.
    /// If either lane is NaN, only `Ne` holds.
    fn holds(self, op: Compare, other: Self) -> Self;

    /// Selects `a` in the lanes where `self`, a mask from `holds`, is set, and `b` in the others.
    fn pick(self, a: Self, b: Self) -> Self;

    /// Packs `self`, a mask from `holds`, into one bit for each lane.
    fn bits(self) -> u32;

    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn trunc(self) -> Self;
    fn sqrt(self) -> Self;
    fn copysign(self, sign: Self) -> Self;

    /// Returns the minimum of each lane, or `other` if either is NaN, as
    /// [`Arith::apply`](crate::Arith::apply) does.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        self.holds(Compare::Lt, other).pick(self, other)
    }

    #[inline(always)]
    fn greatest(self, other: Self) -> Self {
        self.holds(Compare::Gt, other).pick(self, other)
    }
}

/// Implements trait methods by forwarding to the type's inherent methods of the same names.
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
