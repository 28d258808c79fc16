//! Tooltips: the little of an explanation that a player should see.

use std::fmt;

use ordain_builtins::{WHOLE_LIMIT, display_number};
use ordain_syntax::printable;

use super::{StatLine, Term};
use crate::Map;
use crate::value::Value;

/// A stat is shown with this many digits, or with `FEWEST_PLACES` decimal places if that is more.
const DIGITS: i32 = 6;
const FEWEST_PLACES: i32 = 2;
/// A number keeps this many decimal digits exactly.
const EXACT_DIGITS: i32 = 15;

/// A value as a player should see it: a condition with the reasons why it fails, or a stat with its
/// lines.
///
/// A failed condition displays as its reasons, one to a line. Anything else displays as its value,
/// with a stat's lines below it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tooltip {
    /// The value. That of a stat is rounded to six digits, or to two decimal places if that is finer.
    pub value: Value,
    /// Why a condition fails. A condition with no reasons gives its own text. Empty if it holds.
    pub reasons: Vec<String>,
    /// A stat's lines, one for each title, without those that change nothing. They are rounded so
    /// that on paper they add up to exactly `value`.
    pub lines: Vec<TooltipLine>,
    shown: String,
}

/// What all the lines of a stat with one title add to it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct TooltipLine {
    /// The title of the modifier or the item, or else its name; or "base", or "range and rounding".
    pub title: String,
    /// How much the lines add to the stat's value.
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::value::as_value"))]
    pub change: f64,
}

impl Tooltip {
    pub(crate) fn of_value(value: Value, shown: String) -> Self {
        Self { value, reasons: Vec::new(), lines: Vec::new(), shown }
    }

    pub(crate) fn of_failure(reasons: Vec<String>) -> Self {
        Self { reasons, ..Self::of_value(false.into(), "false".into()) }
    }

    pub(crate) fn of_stat(value: f64, all: &[StatLine]) -> Self {
        let (mut lines, mut places) = (Vec::<TooltipLine>::new(), Map::default());
        for line in all {
            // A modifier that is called "base" is still not the base.
            let own_term = Some(line.term).filter(|term| matches!(term, Term::Base | Term::Limit));
            let key = (own_term.map(|term| term as u8), line.heading());
            let place = *places.entry(key).or_insert(lines.len());
            match lines.get_mut(place) {
                Some(earlier) => earlier.change += line.change,
                None => lines.push(TooltipLine { title: key.1.into(), change: line.change }),
            }
        }
        let value = round_together(value, &mut lines);
        lines.retain(|line| line.change != 0.0);
        Self { lines, ..Self::of_value(value.into(), display_number(value)) }
    }
}

/// Rounds a value and its lines to one decimal place, and returns the value. The lines that lose
/// the most by rounding make up the difference in the sum.
fn round_together(value: f64, lines: &mut [TooltipLine]) -> f64 {
    let largest = lines.iter().fold(value.abs(), |most, line| most.max(line.change.abs()));
    if !largest.is_finite() {
        return value;
    }
    let wanted = DIGITS - 1 - scientific(if value == 0.0 { largest } else { value }).1;
    let exact = EXACT_DIGITS - 1 - scientific(largest).1;
    let places =
        wanted.max(FEWEST_PLACES).min(if largest < WHOLE_LIMIT { exact.max(0) } else { exact });
    let mut units: Vec<_> = lines.iter().map(|line| shifted(line.change, places)).collect();
    let total = shifted(value, places).round();
    let gap = total as i128 - units.iter().map(|own| own.round() as i128).sum::<i128>();
    let mut order: Vec<_> = (0..units.len()).filter(|&line| units[line] != 0.0).collect();
    let loss = |line: usize| (units[line] - units[line].round()) * gap.signum() as f64;
    order.sort_by(|&a, &b| loss(b).total_cmp(&loss(a)));
    units.iter_mut().for_each(|own| *own = own.round());
    for (rank, &line) in (0..).zip(&order) {
        let count = order.len() as i128;
        let share = gap.abs() / count + i128::from(rank < gap.abs() % count);
        units[line] += (share * gap.signum()) as f64;
    }
    lines.iter_mut().zip(units).for_each(|(line, own)| line.change = shifted(own, -places));
    shifted(total, -places)
}

/// Returns the digits of a number and its power of ten.
fn scientific(number: f64) -> (String, i32) {
    let text = format!("{number:e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), power.parse().unwrap_or(0))
}

/// Moves the decimal point to the right. Unlike a multiplication, that keeps the digits.
fn shifted(number: f64, places: i32) -> f64 {
    let (digits, power) = scientific(number);
    format!("{digits}e{}", power + places).parse().unwrap_or(number) + 0.0
}

impl fmt::Display for TooltipLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.change < 0.0 { "" } else { "+" };
        write!(f, "{sign}{} {}", display_number(self.change), printable(&self.title))
    }
}

impl fmt::Display for Tooltip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, others) = self.reasons.split_first().unwrap_or((&self.shown, &[]));
        f.write_str(&printable(first))?;
        others.iter().try_for_each(|reason| write!(f, "\n{}", printable(reason)))?;
        self.lines.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}
