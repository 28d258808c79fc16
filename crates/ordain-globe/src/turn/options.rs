//! The hexes that pops could migrate to, and the best for each.

use std::hint::select_unpredictable;

use super::{Other, Rows, Scene, Turn};
use crate::rows::{LONGEST_RUN, gather, select};

/// Six neighbours and a voyage.
pub(super) const MOST_OPTIONS: usize = 7;
const _: () = assert!(MOST_OPTIONS <= LONGEST_RUN);

/// The hexes that some pops could go to. A pop's neighbours go by rising index, and its voyage
/// comes last.
pub(super) struct Options<'a> {
    rows: &'a [u32],
    /// Where those of each pop end.
    ends: Vec<u32>,
    hexes: Vec<u32>,
    /// More than one is a voyage.
    steps: Vec<u32>,
}

/// Pops, each with the hex that it likes best.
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
            // Copies of a fixed length are quicker, and the next pop overwrites what is too much.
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

    /// The best score above 0 wins. Of equals, it is that of the lowest hex.
    pub fn choose(&self, scores: &[f64]) -> Choices {
        const NONE: u32 = u32::MAX;
        let (mut bests, mut start) = (vec![NONE; self.ends.len()], 0);
        for (best, &end) in bests.iter_mut().zip(&self.ends) {
            let own = std::mem::replace(&mut start, end as usize)..end as usize;
            let Some(last) = own.clone().last() else { continue };
            // The bits of positive numbers rise with them.
            let (mut top, mut at) = (0, last);
            // Every pop takes as many tries, so that the loop has no end to guess.
            for next in (0..MOST_OPTIONS - 1).map(|nth| last.min(own.start + nth)) {
                let score = scores[next].to_bits() as i64;
                at = select_unpredictable(score > top, next, at);
                top = top.max(score);
            }
            // Only a voyage, which is last, can have a lower hex than an earlier option. Adding 1
            // lets it win a tie.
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
