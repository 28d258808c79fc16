//! Success rates that are estimated from trials, with their confidence intervals.

use std::fmt;

use ordain_simd::FloatMode;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::words::short_of_the_ends;

/// 95% of a normal distribution lies within this many standard deviations of its mean.
const Z: f64 = 1.959_963_984_540_054;

/// A count of successes out of a number of trials. It displays as a percentage, and serialises as
/// `count`, `trials`, `rate` (null without trials) and the `low` and `high` of its interval.
///
/// ```
/// let wins = ordain_report::Share::new(81, 263);
/// assert_eq!(format!("{wins} ({})", wins.interval_text()), "30.8% (25.5% to 36.6%)");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    count: u64,
    trials: u64,
}

impl Share {
    /// Creates a share of `count` successes in `trials` trials. `count` is capped at `trials`.
    pub fn new(count: u64, trials: u64) -> Self {
        Self { count: count.min(trials), trials }
    }

    /// The number of successes.
    pub fn count(self) -> u64 {
        self.count
    }

    /// The number of trials.
    pub fn trials(self) -> u64 {
        self.trials
    }

    /// Returns the success rate, from 0 to 1. It is 0 if there are no trials.
    pub fn rate(self) -> f64 {
        FloatMode::compute(|| self.count as f64 / self.trials.max(1) as f64)
    }

    /// The lowest and highest rate of Wilson's 95% confidence interval, which stays sound for
    /// few trials and for rates near 0 and 1.
    pub fn interval(self) -> (f64, f64) {
        FloatMode::compute(|| self.wilson_interval())
    }

    fn wilson_interval(self) -> (f64, f64) {
        let (count, trials) = (self.count as f64, self.trials as f64);
        let spread = Z * (count * (1.0 - self.rate()) + Z * Z / 4.0).sqrt();
        let bound = |offset: f64| (count + Z * Z / 2.0 + offset) / (trials + Z * Z);
        // Set the bounds 0 and 1 exactly, as rounding errors would leave them slightly off.
        let low = if self.count == 0 { 0.0 } else { bound(-spread) };
        let high = if self.count == self.trials { 1.0 } else { bound(spread) };
        (low, high)
    }

    /// Formats the [`interval`](Self::interval) for readers, such as `25.5% to 36.6%`.
    pub fn interval_text(self) -> String {
        let _mode = FloatMode::enter();
        let (low, high) = self.interval();
        format!("{:.1}% to {:.1}%", low * 100.0, high * 100.0)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let _mode = FloatMode::enter();
        let usual = format!("{:.1}", self.rate() * 100.0);
        f.pad(&(short_of_the_ends(self.rate(), usual) + "%"))
    }
}

impl Serialize for Share {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (low, high) = self.interval();
        let mut share = serializer.serialize_struct("Share", 5)?;
        share.serialize_field("count", &self.count)?;
        share.serialize_field("trials", &self.trials)?;
        share.serialize_field("rate", &(self.trials > 0).then(|| self.rate()))?;
        share.serialize_field("low", &low)?;
        share.serialize_field("high", &high)?;
        share.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(count: u64, trials: u64, expected: &str) {
        let (low, high) = Share::new(count, trials).interval();
        assert_eq!(format!("{low:.4} {high:.4}"), expected);
    }

    #[test]
    fn the_bounds_are_wilsons() {
        check(81, 263, "0.2553 0.3662");
        check(15, 148, "0.0624 0.1605");
        check(1, 29, "0.0061 0.1718");
    }

    #[test]
    fn its_json_has_no_rate_without_trials() {
        let json = |count, trials| serde_json::to_string(&Share::new(count, trials)).unwrap();
        assert_eq!(json(0, 0), r#"{"count":0,"trials":0,"rate":null,"low":0.0,"high":1.0}"#);
        assert!(json(1, 4).starts_with(r#"{"count":1,"trials":4,"rate":0.25,"low":0.045"#));
    }

    #[test]
    fn a_rare_outcome_is_not_shown_as_never() {
        let shown = [0, 1, 9999, 10_000].map(|count| Share::new(count, 10_000).to_string());
        assert_eq!(shown, ["0.0%", "0.01%", "99.99%", "100.0%"]);
    }

    #[test]
    fn none_and_all_leave_room_on_one_side() {
        check(0, 20, "0.0000 0.1611");
        check(20, 20, "0.8389 1.0000");
        assert_eq!(Share::new(0, 0).interval(), (0.0, 1.0));
        assert_eq!(Share::new(0, 0).rate(), 0.0);
    }
}
