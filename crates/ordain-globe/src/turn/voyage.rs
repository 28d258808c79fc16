//! Random voyages over the sea. All voyages advance in lockstep, so that no branch depends on a
//! random draw.

use std::hint::select_unpredictable;

use ordain::Random;

use super::Turn;
use crate::grid::Neighbours;
use crate::rows::{select, sift};

/// Gives voyages a random stream that is separate from those of formulas.
const SALT: u64 = 0;

/// The land hex that a voyage reaches. `steps` is 0 if there was no voyage or it was lost at sea.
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
    /// The adjacent hexes that have not yet been tried for the current step.
    untried: Neighbours,
}

impl Turn<'_> {
    /// Returns the result of a voyage for each pop in `rows`. `homes` holds those pops' hexes.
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

    /// Advances all voyages until each lands, gets stuck or uses up its reach. Every step leads
    /// farther from home and the map is finite, so the loop ends however large the reach is.
    fn sail(&self, voyages: &mut [Voyage]) {
        let (grid, is_land) = (&self.model.map.grid, &self.model.map.is_land);
        let (mut at_sea, mut steps) = ((0..voyages.len() as u32).collect::<Vec<_>>(), 0);
        while !at_sea.is_empty() {
            steps += 1;
            match steps {
                1 => self.advance(voyages, &at_sea, |_, hex| !is_land[hex as usize]),
                // The second step is the most common, so test adjacency instead of distance.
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

    /// Moves each voyage listed in `at_sea` to a uniformly random adjacent hex for which
    /// `suits(home, hex)` is true. A voyage with no such hex stays where it is.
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
