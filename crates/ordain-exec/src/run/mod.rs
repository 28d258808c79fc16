//! What statements mean. Each runs for all rows of its frame at once: first every value is
//! computed from the world as it is, and only then is anything changed.

mod assign;
mod block;
mod choose;
mod evaluate;
mod events;
mod ledger;
mod life;
mod loose;
mod masked;
mod orders;
mod react;
mod single;
mod stat_changes;
mod stop;
mod tally;
mod tick;
mod watch;

pub use events::{EventCode, Translator, outlives_condition};
pub use ledger::Ledger;
pub use orders::Failure;
pub use react::Reactions;
pub use stat_changes::{Change, WatchedStat};
pub use stop::Stop;
pub use tally::Tally;
pub use tick::Phase;
pub use watch::{Watch, Watched, Write};

use ordain_builtins::{Cause, Datum, Limit, random};
use ordain_check::tree::Local;
use ordain_syntax::{Diagnostic, Span};
use ordain_world::{Compactor, State};

use crate::faults::Failures;
use crate::frame::Frame;
use crate::plan::{Block, Owner};
use crate::row::Cx;
use crate::{Engine, Fault, Routine, Session};

/// Runs rules for one tick, or for one call from the host, on one budget of work.
pub struct Runner<'a> {
    pub engine: &'a Engine,
    pub state: &'a mut State,
    pub session: &'a mut Session,
    /// The rule that is running.
    rule: Option<std::sync::Arc<Owner>>,
    reacting: react::Reacting,
    stale: stat_changes::Stale,
    /// Whether events are happening, so that one which is fired waits for the next tick.
    in_events: bool,
}

impl<'a> Runner<'a> {
    /// `call` is 0 for setup and ticks, so that the host's calls change none of their draws.
    pub fn new(
        engine: &'a Engine,
        state: &'a mut State,
        session: &'a mut Session,
        call: u64,
    ) -> Self {
        session.scratch.reset(engine.meter(), random::root(state.seed, state.tick, call));
        session.ledger.clear();
        session.drop_messages_beyond(engine.program.limits.memory, state.tick);
        session.message_bytes = 0;
        Self::resume(engine, state, session)
    }

    /// Counts a call of the host, so that it draws afresh.
    pub fn for_call(engine: &'a Engine, state: &'a mut State, session: &'a mut Session) -> Self {
        state.calls += 1;
        let call = state.calls;
        Self::new(engine, state, session, call)
    }

    /// Goes on with the budget and the draws of a tick that has begun.
    pub fn resume(engine: &'a Engine, state: &'a mut State, session: &'a mut Session) -> Self {
        let mut runner = Self {
            engine,
            state,
            session,
            rule: None,
            reacting: Default::default(),
            stale: Default::default(),
            in_events: false,
        };
        runner.observe(|| ("the host".into(), None));
        runner
    }

    pub fn run(
        &mut self,
        routine: &Routine,
        args: Vec<Datum>,
        compactor: Option<Compactor>,
    ) -> Result<(), Diagnostic> {
        let outcome = self.run_whole(routine, args, compactor);
        outcome.and_then(|()| self.react_to_stats()).map_err(|stop| self.error(stop))
    }

    /// Reads the watched stats of the entities that came from tables.
    pub fn begin_setup(&mut self) -> Result<(), Diagnostic> {
        self.take_all_first_readings().map_err(|stop| self.error(stop))
    }

    #[cold]
    fn error(&self, stop: Stop) -> Diagnostic {
        let heaviest = self.session.ledger.heaviest().filter(|_| stop.limit() == Limit::Work);
        stop.with_heaviest(heaviest).diagnostic(self.engine)
    }

    fn run_whole(
        &mut self,
        routine: &Routine,
        mut args: Vec<Datum>,
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        self.rule = Some(routine.body.owner.clone());
        self.note_stale_stats(routine);
        args.extend(routine.draws.then_some(Datum::Number(self.session.scratch.seed)));
        let outcome = self.call_one(routine, args, compactor, false);
        self.end_rule(compactor);
        outcome
    }

    fn end_rule(&mut self, compactor: Option<Compactor>) {
        self.session.scratch.memo.clear();
        if let Some(compactor) = compactor {
            compactor.maybe_compact(self.state);
        }
    }

    #[inline]
    pub fn cx(&mut self) -> Cx<'_> {
        Cx {
            engine: self.engine,
            state: self.state,
            options: &self.session.options,
            objects: &(),
            scratch: &mut self.session.scratch,
        }
    }

    #[inline]
    fn charge(&mut self, steps: u64) -> Result<(), Limit> {
        self.session.scratch.meter.charge(steps)
    }

    /// Charges for running a block, whose steps have not been charged with those of another.
    #[inline]
    fn charge_block(&mut self, block: &Block, rows: usize) -> Result<(), Stop> {
        self.session.rows += rows as u64;
        Ok(self.charge(block.charge.for_rows(rows))?)
    }

    /// Records `count` faults of a statement. `first` gives the first one's cause and entity.
    pub fn record(
        &mut self,
        block: &Block,
        span: Span,
        count: u64,
        first: impl FnOnce(&mut Self) -> (Cause, Datum),
    ) {
        if count == 0 || self.session.faults.count_again(&block.owner.file, span, count) {
            return;
        }
        let (cause, entity) = first(self);
        let rule = self.rule.as_ref().unwrap_or(&block.owner);
        let entity = block
            .witness
            .filter(|&(_, kind)| self.state.is_alive(kind, entity.word()))
            .map(|(_, kind)| self.state.describe(kind, entity.word()));
        let (file, tick) = (block.owner.file.clone(), self.state.tick);
        let (cause, modifier) = self.engine.split_cause(cause);
        self.session.faults.add(Fault {
            modifier,
            rule: rule.name.clone(),
            rule_title: rule.title.clone(),
            file,
            span,
            cause,
            entity,
            tick,
            count,
        });
    }

    /// Records the faults of a statement in a frame.
    pub fn report(&mut self, block: &Block, span: Span, frame: &Frame, failures: Failures) {
        if let Some((row, cause)) = failures.first {
            self.record(block, span, failures.count, |_| (cause, witness(block, frame, row)));
        }
    }
}

/// The entity that a fault in this row is reported for.
pub fn witness(block: &Block, frame: &Frame, row: usize) -> Datum {
    block
        .witness
        .map(|(local, _): (Local, _)| frame.home(local).get(frame.rows.row(row)))
        .unwrap_or_default()
}

/// Tells a fault, which is given back, from a limit, which stops the run.
fn survivable(cause: Cause) -> Result<Cause, Limit> {
    if let Cause::Limit(limit) = cause { Err(limit) } else { Ok(cause) }
}
