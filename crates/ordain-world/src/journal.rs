//! Notes which slots are written, so that a change feed need not compare the whole world.
//!
//! The journal may name a slot that has kept its value, but never leaves out one that has changed.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use ordain_check::{FieldId, KindId};

use crate::State;

/// A log may always hold this many slots.
const LEAST_SLOTS: usize = 64;
/// A log holds at most one slot for this many rows. With more, comparing all rows is about as quick.
const ROWS_PER_SLOT: usize = 4;

/// The logs of one state. A state has none until a feed asks for them, and its clones have none.
#[derive(Debug, Default)]
pub(crate) struct Journal(Option<Box<Logs>>);

/// The slots that have been written in each field, and spawned or destroyed in each kind.
#[derive(Debug)]
pub struct Logs {
    identity: u64,
    notes: u64,
    fields: Vec<SlotLog>,
    rows: Vec<SlotLog>,
}

/// The latest slots that were touched. A reader keeps its position, counted from the first ever.
#[derive(Clone, Debug, Default)]
pub struct SlotLog {
    slots: Vec<u32>,
    /// The position of the first entry of `slots`.
    start: u64,
    /// The highest slot so far, which stands in for the size of the table.
    highest: u32,
}

impl SlotLog {
    /// The position of a reader that has seen every entry.
    pub fn end(&self) -> u64 {
        self.start + self.slots.len() as u64
    }

    /// Returns the slots that have been touched since a position, or `None` if any slot may have been.
    pub fn since(&self, position: u64) -> Option<&[u32]> {
        Some(&self.slots[position.checked_sub(self.start)? as usize..])
    }

    fn push(&mut self, slot: u32) {
        self.highest = self.highest.max(slot);
        if self.slots.len() >= LEAST_SLOTS + self.highest as usize / ROWS_PER_SLOT {
            // The newer half stays, so that a reader that keeps up never loses its position.
            let dropped = self.slots.drain(..self.slots.len() / 2).len();
            self.start += dropped as u64;
        }
        self.slots.push(slot);
    }

    fn touch_all(&mut self) {
        self.start = self.end() + 1;
        self.slots.clear();
    }
}

impl Logs {
    /// A number that no other journal has. A position means nothing in another journal.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// A count that grows with every entry in any log.
    pub fn notes(&self) -> u64 {
        self.notes
    }

    pub fn field(&self, field: FieldId) -> &SlotLog {
        &self.fields[field.index()]
    }

    /// The log of the slots whose entity has come or gone. If it has no answer, rows may have moved.
    pub fn rows(&self, kind: KindId) -> &SlotLog {
        &self.rows[kind.index()]
    }

    #[inline(never)]
    fn note_value(&mut self, field: FieldId, slot: u32) {
        self.notes += 1;
        self.fields[field.index()].push(slot);
    }
}

impl Journal {
    #[inline]
    pub fn is_kept(&self) -> bool {
        self.0.is_some()
    }

    #[inline(always)]
    pub fn note_value(&mut self, field: FieldId, slot: u32) {
        if let Some(logs) = &mut self.0 {
            logs.note_value(field, slot);
        }
    }

    pub fn note_column(&mut self, field: FieldId) {
        if let Some(logs) = &mut self.0 {
            logs.notes += 1;
            logs.fields[field.index()].touch_all();
        }
    }

    /// Notes that the entities in these slots have come or gone.
    #[inline]
    pub fn note_rows(&mut self, kind: KindId, slots: Range<u32>) {
        if let Some(logs) = &mut self.0 {
            logs.notes += 1;
            slots.for_each(|slot| logs.rows[kind.index()].push(slot));
        }
    }

    /// Notes that any row of a kind may have come, gone, changed or moved.
    pub fn note_table(&mut self, kind: KindId) {
        if let Some(logs) = &mut self.0 {
            logs.notes += 1;
            logs.rows[kind.index()].touch_all();
        }
    }
}

impl Clone for Journal {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl State {
    /// Starts to note the slots that are written, unless that has been started.
    pub fn keep_journal(&mut self) {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);
        self.journal.0.get_or_insert_with(|| {
            Box::new(Logs {
                identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
                notes: 0,
                fields: vec![SlotLog::default(); self.columns.len()],
                rows: vec![SlotLog::default(); self.tables.len()],
            })
        });
    }

    pub fn journal(&self) -> Option<&Logs> {
        self.journal.0.as_deref()
    }
}
