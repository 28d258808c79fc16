//! The formulas that faulted in some battles.

use std::collections::BTreeMap;

use ordain::{Diagnostic, Error};
use ordain_report::counted;

use crate::ability::Computed;
use crate::catalogue::{ActionId, Shipyard};

/// For each formula that faulted: its first fault with its bytes in the ability string, and a count.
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
