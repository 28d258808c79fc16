//! Random voyages over the sea. All take a step together, so that no draw decides a branch.

use std::hint::select_unpredictable;

use ordain::Random;

use super::Turn;
use crate::grid::Neighbours;
use crate::rows::{select, sift};

/// Sets the draws of voyages apart from those of formulas.
const SALT: u64 = 0;

/// The land that a voyage meets. With no steps, there was no voyage or it was lost.
#[derive(Clone, Copy, Default)]
pub(super) struct Landing {
    pub hex: u32,
    pub steps: u32,
}

struct Voyage {
    home: u32,
    reach: u32,
    at: u32,
    steps: u32,
    random: Random,
    /// The hexes that this step may yet draw.
    untried: Neighbours,
}

impl Turn<'_> {
    /// A landing for each of these pops, which live in these hexes.
    pub(super) fn landings(&self, rows: &[u32], homes: &[u32]) -> Vec<Landing> {
        let (map, mut landings) = (&self.model.map, vec![Landing::default(); rows.len()]);
        let Some(seamigrate) = self.model.seamigrate else { return landings };
        let (ids, reaches) = (&self.people.id, &self.people.values[seamigrate]);
        let row = |sailor: u32| rows[sailor as usize] as usize;
        let mut sailors = select(homes.iter().map(|&home| map.shore[home as usize] > 0));
        sift(&mut sailors, |sailor| reaches[row(sailor)] >= 2.0);

        let draws = self.clock.random.fork(SALT);
        let voyages = sailors.iter().map(|&sailor| Voyage {
            home: homes[sailor as usize],
            reach: reaches[row(sailor)] as u32,
            at: homes[sailor as usize],
            steps: 0,
            random: draws.fork(ids[row(sailor)].into()),
            untried: Neighbours::default(),
        });
        let mut voyages: Vec<_> = voyages.collect();
        self.sail(&mut voyages);
        for (&sailor, &Voyage { at, steps, .. }) in sailors.iter().zip(&voyages) {
            let has_landed = map.is_land[at as usize];
            landings[sailor as usize] = Landing { hex: at, steps: steps * u32::from(has_landed) };
            if let Some(watch) = self.watch.filter(|_| !has_landed) {
                watch.lost(ids[row(sailor)], at);
            }
        }
        landings
    }

    /// No hex is farther than the far side of the map, so this ends whatever the reach.
    fn sail(&self, voyages: &mut [Voyage]) {
        let (grid, is_land) = (&self.model.map.grid, &self.model.map.is_land);
        let (mut at_sea, mut steps) = ((0..voyages.len() as u32).collect::<Vec<_>>(), 0);
        while !at_sea.is_empty() {
            steps += 1;
            match steps {
                1 => self.advance(voyages, &at_sea, |_, hex| !is_land[hex as usize]),
                // The commonest step needs no geometry.
                2 => self.advance(voyages, &at_sea, |home, hex| {
                    (hex != home) & !grid.neighbours(home).contains(hex)
                }),
                _ => self.advance(voyages, &at_sea, |home, hex| {
                    grid.distance(home, hex, steps) == steps
                }),
            }
            sift(&mut at_sea, |at| {
                let voyage = &voyages[at as usize];
                (voyage.steps == steps) & (steps < voyage.reach) & !is_land[voyage.at as usize]
            });
        }
    }

    /// Moves each voyage that is `at_sea` to one of the hexes beside it that suit one from its
    /// home, each as likely. If none does, it stays.
    fn advance(&self, voyages: &mut [Voyage], at_sea: &[u32], suits: impl Fn(u32, u32) -> bool) {
        for &at in at_sea {
            let voyage = &mut voyages[at as usize];
            voyage.untried = *self.model.map.grid.neighbours(voyage.at);
        }
        let mut drawing = at_sea.to_vec();
        while !drawing.is_empty() {
            sift(&mut drawing, |at| {
                let voyage = &mut voyages[at as usize];
                let left = voyage.untried.len();
                let hex = voyage.untried.take(voyage.random.below(left));
                let is_taken = suits(voyage.home, hex);
                voyage.at = select_unpredictable(is_taken, hex, voyage.at);
                voyage.steps += u32::from(is_taken);
                !is_taken & (left > 1)
            });
        }
    }
}
