//! How a battle ended.

use std::fmt;

use ordain::Diagnostic;

use super::log::Log;
use super::tally::Tally;
use super::trace::{Shot, Trace};
use super::{Report, Side};
use crate::Fleet;

/// The result of [`Battle::fight`](crate::Battle::fight).
#[derive(Clone)]
pub struct Outcome {
    pub(super) fleets: [Fleet; 2],
    pub(super) first: Side,
    pub(super) retreated: bool,
    pub(super) tally: Tally,
    pub(super) log: Log,
}

impl Outcome {
    /// The side with the higher score, or none for a draw.
    pub fn winner(&self) -> Option<Side> {
        self.tally.winner()
    }

    /// The side that began each phase.
    pub fn first(&self) -> Side {
        self.first
    }

    /// Whether a `retreat` ended the battle.
    pub fn retreated(&self) -> bool {
        self.retreated
    }

    /// The manpower that the other side lost, less what this side lost.
    pub fn score(&self, side: Side) -> i64 {
        self.tally.score(side)
    }

    /// Each type that a side ends with and how many, after `evolve`, in the order of the catalogue.
    pub fn survivors(&self, side: Side) -> impl Iterator<Item = (&str, u64)> {
        self.named(&self.tally.survivors[side as usize])
    }

    /// The same for the ships that a side brought and that did not end alive on it.
    pub fn lost(&self, side: Side) -> impl Iterator<Item = (&str, u64)> {
        self.named(&self.tally.lost[side as usize])
    }

    /// Every `f` that hit, if the battle was [traced](crate::Battle::trace).
    pub fn shots(&self) -> impl Iterator<Item = Shot> {
        self.log.trace.iter().flat_map(Trace::shots)
    }

    pub(crate) fn is_traced(&self) -> bool {
        self.log.trace.is_some()
    }

    /// What happened, in words.
    pub fn report(&self) -> Report {
        Report::of(self)
    }

    /// A warning for each `{formula}` that faulted.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.log.faults.warnings(&self.fleets[0].catalogue.0)
    }

    fn named<'a>(&'a self, counts: &'a [u64]) -> impl Iterator<Item = (&'a str, u64)> {
        let names = self.fleets[0].catalogue.0.names.all();
        names.zip(counts.iter().copied()).filter(|&(_, count)| count > 0)
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.report().lines()).finish()
    }
}
