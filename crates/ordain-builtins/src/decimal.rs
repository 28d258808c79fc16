//! Exact decimal arithmetic on doubles.
//!
//! When the decimal places of a result are known, rounding to them yields the same double as
//! parsing the exact decimal would. A *scale* is ten to the power of the places, and a *unit* is
//! `1 / scale`.

use crate::{Compare, Vector, round_whole};

/// The most decimal places that are tracked. Powers of ten above 1e22 are not exact as doubles.
pub const MOST_KNOWN_PLACES: u8 = 22;

/// Distinct decimals of up to 15 digits, whose digits as an integer are below this value, map to
/// distinct doubles.
const FIFTEEN_DIGITS: f64 = 1e15;

/// Returns ten to the power of `places`, which is capped at [`MOST_KNOWN_PLACES`].
#[inline(always)]
pub fn scale_of(places: u8) -> f64 {
    const SCALES: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    SCALES[usize::from(places.min(MOST_KNOWN_PLACES))]
}

/// Returns the decimal places of a whole number or of a decimal of up to 15 digits, and `None` for
/// any other number.
pub fn places_of(number: f64) -> Option<u8> {
    if number.floor() == number {
        return Some(0);
    }
    (1..=MOST_KNOWN_PLACES)
        .take_while(|&places| number.abs() * scale_of(places) < FIFTEEN_DIGITS)
        .find(|&places| round_whole(number * scale_of(places)) / scale_of(places) == number)
}

/// Returns how many decimal places dividing by `divisor` adds, or `None` if the quotient may not
/// terminate, as for 3.
pub fn places_of_reciprocal(divisor: f64) -> Option<u8> {
    let places = places_of(divisor)?;
    let units = round_whole(divisor.abs() * scale_of(places));
    if !(1.0..FIFTEEN_DIGITS).contains(&units) {
        return None;
    }
    let units = units as u128;
    let whole_at = (0..=MOST_KNOWN_PLACES).find(|&more| 10_u128.pow(more.into()) % units == 0)?;
    Some(whole_at.saturating_sub(places))
}

/// Rounds `number` to a multiple of `1 / scale`. If a number of magnitude `size` would then need
/// over 15 digits, the scale is reduced to fit, but not below `least_scale`.
#[inline(always)]
pub fn exact<V: Vector>(number: V, size: V, mut scale: V, least_scale: V) -> V {
    let (zero, limit) = (number.splat(0.0), number.splat(FIFTEEN_DIGITS));
    loop {
        let can_shrink = scale.holds(Compare::Gt, least_scale);
        let must_shrink = (size * scale).holds(Compare::Ge, limit).pick(can_shrink, zero);
        if must_shrink.bits() == 0 {
            break;
        }
        std::hint::cold_path();
        scale = must_shrink.pick(scale / number.splat(10.0), scale);
    }
    let units = number * scale;
    let has_room = units.abs().holds(Compare::Lt, number.splat(crate::WHOLE_LIMIT));
    has_room.pick(round_whole(units) / scale, number)
}

/// Rounds a result to a multiple of `1 / scale`. Its error must be small relative to the result
/// itself, as a product's is.
#[inline(always)]
pub fn exact_product<V: Vector>(number: V, scale: V) -> V {
    exact(number, number.abs(), scale, number.splat(1.0))
}

/// Returns `a + b`, rounded to a multiple of `1 / scale`. The error is proportional to the larger
/// operand, however small the sum is, so that operand limits the digits kept.
#[inline(always)]
pub fn exact_sum<V: Vector>(a: V, b: V, scale: V) -> V {
    let size = a.abs().greatest(b.abs()).greatest((a + b).abs());
    exact(a + b, size, scale, a.splat(1.0))
}

/// Returns `a % b`. The operands are first scaled to integers if they fit in 15 digits, which makes
/// the result exact.
pub fn exact_remainder(a: f64, b: f64, scale: f64) -> f64 {
    let (a_units, b_units) = (round_whole(a * scale), round_whole(b * scale));
    if a_units.abs().greatest(b_units.abs()) < FIFTEEN_DIGITS {
        return crate::number::remainder(a_units, b_units) / scale;
    }
    let size = a.abs().greatest(b.abs());
    exact(crate::tolerance::remainder(a, b), size, scale, 1.0)
}
