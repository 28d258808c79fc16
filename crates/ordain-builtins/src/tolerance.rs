//! Comparisons and rounding that ignore error in the last digits of a number whose decimal places
//! are unknown.
//!
//! Each number has a little *slack* on both sides, and any number within it counts as equal. These
//! functions propagate non-finite values, so the batch evaluator can use them as instructions.

use crate::{Compare, Datum, Vector, round_whole};

/// The relative tolerance of comparisons. It absorbs a few dozen rounding errors, and still
/// distinguishes any two numbers that differ within 14 digits.
pub const TOLERANCE: f64 = 7e-15;

/// The cap on the absolute tolerance, so that whole numbers and hundredths stay distinct at any
/// magnitude.
pub const MOST_SLACK: f64 = 1.0 / 256.0;

#[inline(always)]
fn slack<V: Vector>(number: V) -> V {
    (number.abs() * number.splat(TOLERANCE)).least(number.splat(MOST_SLACK))
}

/// Returns the least number that is within tolerance of `number`.
#[inline(always)]
pub fn below<V: Vector>(number: V) -> V {
    number - slack(number)
}

/// Returns the greatest number that is within tolerance of `number`.
#[inline(always)]
pub fn above<V: Vector>(number: V) -> V {
    number + slack(number)
}

/// Moves `number` away from zero by the fraction `share` of its magnitude, but by at most `most`. A
/// value just short of a tie or of a whole number is then rounded as if it had reached it.
#[inline(always)]
pub fn away<V: Vector>(number: V, share: V, most: V) -> V {
    number + (number.abs() * share).least(most).copysign(number)
}

/// Returns `near` in the lanes where `a` is within tolerance of `b`, and `far` in the others.
#[inline(always)]
fn if_near<V: Vector>(a: V, b: V, near: V, far: V) -> V {
    a.holds(Compare::Ge, below(b)).pick(a.holds(Compare::Le, above(b)).pick(near, far), far)
}

/// Returns 1 if `a` is within tolerance of `b`, and otherwise 0. Returns NaN if either is not
/// finite.
#[inline(always)]
pub fn is_near<V: Vector>(a: V, b: V) -> V {
    let zero = a.splat(0.0);
    if_near(a, b, a.splat(1.0), zero) + (a * zero + b * zero)
}

/// Returns `a - b`, or 0 if the two are within tolerance. The result snaps to a decimal of up to
/// six places if one is within the tolerance of `a`, so that 100.1 - 100 is 0.1.
#[inline(always)]
pub fn difference<V: Vector>(a: V, b: V) -> V {
    /// Larger differences are not snapped: six places would need over 15 digits, so scaling would
    /// be inexact.
    const LARGEST: f64 = 1e9;
    let (bare, scale) = (a - b, a.splat(1e6));
    let decimal = round_whole(bare * scale) / scale;
    let decimal = bare.abs().holds(Compare::Lt, a.splat(LARGEST)).pick(decimal, bare);
    let cleaned = (decimal - bare).abs().holds(Compare::Le, slack(a)).pick(decimal, bare);
    if_near(a, b, bare * a.splat(0.0), cleaned)
}

/// Snaps `number` to a multiple of `1 / scale` if one is within tolerance, and otherwise returns it
/// unchanged.
#[inline(always)]
pub fn nearest<V: Vector>(number: V, scale: V) -> V {
    let multiple = round_whole(number * scale) / scale;
    if_near(multiple, number, multiple, number)
}

/// Returns `a % b`, or 0 if `a` is within tolerance of a multiple of `b`.
pub fn remainder(a: f64, b: f64) -> f64 {
    let rest = crate::number::remainder(a, b);
    // The tolerance grows with `a`, so cap it at a small fraction of the divisor.
    let slack = slack(a).least(b.abs() * MOST_SLACK);
    if rest.abs() <= slack || (b - rest).abs() <= slack { 0.0 } else { rest }
}

impl Datum {
    /// Whether two values of one type are equal, with tolerance for every number in them.
    pub fn is_near(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => is_near(*a, *b) == 1.0,
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_near(b))
            }
            _ => self == other,
        }
    }
}
