//! The steps of a turn that change pops. They work on a copy, so a turn that fails changes nothing.

mod join;
mod merge;
mod migrate;
mod options;
mod rank;
mod scene;
mod voyage;

use std::borrow::Cow;

use ordain::{Diagnostic, Error};
use ordain_report::grouped;

pub(crate) use scene::{Other, Rows, Scene};

use crate::Globe;
use crate::clock::{BATCH_ROWS, Clock};
use crate::faults::Faults;
use crate::model::Parts;
use crate::people::People;
use crate::rows::select;
use crate::rule::Rule;
use crate::tallies::Tallies;
use crate::watch::Watch;

pub(crate) struct Turn<'a> {
    pub model: &'a Parts,
    pub clock: &'a Clock<'a>,
    pub hexes: Vec<Cow<'a, [f64]>>,
    pub people: People,
    /// The rows of the pops that have been absorbed, and are yet to be removed.
    pub absorbed: Vec<u32>,
    /// The totals and averages for the current step of the turn.
    pub tallies: Tallies,
    pub watch: Option<&'a Watch<'a>>,
}

impl<'a> Turn<'a> {
    pub fn new(globe: &'a Globe, clock: &'a Clock) -> Result<Self, Error> {
        let (model, people) = (&*globe.model.0, People::clone(&globe.people));
        let hexes = model.store.hexes(&globe.world)?;
        let (absorbed, tallies) = Default::default();
        Ok(Self { model, clock, hexes, people, absorbed, tallies, watch: None })
    }

    pub fn play(mut self, faults: &mut Faults) -> Result<People, Error> {
        self.update(faults)?;
        let by_hex = self.migrate(faults)?;
        self.join(by_hex, faults)?;
        self.remove_absorbed();
        self.split(faults)?;
        if self.people.len() > self.model.pop_limit {
            let (pops, most) = (self.people.len(), self.model.pop_limit);
            return Err(self.runaway(format!("leaves {} pops", grouped(pops)), most));
        }
        Ok(self.people)
    }

    fn runaway(&self, what: String, most: usize) -> Error {
        let (turn, most) = (self.clock.turn, grouped(most));
        Diagnostic::error("limit", format!("turn {turn} {what}, and the limit is {most}"))
            .in_file(&*self.model.file)
            .with_hint(
                "pops multiply when they split and migrate faster than they join or die: make `split` \
                 rarer, let `join` absorb weak pops, or give `migrate_potential` a least size",
            )
            .with_hint("a pop dies only when its size is below 0, which multiplying never reaches")
            .with_hint(format!(
                "if this is meant, add `[limits]` to the model, with `pops` above {}",
                self.model.pop_limit
            ))
            .into()
    }

    /// Starts a step by computing the totals and averages that `rules` read. They stay fixed until
    /// the next step.
    pub fn begin<'r>(&mut self, rules: impl IntoIterator<Item = &'r Rule>) {
        // Free the old tallies first, so that the new ones reuse memory that is still in the cache.
        self.tallies = Tallies::default();
        self.tallies = Tallies::new(self.model, &self.people, rules);
    }

    /// Evaluates `rule` for every pop. A pop that faults gets its current value of the property at
    /// index `kept`, or 0 if `kept` is `None`.
    pub fn for_all(
        &self,
        rule: &Rule,
        kept: Option<usize>,
        faults: &mut Faults,
    ) -> Result<Vec<f64>, Error> {
        self.clock.share(self.people.len(), BATCH_ROWS, faults, |rows, faults| {
            self.evaluate(
                rule,
                &Scene { pops: Rows::Range(rows), other: Other::None },
                kept,
                faults,
            )
        })
    }

    fn update(&mut self, faults: &mut Faults) -> Result<(), Error> {
        let model = self.model;
        self.begin(model.pop.iter().filter_map(|property| property.update.as_ref()));
        for (at, property) in model.pop.iter().enumerate() {
            if let Some(rule) = &property.update {
                self.people.values[at] = self.for_all(rule, Some(at), faults)?;
            }
        }
        let sizes = &self.people.values[model.size];
        if let Some(watch) = self.watch {
            watch.updated(&self.people, sizes);
        }
        let lives: Vec<_> = sizes.iter().map(|&size| size >= 0.0).collect();
        self.people.retain(&lives);
        Ok(())
    }

    fn split(&mut self, faults: &mut Faults) -> Result<(), Error> {
        let Some(rule) = &self.model.split else { return Ok(()) };
        self.begin([rule]);
        let scores = self.for_all(rule, None, faults)?;
        let people = &mut self.people;
        let leavers = select(scores.iter().map(|&score| score > 0.0));
        let leavers = || leavers.iter().map(|&row| row as usize);
        let mut staying = people.members();
        leavers().for_each(|row| staying[people.identity[row] as usize] -= 1);
        for row in leavers() {
            // If all pops of an identity would split, the one with the lowest id stays. Rows are in
            // id order, so that is the first one seen here.
            if let staying @ 0 = &mut staying[people.identity[row] as usize] {
                *staying = 1;
                continue;
            }
            people.identity[row] =
                people.found(people.hex[row], self.clock.turn, people.identity_of(row).id);
            if let Some(capdistance) = self.model.capdistance {
                people.values[capdistance][row] = 0.0;
            }
        }
        Ok(())
    }
}
