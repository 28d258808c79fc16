//! How decisions disregard an error in the last digits of a number whose decimal places are unknown.
//!
//! Each number has a little slack on both sides, and whatever lies within it counts as equal. The
//! functions hand poison on, so they are also steps of the batch evaluator.

use crate::{Compare, Datum, Vector, round_whole};

/// The slack as a share of the number. It forgives some dozens of roundings, and still keeps apart
/// any two numbers that differ within 14 digits.
pub const TOLERANCE: f64 = 7e-15;

/// The slack is never more, so whole numbers and hundredths stay apart at any size.
pub const MOST_SLACK: f64 = 1.0 / 256.0;

#[inline(always)]
fn slack<V: Vector>(number: V) -> V {
    (number.abs() * number.splat(TOLERANCE)).least(number.splat(MOST_SLACK))
}

/// The least number that counts as equal to this one.
#[inline(always)]
pub fn below<V: Vector>(number: V) -> V {
    number - slack(number)
}

/// The greatest number that counts as equal to this one.
#[inline(always)]
pub fn above<V: Vector>(number: V) -> V {
    number + slack(number)
}

/// Moves a number away from zero by a share of itself, so that one just short of a half or of a
/// whole is rounded as that.
#[inline(always)]
pub fn away<V: Vector>(number: V, share: V, most: V) -> V {
    number + (number.abs() * share).least(most).copysign(number)
}

/// `near` where `a` counts as equal to `b`, and `far` elsewhere.
#[inline(always)]
fn if_near<V: Vector>(a: V, b: V, near: V, far: V) -> V {
    a.holds(Compare::Ge, below(b)).pick(a.holds(Compare::Le, above(b)).pick(near, far), far)
}

/// 1 if `a` counts as equal to `b`, and else 0.
#[inline(always)]
pub fn is_near<V: Vector>(a: V, b: V) -> V {
    let zero = a.splat(0.0);
    if_near(a, b, a.splat(1.0), zero) + (a * zero + b * zero)
}

/// `a - b`, or 0 if they count as equal. Where the slack of `a` reaches a decimal of up to six
/// places, it is that decimal: 100.1 - 100 is 0.1.
#[inline(always)]
pub fn difference<V: Vector>(a: V, b: V) -> V {
    /// A larger difference has no millionths, and scaling it would not be exact.
    const LARGEST: f64 = 1e9;
    let (bare, scale) = (a - b, a.splat(1e6));
    let decimal = round_whole(bare * scale) / scale;
    let decimal = bare.abs().holds(Compare::Lt, a.splat(LARGEST)).pick(decimal, bare);
    let cleaned = (decimal - bare).abs().holds(Compare::Le, slack(a)).pick(decimal, bare);
    if_near(a, b, bare * a.splat(0.0), cleaned)
}

/// The multiple of `1 / scale` that counts as equal to the number, or else the number itself.
#[inline(always)]
pub fn nearest<V: Vector>(number: V, scale: V) -> V {
    let multiple = round_whole(number * scale) / scale;
    if_near(multiple, number, multiple, number)
}

/// `a % b`, or 0 if `a` counts as a multiple of `b`.
pub fn remainder(a: f64, b: f64) -> f64 {
    let rest = crate::number::remainder(a, b);
    // The slack follows `a`, and must stay small beside the divisor.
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
