//! Estimates the odds of a battle by fighting it many times.

use std::fmt;

use ordain::{Diagnostic, Error, FloatGuard, Random, Threads};
use ordain_report::{Share, grouped};

use crate::battle::{Faults, Sample};
use crate::limits::MOST_RUNS;
use crate::{Battle, Catalogue, Side};

/// The result of [`Battle::odds`]. Each rate comes with a confidence interval.
#[derive(Clone)]
pub struct Odds {
    catalogue: Catalogue,
    pub(crate) seed: u64,
    sums: Sums,
}

/// Totals over many battles. They are integers, so the order of addition cannot change them.
#[derive(Clone, Default)]
pub(crate) struct Sums {
    pub runs: u64,
    pub wins: [u64; 2],
    pub attacker_score: i128,
    pub faults: Faults,
    retreats: u64,
    /// The number of ships lost, indexed by side and then by ship type.
    lost: [Vec<u64>; 2],
}

impl Sums {
    pub fn add(&mut self, sample: Sample) {
        self.merge(Self {
            runs: 1,
            wins: Side::BOTH.map(|side| u64::from(sample.tally.winner() == Some(side))),
            attacker_score: sample.tally.attacker_score.into(),
            faults: sample.faults,
            retreats: sample.retreated.into(),
            lost: sample.tally.lost,
        });
    }

    fn merge(&mut self, later: Self) {
        self.runs += later.runs;
        self.attacker_score += later.attacker_score;
        self.retreats += later.retreats;
        self.faults.merge(later.faults);
        for (side, more) in later.lost.iter().enumerate() {
            self.wins[side] += later.wins[side];
            let lost = &mut self.lost[side];
            lost.resize(lost.len().max(more.len()), 0);
            lost.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
    }
}

impl Battle<'_> {
    /// Fights the battle `runs` times (from 1 to a billion), each time with different random draws.
    /// The result or error does not depend on the number of [`threads`](Self::threads).
    pub fn odds(&self, runs: u64) -> Result<Odds, Error> {
        let _mode = FloatGuard::enter();
        if !(1..=MOST_RUNS).contains(&runs) {
            let message = format!("odds take from 1 to {} runs", grouped(MOST_RUNS));
            return Err(Diagnostic::error("limit", message).into());
        }
        let random = Random::new(self.seed);
        let run = |number, sums: &mut Sums| self.sample(random.fork(number)).map(|it| sums.add(it));
        let sums = Threads::new(self.threads).sum(0..runs, Sums::default, run, Sums::merge)?;
        Ok(Odds { catalogue: self.fleets[0].catalogue.clone(), seed: self.seed, sums })
    }
}

impl Odds {
    /// The number of battles.
    pub fn runs(&self) -> u64 {
        self.sums.runs
    }

    /// Returns the share of the battles that `side` won, and that the other side therefore lost.
    pub fn wins(&self, side: Side) -> Share {
        Share::new(self.sums.wins[side as usize], self.runs())
    }

    /// Returns the share of the battles that neither side won.
    pub fn draws(&self) -> Share {
        Share::new(self.runs() - self.sums.wins[0] - self.sums.wins[1], self.runs())
    }

    /// Returns the share of the battles that ended in a `retreat`, whichever side won.
    pub fn retreats(&self) -> Share {
        Share::new(self.sums.retreats, self.runs())
    }

    /// A side's mean [score](crate::Outcome::score).
    pub fn mean_score(&self, side: Side) -> f64 {
        let sign = if side == Side::Attacker { 1 } else { -1 };
        FloatGuard::compute(|| (sign * self.sums.attacker_score) as f64 / self.runs() as f64)
    }

    /// Returns the name and mean losses of each type that `side` lost in any battle, in the order
    /// of the catalogue.
    pub fn mean_losses(&self, side: Side) -> impl Iterator<Item = (&str, f64)> {
        let lost = self.catalogue.0.names.all().zip(&self.sums.lost[side as usize]);
        lost.filter(|&(_, &sum)| sum > 0)
            .map(|(name, &sum)| (name, FloatGuard::compute(|| sum as f64 / self.runs() as f64)))
    }

    /// Returns a warning for each `{formula}` that faulted, for example by dividing by zero.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.sums.faults.warnings(&self.catalogue.0)
    }
}

impl fmt::Debug for Odds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [attacker, defender] = self.sums.wins;
        write!(f, "Odds({attacker} to {defender} in {} runs)", self.runs())
    }
}
