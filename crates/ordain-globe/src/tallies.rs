//! Totals and averages over hexes and identities, as they stand at the start of a step.

use std::collections::BTreeMap;

use crate::model::Parts;
use crate::objects::{Group, Input, Tally};
use crate::people::People;
use crate::presence::Presence;
use crate::rule::Rule;

#[derive(Default)]
pub(crate) struct Tallies {
    /// The values of each total or average, indexed by hex or by the identity's row.
    columns: BTreeMap<Tally, Vec<f64>>,
    pub presence: Presence,
}

impl Tallies {
    /// Computes the totals, averages and presence table that `rules` read, and no others.
    pub fn new<'a>(
        model: &Parts,
        people: &People,
        rules: impl IntoIterator<Item = &'a Rule>,
    ) -> Self {
        let mut tallies = Self::default();
        for (_, input) in rules.into_iter().flat_map(|rule| &rule.reads) {
            match *input {
                Input::Own(tally) | Input::Other(tally) => tallies.add(tally, model, people),
                Input::IsSameIdentity if tallies.presence.is_empty() => {
                    tallies.presence = Presence::new(people, model.map.grid.len());
                }
                _ => {}
            }
        }
        tallies
    }

    /// Computes `tally` unless it is already there. Pops are summed in id order, so that the result
    /// does not depend on the number of threads.
    pub fn add(&mut self, tally: Tally, model: &Parts, people: &People) {
        if self.columns.contains_key(&tally) {
            return;
        }
        let (groups, count) = match tally.group {
            Group::Hex => (&people.hex, model.map.grid.len()),
            Group::Identity => (&people.identity, people.identities.len()),
        };
        let mut sums = vec![0.0; count];
        let values = groups.iter().zip(&people.values[tally.property]);
        if tally.is_average {
            for ((&group, value), size) in values.zip(&people.values[model.size]) {
                sums[group as usize] += value * size;
            }
            let weights = Tally::total(tally.group, model.size);
            self.add(weights, model, people);
            for (sum, &weight) in sums.iter_mut().zip(self.column(weights)) {
                *sum = if weight == 0.0 { 0.0 } else { *sum / weight };
            }
        } else {
            values.for_each(|(&group, value)| sums[group as usize] += value);
        }
        self.columns.insert(tally, sums);
    }

    pub fn column(&self, tally: Tally) -> &[f64] {
        &self.columns[&tally]
    }
}
