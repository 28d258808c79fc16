//! Formats numbers for readers. The code works on decimal digits, so every machine rounds alike.

use std::ops::Range;

/// The powers of ten that are written out; the rest take an exponent.
const PLAIN_POWERS: Range<i32> = -4..15;

/// Suffixes such as `k` start at 10,000, so that a year such as 1836 is not abbreviated.
const FIRST_COMPACT_POWER: i32 = 4;

/// With more decimals than this a suffix hinders: `1,000,200` reads better than `1.0002M`.
const MAX_COMPACT_DECIMALS: usize = 2;

/// The significant digits that `compact` keeps.
const SIGNIFICANT_DIGITS: usize = 3;

/// The significant digits that `rounded` keeps, for numbers in tables.
const TABLE_DIGITS: usize = 4;

/// The smallest magnitude that [`abridged`] writes with a suffix.
const FIRST_ABRIDGED: f64 = 1e6;

/// The digits of a number's magnitude, and the power of ten of the first: 1250 is `125` and 3.
pub(crate) struct Decimal {
    digits: String,
    pub power: i32,
}

impl Decimal {
    /// Returns the shortest decimal that round-trips to the magnitude of the finite `value`.
    pub fn of(value: f64) -> Self {
        Self::parse(&format!("{:e}", value.abs()))
    }

    fn rounded(value: f64, digits: usize) -> Self {
        Self::parse(&format!("{:.*e}", digits - 1, value.abs()))
    }

    fn parse(scientific: &str) -> Self {
        let (mantissa, power) = scientific.split_once('e').unwrap_or_default();
        let digits = mantissa.replace('.', "").trim_end_matches('0').to_owned();
        Self { digits, power: power.parse().unwrap_or(0) }
    }

    /// Writes the number in units of ten to the power `unit`.
    fn in_units(&self, unit: i32) -> String {
        let Ok(last_whole) = usize::try_from(self.power - unit) else {
            let zeros = "0".repeat((unit - self.power - 1) as usize);
            return format!("0.{zeros}{}", self.digits);
        };
        let mut text = String::new();
        let mut digits = self.digits.chars();
        for place in (0..=last_whole).rev() {
            text.push(digits.next().unwrap_or('0'));
            if place > 0 && place % 3 == 0 {
                text.push(',');
            }
        }
        match digits.as_str() {
            "" => text,
            fraction => format!("{text}.{fraction}"),
        }
    }

    fn full(&self) -> String {
        if PLAIN_POWERS.contains(&self.power) {
            self.in_units(0)
        } else {
            format!("{}e{}", self.in_units(self.power), self.power)
        }
    }

    fn with_suffix(&self) -> Option<String> {
        let thousands = (self.power >= FIRST_COMPACT_POWER).then_some(self.power / 3)?;
        let suffix = ["k", "M", "B", "T"].get(thousands as usize - 1)?;
        let number = self.in_units(thousands * 3);
        let decimals = number.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        (decimals <= MAX_COMPACT_DECIMALS).then(|| number + suffix)
    }
}

fn signed(value: f64, magnitude: String) -> String {
    if value < 0.0 { format!("−{magnitude}") } else { magnitude }
}

/// Formats a number with all its digits, such as `1,234,567.5`.
pub(crate) fn exact(value: f64) -> String {
    signed(value, Decimal::of(value).full())
}

/// Formats a number with three significant digits and a suffix, such as `1.23M`. A number that is
/// too small for a suffix keeps all its integer digits.
pub(crate) fn compact(value: f64) -> String {
    let shortest = Decimal::of(value);
    let whole_digits = match shortest.power {
        power @ 0..FIRST_COMPACT_POWER => power as usize + 1,
        _ => 0,
    };
    let rounded = Decimal::rounded(value, SIGNIFICANT_DIGITS.max(whole_digits));
    signed(value, rounded.with_suffix().unwrap_or_else(|| rounded.full()))
}

/// Formats a number in ASCII for a table or a terminal, with four significant digits or all its
/// integer digits, whichever is more. Commas start at 10,000, so that years have none.
///
/// ```
/// assert_eq!([-0.123456, 1836.2, 1234567.8].map(ordain_report::rounded), ["-0.1235", "1836", "1,234,568"]);
/// ```
pub fn rounded(value: f64) -> String {
    if !value.is_finite() {
        return value.to_string();
    }
    let power = Decimal::of(value).power;
    let whole_digits = if (0..PLAIN_POWERS.end).contains(&power) { power as usize + 1 } else { 0 };
    let rounded = Decimal::rounded(value, TABLE_DIGITS.max(whole_digits));
    let text = signed(value, rounded.full()).replace('−', "-");
    if rounded.power < FIRST_COMPACT_POWER { text.replace(',', "") } else { text }
}

/// Formats a number like [`rounded`], but abbreviates millions and above, such as `1.23M`.
pub fn abridged(value: f64) -> String {
    if value.is_finite() && value.abs() >= FIRST_ABRIDGED {
        compact(value).replace('−', "-")
    } else {
        rounded(value)
    }
}

/// Formats the tick labels of one axis, without losing digits. Suffixes such as `k` are used only
/// if every label of 10,000 or more can take one.
pub(crate) fn tick_labels(values: &[f64]) -> Vec<String> {
    let decimals: Vec<_> = values.iter().map(|&value| Decimal::of(value)).collect();
    let mut large = decimals.iter().filter(|decimal| decimal.power >= FIRST_COMPACT_POWER);
    let use_suffixes = large.clone().next().is_some() && large.all(|d| d.with_suffix().is_some());
    let label = |decimal: &Decimal| match decimal.with_suffix() {
        Some(text) if use_suffixes => text,
        // Beside `10k`, `5k` looks better than `5,000`.
        None if use_suffixes && decimal.power == 3 => decimal.in_units(3) + "k",
        _ => decimal.full(),
    };
    values.iter().zip(&decimals).map(|(&value, decimal)| signed(value, label(decimal))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(value: f64, expected_compact: &str, expected_exact: &str) {
        assert_eq!((&*compact(value), &*exact(value)), (expected_compact, expected_exact));
    }

    #[test]
    fn ordinary_numbers() {
        check(0.0, "0", "0");
        check(-0.0, "0", "0");
        check(0.012345, "0.0123", "0.012345");
        check(-12.345678, "−12.3", "−12.345678");
        check(1836.0, "1,836", "1,836");
        check(1_234_567.5, "1.23M", "1,234,567.5");
    }

    #[test]
    fn rounding_carries_into_the_next_unit() {
        check(9999.0, "9,999", "9,999");
        check(9999.9, "10k", "9,999.9");
        check(999_999.0, "1M", "999,999");
        check(999.9e12, "1e15", "999,900,000,000,000");
    }

    #[test]
    fn numbers_for_tables() {
        let values = [-0.0, 9999.4, 9999.6, -1_234_567.8, 0.000012345678, f64::MAX, f64::INFINITY];
        assert_eq!(
            values.map(rounded).join(" "),
            "0 9999 10,000 -1,234,568 1.235e-5 1.798e308 inf"
        );
        assert_eq!(values.map(abridged).join(" "), "0 9999 10,000 -1.23M 1.235e-5 1.8e308 inf");
    }

    #[test]
    fn extremes_take_an_exponent() {
        check(0.0001, "0.0001", "0.0001");
        check(0.000099, "9.9e-5", "9.9e-5");
        check(f64::MIN, "−1.8e308", "−1.7976931348623157e308");
    }
}
