//! Measures game balance by having every ship type fight every other at equal manpower.

mod page;
mod tournament;

use std::fmt;

use ordain::{Diagnostic, FloatGuard};

pub use tournament::Tournament;

use crate::Catalogue;
use crate::ability::Kind;

/// The result of a [`Tournament`].
#[derive(Clone)]
pub struct Balance {
    catalogue: Catalogue,
    manpower: u64,
    seed: u64,
    rivals: Vec<Kind>,
    /// The row-major matrix of duels between `rivals`, with `None` on the diagonal.
    duels: Vec<Option<Duel>>,
    warnings: Vec<Diagnostic>,
}

/// How a fleet of one type fares against an enemy fleet of another type. Each fleet moves first in
/// half of the battles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Duel {
    /// The number of ships in this type's fleet.
    pub ships: u64,
    /// The number of ships in the enemy fleet.
    pub enemy_ships: u64,
    /// The number of battles that this type won.
    pub wins: u64,
    /// The number of battles that neither fleet won.
    pub draws: u64,
    /// The number of battles that this type lost.
    pub losses: u64,
    /// This type's mean score as a fraction of a fleet's manpower: 1 if it destroys everything and
    /// loses nothing, and -1 for the reverse. A margin above 0 means that it beats the enemy.
    pub margin: f64,
    /// Whether this type ever destroyed or removed an enemy ship, and then the same for the enemy.
    has_harmed: [bool; 2],
}

/// How one type fares against all the others.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Standing<'a> {
    /// The name of the ship type.
    pub name: &'a str,
    /// The number of types against which this type's [margin](Duel::margin) is above 0.
    pub beats: usize,
    /// The number of types against which this type's margin is 0.
    pub ties: usize,
    /// The number of types against which this type's margin is below 0.
    pub loses_to: usize,
    /// The mean of this type's margins against all the other types.
    pub margin: f64,
    /// Whether this type never destroyed or removed an enemy ship. If so, it beats only types that
    /// harm themselves.
    #[serde(skip)]
    pub is_harmless: bool,
}

impl Standing<'_> {
    /// Whether this type loses to no other type, and beats most of them.
    pub fn dominates(&self) -> bool {
        self.loses_to == 0 && self.beats > self.ties
    }

    /// Whether this type loses to some type, and either beats none or is harmless. Such a type may
    /// still be useful in a mixed fleet.
    pub fn is_useless(&self) -> bool {
        self.loses_to > 0 && (self.beats == 0 || self.is_harmless)
    }
}

impl Balance {
    /// Returns the upper limit on the manpower of each fleet in the tournament.
    pub fn manpower(&self) -> u64 {
        self.manpower
    }

    /// The types that took part, in the order of the catalogue.
    pub fn types(&self) -> impl Iterator<Item = &str> {
        self.rivals.iter().map(|&kind| self.catalogue.0.names.of(kind))
    }

    /// Returns how one type fares against another, given their indices in [`types`](Self::types).
    /// Returns `None` if the indices are equal or out of range.
    pub fn duel(&self, own: usize, enemy: usize) -> Option<Duel> {
        *self.duels.chunks(self.rivals.len()).nth(own)?.get(enemy)?
    }

    /// Returns the standing of every type that took part, from the highest margin to the lowest.
    pub fn standings(&self) -> Vec<Standing<'_>> {
        let _mode = FloatGuard::enter();
        self.ranked().into_iter().map(|(_, standing)| standing).collect()
    }

    /// Returns warnings about the types that were left out and the formulas that faulted.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn ranked(&self) -> Vec<(usize, Standing<'_>)> {
        let standing = |(name, row): (_, &[Option<Duel>])| {
            let margins = || row.iter().flatten().map(|duel| duel.margin);
            Standing {
                name,
                beats: margins().filter(|&margin| margin > 0.0).count(),
                ties: margins().filter(|&margin| margin == 0.0).count(),
                loses_to: margins().filter(|&margin| margin < 0.0).count(),
                margin: margins().sum::<f64>() / (row.len() - 1) as f64,
                is_harmless: row.iter().flatten().all(|duel| !duel.has_harmed[0]),
            }
        };
        let rows = self.types().zip(self.duels.chunks(self.rivals.len()));
        let mut ranked: Vec<_> = rows.map(standing).enumerate().collect();
        ranked.sort_by(|(_, a), (_, b)| b.margin.total_cmp(&a.margin));
        ranked
    }
}

impl fmt::Debug for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.standings()).finish()
    }
}
