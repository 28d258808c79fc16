//! Checkpoints, which the host can roll a world back to across any number of calls and ticks.
//!
//! Each live checkpoint has a frame, with the undo entries from it up to the next checkpoint. The
//! entries of the newest frame are those of the log itself.

use std::sync::{Arc, Weak};

use crate::State;
use crate::undo::{Undo, UndoLog};

/// Names a point in the past of one state. Once all its clones are dropped, its entries are freed.
#[derive(Clone, Debug)]
pub struct Checkpoint(Arc<()>);

#[derive(Debug)]
pub(crate) struct Frame {
    checkpoint: Weak<()>,
    counters: Counters,
    entries: Vec<Undo>,
    log_bytes: u64,
}

/// The parts of a state that the undo log does not record.
#[derive(Clone, Copy, Debug)]
struct Counters {
    seed: u64,
    tick: u64,
    calls: u64,
    is_interrupted: bool,
    next_expiry: u64,
    bytes: u64,
}

/// Returns whether entries end in a snapshot, after which nothing need be recorded.
fn is_sealed(entries: &[Undo]) -> bool {
    matches!(entries.last(), Some(Undo::Snapshot(_)))
}

impl Frame {
    fn is_released(&self) -> bool {
        self.checkpoint.strong_count() == 0
    }

    /// Takes over the entries of the frame after this one.
    fn absorb(&mut self, mut later: Self) {
        if !is_sealed(&self.entries) {
            self.entries.append(&mut later.entries);
            self.log_bytes += later.log_bytes;
        }
    }
}

impl UndoLog {
    /// Moves the log's entries into the newest frame, so that all frames can be treated alike.
    fn park(&mut self) {
        if let Some(newest) = self.frames.last_mut() {
            std::mem::swap(&mut newest.entries, &mut self.entries);
            newest.log_bytes = self.bytes;
        }
    }

    /// Makes the newest frame the one that is recorded into.
    fn resume(&mut self) {
        (self.is_recording, self.bytes) = (false, 0);
        if let Some(newest) = self.frames.last_mut() {
            std::mem::swap(&mut newest.entries, &mut self.entries);
            (self.is_recording, self.bytes) = (!is_sealed(&self.entries), newest.log_bytes);
        }
    }

    /// Frees the newest frame if its checkpoint has been dropped. No transaction may be open.
    #[inline]
    pub fn free_released(&mut self) {
        if self.frames.last().is_some_and(Frame::is_released) {
            self.free_all_released();
        }
    }

    #[cold]
    fn free_all_released(&mut self) {
        self.park();
        for at in (0..self.frames.len()).rev() {
            if self.frames[at].is_released() {
                let released = self.frames.remove(at);
                if at > 0 {
                    self.frames[at - 1].absorb(released);
                }
            }
        }
        self.resume();
    }
}

impl State {
    pub(crate) fn checkpoint(&mut self) -> Checkpoint {
        let Self { seed, tick, calls, is_interrupted, next_expiry, bytes, .. } = *self;
        let checkpoint = Checkpoint(Arc::default());
        self.undo.free_all_released();
        self.undo.park();
        self.undo.frames.push(Frame {
            checkpoint: Arc::downgrade(&checkpoint.0),
            counters: Counters { seed, tick, calls, is_interrupted, next_expiry, bytes },
            entries: Vec::new(),
            log_bytes: 0,
        });
        self.undo.resume();
        checkpoint
    }

    pub(crate) fn roll_back(&mut self, checkpoint: &Checkpoint) -> bool {
        let is_its = |frame: &Frame| frame.checkpoint.as_ptr() == Arc::as_ptr(&checkpoint.0);
        let Some(at) = self.undo.frames.iter().rposition(is_its) else { return false };
        self.undo.park();
        let later = self.undo.frames.split_off(at + 1);
        later.into_iter().for_each(|frame| self.undo.frames[at].absorb(frame));
        self.undo.resume();
        self.undo_entries(0);
        (self.undo.is_recording, self.undo.bytes) = (true, 0);
        let Counters { seed, tick, calls, is_interrupted, next_expiry, bytes } =
            self.undo.frames[at].counters;
        (self.seed, self.tick, self.calls, self.bytes) = (seed, tick, calls, bytes);
        (self.is_interrupted, self.next_expiry, self.happening) =
            (is_interrupted, next_expiry, None);
        true
    }
}
