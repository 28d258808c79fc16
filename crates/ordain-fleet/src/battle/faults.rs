//! Collects the run-time faults of formulas over one or more battles, to report them as warnings.

use std::collections::BTreeMap;

use ordain::{Diagnostic, Error};
use ordain_report::counted;

use crate::ability::Computed;
use crate::catalogue::{ActionId, Shipyard};

/// Maps each formula that faulted, keyed by its action and byte offset, to its first fault (a byte
/// range and a message) and its number of faults.
#[derive(Clone, Default)]
pub struct Faults(BTreeMap<(ActionId, usize), (Fault, u64)>);

type Fault = (std::ops::Range<usize>, String);

impl Faults {
    #[cold]
    pub fn add(&mut self, action: ActionId, formula: &Computed, fault: Error) {
        let first = || (formula.place(fault), 0);
        self.0.entry((action, formula.start())).or_insert_with(first).1 += 1;
    }

    pub fn merge(&mut self, later: Self) {
        for (formula, (fault, count)) in later.0 {
            self.0.entry(formula).or_insert((fault, 0)).1 += count;
        }
    }

    pub fn warnings(&self, yard: &Shipyard) -> Vec<Diagnostic> {
        let warning = |(&(action, _), ((span, cause), count)): (_, &(Fault, u64))| {
            let message = format!("{cause}, so the action did nothing {}", counted(*count, "time"));
            yard.locate(
                yard.owner(action).into(),
                span.clone(),
                Diagnostic::warning("fault", message),
            )
        };
        self.0.iter().map(warning).collect()
    }
}
