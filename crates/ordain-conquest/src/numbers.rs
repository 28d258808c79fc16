//! Reads the numbers of maps and states.

use std::ops::RangeInclusive;

use ordain::Diagnostic;
use ordain_report::{quoted, rounded};

use crate::findings::Findings;
use crate::model::Place;

impl Findings {
    /// Parses `text` as a number in `range`. Otherwise it reports an error, in which `what` names
    /// the value, and returns `None`.
    pub fn number(
        &mut self,
        what: &str,
        text: &str,
        place: &Place,
        range: RangeInclusive<f64>,
    ) -> Option<f64> {
        let number = text.parse::<f64>().ok().filter(|number| range.contains(number));
        if number.is_none() {
            self.add(place, bad_number(what, "a number", text, &range));
        }
        number
    }

    /// Like [`number`](Self::number), but accepts only whole numbers.
    pub fn whole<T: Copy + Into<f64> + TryFrom<i64>>(
        &mut self,
        what: &str,
        text: &str,
        place: &Place,
        range: RangeInclusive<T>,
    ) -> Option<T> {
        let range = (*range.start()).into()..=(*range.end()).into();
        let number = text.parse::<f64>().ok().filter(|n| range.contains(n) && n.fract() == 0.0);
        if number.is_none() {
            self.add(place, bad_number(what, "a whole number", text, &range));
        }
        T::try_from(number? as i64).ok()
    }
}

fn bad_number(what: &str, kind: &str, text: &str, range: &RangeInclusive<f64>) -> Diagnostic {
    let (low, high) = (rounded(*range.start()), rounded(*range.end()));
    let message = format!("{what} must be {kind} from {low} to {high}, but it is {}", quoted(text));
    let error = Diagnostic::error("bad-number", message);
    match text.contains(',') && text.replace([',', '.'], "").parse::<f64>().is_ok() {
        true => error.with_hint("write a fraction with a point, and no mark between thousands"),
        false => error,
    }
}
