//! Simulates one battle, from lining up the ships to the outcome.

mod actions;
mod counted;
mod course;
mod deck;
mod faults;
mod field;
mod line;
mod log;
mod meter;
mod outcome;
mod places;
mod report;
mod ship;
mod tally;
mod trace;
mod volley;

use std::fmt;
use std::sync::Arc;

use ordain::{Diagnostic, Error, FloatGuard, Random};
use ordain_report::{grouped, quoted};

use course::Fight;
pub(crate) use faults::Faults;
use log::Log;
pub use outcome::Outcome;
pub use report::Report;
pub(crate) use tally::Tally;
pub use trace::Shot;

use crate::Fleet;
use crate::limits::MOST_SHIPS;

/// One of the two parties to a battle. It displays as `attacker` or `defender`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The attacking side, whose ships are labelled A in a trace.
    Attacker,
    /// The defending side, whose ships are labelled B in a trace.
    Defender,
}

impl Side {
    /// The attacker, then the defender.
    pub const BOTH: [Self; 2] = [Self::Attacker, Self::Defender];

    /// Returns the opposing side.
    #[inline]
    #[must_use]
    pub fn other(self) -> Self {
        match self {
            Self::Attacker => Self::Defender,
            Self::Defender => Self::Attacker,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Attacker { "attacker" } else { "defender" })
    }
}

/// Two fleets and the settings for a battle between them. The same fleets and settings always
/// produce the same result.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Battle<'a> {
    pub(crate) fleets: [&'a Fleet; 2],
    pub(crate) seed: u64,
    pub(crate) threads: usize,
    first: Option<Side>,
    shuffles: bool,
    traces: bool,
}

/// The part of a battle's outcome that odds and tournaments need.
pub(crate) struct Sample {
    pub tally: Tally,
    pub faults: Faults,
    pub retreated: bool,
    pub has_harmed: [bool; 2],
    /// Whether the battle drew any random number after the ships had lined up.
    pub drew: bool,
}

impl<'a> Battle<'a> {
    /// Creates a battle with the default settings. Both fleets must come from the same catalogue.
    pub fn new(attacker: &'a Fleet, defender: &'a Fleet) -> Self {
        let fleets = [attacker, defender];
        Self { fleets, seed: 0, threads: 0, first: None, shuffles: true, traces: false }
    }

    /// Sets the random seed, which is 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the side that begins each phase. By default the side is chosen at random.
    pub fn first(self, side: impl Into<Option<Side>>) -> Self {
        Self { first: side.into(), ..self }
    }

    /// Sets whether ships are shuffled. With `false`, the ships of each class keep the order of
    /// their fleet, and the `shuffle` action does nothing.
    pub fn shuffle(self, shuffles: bool) -> Self {
        Self { shuffles, ..self }
    }

    /// Sets whether the outcome records every [shot](Outcome::shots). By default it does not.
    pub fn trace(self, traces: bool) -> Self {
        Self { traces, ..self }
    }

    /// Sets the number of threads for [`odds`](Self::odds). The default, 0, uses rayon's global
    /// pool.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Fights the battle. It fails with the code `limit` if it would take too many ships,
    /// triggered actions or steps of work.
    pub fn fight(&self) -> Result<Outcome, Error> {
        let _mode = FloatGuard::enter();
        let sizes = self.sizes()?;
        let log = Log::full(&self.fleets[0].catalogue.0, self.traces.then_some(sizes));
        let mut fight = Fight::new(self, Random::new(self.seed), log);
        fight.run()?;
        let tally = fight.tally(sizes)?;
        let Fight { first, retreated, log, .. } = fight;
        Ok(Outcome { fleets: self.fleets.map(Fleet::clone), first, retreated, tally, log })
    }

    pub(crate) fn sample(&self, random: Random) -> Result<Sample, Error> {
        let sizes = self.sizes()?;
        let mut fight = Fight::new(self, random, Log::default());
        let lined_up = fight.random.clone();
        fight.run()?;
        let tally = fight.tally(sizes)?;
        let drew = fight.random != lined_up;
        let Fight { log, retreated, has_harmed, .. } = fight;
        Ok(Sample { tally, faults: log.faults, retreated, has_harmed, drew })
    }

    fn sizes(&self) -> Result<[u32; 2], Diagnostic> {
        let [attacker, defender] = self.fleets;
        if !Arc::ptr_eq(&attacker.catalogue.0, &defender.catalogue.0) {
            return Err(Diagnostic::error("wrong-rules", "the fleets are of different catalogues"));
        }
        let ships = attacker.size() + defender.size();
        if ships <= MOST_SHIPS as u64 {
            return Ok(self.fleets.map(|fleet| fleet.size() as u32));
        }
        let largest = attacker.ships().chain(defender.ships()).max_by_key(|&(_, count)| count);
        let (name, count) = largest.unwrap_or_default();
        let [most, ships, count] = [MOST_SHIPS as u64, ships, count].map(grouped);
        let message = format!("a battle holds at most {most} ships, but these fleets have {ships}");
        let hint = format!("the largest group is {count} {}", quoted(name));
        Err(Diagnostic::error("limit", message).with_hint(hint))
    }
}
