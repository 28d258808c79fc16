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
    /// Returns the side with the higher score, or `None` for a draw.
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

    /// Returns the manpower that the enemy lost, minus the manpower that `side` lost.
    pub fn score(&self, side: Side) -> i64 {
        self.tally.score(side)
    }

    /// Returns the name and count of each type that `side` has left after `evolve`, in the order of
    /// the catalogue.
    pub fn survivors(&self, side: Side) -> impl Iterator<Item = (&str, u64)> {
        self.named(&self.tally.survivors[side as usize])
    }

    /// Returns the name and count of each type that `side` lost, in the order of the catalogue. A
    /// starting ship is lost unless it ends the battle alive and on its own side.
    pub fn lost(&self, side: Side) -> impl Iterator<Item = (&str, u64)> {
        self.named(&self.tally.lost[side as usize])
    }

    /// Returns every shot that hit. There are none unless the battle was
    /// [traced](crate::Battle::trace).
    pub fn shots(&self) -> impl Iterator<Item = Shot> {
        self.log.trace.iter().flat_map(Trace::shots)
    }

    pub(crate) fn is_traced(&self) -> bool {
        self.log.trace.is_some()
    }

    /// Returns an English report of the battle.
    pub fn report(&self) -> Report {
        Report::of(self)
    }

    /// Returns a warning for each `{formula}` that faulted, for example by dividing by zero.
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
