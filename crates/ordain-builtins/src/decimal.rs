//! Exact decimal arithmetic on doubles.
//!
//! Where the places of a result are known, rounding it to them gives the very double that its
//! digits would be read as. A *scale* is ten to the power of the places.

use crate::{Compare, Vector, round_whole};

/// Higher powers of ten are not doubles.
pub const MOST_KNOWN_PLACES: u8 = 22;

/// Every decimal with fewer units than this has a double of its own.
const FIFTEEN_DIGITS: f64 = 1e15;

/// Ten to the power of up to [`MOST_KNOWN_PLACES`].
#[inline(always)]
pub fn scale_of(places: u8) -> f64 {
    const SCALES: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    SCALES[usize::from(places.min(MOST_KNOWN_PLACES))]
}

/// The places of a whole number, or of a decimal of up to 15 digits.
pub fn places_of(number: f64) -> Option<u8> {
    if number.floor() == number {
        return Some(0);
    }
    (1..=MOST_KNOWN_PLACES)
        .take_while(|&places| number.abs() * scale_of(places) < FIFTEEN_DIGITS)
        .find(|&places| round_whole(number * scale_of(places)) / scale_of(places) == number)
}

/// How many places dividing by this number adds, unless its quotients may go on for ever.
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

/// Rounds a result to its places. Where a number of this `size` has no room for so many, it keeps
/// 15 digits, and at least the places of `least_scale`.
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

/// A result whose error is small beside itself, such as a product.
#[inline(always)]
pub fn exact_product<V: Vector>(number: V, scale: V) -> V {
    exact(number, number.abs(), scale, number.splat(1.0))
}

/// `a + b`. Its error follows the larger of the two, however small the sum is.
#[inline(always)]
pub fn exact_sum<V: Vector>(a: V, b: V, scale: V) -> V {
    let size = a.abs().greatest(b.abs()).greatest((a + b).abs());
    exact(a + b, size, scale, a.splat(1.0))
}

/// `a % b`, taken in whole units.
pub fn exact_remainder(a: f64, b: f64, scale: f64) -> f64 {
    let (a_units, b_units) = (round_whole(a * scale), round_whole(b * scale));
    if a_units.abs().greatest(b_units.abs()) < FIFTEEN_DIGITS {
        return crate::number::remainder(a_units, b_units) / scale;
    }
    let size = a.abs().greatest(b.abs());
    exact(crate::tolerance::remainder(a, b), size, scale, 1.0)
}
