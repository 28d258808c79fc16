//! Totals and averages over hexes and identities, as they stand at the start of a step.

use std::collections::BTreeMap;

use crate::model::Parts;
use crate::objects::{Group, Input, Tally};
use crate::people::People;
use crate::rule::Rule;

#[derive(Default)]
pub(crate) struct Tallies {
    /// A value for each hex, or for each row of an identity.
    columns: BTreeMap<Tally, Vec<f64>>,
    presence: Presence,
}

/// Which identities have a pop in each hex.
#[derive(Default)]
struct Presence {
    /// For each hex, the rows of its latest identities, each plus 1. A 0 is an empty place.
    latest: Vec<[u32; 4]>,
    /// Each hex and identity that found no place there.
    others: foldhash::HashSet<u64>,
}

impl Presence {
    fn new(people: &People, hexes: usize) -> Self {
        let mut presence = Self { latest: vec![[0; 4]; hexes], ..Self::default() };
        for (&hex, &identity) in people.hex.iter().zip(&people.identity) {
            let latest = &mut presence.latest[hex as usize];
            let [a, b, c, oldest] = *latest;
            *latest = [identity + 1, a, b, c];
            if oldest > 0 {
                presence.others.insert(pair(hex, oldest - 1));
            }
        }
        presence
    }
}

impl Tallies {
    /// Computes those that the rules read.
    pub fn new<'a>(
        model: &Parts,
        people: &People,
        rules: impl IntoIterator<Item = &'a Rule>,
    ) -> Self {
        let mut tallies = Self::default();
        for (_, input) in rules.into_iter().flat_map(|rule| &rule.reads) {
            match *input {
                Input::Own(tally) | Input::Other(tally) => tallies.add(tally, model, people),
                Input::IsSameIdentity if tallies.presence.latest.is_empty() => {
                    tallies.presence = Presence::new(people, model.map.grid.len());
                }
                _ => {}
            }
        }
        tallies
    }

    /// Pops are added in the order of their ids, whatever the number of threads.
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

    #[inline]
    pub fn is_present(&self, hex: u32, identity: u32) -> bool {
        let latest = &self.presence.latest[hex as usize];
        // `|` has no branches, which here could not be guessed.
        latest.iter().fold(false, |found, &row| found | (row == identity + 1))
            | (latest[3] > 0 && self.presence.others.contains(&pair(hex, identity)))
    }
}

#[inline]
pub(crate) fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
