//! The range of an axis and its round ticks.

use crate::number::{self, Decimal};

/// The target number of intervals between ticks. An axis has at most two more than this.
const INTERVALS: f64 = 5.0;

/// Values whose range is below this fraction of their magnitude are drawn as a constant, because an
/// `f64` has too few digits left to put ticks between them.
const MIN_RELATIVE_SPAN: f64 = 1e-14;

/// Values whose range is below this are drawn as a constant, because the step between ticks would
/// be subnormal and lose digits.
const MIN_SPAN: f64 = 1e-306;

pub(super) struct Axis {
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<Tick>,
}

pub(super) struct Tick {
    pub value: f64,
    pub label: String,
}

/// The range of values that an axis must cover.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: f64,
    pub max: f64,
    /// Whether all values are integers, in which case the axis gets no fractional ticks.
    whole: bool,
}

impl Extent {
    pub fn of(finite_values: impl Iterator<Item = f64>) -> Option<Self> {
        finite_values.map(|v| Self { min: v, max: v, whole: v.fract() == 0.0 }).reduce(|a, b| {
            Self { min: a.min.min(b.min), max: a.max.max(b.max), whole: a.whole && b.whole }
        })
    }

    /// Whether every value is 0 or 1.
    pub fn is_binary(self) -> bool {
        self.whole && self.min >= 0.0 && self.max <= 1.0
    }

    fn is_flat(self) -> bool {
        self.max - self.min < (self.max.abs() * MIN_RELATIVE_SPAN).max(MIN_SPAN)
    }

    /// Returns the tick values, from the last that is not above `min` to the first that is not
    /// below `max`. Their step is 1, 2 or 5 times a power of ten.
    fn round_values(self) -> Vec<f64> {
        let rough = self.max / INTERVALS - self.min / INTERVALS;
        let rough = if self.whole { rough.max(1.0) } else { rough };
        let power = Decimal::of(rough).power;
        // Parsing gives the `f64` nearest to 0.3, which multiplying 3 by 0.1 does not.
        let scaled = |digits: i64| format!("{digits}e{power}").parse().unwrap_or(0.0);
        let step = [1, 2, 5].into_iter().find(|&step| scaled(step) >= rough * 0.9).unwrap_or(10);
        let index = |value: f64| (value / scaled(step)) as i64;
        // The divisions may round either way, so generate extra ticks at both ends and trim them.
        let wide: Vec<f64> =
            (index(self.min) - 2..=index(self.max) + 2).map(|at| scaled(at * step)).collect();
        let first = wide.iter().rposition(|&value| value <= self.min).unwrap_or(0);
        let last = wide.iter().position(|&value| value >= self.max).unwrap_or(wide.len() - 1);
        wide[first..=last].iter().copied().filter(|value| value.is_finite()).collect()
    }
}

impl Axis {
    /// Returns an axis that spans exactly the range of the values.
    pub fn tight(extent: Extent) -> Self {
        let Extent { min, max, .. } = extent;
        let mut values = if extent.is_flat() { vec![min] } else { extent.round_values() };
        values.retain(|value| (min..=max).contains(value));
        Self::new(min, max, &values)
    }

    /// Returns an axis that extends to the next tick at each end. If the values are constant, the
    /// axis includes zero.
    pub fn rounded(mut extent: Extent) -> Self {
        if extent.is_binary() {
            (extent.min, extent.max) = (0.0, 1.0);
        } else if extent.is_flat() {
            let far = (extent.max * 1.25).clamp(f64::MIN, f64::MAX);
            (extent.min, extent.max) = (extent.min.min(far).min(0.0), far.max(0.0));
            if extent.is_flat() {
                extent.max += MIN_SPAN;
            }
        }
        let values = extent.round_values();
        let low = values.iter().copied().fold(extent.min, f64::min);
        let high = values.iter().copied().fold(extent.max, f64::max);
        Self::new(low, high, &values)
    }

    fn new(low: f64, high: f64, values: &[f64]) -> Self {
        let labelled = values.iter().zip(number::tick_labels(values));
        Self { low, high, ticks: labelled.map(|(&value, label)| Tick { value, label }).collect() }
    }

    /// Returns the position of `value` on the axis, from 0 at the low end to 1 at the high end.
    pub fn share(&self, value: f64) -> f64 {
        if self.low == self.high {
            return 0.5;
        }
        let scale = if (self.high - self.low).is_finite() { 1.0 } else { 0.5 };
        (value * scale - self.low * scale) / (self.high * scale - self.low * scale)
    }

    /// The length of the longest label, in characters.
    pub fn label_width(&self) -> usize {
        self.ticks.iter().map(|tick| tick.label.chars().count()).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(make: fn(Extent) -> Axis, values: &[f64], expected: &str) {
        let axis = make(Extent::of(values.iter().copied()).unwrap());
        let labels: Vec<_> = axis.ticks.into_iter().map(|tick| tick.label).collect();
        assert_eq!(labels.join(" "), expected);
    }

    #[test]
    fn ticks_are_round() {
        check(Axis::rounded, &[0.1, 0.55], "0.1 0.2 0.3 0.4 0.5 0.6");
        check(Axis::rounded, &[-3.0, 17.0], "−5 0 5 10 15 20");
        check(Axis::rounded, &[0.0, 18_000.0], "0 5k 10k 15k 20k");
        check(Axis::rounded, &[7e5, 1.3e6], "600k 800k 1M 1.2M 1.4M");
        check(Axis::rounded, &[1e6, 1e6 + 2.0], "1,000,000 1,000,001 1,000,002");
        check(Axis::rounded, &[1e-9, 3e-9], "1e-9 1.5e-9 2e-9 2.5e-9 3e-9");
        check(Axis::rounded, &[f64::MIN, f64::MAX], "−1e308 0 1e308");
        check(Axis::tight, &[1.0, 365.0], "100 200 300");
    }

    #[test]
    fn constants_and_bools() {
        check(Axis::rounded, &[0.0], "0 1");
        check(Axis::rounded, &[0.0, 1.0], "0 1");
        check(Axis::rounded, &[-40.0], "−50 −40 −30 −20 −10 0");
        check(Axis::rounded, &[0.3, 0.1 + 0.2], "0 0.1 0.2 0.3 0.4");
        check(Axis::tight, &[7.0], "7");
    }

    #[test]
    fn any_finite_values_fit_between_a_few_distinct_ticks() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let bits = random.u64(..) >> (random.u32(..2) * random.u32(..64));
            let near = bits ^ (random.u64(..) >> random.u32(..64));
            let sign = if random.bool() { 1.0 } else { -1.0 };
            let values = [bits, near].map(|bits| sign * f64::from_bits(bits));
            if values.iter().any(|value| !value.is_finite()) {
                continue;
            }
            let extent = Extent::of(values.into_iter()).unwrap();
            for axis in [Axis::tight(extent), Axis::rounded(extent)] {
                assert!((1..=8).contains(&axis.ticks.len()), "{values:?}");
                assert!(axis.ticks.windows(2).all(|t| t[0].label != t[1].label), "{values:?}");
                assert!(values.iter().all(|&v| (0.0..=1.0).contains(&axis.share(v))), "{values:?}");
            }
        }
    }
}
