//! Merges pops, many at a time.

use ordain::Error;

use super::{Other, Rows, Scene, Turn};
use crate::clock::BATCH_ROWS;
use crate::faults::Faults;
use crate::rule::Rule;

/// Merges in rounds: every pop's first, then every pop's second, and so on. Those of one round have
/// no pop in common, so they are one batch.
#[derive(Default)]
pub(super) struct Merges {
    /// The rows of the dominant pops, and of those that they absorb.
    rounds: Vec<(Vec<u32>, Vec<u32>)>,
    /// The latest dominant pop, and the round of its latest merge.
    latest: Option<(u32, usize)>,
}

impl Merges {
    /// All the merges of one dominant pop must be added together, in their order.
    #[inline]
    pub fn push(&mut self, dominant: u32, other: u32) {
        let round =
            self.latest.filter(|&(row, _)| row == dominant).map_or(0, |(_, round)| round + 1);
        self.latest = Some((dominant, round));
        if round == self.rounds.len() {
            self.rounds.push(Default::default());
        }
        self.rounds[round].0.push(dominant);
        self.rounds[round].1.push(other);
    }
}

impl<'a> Turn<'a> {
    pub(super) fn merge_rules(&self) -> impl Iterator<Item = &'a Rule> + use<'a> {
        self.model.pop.iter().filter_map(|property| property.merge.as_ref())
    }

    pub(super) fn merge(&mut self, merges: Merges, faults: &mut Faults) -> Result<(), Error> {
        let rules = self.model.pop.iter().enumerate();
        let rules: Vec<_> =
            rules.filter_map(|(at, property)| Some((at, property.merge.as_ref()?))).collect();
        let mut remains = vec![true; self.people.len()];
        for (dominants, others) in merges.rounds {
            // Every formula reads both pops as they were, so nothing is stored until all have run.
            let batches =
                self.clock.share(dominants.len(), BATCH_ROWS, faults, |rows, faults| {
                    let scene = Scene {
                        pops: Rows::List(&dominants[rows.clone()]),
                        other: Other::Pops(&others[rows]),
                    };
                    rules
                        .iter()
                        .map(|&(at, rule)| self.evaluate(rule, &scene, Some(at), faults))
                        .collect()
                })?;
            for (rows, columns) in dominants.chunks(BATCH_ROWS).zip(batches.chunks(rules.len())) {
                for (&(at, _), values) in rules.iter().zip(columns) {
                    let column = &mut self.people.values[at];
                    rows.iter().zip(values).for_each(|(&row, &value)| column[row as usize] = value);
                }
            }
            others.iter().for_each(|&row| remains[row as usize] = false);
            if let Some(watch) = self.watch {
                let (id, identity) = (&self.people.id, &self.people.identity);
                for (a, b) in dominants.iter().zip(&others).map(|(&a, &b)| (a as usize, b as usize))
                {
                    watch.merged(id[a], id[b], identity[a] == identity[b]);
                }
            }
        }
        self.people.retain(&remains);
        Ok(())
    }
}
