//! An undo log, which lets a call that fails leave the state as it was, and the host roll back to a
//! checkpoint. The cost of recording and of undoing is proportional to what has changed.

use ordain_builtins::Datum;
use ordain_check::{FieldId, KindId};

use crate::checkpoint::Frame;
use crate::family::Children;
use crate::{Column, State};

/// The state's size divided by this is the most that the log may take before a snapshot is smaller.
const SHARE_OF_STATE: u64 = 4;
/// A log may always take this many bytes.
const LEAST_BYTES: u64 = 1 << 16;

/// A write to fewer rows than the table's size divided by this logs each old value, which is faster
/// than copying the column.
const SHARE_OF_COLUMN: usize = 8;
/// The same share for a change feed, as comparing a column is quicker than copying it.
const SHARE_OF_COMPARISON: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct UndoLog {
    pub is_recording: bool,
    pub entries: Vec<Undo>,
    pub bytes: u64,
    /// The live checkpoints, oldest first.
    pub frames: Vec<Frame>,
}

/// A clone of a state has no past.
impl Clone for UndoLog {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Debug)]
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
    /// The parent in this slot had these children of the kind.
    Family(KindId, u32, Children),
    /// The kind's table was compact.
    Fragmented(KindId),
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
    start: Savepoint,
    calls: u64,
    is_committed: bool,
}

impl<'a> Transaction<'a> {
    /// Begins a transaction. A rollback past a compaction moves rows, so only `OwnedState` may call this.
    #[inline]
    pub(crate) fn begin(state: &'a mut State) -> Self {
        Self { start: state.savepoint(), calls: state.calls, state, is_committed: false }
    }

    #[inline]
    pub fn commit(mut self) {
        self.is_committed = true;
    }
}

impl Drop for Transaction<'_> {
    #[inline]
    fn drop(&mut self) {
        let start = Savepoint { ..self.start };
        if self.is_committed {
            self.state.release(start);
        } else {
            self.state.roll_back_to(start);
            (self.state.calls, self.state.happening) = (self.calls, None);
        }
    }
}

impl UndoLog {
    #[inline]
    fn truncate(&mut self, len: usize) {
        // Most entries hold numbers, which own no memory, so their drop code is skipped.
        while let Some(Undo::Value(.., Datum::Number(_))) = self.entries[len..].last() {
            std::mem::forget(self.entries.pop());
        }
        if self.entries.len() > len {
            self.drop_entries(len);
        }
    }

    #[inline(never)]
    fn drop_entries(&mut self, first: usize) {
        self.entries.truncate(first);
    }

    /// Returns whether any entry may yet be reverted by its slot, so that rows must not move
    /// without a snapshot.
    #[inline]
    pub fn holds_slots(&self) -> bool {
        self.is_recording && (!self.entries.is_empty() || self.frames.len() > 1)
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
                | Undo::Family(..)
                | Undo::Fragmented(_)
                | Undo::Snapshot(_) => {}
            }
            self.entries.push(entry);
        }
    }
}

impl State {
    /// Returns whether `rows` rows of a kind should be written one by one. A bulk write makes the undo
    /// log copy the whole column and a change feed compare it, which is slower for a few rows.
    #[inline]
    pub fn prefers_single_writes(&self, kind: KindId, rows: usize) -> bool {
        self.undo.is_recording && rows * SHARE_OF_COLUMN < self.count(kind)
            || self.journal.is_kept() && rows * SHARE_OF_COMPARISON < self.count(kind)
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
            let snapshot = Undo::Snapshot(self.clone().into());
            self.undo.entries.push(snapshot);
            (self.undo.is_recording, self.undo.bytes) = (false, 0);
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
            self.undo.truncate(savepoint.entries);
            (self.undo.is_recording, self.undo.bytes) = (false, savepoint.log_bytes);
        }
    }

    /// Undoes the changes since a savepoint. Every entity is then in the slot that it had there.
    pub fn roll_back_to(&mut self, savepoint: Savepoint) {
        self.undo_entries(savepoint.entries);
        (self.undo.is_recording, self.undo.bytes) = (savepoint.was_recording, savepoint.log_bytes);
        self.bytes = savepoint.bytes;
    }
}
