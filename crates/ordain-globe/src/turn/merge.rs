//! Merges pops, many at a time.

use ordain::Error;

use super::{Other, Rows, Scene, Turn};
use crate::clock::BATCH_ROWS;
use crate::faults::Faults;
use crate::rows::{gather, select, sift};
use crate::rule::Rule;

/// Merges to apply: the pop in row `dominants[i]` absorbs the pop in row `others[i]`. The merges of
/// one dominant pop are adjacent, in the order in which they apply.
#[derive(Default)]
pub(super) struct Merges {
    pub dominants: Vec<u32>,
    pub others: Vec<u32>,
}

impl Merges {
    /// Splits the merges into rounds: every dominant pop's first merge, then its second, and so on.
    /// No pop occurs twice in a round, so a round can be evaluated as one batch.
    fn rounds(&self) -> impl Iterator<Item = Self> {
        let Self { dominants, others } = self;
        let is_first = |at: usize| at == 0 || dominants.get(at) != dominants.get(at - 1);
        let mut round = select((0..dominants.len()).map(is_first));
        std::iter::from_fn(move || {
            let merges =
                Self { dominants: gather(dominants, &round), others: gather(others, &round) };
            round.iter_mut().for_each(|at| *at += 1);
            sift(&mut round, |at| !is_first(at as usize));
            (!merges.others.is_empty()).then_some(merges)
        })
    }
}

impl<'a> Turn<'a> {
    pub(super) fn merge_rules(&self) -> impl Iterator<Item = &'a Rule> + use<'a> {
        self.model.pop.iter().filter_map(|property| property.merge.as_ref())
    }

    /// Applies the merge formulas to each dominant pop. The absorbed pops keep their rows until
    /// [`remove_absorbed`](Self::remove_absorbed) is called.
    pub(super) fn merge(&mut self, merges: &Merges, faults: &mut Faults) -> Result<(), Error> {
        let rules = self.model.pop.iter().enumerate();
        let rules: Vec<_> =
            rules.filter_map(|(at, property)| Some((at, property.merge.as_ref()?))).collect();
        for Merges { dominants, others } in merges.rounds() {
            // Every formula must see the values from before the merge, so store nothing until all
            // have run.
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
            if let Some(watch) = self.watch {
                let (id, identity) = (&self.people.id, &self.people.identity);
                for (a, b) in dominants.iter().zip(&others).map(|(&a, &b)| (a as usize, b as usize))
                {
                    watch.merged(id[a], id[b], identity[a] == identity[b]);
                }
            }
        }
        self.absorbed.extend(&merges.others);
        Ok(())
    }

    pub(super) fn remove_absorbed(&mut self) {
        let mut remains = vec![true; self.people.len()];
        self.absorbed.drain(..).for_each(|row| remains[row as usize] = false);
        self.people.retain(&remains);
    }
}
