//! Arithmetic and comparison.
//!
//! No operation can tell -0 from 0, and stores and text drop the sign, so the evaluators need not
//! agree on it.

use crate::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arith {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    Min,
    Max,
}

impl Arith {
    /// Applies the operator to finite operands. The caller must treat a non-finite result as a
    /// fault.
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => remainder(a, b),
            Self::Pow if b == 2.0 => a * a,
            Self::Pow => libm::pow(a, b),
            Self::Min => {
                if a < b {
                    a
                } else {
                    b
                }
            }
            Self::Max => {
                if a > b {
                    a
                } else {
                    b
                }
            }
        }
    }

    #[inline(always)]
    pub fn checked(self, a: f64, b: f64) -> Result<f64, Cause> {
        let result = self.apply(a, b);
        if result.is_finite() { Ok(result) } else { Err(self.cause(b)) }
    }

    /// Returns the cause of a non-finite result, given the right operand `b`.
    #[cold]
    pub fn cause(self, b: f64) -> Cause {
        if matches!(self, Self::Div | Self::Rem) && b == 0.0 {
            Cause::DivisionByZero
        } else {
            Cause::NotFinite
        }
    }

    /// Returns the steps of work that the operator is charged.
    pub fn cost(self) -> u32 {
        match self {
            // This is the price for operands of very different magnitude, which are several times
            // slower than most.
            Self::Rem => 64,
            Self::Pow => 32,
            _ => 1,
        }
    }
}

/// Returns the floored remainder, which has the sign of `b` and a smaller magnitude than `b`.
#[inline(always)]
pub(crate) fn remainder(a: f64, b: f64) -> f64 {
    let quick = whole_remainder(a, b);
    if !quick.is_nan() {
        return quick;
    }
    let rest = libm::fmod(a, b);
    let rest = if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest };
    if rest == b { 0.0 } else { rest }
}

/// Returns the remainder without branching, or NaN unless both operands are whole and below 2^51.
/// In that range the quotient cannot round up to the next whole number, so the result is exact.
#[inline(always)]
pub fn whole_remainder(a: f64, b: f64) -> f64 {
    if is_small_whole(a) & is_small_whole(b) { a - (a / b).floor() * b } else { f64::NAN }
}

/// Returns a function that computes `whole_remainder(a, b)` without dividing, or `None` unless `b`
/// is whole, positive and below 2^51. Multiplying by the reciprocal misses the quotient by less
/// than 1, so one correction suffices.
#[inline(always)]
pub fn whole_remainder_by(b: f64) -> Option<impl Fn(f64) -> f64 + Copy> {
    let reciprocal = 1.0 / b;
    (is_small_whole(b) && b > 0.0).then_some(
        #[inline(always)]
        move |a: f64| {
            let rest = a - (a * reciprocal).floor() * b;
            let rest = rest + if rest < 0.0 { b } else { 0.0 } - if rest >= b { b } else { 0.0 };
            if is_small_whole(a) { rest } else { f64::NAN }
        },
    )
}

#[inline(always)]
fn is_small_whole(number: f64) -> bool {
    const SMALL: f64 = (1_u64 << 51) as f64;
    (number.abs() < SMALL) & (number.floor() == number)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Compare {
    #[inline(always)]
    pub fn holds<T: PartialOrd + ?Sized>(self, a: &T, b: &T) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => a < b,
            Self::Le => a <= b,
            Self::Gt => a > b,
            Self::Ge => a >= b,
        }
    }
}

/// Returns the shortest text that parses back to the same number. The text is also valid JSON.
pub fn format_number(number: f64) -> String {
    if number == 0.0 {
        "0".into()
    } else if (1e-6..1e21).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

/// Formats a number for people, with at most 15 digits to hide binary rounding error. A whole
/// number below 2^53 has no such error, and keeps all its digits.
pub fn display_number(number: f64) -> String {
    if number.floor() == number && number.abs() < crate::WHOLE_LIMIT {
        return (number as i64).to_string();
    }
    let short = format!("{number:.14e}").parse().ok().filter(|short: &f64| short.is_finite());
    format_number(short.unwrap_or(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_gives_the_remainder_beside_every_multiple() {
        for index in 0..100_000 {
            let whole = |stream| crate::random::nth(stream, index).to_bits();
            let b = (1 + ((whole(1) % (1 << 50)) >> (index % 50))) as f64;
            let multiple = ((whole(2) % (1 << 51)) as f64 / b).floor() * b;
            let by = whole_remainder_by(b).unwrap();
            for a in [multiple, multiple - 1.0, -multiple, 1.0 - multiple] {
                assert_eq!(by(a), remainder(a, b), "{a} % {b}");
            }
        }
    }

    #[test]
    fn remainder_follows_the_divisor_and_stays_below_it() {
        for (a, b, wanted) in [
            (7.0, 3.0, 1.0),
            (-7.0, 3.0, 2.0),
            (7.0, -3.0, -2.0),
            (5.5, 2.0, 1.5),
            (-1e-20, 1.0, 0.0),
            (1e22, 7.0, 4.0),
        ] {
            assert_eq!(Arith::Rem.checked(a, b), Ok(wanted), "{a} % {b}");
        }
        assert_eq!(Arith::Rem.checked(1.0, 0.0), Err(Cause::DivisionByZero));
        assert_eq!(Arith::Rem.checked(0.0, 0.0), Err(Cause::DivisionByZero));
        assert_eq!(Arith::Rem.checked(0.5, 0.0), Err(Cause::DivisionByZero));
    }

    #[test]
    fn numbers_are_short() {
        let shown = [-0.0, 3.0, 0.1, 1e21, 1.5e-7, 123456789012.0].map(format_number);
        assert_eq!(shown, ["0", "3", "0.1", "1e21", "1.5e-7", "123456789012"]);
    }
}
