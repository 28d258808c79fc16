//! Every type against every other, at equal manpower.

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
    /// Row by row, with none where a type would meet itself.
    duels: Vec<Option<Duel>>,
    warnings: Vec<Diagnostic>,
}

/// How a fleet of one type fares against a fleet of another. Each begins half of the battles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Duel {
    /// The size of its own fleet.
    pub ships: u64,
    /// The size of the other.
    pub enemy_ships: u64,
    /// The battles that it won.
    pub wins: u64,
    /// The battles that neither won.
    pub draws: u64,
    /// The battles that it lost.
    pub losses: u64,
    /// Its mean score as a part of the manpower of a fleet: 1 if it destroys all and loses
    /// nothing, and -1 for the reverse. Above 0, it beats the other.
    pub margin: f64,
    /// Whether it ever took a living ship from the other, and whether the other did.
    has_harmed: [bool; 2],
}

/// How one type fares against all the others.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Standing<'a> {
    /// The type.
    pub name: &'a str,
    /// The types against which its [margin](Duel::margin) is above 0.
    pub beats: usize,
    /// Those against which it is 0.
    pub ties: usize,
    /// Those against which it is below 0.
    pub loses_to: usize,
    /// The mean of its margins.
    pub margin: f64,
    /// Whether it never took a ship from an enemy, and so beats only those that harm themselves.
    #[serde(skip)]
    pub is_harmless: bool,
}

impl Standing<'_> {
    /// Whether no type beats it, while it beats most.
    pub fn dominates(&self) -> bool {
        self.loses_to == 0 && self.beats > self.ties
    }

    /// Whether some type beats it, while it beats none or is harmless. It may still be of use in a
    /// mixed fleet.
    pub fn is_useless(&self) -> bool {
        self.loses_to > 0 && (self.beats == 0 || self.is_harmless)
    }
}

impl Balance {
    /// The most manpower that a fleet had.
    pub fn manpower(&self) -> u64 {
        self.manpower
    }

    /// The types that took part, in the order of the catalogue.
    pub fn types(&self) -> impl Iterator<Item = &str> {
        self.rivals.iter().map(|&kind| self.catalogue.0.names.of(kind))
    }

    /// How one of [`types`](Self::types) fares against another, both by their places from 0.
    pub fn duel(&self, own: usize, enemy: usize) -> Option<Duel> {
        *self.duels.chunks(self.rivals.len()).nth(own)?.get(enemy)?
    }

    /// Every type that took part, from the highest margin to the lowest.
    pub fn standings(&self) -> Vec<Standing<'_>> {
        let _mode = FloatGuard::enter();
        self.ranked().into_iter().map(|(_, standing)| standing).collect()
    }

    /// The types that were left out, and the formulas that faulted.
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
