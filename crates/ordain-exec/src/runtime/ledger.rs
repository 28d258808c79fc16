//! Which statements have used the work of a tick or a call, for the hint at the work limit.

use std::sync::Arc;

use ordain_builtins::Limit;
use ordain_syntax::Span;

use super::{Runner, Stop};
use crate::Map;
use crate::logical::Owner;

/// A run of a statement that uses fewer steps than this counts toward the enclosing statement,
/// which keeps the ledger out of tight loops.
const LEAST_NOTED: u64 = 256;

#[derive(Clone, Default)]
pub struct Ledger {
    entries: Vec<Spending>,
    /// The index in `entries` of each statement, keyed by its declaration's address and its offset.
    places: Map<(usize, u32), usize>,
    /// The total work of all entries.
    noted: u64,
}

/// The work of one statement, excluding nested statements that have entries of their own.
#[derive(Clone)]
pub struct Spending {
    pub owner: Arc<Owner>,
    pub span: Span,
    pub work: u64,
}

impl Ledger {
    #[inline]
    pub fn clear(&mut self) {
        if self.noted > 0 {
            self.entries.clear();
            self.places.clear();
            self.noted = 0;
        }
    }

    /// Returns the statement that has used the most work, or the first such statement on a tie.
    pub fn heaviest(&self) -> Option<&Spending> {
        self.entries.iter().rev().max_by_key(|entry| entry.work)
    }

    #[inline(never)]
    fn note(&mut self, owner: &Arc<Owner>, span: Span, work: u64) {
        let next = self.entries.len();
        let place = *self.places.entry((Arc::as_ptr(owner).addr(), span.start)).or_insert(next);
        if place == next {
            self.entries.push(Spending { owner: owner.clone(), span, work: 0 });
        }
        self.entries[place].work += work;
        self.noted += work;
    }
}

impl Spending {
    /// Returns a hint that names the statement and its percentage of the budget.
    pub fn hint(&self, budget: u64) -> String {
        let Owner { title, file, .. } = &*self.owner;
        let line = file.line_of(self.span.range().start);
        let share = u128::from(self.work) * 100 / u128::from(budget.max(1));
        format!("the statement at {}:{line}, in {title}, used the most: {share}%", file.name())
    }
}

impl Runner<'_> {
    /// Runs a statement, notes its work, and names it in the error if it reaches a limit.
    #[inline(always)]
    pub(super) fn as_statement<T>(
        &mut self,
        owner: &Arc<Owner>,
        span: Span,
        run: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let before = self.unnoted_work();
        let outcome = run(self).map_err(|stop| self.stopped_in(stop, owner, span));
        let work = before.saturating_sub(self.unnoted_work());
        if work >= LEAST_NOTED {
            self.session.ledger.note(owner, span, work);
        }
        outcome
    }

    /// Notes a place that a limit has stopped.
    #[cold]
    pub(super) fn stopped_in(&mut self, stop: Stop, owner: &Owner, span: Span) -> Stop {
        // The evaluators charge in different amounts, so the remainder would depend on which one
        // ran. Set it to zero.
        if stop.limit() == Limit::Work {
            self.session.scratch.meter.exhaust();
        }
        stop.within(&owner.title, &owner.file, span)
    }

    /// Returns the work left plus the work in the ledger. This falls only by work that is in no
    /// entry.
    #[inline]
    fn unnoted_work(&self) -> u64 {
        self.session.scratch.meter.left() + self.session.ledger.noted
    }
}
