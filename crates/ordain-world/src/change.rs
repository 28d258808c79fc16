//! Sets single values and destroys entities, keeping every index up to date.

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, NONE, NumericConstraint};
use ordain_check::{FieldId, KindId};

use crate::collections::heap_bytes;
use crate::index::Index;
use crate::undo::Undo;
use crate::{Column, Runs, Shared, State};

/// Building an index costs about as much as this many searches of a link column.
const SCANS_BEFORE_INDEX: u32 = 32;

impl State {
    /// Returns `value` as `field` would store it, rounded and clamped, or the reason to refuse it.
    #[inline]
    pub fn constrained(&self, field: FieldId, value: Datum) -> Result<Datum, Cause> {
        self.constrained_by(self.schema[field].constraint, field, value)
    }

    /// Like `constrained`, but applies `constraint` instead of the field's own. A statement has its
    /// own constraint because the checker knows more about the value that it stores.
    #[inline]
    pub fn constrained_by(
        &self,
        constraint: NumericConstraint,
        field: FieldId,
        value: Datum,
    ) -> Result<Datum, Cause> {
        match value {
            Datum::Number(number) => constraint.checked(number).map(Datum::Number),
            Datum::List(_) => self.constrained_list(constraint, field, value),
            Datum::Word(NONE) if self.schema[field].required => Err(Cause::MissingParent),
            other => Ok(other),
        }
    }

    /// Stores a value that is known to be valid.
    pub fn set(&mut self, field: FieldId, slot: u32, value: &Datum) {
        let Some(old) = self.get(field, slot).filter(|old| old != value) else { return };
        let (kind, is_in_key) = (self.schema[field].kind, self.schema.is_in_key(field));
        if is_in_key {
            self.remove_key(kind, slot);
        }
        if self.schema.is_parent_link(field) {
            self.reparent(field, [(slot, value.word())].into_iter());
        } else {
            self.undo.record(|| Undo::Value(field, slot, old.clone()));
            self.journal.note_value(field, slot);
            self.columns[field.index()].set(slot, value);
            self.bytes = self.bytes + heap_bytes(&self.schema[field], value)
                - heap_bytes(&self.schema[field], &old);
            self.leave_index(field, slot, &old);
            self.join_index(field, slot, value);
        }
        if is_in_key {
            self.add_key(kind, slot);
        }
        if let Some(modifier) = self.schema[field].flag_of {
            self.note_held(modifier, slot, value.word() == 1);
        }
        self.bound_undo_log();
    }

    /// Returns a column for a bulk write of valid values, and drops its index. The field must be
    /// plain: not a text, a list, a sparse field, a parent link or part of a key.
    pub fn column_mut(&mut self, field: FieldId) -> &mut Column {
        self.bound_undo_log();
        self.undo.record(|| Undo::Column(field, self.columns[field.index()].clone()));
        self.journal.note_column(field);
        self.indexes[field.index()] = Index::default();
        &mut self.columns[field.index()]
    }

    /// Like [`Self::column_mut`], but moves the column out so that the caller can also read the
    /// state. The field must not be read until `return_column` is called.
    pub fn lend_column(&mut self, field: FieldId) -> Column {
        std::mem::take(self.column_mut(field))
    }

    pub fn return_column(&mut self, field: FieldId, column: Column) {
        self.columns[field.index()] = column;
    }

    /// Destroys entities, the children that require them as a parent, and the pending events that
    /// refer to them. Every other link to them is set to `NONE`.
    pub fn destroy(&mut self, kind: KindId, slots: Vec<u32>) {
        if !slots.is_empty() {
            self.destroy_and_tell(kind, slots, &mut |_, _| {});
        }
    }

    /// Like `destroy`, but calls `emptied` for each link, set or list field that lost an entity,
    /// with the slots in which that field changed.
    pub fn destroy_and_tell(
        &mut self,
        kind: KindId,
        slots: Vec<u32>,
        emptied: &mut dyn FnMut(FieldId, &Runs),
    ) {
        let schema = self.schema.clone();
        let mut pending = vec![(kind, slots)];
        while let Some((kind, mut victims)) = pending.pop() {
            self.bury(kind, &mut victims);
            if victims.is_empty() {
                continue;
            }
            self.destructions += 1;
            self.disturb(kind, victims.len());
            for &field in &schema[kind].collected_in {
                let holders = self.remove_dead(field, kind, &victims);
                if !holders.is_empty() {
                    emptied(field, &holders);
                }
            }
            for &link in &schema[kind].incoming {
                if self.count(schema[link].kind) == 0 {
                    continue;
                }
                let holders = self.holders(link, kind, &victims);
                if holders.is_empty() {
                    continue;
                }
                if schema[link].required {
                    pending.push((schema[link].kind, holders.slots().collect()));
                } else if schema[link].lapses {
                    holders.slots().for_each(|slot| self.set(link, slot, &Datum::Word(NONE)));
                    let records = holders.slots().map(|slot| (schema[link].kind, slot));
                    let lapsed = records.filter(|&record| Some(record) != self.happening);
                    pending.push((schema[link].kind, lapsed.map(|(_, slot)| slot).collect()));
                } else {
                    holders.slots().for_each(|slot| self.set(link, slot, &Datum::Word(NONE)));
                    emptied(link, &holders);
                }
            }
        }
    }

    /// Marks the slots in `victims` dead, and removes from `victims` those that were already dead.
    fn bury(&mut self, kind: KindId, victims: &mut Vec<u32>) {
        let needs_care = |&field: &FieldId| {
            self.is_indexed(field) || matches!(self.column(field), Column::Text(_))
        };
        let fields: Vec<_> = self.schema[kind].fields.iter().copied().filter(needs_care).collect();
        victims.retain(|&slot| {
            if !self.is_alive(kind, slot) {
                return false;
            }
            self.undo.record(|| Undo::Destroyed(kind, slot));
            self.journal.note_rows(kind, slot..slot + 1);
            self.remove_key(kind, slot);
            let table = &mut self.tables[kind.index()];
            Arc::make_mut(&mut table.dead).insert(slot);
            table.live -= 1;
            self.bytes -= table.row_bytes;
            for &field in &fields {
                self.leave_index(field, slot, &self.get(field, slot).unwrap_or_default());
                if let Column::Text(texts) = &mut self.columns[field.index()] {
                    let text = std::mem::take(&mut Shared::make_mut(texts)[slot as usize]);
                    self.bytes -= text.len() as u64;
                    self.undo.record(|| Undo::Value(field, slot, Datum::Text(text)));
                }
            }
            true
        });
        if !victims.is_empty() {
            self.leave_families(kind, victims);
        }
        let schema = self.schema.clone();
        for &field in
            schema[kind].fields.iter().filter(|&&field| schema[field].collection.is_some())
        {
            victims
                .iter()
                .for_each(|&slot| self.set(field, slot, &Datum::List(Default::default())));
        }
    }

    /// Returns the living entities whose `link` points to one of the just destroyed `victims`.
    fn holders(&mut self, link: FieldId, target: KindId, victims: &[u32]) -> Runs {
        let mut holders = Runs::default();
        let scans = &mut self.indexes[link.index()].scans;
        *scans = scans.saturating_add(1);
        let is_searched_often = *scans > SCANS_BEFORE_INDEX;
        let has_few_holders = self.column(link).words().len() < victims.len();
        if !has_few_holders
            && (is_searched_often || self.is_indexed(link) || self.schema.is_parent_link(link))
        {
            victims
                .iter()
                .for_each(|&victim| self.matching(link, &Datum::Word(victim), &mut holders));
        } else {
            let (dead, kind) = (&self.table(target).dead, self.schema[link].kind);
            let links = (0..).zip(self.column(link).words());
            holders.extend(
                links
                    .filter(|&(slot, &to)| dead.contains(to) && self.is_alive(kind, slot))
                    .map(|(slot, _)| slot),
            );
        }
        holders
    }
}
