//! An undo log, which lets a call that fails leave the state as it was.
//!
//! Every call records, so the cost of recording is proportional to what changes. Undoing is rare,
//! so it may rebuild whole tables.

use std::collections::BTreeSet;
use std::sync::Arc;

use ordain_builtins::Datum;
use ordain_check::{FieldId, KindId};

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
    /// The state just after the last entry, if recording has stopped there.
    snapshot: Option<Box<State>>,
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
}

/// Undoes every change to the state when it is dropped, also by a panic, unless it was committed.
pub struct Transaction<'a> {
    pub state: &'a mut State,
    bytes: u64,
    calls: u64,
    is_committed: bool,
}

impl<'a> Transaction<'a> {
    /// Begins a transaction. A rollback can move rows, so only `OwnedState` may call this.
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
            self.state.roll_back();
            (self.state.bytes, self.state.calls) = (self.bytes, self.calls);
            self.state.happening = None;
        }
        let log = &mut self.state.undo;
        // Most entries hold numbers, which own no memory, so their drop code is skipped.
        while let Some(Undo::Value(.., Datum::Number(_))) = log.entries.last() {
            std::mem::forget(log.entries.pop());
        }
        if !log.entries.is_empty() || log.snapshot.is_some() {
            log.release();
        }
        (log.is_recording, log.bytes) = (false, 0);
    }
}

impl UndoLog {
    fn release(&mut self) {
        self.entries.clear();
        self.snapshot = None;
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
                Undo::Spawned(..) | Undo::Destroyed(..) | Undo::Inserted(..) => {}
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
            self.undo =
                UndoLog { entries, snapshot: Some(self.clone().into()), ..UndoLog::default() };
        }
    }

    #[cold]
    fn roll_back(&mut self) {
        let log = std::mem::take(&mut self.undo);
        if let Some(snapshot) = log.snapshot {
            *self = *snapshot;
        }
        let mut rearranged = BTreeSet::new();
        for entry in log.entries.into_iter().rev() {
            rearranged.extend(self.revert(entry));
        }
        for &kind in &rearranged {
            self.tables[kind.index()].by_id.take();
        }
        for kind in rearranged {
            for field in &self.schema[kind].fields {
                self.indexes[field.index()] = Index::default();
            }
            let slots = 0..self.ids(kind).len() as u32;
            let mut order: Vec<_> = slots.filter(|&slot| self.is_alive(kind, slot)).collect();
            order.sort_by_key(|&slot| self.rank(kind, slot));
            self.reorder(kind, &order);
            self.fragmented.retain(|&other| other != kind);
        }
    }

    /// Reverts one entry without repairing keys and families. Returns the kind whose table must be
    /// rebuilt as a result, if any.
    fn revert(&mut self, entry: Undo) -> Option<KindId> {
        match entry {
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
            // The spawned rows stay in the columns until `roll_back` rebuilds the table.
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
