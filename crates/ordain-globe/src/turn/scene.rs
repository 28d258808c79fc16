//! Gathers the inputs of a formula for some pops, and evaluates it.

use std::borrow::Cow;
use std::ops::Range;

use ordain::Error;

use super::Turn;
use crate::faults::Faults;
use crate::objects::{Group, Input};
use crate::rows::{gather, numbers, pair, spread};
use crate::rule::{Batch, Rule};

/// The rows that a formula is evaluated for. Each row is a pop, which may be paired with another
/// pop or with a destination hex.
pub(crate) struct Scene<'a> {
    pub pops: Rows<'a>,
    pub other: Other<'a>,
}

pub(crate) enum Rows<'a> {
    Range(Range<usize>),
    List(&'a [u32]),
    /// The rows of pops, and the index at which each pop's run of repeats ends. A run is at most
    /// [`LONGEST_RUN`](crate::rows::LONGEST_RUN) long.
    Runs(&'a [u32], &'a [u32]),
}

#[derive(Clone, Copy)]
pub(crate) enum Other<'a> {
    None,
    Pops(&'a [u32]),
    /// The destination hexes, and the steps to each. More than one step means a sea voyage.
    Hexes(&'a [u32], &'a [u32]),
}

impl Rows<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Range(rows) => rows.len(),
            Self::List(rows) => rows.len(),
            Self::Runs(_, ends) => ends.last().map_or(0, |&end| end as usize),
        }
    }

    pub fn get(&self, at: usize) -> usize {
        match self {
            Self::Range(rows) => rows.start + at,
            Self::List(rows) => rows[at] as usize,
            Self::Runs(rows, ends) => {
                rows[ends.partition_point(|&end| end as usize <= at)] as usize
            }
        }
    }

    fn pick<'a, T: Copy + Default>(&self, column: &'a [T]) -> Cow<'a, [T]> {
        match self {
            Self::Range(rows) => column[rows.clone()].into(),
            Self::List(rows) => gather(column, rows).into(),
            Self::Runs(rows, ends) => spread(column, rows, ends).into(),
        }
    }
}

impl Turn<'_> {
    /// Evaluates `rule` for each row of `scene`. A row that faults gets the pop's current value of
    /// the property at index `kept`, or 0 if `kept` is `None`.
    pub(super) fn evaluate(
        &self,
        rule: &Rule,
        scene: &Scene,
        kept: Option<usize>,
        faults: &mut Faults,
    ) -> Result<Vec<f64>, Error> {
        let mut results = match kept {
            Some(property) => scene.pops.pick(&self.people.values[property]).into_owned(),
            None => vec![0.0; scene.pops.len()],
        };
        if results.is_empty() {
            return Ok(results);
        }
        let batch = Batch {
            turn: self.clock.turn,
            random: &self.clock.random,
            columns: self.columns(rule, scene),
            salts: if rule.draws() { self.salts(scene) } else { Vec::new() },
        };
        let subject = |at| format!("pop {}", self.people.id[scene.pops.get(at)]);
        rule.run(&batch, &mut results, faults, subject)?;
        if let Some(watch) = self.watch {
            watch.see(rule, scene, &batch, &results, &self.people);
        }
        Ok(results)
    }

    /// Returns each row's salt for random draws. Salts come only from pop ids and hex indexes, so
    /// that draws never depend on row order or on threads.
    fn salts(&self, scene: &Scene) -> Vec<u64> {
        let ids = scene.pops.pick(&self.people.id);
        let all = &self.people.id[..];
        match scene.other {
            Other::None => ids.iter().map(|&id| id.into()).collect(),
            Other::Pops(rows) => {
                ids.iter().zip(rows).map(|(&id, &row)| pair(all[row as usize], id)).collect()
            }
            Other::Hexes(hexes, _) => {
                ids.iter().zip(hexes).map(|(&id, &hex)| pair(hex, id)).collect()
            }
        }
    }

    fn columns(&self, rule: &Rule, scene: &Scene) -> Vec<Cow<'_, [f64]>> {
        let people = &self.people;
        let hexes = std::cell::LazyCell::new(|| scene.pops.pick(&people.hex));
        let identities = std::cell::LazyCell::new(|| scene.pops.pick(&people.identity));
        let (others, steps): (&[u32], &[u32]) = match scene.other {
            Other::None => (&[], &[]),
            Other::Pops(rows) => (rows, &[]),
            Other::Hexes(hexes, steps) => (hexes, steps),
        };
        let column = |&(_, input): &(usize, Input)| match input {
            Input::Turn => vec![self.clock.turn as f64].into(),
            Input::Pop(property) => scene.pops.pick(&people.values[property]),
            Input::OtherPop(property) => gather(&people.values[property], others).into(),
            Input::Hex(property) => gather(&self.hexes[property], &hexes).into(),
            Input::OtherHex(property) => gather(&self.hexes[property], others).into(),
            Input::Own(tally) => match tally.group {
                Group::Hex => gather(self.tallies.column(tally), &hexes).into(),
                Group::Identity => gather(self.tallies.column(tally), &identities).into(),
            },
            Input::Other(tally) => gather(self.tallies.column(tally), others).into(),
            // Convert the flags in a separate pass, as a fused loop would compile to a branch.
            Input::IsSameIdentity => {
                numbers(&self.tallies.presence.flags(others, &identities)).into()
            }
            Input::IsSeaMigration => steps.iter().map(|&steps| f64::from(steps > 1)).collect(),
        };
        rule.reads.iter().map(column).collect()
    }
}
