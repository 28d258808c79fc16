//! The data of a world outside its `State`. None of it is hashed or saved.

use std::sync::Arc;

use ordain_check::tree::Effect;

use super::faults::FaultLog;
use super::{ActionCost, Engine, Failure, Fault, Ledger, Phase, Translator, Watch, Write};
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
    /// By the index of each action's body among the effects.
    pub action_costs: Vec<ActionCost>,
    pub failures: Vec<Failure>,
    pub watches: Vec<Watch>,
    pub(super) writes: Vec<Write>,
    /// The phases that a tick which is under way has yet to run, the next one last.
    pub(super) phases_left: Vec<Phase>,
    takes: Takes,
}

/// How often the host has emptied each of a session's logs.
#[derive(Clone, Copy, Default)]
struct Takes {
    messages: u64,
    faults: u64,
    writes: u64,
}

/// What was waiting for the host at a checkpoint.
#[derive(Clone)]
pub struct SessionCheckpoint {
    mark: SessionMark,
    faults: FaultLog,
    takes: Takes,
}

/// The sizes of a session's logs when a call began, so that the call can be rolled back.
#[derive(Clone, Copy)]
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

    #[inline]
    pub(super) fn cost_of(&mut self, action_body: &Effect) -> &mut ActionCost {
        if action_body.index >= self.action_costs.len() {
            self.action_costs.resize_with(action_body.index + 1, ActionCost::default);
        }
        &mut self.action_costs[action_body.index]
    }

    /// Takes over the options and the waiting messages from the session of a world that is
    /// replaced.
    pub fn take_over(&mut self, earlier: &mut Self) {
        self.options = earlier.options.clone();
        self.waiting_bytes += earlier.waiting_bytes;
        self.messages.splice(..0, earlier.take_messages());
    }

    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.takes.faults += 1;
        self.faults.take()
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        self.takes.messages += 1;
        self.waiting_bytes = 0;
        std::mem::take(&mut self.messages)
    }

    pub fn take_writes(&mut self) -> Vec<Write> {
        self.takes.writes += 1;
        std::mem::take(&mut self.writes)
    }

    /// Returns whether a tick has run some of its phases, and waits for the host to run the rest.
    #[inline]
    pub fn is_mid_tick(&self) -> bool {
        !self.phases_left.is_empty()
    }

    /// Returns a session with the same settings, in which nothing waits and no tick is under way.
    pub fn fresh(&self) -> Self {
        Self {
            options: self.options.clone(),
            translator: self.translator.clone(),
            ..Self::default()
        }
    }

    pub fn checkpoint(&self) -> SessionCheckpoint {
        SessionCheckpoint {
            mark: self.mark_output(),
            faults: self.faults.clone(),
            takes: self.takes,
        }
    }

    /// Forgets all that has happened since a checkpoint. What the host has taken does not return.
    pub fn roll_back_to(&mut self, checkpoint: &SessionCheckpoint) {
        let SessionCheckpoint { mut mark, ref faults, takes } = *checkpoint;
        if takes.messages != self.takes.messages {
            (mark.messages, mark.waiting_bytes) = (0, 0);
        }
        if takes.writes != self.takes.writes {
            mark.writes = 0;
        }
        self.faults =
            if takes.faults == self.takes.faults { faults.clone() } else { FaultLog::default() };
        self.roll_back_output(mark);
        self.phases_left.clear();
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
        // A tick that is under way goes on with its budget and its random key.
        let mut scratch = Scratch::default();
        scratch.reset(self.scratch.meter, self.scratch.seed);
        Self {
            options: self.options.clone(),
            faults: self.faults.clone(),
            messages: self.messages.clone(),
            scratch,
            ledger: self.ledger.clone(),
            phases_left: self.phases_left.clone(),
            last_called: None,
            action_costs: Vec::new(),
            translator: self.translator.clone(),
            failures: self.failures.clone(),
            watches: self.watches.clone(),
            writes: self.writes.clone(),
            ..*self
        }
    }
}
