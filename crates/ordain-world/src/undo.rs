//! An undo log, which lets a call that fails leave the state as it was.
//!
//! Every call records, so the cost of recording is proportional to what changes. Undoing is rare,
//! so it may rebuild whole tables.

use std::collections::BTreeSet;
use std::sync::Arc;

use ordain_builtins::Datum;
use ordain_check::{FieldId, KindId};

use crate::family::Family;
use crate::index::Index;
use crate::{Column, State};

/// The state's size divided by this is the most that the log may take before a snapshot is smaller.
const SHARE_OF_STATE: u64 = 4;
/// A log may always take this many bytes.
const LEAST_BYTES: u64 = 1 << 16;

/// A write to fewer rows than the table's size divided by this logs each old value, which is faster
/// than copying the column.
const SHARE_OF_COLUMN: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct UndoLog {
    is_recording: bool,
    entries: Vec<Undo>,
    bytes: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Undo {
    /// The field had this value in this slot.
    Value(FieldId, u32, Datum),
    /// The field had this column before a bulk write.
    Column(FieldId, Column),
    /// This many entities were appended to the kind.
    Spawned(KindId, u32),
    Destroyed(KindId, u32),
    /// An element was inserted into a list. The parts are the field, the slot and the index.
    Inserted(FieldId, u32, u32),
    /// An element was removed from a list. The parts are the field, the slot, the index and the
    /// element.
    Removed(FieldId, u32, u32, Datum),
    /// Recording stopped here, when the state was as this clone is.
    Snapshot(Box<State>),
}

/// A point that the state can be rolled back to. Savepoints nest, and each must be released or
/// rolled back to before the one that was made earlier.
#[must_use]
pub struct Savepoint {
    entries: usize,
    log_bytes: u64,
    was_recording: bool,
    bytes: u64,
}

/// Undoes every change to the state when it is dropped, also by a panic, unless it was committed.
pub struct Transaction<'a> {
    pub state: &'a mut State,
    bytes: u64,
    calls: u64,
    is_committed: bool,
}

impl<'a> Transaction<'a> {
    /// Begins a transaction. A rollback past a compaction moves rows, so only `OwnedState` may call this.
    #[inline]
    pub(crate) fn begin(state: &'a mut State) -> Self {
        state.undo.is_recording = true;
        Self { bytes: state.bytes, calls: state.calls, state, is_committed: false }
    }

    #[inline]
    pub fn commit(mut self) {
        self.is_committed = true;
    }
}

impl Drop for Transaction<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.is_committed {
            self.state.undo_entries(0);
            (self.state.bytes, self.state.calls) = (self.bytes, self.calls);
            self.state.happening = None;
        }
        let log = &mut self.state.undo;
        // Most entries hold numbers, which own no memory, so their drop code is skipped.
        while let Some(Undo::Value(.., Datum::Number(_))) = log.entries.last() {
            std::mem::forget(log.entries.pop());
        }
        if !log.entries.is_empty() {
            log.release();
        }
        (log.is_recording, log.bytes) = (false, 0);
    }
}

impl UndoLog {
    fn release(&mut self) {
        self.entries.clear();
    }

    /// Records that a slot had this number.
    #[inline(always)]
    pub fn record_number(&mut self, field: FieldId, slot: u32, old: f64) {
        if self.is_recording {
            self.bytes += size_of::<Undo>() as u64;
            if self.entries.len() == self.entries.capacity() {
                return self.push_number_and_grow(field, slot, old);
            }
            // This push cannot reallocate, so the entry is built in place. Building it on the stack
            // and copying it would stall the processor.
            self.entries.push(Undo::Value(field, slot, Datum::Number(old)));
        }
    }

    #[cold]
    #[inline(never)]
    fn push_number_and_grow(&mut self, field: FieldId, slot: u32, old: f64) {
        self.entries.push(Undo::Value(field, slot, Datum::Number(old)));
    }

    /// Records how to undo a change.
    #[inline]
    pub fn record(&mut self, entry: impl FnOnce() -> Undo) {
        if self.is_recording {
            let entry = entry();
            self.bytes += size_of::<Undo>() as u64;
            match &entry {
                Undo::Value(_, _, old) | Undo::Removed(.., old) => {
                    self.bytes += old.size() + size_of_val(old.list()) as u64
                }
                Undo::Column(_, old) => self.bytes += old.bytes(),
                Undo::Spawned(..)
                | Undo::Destroyed(..)
                | Undo::Inserted(..)
                | Undo::Snapshot(_) => {}
            }
            self.entries.push(entry);
        }
    }
}

impl State {
    /// Returns whether `rows` rows of a kind should be written one by one. In a transaction, a bulk
    /// write makes the undo log copy the whole column, which is slower for a few rows.
    #[inline]
    pub fn prefers_single_writes(&self, kind: KindId, rows: usize) -> bool {
        self.undo.is_recording && rows * SHARE_OF_COLUMN < self.count(kind)
    }

    /// Switches to a snapshot if the undo log has grown too large. Call this between changes, never
    /// in the middle of one.
    #[inline]
    pub(crate) fn bound_undo_log(&mut self) {
        if self.undo.bytes > LEAST_BYTES + self.bytes / SHARE_OF_STATE {
            self.snapshot_for_undo();
        }
    }

    /// Stops recording undo entries, and keeps a clone of the state instead. The clone is cheap, as
    /// columns are copied on write.
    #[cold]
    pub(crate) fn snapshot_for_undo(&mut self) {
        if self.undo.is_recording {
            let entries = std::mem::take(&mut self.undo).entries;
            let snapshot = Undo::Snapshot(self.clone().into());
            self.undo.entries = entries;
            self.undo.entries.push(snapshot);
        }
    }

    /// Starts to record changes, whether or not a transaction is open.
    #[inline]
    pub fn savepoint(&mut self) -> Savepoint {
        let was_recording = std::mem::replace(&mut self.undo.is_recording, true);
        Savepoint {
            entries: self.undo.entries.len(),
            log_bytes: self.undo.bytes,
            was_recording,
            bytes: self.bytes,
        }
    }

    /// Keeps the changes since a savepoint. Their entries stay in the log if an outer one needs them.
    #[inline]
    pub fn release(&mut self, savepoint: Savepoint) {
        if !savepoint.was_recording {
            self.undo.entries.truncate(savepoint.entries);
            (self.undo.is_recording, self.undo.bytes) = (false, savepoint.log_bytes);
        }
    }

    /// Undoes the changes since a savepoint. Every entity is then in the slot that it had there.
    pub fn roll_back_to(&mut self, savepoint: Savepoint) {
        self.undo_entries(savepoint.entries);
        (self.undo.is_recording, self.undo.bytes) = (savepoint.was_recording, savepoint.log_bytes);
        self.bytes = savepoint.bytes;
    }

    /// Reverts the entries of the log from the index `first` on.
    #[cold]
    fn undo_entries(&mut self, first: usize) {
        let mut log = std::mem::take(&mut self.undo);
        let mut rearranged = BTreeSet::new();
        for entry in log.entries.drain(first..).rev() {
            rearranged.extend(self.revert(entry));
        }
        rearranged.into_iter().for_each(|kind| self.rebuild_in_place(kind));
        self.undo = log;
    }

    /// Drops the rows that are beyond a table's ids, and rebuilds its indexes without moving any row.
    fn rebuild_in_place(&mut self, kind: KindId) {
        let (schema, rows) = (self.schema.clone(), self.ids(kind).len());
        for field in schema[kind].all_fields() {
            self.columns[field.index()].truncate(rows);
            self.indexes[field.index()] = Index::default();
        }
        let table = &mut self.tables[kind.index()];
        (table.by_id, table.by_key, table.sibling_runs) = Default::default();
        if schema[kind].parent.is_some() {
            let mut family = Family::new(schema[kind].is_hidden);
            self.slots_by_id(kind)
                .for_each(|slot| family.join(slot, self.parent(kind, slot), true));
            self.tables[kind.index()].family = family.into();
        }
        self.disturb(kind, 1);
    }

    /// Reverts one entry without repairing keys and families. Returns the kind whose table must be
    /// rebuilt as a result, if any.
    fn revert(&mut self, entry: Undo) -> Option<KindId> {
        match entry {
            Undo::Snapshot(snapshot) => {
                *self = *snapshot;
                None
            }
            Undo::Value(field, slot, old) => {
                self.columns[field.index()].set(slot, &old);
                self.indexes[field.index()] = Index::default();
                let is_structural =
                    self.schema.is_parent_link(field) || self.schema.is_in_key(field);
                is_structural.then(|| self.schema[field].kind)
            }
            Undo::Inserted(field, slot, index) => {
                self.columns[field.index()].remove(slot, index as usize);
                None
            }
            Undo::Removed(field, slot, index, element) => {
                self.columns[field.index()].insert(slot, index as usize, &element);
                None
            }
            Undo::Column(field, old) => {
                self.columns[field.index()] = old;
                self.indexes[field.index()] = Index::default();
                None
            }
            // The spawned rows stay in the columns until `rebuild_in_place` rebuilds the table.
            Undo::Spawned(kind, count) => {
                let table = &mut self.tables[kind.index()];
                let rows = table.ids.len() - count as usize;
                Arc::make_mut(&mut table.ids).truncate(rows);
                table.live -= count as usize;
                table.last_id -= count;
                Some(kind)
            }
            Undo::Destroyed(kind, slot) => {
                let table = &mut self.tables[kind.index()];
                Arc::make_mut(&mut table.dead).remove(slot);
                table.live += 1;
                Some(kind)
            }
        }
    }
}
