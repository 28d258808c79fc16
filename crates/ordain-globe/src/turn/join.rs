//! The third step: pops of different identities in one hex may become one.

use ordain::Error;
use ordain_report::grouped;

use super::merge::Merges;
use super::{Other, Rows, Scene, Turn};
use crate::clock::BATCH_ROWS;
use crate::faults::Faults;
use crate::rule::Rule;

/// A crowd has pairs by the square of its size, so it can stall a run with few pops. This many for
/// each pop that the model allows take about as long as the other steps do at that limit.
const PAIRS_PER_POP: usize = 50;

/// Pairs are scored and settled about this many at a time, which bounds their memory.
const WAVE: usize = 64 * BATCH_ROWS;

/// The pairs that wait to be scored, and what has come of the earlier ones.
struct Pairs {
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    is_absorbed: Vec<bool>,
    merges: Merges,
}

impl Turn<'_> {
    pub(super) fn join(&mut self, faults: &mut Faults) -> Result<(), Error> {
        let Some(rule) = &self.model.join else { return Ok(()) };
        self.begin(self.merge_rules());
        let people = &self.people;
        let crowds = self.crowds(|_| 0);
        let sizes = crowds.iter().map(|crowd| crowd.len() as u64);
        let count: u64 = sizes.map(|size| size * (size - 1) / 2).sum();
        let most = self.model.pop_limit.saturating_mul(PAIRS_PER_POP);
        if count > most as u64 {
            return Err(self.runaway(format!("has {} pairs of pops to join", grouped(count)), most));
        }
        let mut pairs = Pairs {
            firsts: Vec::new(),
            seconds: Vec::new(),
            is_absorbed: vec![false; people.len()],
            merges: Merges::default(),
        };
        for crowd in crowds.iter() {
            for next in 1..crowd.len() {
                pairs.seconds.extend(crowd[next..].iter().map(|rank| rank.row()));
                pairs.firsts.resize(pairs.seconds.len(), crowd[next - 1].row());
                if pairs.firsts.len() >= WAVE {
                    self.settle(rule, &mut pairs, faults)?;
                }
            }
        }
        self.settle(rule, &mut pairs, faults)?;
        self.merge(pairs.merges, faults)
    }

    fn settle(&self, rule: &Rule, pairs: &mut Pairs, faults: &mut Faults) -> Result<(), Error> {
        let Pairs { firsts, seconds, is_absorbed, merges } = pairs;
        let scores = self.clock.share(firsts.len(), BATCH_ROWS, faults, |rows, faults| {
            let scene = Scene {
                pops: Rows::List(&firsts[rows.clone()]),
                other: Other::Pops(&seconds[rows]),
            };
            self.evaluate(rule, &scene, None, faults)
        })?;
        for ((first, second), score) in firsts.drain(..).zip(seconds.drain(..)).zip(scores) {
            if score > 0.0 && !is_absorbed[first as usize] && !is_absorbed[second as usize] {
                is_absorbed[second as usize] = true;
                merges.push(first, second);
            }
        }
        Ok(())
    }
}
