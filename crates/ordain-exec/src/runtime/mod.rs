//! Runs ticks and calls, and the control flow of statements.
//!
//! Each statement runs for all rows of its frame at once: first every value is
//! computed from the world as it is, and only then is anything changed.

mod block;
mod bounds;
mod cells;
mod changes;
mod collections;
mod commands;
mod dispatch;
mod engine;
mod events;
mod faults;
mod ledger;
mod lockstep;
mod messages;
mod offers;
mod query;
mod react;
#[cfg(feature = "serde")]
mod records;
mod rounds;
mod scope;
mod session;
mod setting;
mod single;
mod spawn;
mod stat_changes;
mod stop;
mod take;
mod tick;
mod transfer;
mod translation;
mod watch;

pub use bounds::HostChange;
pub use commands::Failure;
pub use engine::{Engine, HostFunction};
pub use events::outlives_condition;
pub use faults::Fault;
pub use offers::{Offer, Taken};
pub use session::{Session, SessionCheckpoint};
pub use setting::{Derivation, Setting};
pub use take::ActionCost;
pub use tick::Phase;
pub use translation::{Phrase, Translator};
pub use watch::{Watch, Watched, Write};

use std::cell::LazyCell;
use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, random};
use ordain_check::tree::Local;
use ordain_check::{KindId, Type};
use ordain_syntax::{Diagnostic, Source, Span};
use ordain_world::{Compactor, State};

use self::events::EventCode;
use self::ledger::Ledger;
use self::react::Reactions;
use self::stop::Stop;
use crate::frame::{Failures, Frame};
use crate::interp::{Cx, Form, Retention};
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
    /// The state of running reactions. It is made lazily, as most calls from the host cause none.
    reacting: LazyCell<react::Reacting>,
    stale: stat_changes::Stale,
    /// Whether events are running. An event that is fired meanwhile waits for the next tick.
    in_events: bool,
}

impl<'a> Runner<'a> {
    /// Starts a run with a fresh budget. `call` is mixed into the random key. It is 0 for setup and
    /// ticks, so that the host's calls do not change their draws.
    pub fn new(
        engine: &'a Engine,
        state: &'a mut State,
        session: &'a mut Session,
        call: u64,
    ) -> Self {
        session.start(engine, state.tick, random::root(state.seed, state.tick, call));
        Self::resume(engine, state, session)
    }

    /// Starts a run for a call from the host, and counts the call so that it gets new random draws.
    pub fn for_call(engine: &'a Engine, state: &'a mut State, session: &'a mut Session) -> Self {
        state.calls += 1;
        let call = state.calls;
        Self::new(engine, state, session, call)
    }

    /// Continues a tick that has begun, with its remaining budget and its random key.
    pub fn resume(engine: &'a Engine, state: &'a mut State, session: &'a mut Session) -> Self {
        let mut runner = Self::unobserved(engine, state, session);
        runner.observe(|| ("the host".into(), None));
        runner
    }

    /// Creates a runner like `resume`, for a caller that has just checked the traced fields for
    /// changes.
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
            runner.run(
                routine,
                engine.arguments(runner.state, &routine.body.owner.title, &routine.params, args)?,
                Some(compactor),
            )
        });
        let Self { session, rule, stale, .. } = runner;
        session.last_called = rule;
        if engine.catalog.watched_stats.is_empty() {
            // `stale` has never allocated, so forgetting it leaks nothing and saves two `drop`
            // calls.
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

    /// A fast path that runs a routine with its scalar arguments written straight to its variables.
    /// Returns `None`, having run nothing, if an argument is invalid or not a scalar.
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
        // `within` reopens the same stack region, with the arguments still in it.
        scratch.leave(before);
        let outcome = self.as_rule(routine, Some(compactor), |runner| {
            runner.within(routine, 1, |runner| {
                runner.block_one(&routine.body, (!holds_slots).then_some(compactor))
            })
        });
        Some(self.finish_run(outcome))
    }

    /// Ends a run: runs the reactions to changed stats, and turns a `Stop` into a diagnostic.
    #[inline]
    fn finish_run(&mut self, mut outcome: Result<(), Stop>) -> Result<(), Diagnostic> {
        if !self.engine.catalog.watched_stats.is_empty() {
            outcome = outcome.and_then(|()| self.react_to_stats());
        }
        outcome.map_err(|stop| self.error(stop))
    }

    /// Takes the first readings of watched stats for the entities that were loaded from data
    /// tables.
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
        self.as_rule(routine, compactor, |runner| runner.call_one(routine, &args, compactor, false))
    }

    /// Runs `body`, which executes `routine`, as a top-level rule: marks the stats that it may
    /// change, and afterwards clears the memo and may compact.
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

    /// Calls `run` with the results of aggregates cached for as long as `retention` says.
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

    /// Charges for running a block for `rows` rows. Not for a block whose steps are part of
    /// another's.
    #[inline]
    fn charge_block(&mut self, block: &Block, rows: usize) -> Result<(), Stop> {
        self.session.rows += rows as u64;
        Ok(self.charge(block.charge.for_rows(rows))?)
    }

    /// Records `count` faults of a statement. `first` returns the cause and the entity of the first
    /// fault, and is called only if the statement has no entry yet.
    fn record(
        &mut self,
        block: &Block,
        span: Span,
        count: u64,
        first: impl FnOnce(&mut Self) -> (Cause, Datum),
    ) {
        if count > 0 {
            self.record_in(&block.owner, &block.owner.file, span, count, |runner| {
                let (cause, entity) = first(runner);
                (cause, block.witness.map(|(_, kind)| (kind, entity.word())))
            });
        }
    }

    /// Records `count` faults at a place in `file`. `first` gives the first one's cause, and the kind
    /// and the slot of its entity.
    fn record_in(
        &mut self,
        owner: &Arc<Owner>,
        file: &Source,
        span: Span,
        count: u64,
        first: impl FnOnce(&mut Self) -> (Cause, Option<(KindId, u32)>),
    ) {
        if self.session.faults.count_again(file, span, count) {
            return;
        }
        let (cause, entity) = first(self);
        let rule = self.rule.as_ref().unwrap_or(owner);
        let entity = entity
            .filter(|&(kind, slot)| self.state.is_alive(kind, slot))
            .map(|(kind, slot)| self.state.describe(kind, slot));
        let (file, tick) = (file.clone(), self.state.tick);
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

/// Returns a fault as `Ok`, because the run continues, and a limit as `Err`, because it stops the
/// run.
fn survivable(cause: Cause) -> Result<Cause, Limit> {
    if let Cause::Limit(limit) = cause { Err(limit) } else { Ok(cause) }
}

/// Computes one operand of a statement. After a fault, which is kept if it is the row's first, the
/// value is meaningless.
#[inline(always)]
fn operand<T: Form + Default>(
    cx: &mut Cx,
    eval: &Eval,
    fault: &mut Option<Cause>,
) -> Result<T, Limit> {
    cx.scratch.memo.start(&eval.expr);
    T::run(eval.code(cx.library), cx).or_else(|failed| {
        fault.get_or_insert(survivable(cx.cause(failed))?);
        Ok(T::default())
    })
}
