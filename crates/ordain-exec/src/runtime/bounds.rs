//! Keeps fields within their bounds, where those bounds are formulas.
//!
//! A field is *cut* (clamped in place) right after each change that may have moved its bounds. So
//! reading it needs no clamp, and a value that was cut does not return when the bound widens.

use ordain_builtins::Arith;
use ordain_check::{Bound, Collection, FieldId, KindId};
use ordain_syntax::Diagnostic;
use ordain_world::State;

use super::cells::Cells;
use super::changes::Changes;
use super::{Engine, Runner, Session, Stop};
use crate::frame::Vector;
use crate::logical::{readers, work};
use crate::physical::Routine;

/// What the host has changed in a state.
#[derive(Clone, Copy)]
pub enum HostChange {
    /// The host stored into this column at this slot.
    Stored(FieldId, u32),
    Spawned(KindId, u32),
    Destroyed(KindId),
    Anything,
}

impl Engine {
    /// Clamps the fields whose bounds the host's change may have moved. Like the host's own writes,
    /// this causes no reaction.
    #[inline]
    pub fn enforce_bounds(
        &self,
        state: &mut State,
        session: &mut Session,
        change: HostChange,
    ) -> Result<(), Diagnostic> {
        if self.program.bounds.is_empty() {
            Ok(())
        } else {
            Runner::new(self, state, session, 0).follow_host(change)
        }
    }

    /// Returns the routine that computes a bound's lower (`side` 0) or upper (1) limit, or `None`
    /// if that limit is not a formula.
    fn bound_reader(&self, bound: usize, side: usize) -> Option<&Routine> {
        let function = self.program.schema[self.program.bounds[bound].field].bounds[side]?;
        Some(
            self.bound_readers[2 * bound + side]
                .get_or_init(|| self.prepare_function(&self.program.functions[function])),
        )
    }
}

impl Runner<'_> {
    fn follow_host(&mut self, change: HostChange) -> Result<(), Diagnostic> {
        let schema = &self.engine.program.schema;
        let cuts = match change {
            HostChange::Stored(column, _) if !schema[column].is_watched => return Ok(()),
            // The other side of a mutual set has changed too.
            HostChange::Stored(column, _)
                if schema[column].collection == Some(Collection::MutualSet) =>
            {
                self.cut_all()
            }
            HostChange::Stored(column, slot) => {
                self.cut_own(column, &[slot]).and_then(|()| self.cut_readers(column, &[slot]))
            }
            HostChange::Spawned(kind, slot) => self.cut_after_spawning(kind, slot),
            HostChange::Destroyed(kind) => self.cut_after_destroying(kind),
            HostChange::Anything => self.cut_all(),
        };
        cuts.and_then(|mut cuts| self.enforce_bounds(&mut cuts)).map_err(|stop| self.error(stop))
    }

    /// Clamps the changed cells to their bounds, and drops from `changes` those that end up with
    /// their old values. Then clamps the fields whose bounds read the rest, and adds them to
    /// `changes`. The checker has made sure that this terminates.
    pub(super) fn enforce_bounds(&mut self, changes: &mut Changes) -> Result<(), Stop> {
        let mut done = 0;
        while let Some((column, before)) = changes.get_mut(done) {
            let column = *column;
            self.cut_own(column, &before.slots)?;
            before.keep_changed(self.state, column);
            if !before.is_empty() && !self.engine.catalog.bounds.reading(column).is_empty() {
                let cuts = self.cut_readers(column, &before.slots)?;
                changes.extend(cuts);
            }
            done += 1;
        }
        Ok(())
    }

    fn cut_own(&mut self, column: FieldId, slots: &[u32]) -> Result<(), Stop> {
        let Some(bound) = self.engine.catalog.bounds.of_column(column) else { return Ok(()) };
        self.cut(bound, [column].into_iter(), Some(slots.to_vec())).map(drop)
    }

    /// Clamps the fields whose bounds read `column`, which has changed in `slots`.
    pub(super) fn cut_readers(&mut self, column: FieldId, slots: &[u32]) -> Result<Changes, Stop> {
        let (engine, mut cuts) = (self.engine, Changes::new());
        let schema = &engine.program.schema;
        for &bound in engine.catalog.bounds.reading(column) {
            let Bound { field, inputs } = &engine.program.bounds[bound];
            let routes = inputs.routes.get(&column).and_then(Option::as_ref);
            let meter = &mut self.session.scratch.meter;
            let owners =
                routes.map(|routes| readers(self.state, routes, slots, meter)).transpose()?;
            cuts.extend(self.cut(bound, schema.columns_of(*field), owners)?);
        }
        Ok(cuts)
    }

    /// Clamps the initial values of the new entities, from slot `first_new` on, and then the fields
    /// whose bounds range over their kind.
    pub(super) fn cut_after_spawning(
        &mut self,
        kind: KindId,
        first_new: u32,
    ) -> Result<Changes, Stop> {
        let (program, mut cuts) = (&self.engine.program, Changes::new());
        let new = first_new..self.next_slot(kind);
        let bounds = || program.bounds.iter().enumerate().filter(|_| !new.is_empty());
        // One bound may read the field of another, so clamp repeatedly until nothing changes.
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            for (bound, Bound { field, .. }) in
                bounds().filter(|(_, bound)| program.schema[bound.field].kind == kind)
            {
                is_changed |= !self
                    .cut(bound, program.schema.columns_of(*field), Some(new.clone().collect()))?
                    .is_empty();
            }
        }
        for (bound, Bound { field, .. }) in
            bounds().filter(|(_, bound)| bound.inputs.kinds_read.contains(&kind))
        {
            cuts.extend(self.cut(bound, program.schema.columns_of(*field), None)?);
        }
        Ok(cuts)
    }

    pub(super) fn cut_after_destroying(&mut self, kind: KindId) -> Result<Changes, Stop> {
        self.cut_each(self.engine.catalog.bounds.moved_by_destroying(kind).iter().copied())
    }

    pub(super) fn cut_all(&mut self) -> Result<Changes, Stop> {
        self.cut_each(0..self.engine.program.bounds.len())
    }

    fn cut_each(&mut self, bounds: impl Iterator<Item = usize>) -> Result<Changes, Stop> {
        let (program, mut cuts) = (&self.engine.program, Changes::new());
        for bound in bounds {
            cuts.extend(self.cut(
                bound,
                program.schema.columns_of(program.bounds[bound].field),
                None,
            )?);
        }
        Ok(cuts)
    }

    /// Clamps every bounded field at the start of a tick, because timers, the tick number and the
    /// host's functions may all have moved its bounds.
    pub(super) fn enforce_all_bounds(&mut self) -> Result<(), Stop> {
        for bound in 0..self.engine.program.bounds.len() {
            let cuts = self.cut_each([bound].into_iter())?;
            if let Some(reader) =
                self.engine.bound_reader(bound, 0).or(self.engine.bound_reader(bound, 1))
            {
                self.after_stores(&reader.body, reader.body.owner.span, cuts)?;
            }
        }
        Ok(())
    }

    /// Clamps `columns` of a bound's field in `slots` (all slots if `None`), and returns the
    /// changes. A lower or upper limit whose formula faults is not applied.
    fn cut(
        &mut self,
        bound: usize,
        columns: impl Iterator<Item = FieldId>,
        slots: Option<Vec<u32>>,
    ) -> Result<Changes, Stop> {
        let (engine, mut cuts) = (self.engine, Changes::new());
        let declared = &engine.program.schema[engine.program.bounds[bound].field];
        let slots = match slots {
            Some(slots) => {
                let mut cells = Cells::without_values(slots);
                cells.keep_living(self.state, declared.kind);
                cells.sort_canonically(self.state, declared.kind);
                cells.slots
            }
            None => self.state.all(declared.kind).slots().collect(),
        };
        if slots.is_empty() {
            return Ok(cuts);
        }
        let [low, high] = [self.side(bound, 0, &slots)?, self.side(bound, 1, &slots)?];
        for column in columns {
            self.session.scratch.meter.charge_each(slots.len(), work::BOUND)?;
            let values = self.state.column(column).numbers();
            let (mut before, mut new) = ((Vec::new(), Vec::new()), Vec::new());
            for (row, &slot) in slots.iter().enumerate() {
                let old = values[slot as usize];
                let raised = low.get(row).map_or(old, |&low| Arith::Max.apply(old, low));
                let cut = high.get(row).map_or(raised, |&high| Arith::Min.apply(raised, high));
                if cut != old
                    && let Ok(rounded) = declared.constraint.checked(cut)
                    && rounded != old
                {
                    before.extend([(slot, old)]);
                    new.push(rounded);
                }
            }
            let before = Cells::of_numbers(before);
            for (&slot, new) in before.slots.iter().zip(new) {
                self.state.set_number(column, slot, new);
            }
            if !before.is_empty() {
                self.session.scratch.memo.note_written(column);
                self.note_all_stats_stale();
                cuts.push((column, before));
            }
        }
        Ok(cuts)
    }

    /// Returns the lower (`side` 0) or upper (1) limit for each slot, or an empty list if that
    /// limit is not a formula.
    fn side(&mut self, bound: usize, side: usize, slots: &[u32]) -> Result<Vec<f64>, Stop> {
        let Some(reader) = self.engine.bound_reader(bound, side) else { return Ok(Vec::new()) };
        let frame =
            self.frame_of(reader, vec![Vector::Word(slots.to_vec())], vec![0.0; slots.len()]);
        let mut read = self.evaluate_function(reader, &frame)?;
        self.report(
            &reader.body,
            reader.body.owner.span,
            &frame,
            std::mem::take(&mut read.failures),
        );
        let open = [f64::MIN, f64::MAX][side];
        Ok(read.values[0]
            .numbers()
            .iter()
            .enumerate()
            .map(|(row, &value)| if read.is_sound(row) { value } else { open })
            .collect())
    }
}
