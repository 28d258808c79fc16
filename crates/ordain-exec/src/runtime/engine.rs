//! The entry points: ticks, setup, effects, scripts and formulas.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use ordain_builtins::{Datum, random};
use ordain_check::tree::{Aggregate, Effect, Extern, Function};
use ordain_check::{KindId, Program, Type};
use ordain_syntax::Diagnostic;
use ordain_world::{Compactor, OwnedState, State};

use super::{EventCode, Phase, Reactions, Runner, Session, Setting};
use crate::frame::Vector;
use crate::interp::Cx;
use crate::interp::{AggregateOperator, Budget, Library, Services};
use crate::logical::Catalog;
use crate::ops::Aggregator;
use crate::physical::{PlanNode, Planner, Routine, describe, describe_action};
use crate::settings::Options;
use crate::value::Value;
use crate::vector::Subprogram;
use ordain_builtins::Limit;

/// The host's implementation of an `extern fn`. An error becomes a fault of the calling row.
pub type HostFunction =
    Arc<dyn Fn(&Engine, &State, &Budget, &[Value]) -> Result<Value, String> + Send + Sync>;

/// A program with its plans, each of which is made when it first runs.
pub struct Engine {
    library: Library,
    pub(super) catalog: Catalog,
    planner: Planner,
    /// The batch program of each function that is called apart from its caller.
    bodies: Vec<Subprogram>,
    hosts: Vec<Option<HostFunction>>,
    rules: Vec<OnceLock<Routine>>,
    conditions: Vec<OnceLock<Routine>>,
    /// For each event, the routine that draws who it happens to. It is planned apart from `events`,
    /// because most events with a mean time do not happen in a tick.
    rolls: Vec<OnceLock<Box<Routine>>>,
    events: Vec<OnceLock<Box<EventCode>>>,
    /// The routine that computes each watched stat.
    pub(super) stat_readers: Vec<OnceLock<Routine>>,
    /// The routines that compute each bound: two entries per bound, lower and then upper.
    pub(super) bound_readers: Vec<OnceLock<Routine>>,
    pub(super) reactions: Reactions,
    /// For each event: whether the host is told when it happens.
    pub announced: Vec<bool>,
}

impl Deref for Engine {
    type Target = Library;

    #[inline]
    fn deref(&self) -> &Library {
        &self.library
    }
}

impl Services for Engine {
    fn call_host(
        &self,
        function: usize,
        state: &State,
        budget: &Budget,
        args: &[Value],
    ) -> Option<Result<Value, String>> {
        self.hosts[function].as_ref().map(|host| host(self, state, budget, args))
    }

    fn aggregate_operator(&self, aggregate: &Arc<Aggregate>) -> Box<dyn AggregateOperator> {
        Box::new(Aggregator::new(aggregate))
    }

    fn call_for_rows(
        &self,
        cx: &mut Cx,
        function: &Function,
        args: Vec<Vector>,
        rows: usize,
    ) -> Result<Vector, Limit> {
        self.bodies[function.index].call(cx, function, args, rows)
    }
}

#[cold]
fn mid_tick(action: &str) -> Diagnostic {
    Diagnostic::error("mid-tick", format!("cannot {action} between the phases of a tick"))
        .with_hint("do so after its last phase, or finish it with `tick`")
}

fn unplanned<T>(count: usize) -> Vec<OnceLock<T>> {
    (0..count).map(|_| OnceLock::new()).collect()
}

impl Engine {
    /// `hosts` has an entry for each of the program's externs.
    pub fn new(program: Program, hosts: Vec<Option<HostFunction>>) -> Self {
        let catalog = Catalog::new(&program);
        Self {
            planner: Planner::new(&program),
            hosts,
            bodies: program.functions.iter().map(|_| Subprogram::default()).collect(),
            rules: unplanned(program.rules.len()),
            conditions: unplanned(program.conditions.len()),
            rolls: unplanned(program.events.len()),
            events: unplanned(program.events.len()),
            stat_readers: unplanned(catalog.watched_stats.len()),
            bound_readers: unplanned(2 * program.bounds.len()),
            reactions: Reactions::new(&program),
            announced: program.events.iter().map(|event| event.title.is_some()).collect(),
            catalog,
            library: Library::new(program),
        }
    }

    pub fn setup(&self, state: &mut OwnedState, session: &mut Session) -> Result<(), Diagnostic> {
        self.run_once(state, session, &self.program.setups)
    }

    /// Runs setups or migrations on one budget of work, and then tests each modifier's `while`.
    pub fn run_once(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        effects: &[Arc<Effect>],
    ) -> Result<(), Diagnostic> {
        let (lent, compactor) = state.lend();
        let mut runner = Runner::new(self, lent, session, 0);
        runner.begin_setup()?;
        for effect in effects {
            runner.run(&self.prepare(effect), Vec::new(), Some(compactor))?;
        }
        (0..self.conditions.len())
            .try_for_each(|at| runner.phase(Phase::Condition(at), Some(compactor)))?;
        // Setup spawns in any order, so compact now rather than slow down the first tick.
        state.compact_all();
        Ok(())
    }

    /// Runs a tick, or the rest of one that is under way.
    pub fn tick(&self, state: &mut OwnedState, session: &mut Session) -> Result<(), Diagnostic> {
        if session.is_mid_tick() {
            let phases = std::mem::take(&mut session.phases_left);
            return self.run_phases(state, session, phases.into_iter().rev());
        }
        self.start_tick(state, session)?;
        self.run_phases(state, session, self.phases(state.tick))
    }

    /// Starts a tick, unless one is under way, and returns its next phase if it has any.
    pub fn next_phase(
        &self,
        state: &mut State,
        session: &mut Session,
    ) -> Result<Option<Phase>, Diagnostic> {
        if !session.is_mid_tick() {
            self.start_tick(state, session)?;
            session.phases_left.extend(self.phases(state.tick));
            session.phases_left.reverse();
        }
        Ok(session.phases_left.last().copied())
    }

    /// Runs the [next phase](Self::next_phase). Until the last has run, the state is marked as
    /// interrupted, so that a save of it is never taken for a whole tick.
    pub fn run_next_phase(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
    ) -> Result<(), Diagnostic> {
        // An error or a panic ends the tick.
        let mut left = std::mem::take(&mut session.phases_left);
        self.run_phases(state, session, left.pop())?;
        state.is_interrupted = !left.is_empty();
        session.phases_left = left;
        Ok(())
    }

    fn start_tick(&self, state: &mut State, session: &mut Session) -> Result<(), Diagnostic> {
        Self::refuse_interrupted(state, session, "tick")?;
        // Traced changes that the host has made since the last tick are recorded under that tick.
        Runner::resume(self, state, session).state.tick += 1;
        Runner::new(self, state, session, 0);
        Ok(())
    }

    /// Runs phases of a started tick. An error, or a panic in the host, leaves the state marked as
    /// interrupted.
    fn run_phases(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        phases: impl IntoIterator<Item = Phase>,
    ) -> Result<(), Diagnostic> {
        let (state, compactor) = state.lend();
        state.is_interrupted = true;
        let mut runner = Runner::resume(self, state, session);
        phases.into_iter().try_for_each(|phase| runner.phase(phase, Some(compactor)))?;
        state.is_interrupted = false;
        Ok(())
    }

    /// Returns an error if a tick is under way. `action`, such as "save", is what was tried. Peers
    /// reach a phase in different frames, so a change between phases would put them out of sync.
    #[inline]
    pub fn refuse_mid_tick(session: &Session, action: &str) -> Result<(), Diagnostic> {
        if session.is_mid_tick() { Err(mid_tick(action)) } else { Ok(()) }
    }

    /// Returns an error if the last tick stopped half-way. `action`, such as "save", is what was
    /// tried.
    pub fn refuse_interrupted(
        state: &State,
        session: &Session,
        action: &str,
    ) -> Result<(), Diagnostic> {
        Self::refuse_mid_tick(session, action)?;
        if !state.is_interrupted {
            return Ok(());
        }
        let message = format!("cannot {action}, as tick {} was stopped half-way", state.tick);
        Err(Diagnostic::error("interrupted", message).with_hint(
            "go back to an earlier save or clone, or have the host accept the interrupted tick",
        ))
    }

    /// Reads the current values of the traced fields, so that later changes are recorded.
    #[inline]
    pub fn observe(&self, state: &mut State, session: &mut Session) {
        if !session.watches.is_empty() {
            Runner::resume(self, state, session);
        }
    }

    /// Runs the option that the host has chosen for a waiting event. This counts as a host call,
    /// and so gets new random draws.
    pub fn take_option(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        event: usize,
        id: u32,
        option: usize,
    ) -> Result<(), Diagnostic> {
        self.atomically(state, session, |state, session, _| {
            let slot = state.slot_of(self.program.schema.events[event].pending, id);
            let mut runner = Runner::for_call(self, state, session);
            slot.map_or(Ok(()), |slot| runner.take_option(event, slot, option))
        })
    }

    /// Runs a call from the host in a transaction, so that a call which fails changes nothing.
    #[inline]
    pub(super) fn atomically(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        call: impl FnOnce(&mut State, &mut Session, Compactor) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        Self::refuse_mid_tick(session, "change the world")?;
        // Trace the host's earlier changes before the mark, so that a rollback keeps them.
        self.observe(state, session);
        session.drop_messages_beyond(self.program.limits.memory, state.tick);
        let mark = session.mark();
        let (transaction, compactor) = state.transaction();
        let outcome = call(transaction.state, session, compactor);
        if outcome.is_ok() {
            transaction.commit();
        } else {
            drop(transaction);
            session.roll_back(mark);
            self.observe(state, session);
        }
        outcome
    }

    pub(super) fn event(&self, event: usize) -> &EventCode {
        self.events[event].get_or_init(|| EventCode::new(self, &self.program.events[event]).into())
    }

    /// Returns the routine that draws the entities for which an event becomes due, or `None` if the
    /// event has no mean time.
    pub(super) fn roll(&self, event: usize) -> Option<&Routine> {
        let roll = self.program.events[event].roll.as_ref()?;
        Some(self.rolls[event].get_or_init(|| self.prepare(roll).into()))
    }

    /// Runs an effect for the host.
    #[inline]
    pub fn call_effect(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        effect: &Effect,
        args: &[Value],
    ) -> Result<(), Diagnostic> {
        let routine = self.effect(effect);
        // An effect that does not draw needs a random key only for the reactions that it may cause.
        let only_stores = routine.is_inlined()
            && !(routine.writes.is_unbounded || routine.writes.spawns_or_destroys)
            && routine.stale_stats.is_empty();
        self.call_routine(state, session, routine, args, routine.draws || !only_stores)
    }

    /// Runs a script for the host.
    pub fn call(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        routine: &Routine,
        args: &[Value],
    ) -> Result<(), Diagnostic> {
        self.call_routine(state, session, routine, args, true)
    }

    /// Runs a routine atomically. Entity arguments are converted from ids to slots only here, after
    /// the last compaction that could move them.
    fn call_routine(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        routine: &Routine,
        args: &[Value],
        may_draw: bool,
    ) -> Result<(), Diagnostic> {
        self.atomically(state, session, |state, session, compactor| {
            Runner::run_call(self, state, session, routine, args, may_draw, compactor)
        })
    }

    /// Runs a test. If it reaches a limit, its faults and messages stay for the report.
    pub fn test(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        test: &Effect,
    ) -> Result<(), Diagnostic> {
        let (state, compactor) = state.lend();
        Runner::for_call(self, state, session).run(&self.prepare(test), Vec::new(), Some(compactor))
    }

    #[inline(never)]
    pub(super) fn arguments(
        &self,
        state: &State,
        what: &str,
        params: &[(EcoString, Type)],
        args: &[Value],
    ) -> Result<Vec<Datum>, Diagnostic> {
        if args.len() != params.len() {
            let message = format!("{what} takes {} argument(s), not {}", params.len(), args.len());
            return Err(Diagnostic::error("wrong-arguments", message));
        }
        let data = params.iter().zip(args).map(|((name, ty), arg)| {
            self.import(state, arg, ty).map_err(|why| {
                Diagnostic::error("type-mismatch", format!("for `{name}` of {what}: {why}"))
            })
        });
        data.collect()
    }

    pub fn prepare(&self, effect: &Effect) -> Routine {
        self.planner.routine(
            &self.program,
            self.catalog.routine(&self.program, &effect.header, &effect.body),
        )
    }

    /// Plans a function as a routine whose body is a single `let`.
    pub(super) fn prepare_function(&self, function: &Function) -> Routine {
        self.planner.routine(&self.program, self.catalog.function(&self.program, function))
    }

    #[inline]
    pub fn effect(&self, effect: &Effect) -> &Arc<Routine> {
        self.planner.effect(&self.program, effect.index, self.catalog.effect(&self.program, effect))
    }

    pub(super) fn rule(&self, rule: usize) -> &Routine {
        self.rules[rule].get_or_init(|| self.prepare(&self.program.rules[rule].effect))
    }

    /// Returns the routine that tests the `while` condition of a modifier.
    pub(super) fn condition(&self, condition: usize) -> &Routine {
        self.conditions[condition].get_or_init(|| self.prepare(&self.program.conditions[condition]))
    }

    /// Returns the plans of a tick's conditions, rules and events in running order, and then those
    /// of the reactions.
    pub fn plans(&self) -> Vec<PlanNode> {
        let program = &self.program;

        let conditions = (0..program.conditions.len()).map(|at| self.condition(at));
        let alone = conditions.chain((0..program.rules.len()).map(|at| self.rule(at)));
        let mut plans: Vec<_> = alone.map(|routine| describe(self, routine, false)).collect();
        for (at, queue) in program.schema.events.iter().enumerate() {
            let code = self.event(at);
            plans.extend(self.roll(at).map(|roll| describe(self, roll, false)));
            let bodies =
                std::iter::once(&code.body).chain(code.options.iter().map(|option| &option.body));
            plans.extend(bodies.map(|body| describe(self, body, queue.kind != KindId::GLOBALS)));
        }
        plans.extend(
            program
                .actions
                .iter()
                .map(|action| describe_action(self, action, self.effect(&action.body))),
        );
        plans.extend((0..program.reactions.len()).map(|at| {
            let reaction = self.reaction(at);
            describe(self, reaction, reaction.body.witness.is_some())
        }));
        plans
    }

    /// The `extern fn`s that the host has not supplied.
    pub fn unsupplied(&self) -> impl Iterator<Item = &Extern> {
        self.program
            .externs
            .iter()
            .filter(|function| self.hosts[function.index].is_none())
            .map(Arc::as_ref)
    }

    /// Returns the [setting](Self::setting) for `function`, and skips computing the random key
    /// unless the function draws.
    #[inline]
    pub fn setting_for<'a>(
        &'a self,
        function: &Function,
        state: &'a State,
        options: &'a Options,
    ) -> Setting<'a> {
        if function.header.draws || function.body.cost.draws {
            return self.setting(state, options);
        }
        Setting { engine: self, state, options, translator: None, key: 0.0 }
    }

    /// Returns the context for evaluating the host's expressions, with the random key that the
    /// host's next call would get.
    #[inline]
    pub fn setting<'a>(&'a self, state: &'a State, options: &'a Options) -> Setting<'a> {
        Setting {
            engine: self,
            state,
            options,
            translator: None,
            key: random::root(state.seed, state.tick, state.calls + 1),
        }
    }
}
