//! Exact decimal numbers, by which the `mod` action multiplies AP and LP.

use std::fmt;

use crate::limits::MOST_POINTS;

/// The most digits in a factor, so that its product with any AP or LP fits in an `i128`.
const MOST_DIGITS: usize = 28;

/// The accepted minus signs. Word processors turn `-` into the other two.
const MINUS: [char; 3] = ['-', '–', '−'];

/// An exact decimal number. An `f64` would not do, as 100 times 0.29 would round down to 28.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Factor {
    numerator: i128,
    /// A power of ten.
    denominator: i128,
}

impl Factor {
    pub const ONE: Self = Self { numerator: 1, denominator: 1 };

    /// Parses digits with an optional sign and decimal point. Returns `None` for any other text, or
    /// if there are too many digits.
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

    /// Converts a formula's result to the decimal that it prints as, so that `{0.29}` equals
    /// `0.29`.
    pub fn shown_as(value: f64) -> Self {
        let most = f64::from(MOST_POINTS);
        let value = value.clamp(-most, most);
        if value == value.trunc() {
            return Self { numerator: value as i128, denominator: 1 };
        }
        // Parsing fails only for a factor so small that every product is below 1 in magnitude. Any
        // other tiny factor of the same sign rounds to the same results.
        let tiny = Self { numerator: value.signum() as i128, denominator: 10_i128.pow(12) };
        Self::parse(&value.to_string()).unwrap_or(tiny)
    }

    /// Returns the number as an integer, clamped to below `ALL`, or `None` if it has a fraction.
    pub fn whole(self) -> Option<i64> {
        let most = i128::from(super::ALL - 1);
        (self.denominator == 1).then(|| self.numerator.clamp(-most, most) as i64)
    }

    /// Returns `value` times this factor, rounded down.
    #[inline]
    pub fn times(self, value: i32) -> i64 {
        // Division is slow, and several times slower in 128 bits, so the common cases avoid it.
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
