//! Reverts the entries of the undo log, newest first, and patches the indexes as it goes.

use std::sync::Arc;

use ordain_builtins::Datum;
use ordain_check::{FieldId, KindId};
use smallvec::SmallVec;

use crate::compact::Waste;
use crate::{Shared, State};

use crate::undo::Undo;

impl State {
    /// Reverts the entries of the log from the index `first` on.
    #[cold]
    pub(crate) fn undo_entries(&mut self, first: usize) {
        let mut log = std::mem::take(&mut self.undo);
        log.entries.drain(first..).rev().for_each(|entry| self.revert(entry));
        self.undo = log;
    }

    fn revert(&mut self, entry: Undo) {
        match entry {
            Undo::Snapshot(snapshot) => self.restore(*snapshot),
            Undo::Value(field, slot, old) => self.restore_value(field, slot, &old),
            Undo::Inserted(field, slot, index) => {
                self.journal.note_value(field, slot);
                self.columns[field.index()].remove(slot, index as usize);
            }
            Undo::Removed(field, slot, index, element) => {
                self.journal.note_value(field, slot);
                self.columns[field.index()].insert(slot, index as usize, &element);
            }
            Undo::Column(field, old) => *self.column_mut(field) = old,
            Undo::Spawned(kind, count) => self.unspawn(kind, count),
            Undo::Destroyed(kind, slot) => self.revive(kind, slot),
            Undo::Family(kind, parent, children) => {
                let table = &mut self.tables[kind.index()];
                Arc::make_mut(&mut table.family).restore(parent, children);
                (table.canonical, table.sibling_runs) = Default::default();
            }
            Undo::Fragmented(kind) => self.mark_compact(kind),
        }
    }

    fn restore(&mut self, snapshot: Self) {
        let later = std::mem::replace(self, snapshot);
        for kind in self.schema.kind_ids() {
            // The waste may have led to the compaction that is undone. It would do so again at once.
            self.tables[kind.index()].waste = Waste::default();
        }
        self.destructions = later.destructions;
        let kinds = self.schema.kind_ids().filter(|&kind| !self.shares_rows(&later, kind));
        let kinds: Vec<_> = kinds.collect();
        self.journal = later.journal;
        kinds.into_iter().for_each(|kind| self.journal.note_table(kind));
        for ((field, own), other) in (0..).map(FieldId).zip(&self.columns).zip(&later.columns) {
            if !own.is_shared_with(other) {
                self.journal.note_column(field);
            }
        }
    }

    /// Puts a value back. What followed from the change, as in a family, has entries of its own.
    fn restore_value(&mut self, field: FieldId, slot: u32, old: &Datum) {
        let kind = self.schema[field].kind;
        self.journal.note_value(field, slot);
        if !self.is_alive(kind, slot) {
            return self.columns[field.index()].set(slot, old);
        }
        let is_in_key = self.schema.is_in_key(field);
        if is_in_key {
            self.remove_key(kind, slot);
        }
        if self.schema.is_parent_link(field) {
            let indexed = self.take_out_of_indexes(kind, slot..slot + 1);
            self.columns[field.index()].set(slot, old);
            indexed.into_iter().for_each(|field| self.put_into_index(field, slot..slot + 1));
        } else {
            self.leave_index(field, slot, &self.get(field, slot).unwrap_or_default());
            self.columns[field.index()].set(slot, old);
            self.join_index(field, slot, old);
        }
        if is_in_key {
            self.add_key(kind, slot);
        }
    }

    /// Removes the last `count` rows of a kind, which are its newest entities, and frees their ids.
    fn unspawn(&mut self, kind: KindId, count: u32) {
        let (schema, end) = (self.schema.clone(), self.ids(kind).len() as u32);
        let rows = end - count;
        self.journal.note_rows(kind, rows..end);
        let fields = schema[kind].fields.iter().copied();
        let indexed: SmallVec<[_; 8]> = fields.filter(|&field| self.is_indexed(field)).collect();
        // An index tells its stale entries by their rows being gone, so each row goes before the next.
        for slot in (rows..end).rev() {
            self.remove_key(kind, slot);
            for &field in &indexed {
                self.leave_index(field, slot, &self.get(field, slot).unwrap_or_default());
            }
            Shared::make_mut(&mut self.tables[kind.index()].ids).pop();
        }
        for &field in &schema[kind].fields {
            self.columns[field.index()].truncate(rows as usize..end as usize);
        }
        let table = &mut self.tables[kind.index()];
        if let Some(by_id) = table.by_id.get_mut() {
            Arc::make_mut(by_id).truncate(rows as usize);
        }
        (table.canonical, table.sibling_runs) = Default::default();
        table.live -= count as usize;
        table.last_id -= count;
    }

    fn revive(&mut self, kind: KindId, slot: u32) {
        self.journal.note_rows(kind, slot..slot + 1);
        let table = &mut self.tables[kind.index()];
        Arc::make_mut(&mut table.dead).remove(slot);
        table.live += 1;
        table.canonical.take();
        self.add_key(kind, slot);
        for at in 0..self.schema[kind].fields.len() {
            self.put_into_index(self.schema[kind].fields[at], slot..slot + 1);
        }
    }
}
