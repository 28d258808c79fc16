//! Gathers what is wrong with one file.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use ordain::{Diagnostic, Error, Source, nearest};
use ordain_report::rounded;

use crate::model::Place;

/// Of errors, and of warnings. Nobody reads more, and each one costs time to place and to show.
const MOST_SHOWN: usize = 1000;

/// A spelling hint searches every name, so this many comparisons are allowed in all.
const SPELLING_BUDGET: usize = 500_000;

pub struct Findings {
    pub source: Source,
    found: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
    /// For each code, the parts of the file in which that warning is silenced, by their starts.
    allowed: HashMap<String, Vec<Place>>,
    spelling_budget: usize,
}

impl Findings {
    pub fn new(source: &Source) -> Self {
        Self {
            source: source.clone(),
            found: Vec::new(),
            errors: 0,
            warnings: 0,
            allowed: HashMap::default(),
            spelling_budget: SPELLING_BUDGET,
        }
    }

    pub fn add(&mut self, place: &Place, diagnostic: Diagnostic) {
        if !diagnostic.is_error() && self.is_allowed(diagnostic.code(), place.start) {
            return;
        }
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= MOST_SHOWN {
            self.found.push(diagnostic.at(&self.source, place.clone()));
        }
    }

    pub fn error(&mut self, place: &Place, code: &'static str, message: impl Into<String>) {
        self.add(place, Diagnostic::error(code, message));
    }

    pub fn warning(&mut self, place: &Place, code: &'static str, message: impl Into<String>) {
        self.add(place, Diagnostic::warning(code, message));
    }

    /// Reports something that also stands at `first`.
    pub fn repeated(&mut self, place: &Place, first: &Place, diagnostic: Diagnostic) {
        self.add(place, diagnostic.with_related(&self.source, first.clone(), "the first is here"));
    }

    pub fn allow(&mut self, mut allowances: Vec<(&str, Place)>) {
        allowances.sort_by_key(|(_, place)| place.start);
        for (code, place) in allowances {
            let places = self.allowed.entry(code.into()).or_default();
            // Elements nest, so one that starts inside the last also ends inside it.
            if places.last().is_none_or(|last| last.end <= place.start) {
                places.push(place);
            }
        }
    }

    fn is_allowed(&self, code: &str, at: usize) -> bool {
        let places = self.allowed.get(code).map_or(&[][..], Vec::as_slice);
        places.get(places.partition_point(|place| place.end <= at)).is_some_and(|p| p.start <= at)
    }

    pub fn nearest<'a>(
        &mut self,
        name: &str,
        candidates: impl ExactSizeIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        // Comparing costs the product of the lengths.
        let cost = candidates.len() * (1 + name.len() * name.len() / 256);
        self.spelling_budget = self.spelling_budget.checked_sub(cost)?;
        nearest(name, candidates)
    }

    /// The number that `text` spells, if it lies in `range`. `what` names it in an error.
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

    /// As [`number`](Self::number), with no fraction.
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

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// The warnings, or everything if there is an error; in the order of the file.
    pub fn finish(mut self) -> Result<Vec<Diagnostic>, Error> {
        self.found.sort_by_key(|found| found.range().map(|range| range.start));
        let hidden = self.errors + self.warnings - self.found.len();
        if hidden > 0 {
            let message = format!("{} more findings are not shown", rounded(hidden as f64));
            self.found.push(Diagnostic::warning("limit", message).in_file(self.source.name()));
        }
        if self.has_errors() { Err(self.found.into()) } else { Ok(self.found) }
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

/// A user's text as a message shows it.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        _ if text.is_empty() => "empty".into(),
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// Such as "`a`, `b` and `c`", with only the first few of many.
pub fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const MOST: usize = 6;
    let more = names.len().saturating_sub(MOST);
    let mut names: Vec<_> = names.take(MOST).map(quoted).collect();
    let last = if more > 0 { format!("{more} more") } else { names.pop().unwrap_or_default() };
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}
