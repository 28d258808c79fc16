//! What a store does to a number: clamp it to the range, then round it to the precision.

use crate::decimal::{MOST_KNOWN_PLACES, exact, scale_of};
use crate::tolerance::{TOLERANCE, away};
use crate::{Arith, Cause, Compare, Vector};

/// The most decimal places that a field may have.
pub const MOST_PLACES: u8 = 9;

/// Above this magnitude, a double cannot represent every whole number.
pub const WHOLE_LIMIT: f64 = (1_u64 << 53) as f64;

/// The limit on a decimal's magnitude times its scale. Beyond it, the midpoint between two
/// neighbouring decimals may not be a distinct double.
const UNIT_LIMIT: f64 = (1_u64 << 51) as f64;

/// The range and precision of a number field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NumericConstraint {
    pub low: f64,
    pub high: f64,
    /// The decimal places that a store rounds to: 0 for an `int`, and `None` for an unrounded
    /// `number`.
    pub places: Option<u8>,
    pub cleanup: Cleanup,
}

/// How a store removes binary rounding error before it rounds, so that a value which is exactly
/// halfway in decimal arithmetic is rounded as a tie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cleanup {
    /// No cleanup is needed, as the number cannot be close to a tie.
    None,
    /// The number is moved away from zero by this fraction of its magnitude.
    Relative(f64),
    /// The number is known to have this many decimal places, and is first rounded to them.
    ToPlaces(u8),
}

impl Cleanup {
    /// The cleanup for a number whose decimal places are unknown.
    pub const TOLERANT: Self = Self::Relative(TOLERANCE);
    /// The cleanup for a product of two exact decimals. It is enough for three rounding errors, and
    /// too small to change the 15th digit.
    pub const OF_PRODUCT: Self = Self::Relative(4e-16);
    /// A relative cleanup moves a number by at most this fraction of the unit that it is rounded
    /// to.
    pub const MOST_UNITS: f64 = 1.0 / 16.0;

    /// Returns `number` with its error removed, ready to be rounded to a multiple of `1 / scale`.
    #[inline(always)]
    pub fn apply(self, number: f64, scale: f64) -> f64 {
        match self {
            Self::None => number,
            Self::Relative(share) => away(number, share, Self::MOST_UNITS / scale),
            Self::ToPlaces(places) => exact(number, number.abs(), scale_of(places), scale),
        }
    }
}

impl NumericConstraint {
    /// Returns the largest magnitude that a field with this constraint can hold.
    pub fn magnitude(self) -> f64 {
        let range = crate::Arith::Max.apply(self.low.abs(), self.high.abs());
        if self.places.is_some() { crate::Arith::Min.apply(range, WHOLE_LIMIT) } else { range }
    }

    pub const ANY: NumericConstraint = NumericConstraint {
        low: f64::MIN,
        high: f64::MAX,
        places: None,
        cleanup: Cleanup::TOLERANT,
    };

    /// Whether the field has a lower or an upper bound.
    pub fn is_bounded(self) -> bool {
        self.low != Self::ANY.low || self.high != Self::ANY.high
    }

    /// Returns ten to the power of the field's decimal places, or `None` if the field is not
    /// rounded.
    #[inline(always)]
    pub fn scale(self) -> Option<f64> {
        self.places.map(scale_of)
    }

    /// Clamps and rounds a finite `number` for storing. Returns NaN if it is too large for the
    /// precision.
    #[inline(always)]
    pub fn apply(self, number: f64) -> f64 {
        let clamped = self.clamp(number);
        match self.scale() {
            None => clamped,
            Some(1.0) => Self::whole(self.cleanup.apply(clamped, 1.0)),
            Some(scale) => Self::decimal(self.cleanup.apply(clamped, scale), scale),
        }
    }

    /// Returns `number` as it would be stored, or the reason to refuse it.
    #[inline(always)]
    pub fn checked(self, number: f64) -> Result<f64, Cause> {
        // Most numbers are in range and far from a tie, and then need no call of the C library.
        match self.fast_round(number) {
            (stored, true) => Ok(stored),
            (_, false) => self.fitted(number),
        }
    }

    /// Rounds `number` in a way that vectorises, and returns whether the result is the value to store.
    /// It is if `number` is in range, not large and far from a tie, as no cleanup then changes the result.
    #[inline(always)]
    pub fn fast_round(self, number: f64) -> (f64, bool) {
        /// Adding this leaves no bits for a fraction, so subtracting it again rounds to a whole number.
        const SHIFT: f64 = (3_u64 << 51) as f64;
        const MOST_UNITS: f64 = (1_u64 << 40) as f64;
        let is_in_range = (number >= self.low) & (number <= self.high);
        let Some(scale) = self.scale() else { return (number + 0.0, is_in_range) };
        let units = number * scale;
        let nearest = units + SHIFT - SHIFT;
        let is_clear = ((units - nearest).abs() < 0.4) & (units.abs() < MOST_UNITS);
        (if self.places == Some(0) { nearest } else { nearest / scale }, is_in_range & is_clear)
    }

    #[inline(never)]
    fn fitted(self, number: f64) -> Result<f64, Cause> {
        match self.apply(number) {
            _ if !number.is_finite() => Err(Cause::NotFinite),
            fitted if fitted.is_nan() => Err(Cause::TooLarge),
            fitted => Ok(fitted),
        }
    }

    /// Clamps `number` to the range, as the first step of [`Self::apply`]. Adding zero turns -0
    /// into 0.
    #[inline(always)]
    pub fn clamp(self, number: f64) -> f64 {
        Arith::Min.apply(Arith::Max.apply(number, self.low), self.high) + 0.0
    }

    /// Rounds a number for an `int` field. Returns NaN if its magnitude is 2^53 or more.
    #[inline(always)]
    pub fn whole<V: Vector>(number: V) -> V {
        fitting(number.abs(), WHOLE_LIMIT, round_whole(number))
    }

    /// Rounds a number to a multiple of `1 / scale` for a `decimal` field. Returns NaN if it is too
    /// large for that precision.
    #[inline(always)]
    pub fn decimal<V: Vector>(number: V, scale: V) -> V {
        fitting(number.abs() * scale, UNIT_LIMIT, round_scaled(number, scale))
    }
}

/// Returns `rounded`, with -0 turned into 0, if `units` is below `limit`, and otherwise NaN.
#[inline(always)]
fn fitting<V: Vector>(units: V, limit: f64, rounded: V) -> V {
    let fits = units.holds(Compare::Lt, units.splat(limit));
    fits.pick(rounded + units.splat(0.0), units.splat(f64::NAN))
}

/// Rounds to the nearest whole number, with ties away from zero.
#[inline(always)]
pub fn round_whole<V: Vector>(number: V) -> V {
    const JUST_UNDER_HALF: f64 = 0.499_999_999_999_999_94;
    (number + number.splat(JUST_UNDER_HALF).copysign(number)).trunc()
}

/// Rounds to a multiple of `1 / scale`, with ties away from zero. The midpoint is computed by
/// division, which yields the same double as parsing it, so 1.005 is a tie although its double is a
/// little less.
#[inline(always)]
fn round_scaled<V: Vector>(number: V, scale: V) -> V {
    let units = (number.abs() * scale).floor();
    let up = number.abs().holds(Compare::Ge, (units + number.splat(0.5)) / scale);
    ((units + up.pick(number.splat(1.0), number.splat(0.0))) / scale).copysign(number)
}

/// Implements `round(number, places)`. Negative places round to tens, hundreds and so on.
pub(crate) fn round_to(number: f64, places: f64) -> f64 {
    if places.floor() != places || places.abs() > MOST_KNOWN_PLACES.into() {
        return f64::NAN;
    }
    let scale = scale_of(places.abs() as u8);
    if places <= 0.0 {
        round_whole(number / scale) * scale
    } else if number.abs() * scale < UNIT_LIMIT {
        round_scaled(number, scale)
    } else {
        number
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    fn constraint(places: u8) -> NumericConstraint {
        NumericConstraint { places: Some(places), cleanup: Cleanup::None, ..NumericConstraint::ANY }
    }

    #[test]
    fn halves_as_written_go_away_from_zero() {
        for case in 0..20_000 {
            let key = random::mix(random::root(7, 0, 0), f64::from(case));
            let places = 1 + case as usize % 9;
            let units = (random::unit(key) * [1e3, 1e7, 1e13][case as usize % 7 % 3]) as u64;
            let written =
                |digits: u64, places: usize| format!("{digits}e-{places}").parse::<f64>().unwrap();
            let half = written(units * 10 + 5, places + 1);
            let constraint = constraint(places as u8);
            assert_eq!(constraint.apply(half), written(units + 1, places), "{half}");
            assert_eq!(constraint.apply(-half), -written(units + 1, places), "{half}");
            assert_eq!(constraint.apply(half.next_down()), written(units, places), "{half}");
        }
    }

    #[test]
    fn the_quick_rounding_is_the_defined_one() {
        let mut quick = 0;
        for case in 0..100_000 {
            let key = random::mix(random::root(9, 0, 0), f64::from(case));
            let places = case as u8 % 10;
            let size = [1.0, 1e4, 1e9, 2e12, 1e16][case as usize / 10 % 5];
            let number = (random::unit(key) - 0.5) * size / scale_of(places);
            let cleanup = [Cleanup::None, Cleanup::TOLERANT, Cleanup::ToPlaces(places + 1)];
            let cleanup = cleanup[case as usize / 50 % 3];
            let field = NumericConstraint { cleanup, low: -0.3, ..constraint(places) };
            if let (stored, true) = field.fast_round(number) {
                assert_eq!(stored.to_bits(), field.apply(number).to_bits(), "{number} {field:?}");
                quick += 1;
            }
        }
        assert!(quick > 30_000);
    }

    #[test]
    fn whole_numbers_round_and_have_a_limit() {
        let stored = [0.5, -2.5, 0.499_999_999_999_999_94, WHOLE_LIMIT - 1.0]
            .map(|n| constraint(0).apply(n));
        assert_eq!(stored, [1.0, -3.0, 0.0, WHOLE_LIMIT - 1.0]);
        assert_eq!(constraint(0).checked(WHOLE_LIMIT), Err(Cause::TooLarge));
        assert_eq!(constraint(2).checked(2e13), Ok(2e13));
        assert_eq!(constraint(2).checked(3e13), Err(Cause::TooLarge));
        assert_eq!(constraint(0).apply(-0.2).to_bits(), 0);
    }
}
