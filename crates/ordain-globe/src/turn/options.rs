//! Lists the hexes that pops could migrate to, and picks the best for each pop.

use std::hint::select_unpredictable;

use super::{Other, Rows, Scene, Turn};
use crate::rows::{LONGEST_RUN, gather, select};

/// The most destinations that a pop can have: six neighbours, and one reached by a sea voyage.
pub(super) const MOST_OPTIONS: usize = 7;
const _: () = assert!(MOST_OPTIONS <= LONGEST_RUN);

/// The candidate destinations of a batch of pops. Each pop's land neighbours come first, by
/// ascending index, followed by the landing of its voyage, if any.
pub(super) struct Options<'a> {
    rows: &'a [u32],
    /// For each pop, the index in `hexes` and `steps` at which its options end.
    ends: Vec<u32>,
    hexes: Vec<u32>,
    /// The distance to each option. More than one step means a sea voyage.
    steps: Vec<u32>,
}

/// The pops that chose a destination, each with its best-scoring hex and the steps to that hex.
pub(super) struct Choices {
    pub rows: Vec<u32>,
    pub hexes: Vec<u32>,
    pub steps: Vec<u32>,
}

impl<'a> Options<'a> {
    pub fn new(turn: &Turn, rows: &'a [u32]) -> Self {
        let (homes, land_beside) =
            (gather(&turn.people.hex, rows), &turn.model.map.land_beside[..]);
        let room = rows.len() * MOST_OPTIONS;
        let (mut hexes, mut steps) = (vec![0; room], vec![1; room]);
        let (mut ends, mut end) = (vec![0; rows.len()], 0);
        for ((own_end, &home), landing) in
            ends.iter_mut().zip(&homes).zip(turn.landings(rows, &homes))
        {
            let land = &land_beside[home as usize];
            // Copy all six slots, as a fixed length is faster. Later writes overwrite the excess.
            hexes[end..end + 6].copy_from_slice(land.padded());
            end += land.len();
            (hexes[end], steps[end]) = (landing.hex, landing.steps.max(1));
            end += usize::from(landing.steps > 0);
            *own_end = end as u32;
        }
        hexes.truncate(end);
        steps.truncate(end);
        Self { rows, ends, hexes, steps }
    }

    pub fn scene(&self) -> Scene<'_> {
        let pops = Rows::Runs(self.rows, &self.ends);
        Scene { pops, other: Other::Hexes(&self.hexes, &self.steps) }
    }

    /// Picks each pop's option with the highest score above 0. The lowest hex index wins a tie.
    pub fn choose(&self, scores: &[f64]) -> Choices {
        const NONE: u32 = u32::MAX;
        let (mut bests, mut start) = (vec![NONE; self.ends.len()], 0);
        for (best, &end) in bests.iter_mut().zip(&self.ends) {
            let own = std::mem::replace(&mut start, end as usize)..end as usize;
            let Some(last) = own.clone().last() else { continue };
            // Compare scores as integers: the bits of positive floats sort like their values.
            let (mut top, mut at) = (0, last);
            // Use a fixed trip count, repeating the last option, so that the loop is predictable.
            for next in (0..MOST_OPTIONS - 1).map(|nth| last.min(own.start + nth)) {
                let score = scores[next].to_bits() as i64;
                at = select_unpredictable(score > top, next, at);
                top = top.max(score);
            }
            // Only a voyage, which comes last, can have a lower hex index than an earlier option.
            // Adding 1 to its score's bits then lets it win a tie.
            let score = scores[last].to_bits() as i64;
            let is_lower = self.hexes[last] < self.hexes[at];
            at = select_unpredictable(score + i64::from(is_lower) > top, last, at);
            *best = select_unpredictable(top.max(score) > 0, at as u32, NONE);
        }
        let choosers = select(bests.iter().map(|&best| best != NONE));
        let bests = gather(&bests, &choosers);
        Choices {
            rows: gather(self.rows, &choosers),
            hexes: gather(&self.hexes, &bests),
            steps: gather(&self.steps, &bests),
        }
    }
}

impl Choices {
    pub fn scene(&self) -> Scene<'_> {
        Scene { pops: Rows::List(&self.rows), other: Other::Hexes(&self.hexes, &self.steps) }
    }
}
