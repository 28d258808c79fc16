//! The exact decimals that `mod` multiplies by.

use std::fmt;

use crate::limits::MOST_POINTS;

/// With this many digits, a product with any AP or LP fits 128 bits.
const MOST_DIGITS: usize = 28;

/// A word processor turns the first into the others.
const MINUS: [char; 3] = ['-', '–', '−'];

/// A decimal number. As a double, 100 times 0.29 would round down to 28.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Factor {
    numerator: i128,
    /// A power of ten.
    denominator: i128,
}

impl Factor {
    pub const ONE: Self = Self { numerator: 1, denominator: 1 };

    /// Reads digits with an optional sign and point, unless there are too many.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix(MINUS).or(text.strip_prefix('+')).unwrap_or(text);
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if whole.len() + fraction.len() == 0 {
            return None;
        }
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        if whole.len() + fraction.len() > MOST_DIGITS {
            return None;
        }
        let append = |sum: i128, digit: char| Some(sum * 10 + i128::from(digit.to_digit(10)?));
        let size = whole.chars().chain(fraction.chars()).try_fold(0, append)?;
        Some(Self {
            numerator: if text.starts_with(MINUS) { -size } else { size },
            denominator: 10_i128.pow(fraction.len() as u32),
        })
    }

    /// The decimal that a formula's result is shown as, so that `{0.29}` means what `0.29` does.
    pub fn shown_as(value: f64) -> Self {
        let most = f64::from(MOST_POINTS);
        let value = value.clamp(-most, most);
        if value == value.trunc() {
            return Self { numerator: value as i128, denominator: 1 };
        }
        // Only a factor that takes every product below 1 has too many digits.
        let tiny = Self { numerator: value.signum() as i128, denominator: 10_i128.pow(12) };
        Self::parse(&value.to_string()).unwrap_or(tiny)
    }

    /// The number, if it is whole and smaller than the count `all`.
    pub fn whole(self) -> Option<i64> {
        let most = i128::from(super::ALL - 1);
        (self.denominator == 1).then(|| self.numerator.clamp(-most, most) as i64)
    }

    /// The product, rounded down.
    #[inline]
    pub fn times(self, value: i32) -> i64 {
        // Dividing is slow, and several times slower in 128 bits.
        match (i32::try_from(self.numerator), i64::try_from(self.denominator)) {
            (Ok(above), Ok(1)) => i64::from(above) * i64::from(value),
            (Ok(above), Ok(below)) => (i64::from(above) * i64::from(value)).div_euclid(below),
            _ => {
                let product = (self.numerator * i128::from(value)).div_euclid(self.denominator);
                product.clamp(i64::MIN.into(), i64::MAX.into()) as i64
            }
        }
    }

    pub fn is_below_one(self) -> bool {
        self.numerator < self.denominator
    }
}

impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, sign) = (self.numerator.abs(), if self.numerator < 0 { "-" } else { "" });
        write!(f, "{sign}{}", size / self.denominator)?;
        match self.denominator.ilog10() as usize {
            0 => Ok(()),
            places => write!(f, ".{:0places$}", size % self.denominator),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_exact_and_round_down() {
        let times = |text, value| Factor::parse(text).unwrap().times(value);
        assert_eq!(times("0.29", 100), 29);
        assert_eq!(times(".5", 3), 1);
        assert_eq!(times("-0.5", 3), -2);
        assert_eq!(times("0.9999999999999999999999999999", MOST_POINTS), 999_999_999);
        assert_eq!(times("9999999999999999999999999999", MOST_POINTS), i64::MAX);
        assert_eq!(Factor::shown_as(0.29).times(100), 29);
        assert_eq!([1e-300, -1e-300].map(|tiny| Factor::shown_as(tiny).times(9)), [0, -1]);
    }

    #[test]
    fn only_plain_decimals_are_read() {
        for text in ["", ".", "-", "1e3", "1.2.3", "--1", "1 000", "NaN", "٣", &"1".repeat(29)] {
            assert_eq!(Factor::parse(text), None, "{text}");
        }
        let shown = ["+02.50", "–0.05", "3.", "0"].map(|t| Factor::parse(t).unwrap().to_string());
        assert_eq!(shown, ["2.5", "-0.05", "3", "0"]);
    }
}
