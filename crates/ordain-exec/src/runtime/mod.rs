//! Runs ticks and calls, and the control flow of statements.
//!
//! Each statement runs for all rows of its frame at once: first every value is
//! computed from the world as it is, and only then is anything changed.

mod block;
mod bounds;
mod changes;
mod collections;
mod commands;
mod engine;
mod events;
mod faults;
mod ledger;
mod messages;
mod query;
mod react;
mod scope;
mod session;
mod setting;
mod single;
mod spawn;
mod stat_changes;
mod stop;
mod tick;
mod transfer;
mod watch;

pub use bounds::HostChange;
pub use commands::Failure;
pub use engine::{Engine, HostFunction};
pub use events::{Translator, outlives_condition};
pub use faults::Fault;
pub use session::Session;
pub use setting::Setting;
pub use tick::Phase;
pub use watch::{Watch, Watched, Write};

use std::cell::LazyCell;
use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, random};
use ordain_check::Type;
use ordain_check::tree::Local;
use ordain_syntax::{Diagnostic, Span};
use ordain_world::{Compactor, State};

use self::events::EventCode;
use self::ledger::Ledger;
use self::react::Reactions;
use self::stop::Stop;
use crate::frame::{Failures, Frame};
use crate::interp::{Cx, Retention};
use crate::logical::{Block, Owner};
use crate::ops::{self, Projection, Writer};
use crate::physical::{Eval, Routine};
use crate::value::Value;

/// Runs rules for one tick, or for one call from the host, on one budget of work.
pub struct Runner<'a> {
    pub engine: &'a Engine,
    pub state: &'a mut State,
    pub session: &'a mut Session,
    /// The rule that is running.
    rule: Option<Arc<Owner>>,
    /// Most calls from the host cause no reaction, and so need not make its tables.
    reacting: LazyCell<react::Reacting>,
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
        session.start(engine, state.tick, random::root(state.seed, state.tick, call));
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
        let mut runner = Self::unobserved(engine, state, session);
        runner.observe(|| ("the host".into(), None));
        runner
    }

    /// The same for a caller that has just looked at the watched fields.
    #[inline(always)]
    fn unobserved(engine: &'a Engine, state: &'a mut State, session: &'a mut Session) -> Self {
        Self {
            engine,
            state,
            session,
            rule: None,
            reacting: Default::default(),
            stale: Default::default(),
            in_events: false,
        }
    }

    /// Runs an effect or a script for the host, as [`for_call`](Self::for_call) and `run` would.
    #[inline(always)]
    fn run_call(
        engine: &'a Engine,
        state: &'a mut State,
        session: &'a mut Session,
        routine: &Routine,
        args: &[Value],
        may_draw: bool,
        compactor: Compactor,
    ) -> Result<(), Diagnostic> {
        state.calls += 1;
        let key = if may_draw { random::root(state.seed, state.tick, state.calls) } else { 0.0 };
        session.start(engine, state.tick, key);
        let mut runner = Self::unobserved(engine, state, session);
        runner.rule = runner.session.last_called.take();
        let outcome = runner.run_with_scalars(routine, args, compactor).unwrap_or_else(|| {
            runner.run(routine, engine.arguments(runner.state, routine, args)?, Some(compactor))
        });
        let Self { session, rule, stale, .. } = runner;
        session.last_called = rule;
        if engine.catalog.watched_stats.is_empty() {
            // Its sets have never held anything, and dropping even empty ones takes two calls.
            std::mem::forget(stale);
        }
        outcome
    }

    pub fn run(
        &mut self,
        routine: &Routine,
        args: Vec<Datum>,
        compactor: Option<Compactor>,
    ) -> Result<(), Diagnostic> {
        let outcome = self.run_whole(routine, args, compactor);
        self.finish_run(outcome)
    }

    /// Runs a routine for the host, whose scalars go straight into their variables. It gives none,
    /// having run nothing, if an argument is of another sort or is wrong.
    #[inline]
    fn run_with_scalars(
        &mut self,
        routine: &Routine,
        args: &[Value],
        compactor: Compactor,
    ) -> Option<Result<(), Diagnostic>> {
        let Session { scratch, options, .. } = &mut *self.session;
        if !options.direct || args.len() != routine.params.len() {
            return None;
        }
        let before = scratch.enter(routine.body.owner.locals);
        let (mut holds_slots, key) = (false, Local(args.len() as u32));
        for ((local, (_, ty)), arg) in (0..).map(Local).zip(&routine.params).zip(args) {
            let Some(value) = self.engine.import_scalar(self.state, arg, ty) else {
                scratch.leave(before);
                return None;
            };
            scratch.set_scalar(local, value);
            holds_slots |= matches!(ty, Type::Entity(_));
        }
        if routine.draws {
            scratch.set(key, Datum::Number(scratch.seed));
        }
        // The routine opens the same places again.
        scratch.leave(before);
        let outcome = self.as_rule(routine, Some(compactor), |runner| {
            runner.within(routine, 1, |runner| {
                runner.block_one(&routine.body, (!holds_slots).then_some(compactor))
            })
        });
        Some(self.finish_run(outcome))
    }

    /// Ends a run with the reactions to the stats that it has changed.
    #[inline]
    fn finish_run(&mut self, mut outcome: Result<(), Stop>) -> Result<(), Diagnostic> {
        if !self.engine.catalog.watched_stats.is_empty() {
            outcome = outcome.and_then(|()| self.react_to_stats());
        }
        outcome.map_err(|stop| self.error(stop))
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
        args.extend(routine.draws.then_some(Datum::Number(self.session.scratch.seed)));
        self.as_rule(routine, compactor, |runner| runner.call_one(routine, args, compactor, false))
    }

    /// Runs `body`, which runs a routine that nothing else has called.
    #[inline]
    fn as_rule(
        &mut self,
        routine: &Routine,
        compactor: Option<Compactor>,
        body: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        if self.rule.as_ref().is_none_or(|rule| !Arc::ptr_eq(rule, &routine.body.owner)) {
            self.rule = Some(routine.body.owner.clone());
        }
        self.note_stale_stats(routine);
        let outcome = self.remembering(Retention::Nothing, body);
        self.end_rule(compactor);
        outcome
    }

    #[inline]
    fn end_rule(&mut self, compactor: Option<Compactor>) {
        self.session.scratch.memo.clear();
        if let Some(compactor) = compactor {
            compactor.maybe_compact(self.state);
        }
    }

    #[inline]
    fn cx(&mut self) -> Cx<'_> {
        let Session { options, scratch, .. } = &mut *self.session;
        Cx {
            library: self.engine,
            services: self.engine,
            state: self.state,
            options,
            objects: &(),
            scratch,
        }
    }

    #[inline]
    fn writer(&mut self) -> Writer<'_> {
        let Session { options, scratch, .. } = &mut *self.session;
        Writer { library: self.engine, services: self.engine, state: self.state, options, scratch }
    }

    /// Runs something whose aggregates are remembered for so long.
    #[inline]
    fn remembering<T>(&mut self, retention: Retention, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.session.scratch.memo.retention, retention);
        let outcome = run(self);
        self.session.scratch.memo.retention = outer;
        outcome
    }

    /// Computes expressions for every row of a frame.
    fn evaluate<'e>(
        &mut self,
        frame: &Frame,
        evals: impl IntoIterator<Item = &'e Eval>,
    ) -> Result<Projection, Limit> {
        ops::project(&mut self.cx(), frame, evals)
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
    fn record(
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
    fn report(&mut self, block: &Block, span: Span, frame: &Frame, failures: Failures) {
        if let Some((row, cause)) = failures.first {
            self.record(block, span, failures.count, |_| (cause, witness(block, frame, row)));
        }
    }
}

/// The entity that a fault in this row is reported for.
fn witness(block: &Block, frame: &Frame, row: usize) -> Datum {
    block.witness.map(|(local, _)| frame.home(local).get(frame.rows.row(row))).unwrap_or_default()
}

/// Tells a fault, which is given back, from a limit, which stops the run.
fn survivable(cause: Cause) -> Result<Cause, Limit> {
    if let Cause::Limit(limit) = cause { Err(limit) } else { Ok(cause) }
}
