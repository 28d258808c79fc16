//! The data of a world outside its `State`. None of it is hashed or saved.

use std::sync::Arc;

use super::faults::FaultLog;
use super::{Engine, Failure, Fault, Ledger, Translator, Watch, Write};
use crate::interp::Scratch;
use crate::logical::Owner;
use crate::settings::Options;
use crate::value::Message;

#[derive(Default)]
pub struct Session {
    pub options: Options,
    pub(super) faults: FaultLog,
    pub(super) messages: Vec<Message>,
    /// The bytes of the messages that wait for the host.
    pub(super) waiting_bytes: u64,
    /// The bytes of the messages of this tick or call. Only these count toward the memory limit, so
    /// that the result does not depend on when the host takes its messages.
    pub(super) message_bytes: u64,
    pub(super) scratch: Scratch,
    pub(super) ledger: Ledger,
    /// The routine that the host called last. Hosts call one effect for many entities, and reusing
    /// this `Arc` avoids atomic reference counting, which is slow when threads contend.
    pub(super) last_called: Option<Arc<Owner>>,
    pub translator: Option<Arc<dyn Translator>>,
    /// The total number of rows that blocks have run for.
    pub rows: u64,
    pub failures: Vec<Failure>,
    pub watches: Vec<Watch>,
    pub writes: Vec<Write>,
}

/// The sizes of a session's logs when a call began, so that the call can be rolled back.
pub(super) struct SessionMark {
    messages: usize,
    waiting_bytes: u64,
    writes: usize,
}

impl Session {
    pub fn faults(&self) -> &[Fault] {
        self.faults.all()
    }

    /// Returns the steps of work that the last tick or call left unused.
    pub fn work_left(&self) -> u64 {
        self.scratch.meter.left()
    }

    /// Takes over the options and the waiting messages from the session of a world that is
    /// replaced.
    pub fn take_over(&mut self, earlier: &mut Self) {
        self.options = earlier.options.clone();
        self.waiting_bytes += earlier.waiting_bytes;
        self.messages.splice(..0, earlier.take_messages());
    }

    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.faults.take()
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        self.waiting_bytes = 0;
        std::mem::take(&mut self.messages)
    }

    /// Starts a tick or a call with a fresh budget of work and the random key `key`.
    #[inline(always)]
    pub(super) fn start(&mut self, engine: &Engine, tick: u64, key: f64) {
        self.scratch.reset(engine.meter(), key);
        self.ledger.clear();
        self.drop_messages_beyond(engine.program.limits.memory, tick);
        self.message_bytes = 0;
    }

    /// Drops the waiting messages if they exceed `bytes`, so that a host that never takes them does
    /// not run out of memory.
    #[inline]
    pub(super) fn drop_messages_beyond(&mut self, bytes: u64, tick: u64) {
        if self.waiting_bytes > bytes {
            self.drop_messages(tick);
        }
    }

    #[cold]
    fn drop_messages(&mut self, tick: u64) {
        let count = self.take_messages().len();
        let text = format!("{count} messages were dropped, as the host had not taken them");
        self.messages.push(Message::Log { tick, text });
    }

    #[inline]
    pub(super) fn mark(&mut self) -> SessionMark {
        self.faults.mark();
        self.mark_output()
    }

    /// Notes how many messages and traced writes there are.
    #[inline]
    pub(super) fn mark_output(&self) -> SessionMark {
        SessionMark {
            messages: self.messages.len(),
            waiting_bytes: self.waiting_bytes,
            writes: self.writes.len(),
        }
    }

    /// Discards the faults, messages and traced writes since `mark`, after a call has been undone.
    pub(super) fn roll_back(&mut self, mark: SessionMark) {
        self.faults.roll_back();
        self.roll_back_output(mark);
    }

    /// Forgets the messages and the traced writes since a mark, but keeps the faults.
    pub(super) fn roll_back_output(&mut self, mark: SessionMark) {
        self.messages.truncate(mark.messages);
        self.waiting_bytes = mark.waiting_bytes;
        self.writes.truncate(mark.writes);
        self.watches.iter_mut().for_each(|watch| watch.last = None);
    }
}

impl Clone for Session {
    fn clone(&self) -> Self {
        Self {
            options: self.options.clone(),
            faults: self.faults.clone(),
            messages: self.messages.clone(),
            scratch: Scratch::default(),
            ledger: Ledger::default(),
            last_called: None,
            translator: self.translator.clone(),
            failures: self.failures.clone(),
            watches: self.watches.clone(),
            writes: self.writes.clone(),
            ..*self
        }
    }
}
