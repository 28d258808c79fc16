//! `spawn`, `ensure`, and messages for the host.

use std::ops::Range;

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_world::{Given, State};

use super::evaluate::Evaluated;
use super::{Runner, survivable};
use crate::faults::Failures;
use crate::frame::Frame;
use crate::plan::{Eval, Spawn, spawning};
use crate::vector::Vector;
use crate::{Message, Value};

/// What a message is taken to need beside its values.
const MESSAGE_BYTES: u64 = 96;

impl Runner<'_> {
    /// Spawns an entity for each row in turn, and gives their slots; none for a row that faults.
    /// With `ensure`, an entity that already has the key is given instead.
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
        for (row, slot) in slots.iter_mut().enumerate() {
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

    /// Spawns for all rows a column at a time, unless any might fault or reach a limit.
    fn spawn_together(
        &mut self,
        spawn: &Spawn,
        evaluated: &Evaluated,
        rows: usize,
    ) -> Option<Range<u32>> {
        (self.session.options.batches(rows) && evaluated.failures.count == 0).then_some(())?;
        let given =
            spawn.fields.iter().zip(&evaluated.values).map(|(&field, values)| match values {
                Vector::Number(numbers) => Some((field, Given::Numbers(numbers))),
                Vector::Word(words) => Some((field, Given::Words(words))),
                Vector::Other(_) => None,
            });
        let given: Vec<_> = given.collect::<Option<_>>()?;
        self.state.may_spawn_together(spawn.kind, &given).then_some(())?;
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
            let key =
                kind.key.iter().map(|field| self.state.fitted(*field, row[place(field)].clone()));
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

    /// Charges for a message whose values take so many bytes.
    pub(super) fn allow_message(&mut self, bytes: u64) -> Result<(), Limit> {
        let bytes = bytes + MESSAGE_BYTES;
        self.charge(bytes)?;
        if self.session.message_bytes + bytes > self.state.spare_bytes() {
            return Err(Limit::Memory);
        }
        self.session.message_bytes += bytes;
        self.session.waiting_bytes += bytes;
        Ok(())
    }

    /// Emits a message, or logs if it has no name.
    pub(super) fn tell(
        &mut self,
        name: Option<&str>,
        args: &[Eval],
        values: impl Iterator<Item = Datum>,
    ) -> Result<(), Limit> {
        let mut args: Vec<_> = values
            .zip(args)
            .map(|(value, arg)| self.engine.export(self.state, &value, &arg.expr.ty))
            .collect();
        let bytes = name.map_or(0, str::len) as u64 + args.iter().map(Value::bytes).sum::<u64>();
        self.allow_message(bytes)?;
        let tick = self.state.tick;
        self.session.messages.push(match (name, &mut args[..]) {
            (None, [Value::Text(text)]) => Message::Log { tick, text: std::mem::take(text) },
            _ => Message::Emit { tick, name: name.unwrap_or_default().into(), args },
        });
        Ok(())
    }
}
