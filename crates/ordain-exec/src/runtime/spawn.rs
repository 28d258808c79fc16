//! `spawn` and `ensure`.

use std::ops::Range;

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_world::{Given, State};

use super::{Runner, survivable};
use crate::frame::{Failures, Frame, Vector};
use crate::logical::work::spawning;
use crate::ops::Projection;
use crate::physical::Spawn;

impl Runner<'_> {
    /// Spawns an entity for each row in turn, and returns their slots, with `NONE` for a row that
    /// faults. With `ensure`, an entity that already has the key is returned instead.
    pub(super) fn spawn(
        &mut self,
        spawn: &Spawn,
        frame: &Frame,
        ensure: bool,
    ) -> Result<(Vec<u32>, Failures), Limit> {
        let mut evaluated = self.evaluate(frame, &spawn.values)?;
        if !ensure && let Some(slots) = self.spawn_together(spawn, &evaluated, frame.len()) {
            return Ok((slots.collect(), evaluated.failures));
        }
        let (mut slots, mut values) = (vec![NONE; frame.len()], Vec::new());
        if ensure {
            self.find_existing(spawn, &evaluated, &mut slots);
        }
        for (row, slot) in slots.iter_mut().enumerate().filter(|(_, slot)| **slot == NONE) {
            if evaluated.is_sound(row) {
                values.extend(evaluated.values.iter().map(|values| values.get(row)));
                match self.spawn_one(spawn, values.drain(..), ensure) {
                    Ok(spawned) => *slot = spawned,
                    Err(cause) => evaluated.failures.note(row, 1, survivable(cause)?),
                }
            }
        }
        Ok((slots, evaluated.failures))
    }

    /// Looks up the keys of all rows at once, into `slots`, unless a row has faulted or a key is text.
    /// A number that needs rounding or clamping is not found, and is then looked up by its row.
    fn find_existing(&self, spawn: &Spawn, evaluated: &Projection, slots: &mut [u32]) {
        let key = self.state.schema()[spawn.kind].key.iter().map(|part| {
            given(&evaluated.values[spawn.fields.iter().position(|field| field == part)?])
        });
        let options = &self.session.options;
        if let Some(key) =
            key.collect::<Option<Vec<_>>>().filter(|_| options.batch && evaluated.sound.is_none())
        {
            options.isa.run(
                #[inline(always)]
                || self.state.find_each(spawn.kind, &key, NONE, slots),
            );
        }
    }

    /// Spawns for all rows a column at a time, and returns the new slots. Returns `None` if the
    /// rows must be spawned singly, as when one might fault or reach a limit.
    fn spawn_together(
        &mut self,
        spawn: &Spawn,
        evaluated: &Projection,
        rows: usize,
    ) -> Option<Range<u32>> {
        if !self.session.options.batches(rows) || evaluated.sound.is_some() {
            return None;
        }
        let values = spawn.fields.iter().zip(&evaluated.values);
        let given: Vec<_> =
            values.map(|(&field, values)| Some((field, given(values)?))).collect::<Option<_>>()?;
        if !self.state.may_spawn_together(spawn.kind, &given) {
            return None;
        }
        self.state.spawn_many(spawn.kind, rows, &given).ok()
    }

    pub(super) fn spawn_one(
        &mut self,
        spawn: &Spawn,
        values: impl IntoIterator<Item = Datum>,
        ensure: bool,
    ) -> Result<u32, Cause> {
        let schema = &self.engine.program.schema;
        let kind = &schema[spawn.kind];
        let mut row: Vec<_> =
            kind.fields.iter().map(|&field| schema[field].default.clone()).collect();
        let place = |field| kind.fields.binary_search(field).unwrap_or(0);
        spawn.fields.iter().zip(values).for_each(|(field, value)| row[place(field)] = value);
        if ensure {
            let key = kind
                .key
                .iter()
                .map(|field| self.state.constrained(*field, row[place(field)].clone()));
            let key = key.collect::<Result<Vec<_>, _>>()?;
            if State::is_incomplete(&key) {
                return Err(Cause::NoneInKey);
            }
            if let Some(slot) = self.state.find(spawn.kind, &key) {
                return Ok(slot);
            }
            self.charge(spawning(schema, spawn.kind))?;
        }
        self.state.spawn(spawn.kind, &mut row)
    }
}

fn given(values: &Vector) -> Option<Given<'_>> {
    match values {
        Vector::Number(numbers) => Some(Given::Numbers(numbers)),
        Vector::Word(words) => Some(Given::Words(words)),
        Vector::Other(_) => None,
    }
}
