//! Handles stores into watched fields: enforces the bounds that they affect, and then runs their
//! reactions.

use ordain_builtins::Datum;
use ordain_check::tree::Trigger;
use ordain_check::{Collection, FieldId};
use ordain_syntax::Span;

use super::cells::Cells;
use super::{Runner, Stop};
use crate::frame::{Frame, Vector, sort_distinct};
use crate::logical::{Block, work};
use crate::ops;
use crate::physical::Store;

/// The cells of watched fields that a statement is about to store into: the slots for each column,
/// in the order of the columns.
#[derive(Default)]
pub struct Targets(Vec<(FieldId, Vec<u32>)>);

impl Targets {
    #[inline]
    fn slots_of(&mut self, column: FieldId) -> &mut Vec<u32> {
        let at = self.0.binary_search_by_key(&column, |&(own, _)| own).unwrap_or_else(|at| {
            self.0.insert(at, (column, Vec::new()));
            at
        });
        &mut self.0[at].1
    }
}

/// For each column, the slots that a statement may have changed, with their previous values.
pub type Changes = Vec<(FieldId, Cells)>;

impl Runner<'_> {
    pub(super) fn store_watched(
        &mut self,
        block: &Block,
        span: Span,
        store: &Store,
        frame: &Frame,
    ) -> Result<(), Stop> {
        let evaluated = self.evaluate(frame, store.evals())?;
        let mut targets = Targets::default();
        let (schema, slots) = (self.state.schema(), evaluated.values[0].words());
        let rows = (0..frame.len()).filter(|&row| evaluated.is_sound(row));
        match evaluated.values.get(2).map(Vector::words) {
            Some(keys) => {
                let mut by_key = vec![Vec::new(); schema.key_count(store.field) as usize];
                rows.for_each(|row| {
                    by_key
                        .get_mut(keys[row] as usize)
                        .into_iter()
                        .for_each(|own| own.push(slots[row]))
                });
                let columns = schema.columns_of(store.field).zip(by_key);
                targets.0.extend(
                    columns.filter(|(it, slots)| schema[*it].is_watched && !slots.is_empty()),
                );
            }
            None if schema[store.field].collection.is_some() => {
                for row in rows {
                    self.add_replaced(
                        &mut targets,
                        store.field,
                        slots[row],
                        &evaluated.values[1].get(row),
                    );
                }
            }
            None => targets.slots_of(store.field).extend(rows.map(|row| slots[row])),
        }
        let before = self.before_stores(targets)?;
        let failures =
            ops::store_by_rows(&mut self.writer(), store, store.is_own_in(frame), evaluated)?;
        self.report(block, span, frame, failures);
        self.after_stores(block, span, before)
    }

    /// Adds to `targets` a cell whose whole value is about to be replaced. For a mutual set, the
    /// cells of both its old and its new members change too.
    pub(super) fn add_replaced(
        &self,
        targets: &mut Targets,
        column: FieldId,
        slot: u32,
        value: &Datum,
    ) {
        self.add_target(targets, column, slot, value);
        let field = &self.state.schema()[column];
        if field.is_watched && field.collection == Some(Collection::MutualSet) {
            self.add_target(
                targets,
                column,
                slot,
                &self.state.get(column, slot).unwrap_or(Datum::Word(slot)),
            );
        }
    }

    /// Adds a cell to `targets` if its column is watched. For a mutual set, also adds the cells of
    /// the entities in `value`.
    pub(super) fn add_target(
        &self,
        targets: &mut Targets,
        column: FieldId,
        slot: u32,
        value: &Datum,
    ) {
        let field = &self.state.schema()[column];
        if field.is_watched {
            let slots = targets.slots_of(column);
            slots.push(slot);
            if field.collection == Some(Collection::MutualSet) {
                slots.extend(value.elements().iter().map(Datum::word));
            }
        }
    }

    /// Returns the current values of `targets`, for comparison after the stores.
    #[inline]
    pub(super) fn before_stores(&mut self, targets: Targets) -> Result<Changes, Stop> {
        if targets.0.is_empty() { Ok(Changes::new()) } else { self.values_of_targets(targets) }
    }

    fn values_of_targets(&mut self, targets: Targets) -> Result<Changes, Stop> {
        let mut changes = Changes::new();
        for (column, mut slots) in targets.0 {
            sort_distinct(&mut slots);
            let is_alive = self.state.living(self.state.schema()[column].kind);
            slots.retain(move |&slot| is_alive(slot));
            if let Some(stat) = self.watched_stat(column) {
                self.take_first_readings(stat, slots.iter().copied())?;
            }
            changes.push((column, self.values_in(column, slots)?));
        }
        Ok(changes)
    }

    /// Returns each of `slots` with its value in `column`, and charges for copying sets and lists.
    pub(super) fn values_in(&mut self, column: FieldId, slots: Vec<u32>) -> Result<Cells, Stop> {
        if self.state.schema()[column].collection.is_some() {
            let elements = slots.iter().filter_map(|&slot| self.state.len_of(column, slot)).sum();
            self.session.scratch.meter.charge_each(elements, work::COPIED_ELEMENT)?;
        }
        Ok(Cells::of(self.state, column, slots))
    }

    /// Clamps values that are now out of bounds, and runs the reactions for the cells that changed.
    /// A stat is compared by its computed value, not by its stored base.
    pub(super) fn after_stores(
        &mut self,
        block: &Block,
        span: Span,
        mut changes: Changes,
    ) -> Result<(), Stop> {
        self.enforce_bounds(&mut changes)?;
        for (column, mut before) in changes {
            if let Some(stat) = self.watched_stat(column) {
                before = self.read_changes(stat, before.slots)?;
            }
            self.react(
                block,
                span,
                Trigger::Changed(column),
                self.engine.program.schema[column].kind,
                before,
            )?;
        }
        Ok(())
    }
}
