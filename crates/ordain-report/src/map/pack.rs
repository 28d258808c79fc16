//! Encodes the data of a page's map compactly. `assets/map-data.js` decodes it.

use super::Atlas;
use crate::pack::words;

/// The bias added to a decimal exponent, which makes the exponent of every `f64` positive.
const POWER_BIAS: i32 = 330;

/// Packs a number into a word, as a sign, a decimal exponent and `digits` significant digits (at
/// most six). A value that is not finite becomes 0, and zero or a subnormal becomes 1.
pub(super) fn number(value: f64, digits: i32) -> u32 {
    if !value.is_normal() {
        return value.is_finite().into();
    }
    let power = libm::log10(value.abs()).floor();
    let leading = (value.abs() / libm::exp10(power) * libm::exp10((digits - 1).into())).round();
    // Rounding can carry into an extra digit: with three digits, 9.996 becomes 1000.
    let whole = 10_u32.pow(digits as u32);
    let (leading, power) = match leading as u32 {
        leading if leading >= whole => (leading / 10, power as i32 + 1),
        leading => (leading, power as i32),
    };
    u32::from(value < 0.0) << 31 | ((power + POWER_BIAS) as u32 * whole + leading)
}

/// Encodes the sea and then each polygon as its cell index, its number of corners, and the corners.
/// Cell indexes and corners are delta-encoded, and the corners' deltas are zigzag-encoded.
pub(super) fn shapes(atlas: &Atlas) -> String {
    let (mut packed, mut previous, mut previous_cell) = (Vec::new(), [0; 2], 0);
    let shapes = atlas.shapes.iter().map(|(cell, polygon)| (*cell, polygon));
    for (cell, polygon) in [(0, &atlas.sea)].into_iter().chain(shapes) {
        packed.extend([cell - previous_cell, polygon.len() as u32]);
        previous_cell = cell;
        for &corner in polygon {
            let steps = [0, 1].map(|axis| i32::from(corner[axis]) - i32::from(previous[axis]));
            packed.extend(steps.map(|step| (step << 1 ^ step >> 31) as u32));
            previous = corner;
        }
    }
    words(&packed)
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn numbers_keep_their_leading_digits() {
        let packed = [1234.0, 0.05, 999.6, 1000.0, 0.0, f64::NAN, f64::MAX].map(|n| number(n, 3));
        assert_eq!(packed, [333_123, 328_500, 333_100, 333_100, 1, 0, 638_180]);
        assert_eq!(number(-1234.0, 6), 1 << 31 | 333_123_400);
    }
}
