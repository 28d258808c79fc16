//! The entry points: ticks, setup, effects, scripts and formulas.

use std::sync::{Arc, OnceLock};

use ordain_builtins::{Datum, Meter, random};
use ordain_check::tree::{Effect, Extern, Function};
use ordain_check::{KindId, Program};
use ordain_syntax::Diagnostic;
use ordain_world::{Compactor, OwnedState, State};

use crate::row::Code;
use crate::run::{EventCode, Phase, Reactions, Runner, WatchedStat};
use crate::{Budget, Map, Options, Routine, Session, Setting, Value};

/// An `extern fn`. An error is a fault of the entity that it was called for.
pub type HostFunction =
    Arc<dyn Fn(&Engine, &State, &Budget, &[Value]) -> Result<Value, String> + Send + Sync>;

/// A program and what has been prepared of it. Each part is prepared when it first runs.
pub struct Engine {
    pub program: Program,
    pub(crate) hosts: Vec<Option<HostFunction>>,
    functions: Vec<OnceLock<Arc<Code>>>,
    traced: Vec<OnceLock<Arc<Code>>>,
    effects: Vec<OnceLock<Arc<Routine>>>,
    pub(crate) rules: Vec<OnceLock<Routine>>,
    pub(crate) conditions: Vec<OnceLock<Routine>>,
    events: Vec<OnceLock<EventCode>>,
    pub(crate) reactions: Reactions,
    pub(crate) watched_stats: Vec<WatchedStat>,
    /// For each event: whether the host is told when it happens.
    pub announced: Vec<bool>,
    pub(crate) tags: Vec<u32>,
    pub(crate) kinds_by_tag: Map<u32, KindId>,
}

impl Engine {
    /// `hosts` has an entry for each of the program's externs.
    pub fn new(program: Program, hosts: Vec<Option<HostFunction>>) -> Self {
        let mut kinds_by_tag = Map::default();
        let tags = program.schema.kind_ids().map(|kind| {
            let mut tag = xxhash_rust::xxh3::xxh3_64(program.schema[kind].name.as_bytes()) as u32;
            while *kinds_by_tag.entry(tag).or_insert(kind) != kind {
                tag = tag.wrapping_add(1);
            }
            tag
        });
        Self {
            tags: tags.collect(),
            kinds_by_tag,
            hosts,
            functions: program.functions.iter().map(|_| OnceLock::new()).collect(),
            traced: program.functions.iter().map(|_| OnceLock::new()).collect(),
            effects: program.effects.iter().map(|_| OnceLock::new()).collect(),
            rules: program.rules.iter().map(|_| OnceLock::new()).collect(),
            conditions: program.conditions.iter().map(|_| OnceLock::new()).collect(),
            events: program.events.iter().map(|_| OnceLock::new()).collect(),
            reactions: Reactions::new(&program),
            watched_stats: WatchedStat::all(&program),
            announced: program.events.iter().map(|event| event.title.is_some()).collect(),
            program,
        }
    }

    pub fn meter(&self) -> Meter {
        Meter::new(self.program.limits.work, self.program.limits.value_size)
    }

    pub fn setup(&self, state: &mut OwnedState, session: &mut Session) -> Result<(), Diagnostic> {
        self.run_once(state, session, &self.program.setups)
    }

    /// Runs setups or migrations on one budget of work, and then tests each `while`.
    pub fn run_once(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        effects: &[Arc<Effect>],
    ) -> Result<(), Diagnostic> {
        let (state, compactor) = state.lend();
        let mut runner = Runner::new(self, state, session, 0);
        runner.begin_setup()?;
        for effect in effects {
            runner.run(&self.prepare(effect), Vec::new(), Some(compactor))?;
        }
        (0..self.conditions.len())
            .try_for_each(|at| runner.phase(Phase::Condition(at), Some(compactor)))
    }

    pub fn tick(&self, state: &mut OwnedState, session: &mut Session) -> Result<(), Diagnostic> {
        self.start_tick(state, session)?;
        self.run_phases(state, session, self.phases(state.tick))
    }

    /// Starts a tick whose [phases](Self::phases) the caller runs, with `run_phases`.
    pub fn start_tick(&self, state: &mut State, session: &mut Session) -> Result<(), Diagnostic> {
        Self::refuse_interrupted(state, "tick")?;
        // What the host has changed since belongs to the tick before.
        Runner::resume(self, state, session).state.tick += 1;
        Runner::new(self, state, session, 0);
        Ok(())
    }

    /// An error, or a panic of the host, leaves the state marked as interrupted.
    pub fn run_phases(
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

    /// The error for doing something, such as "save", to a world whose tick is half done.
    pub fn refuse_interrupted(state: &State, action: &str) -> Result<(), Diagnostic> {
        if !state.is_interrupted {
            return Ok(());
        }
        let message = format!("cannot {action}, as tick {} was stopped half-way", state.tick);
        Err(Diagnostic::error("interrupted", message).with_hint(
            "go back to an earlier save or clone, or have the host accept the interrupted tick",
        ))
    }

    /// Looks at the watched fields, so that what changes from now on is recorded.
    pub fn observe(&self, state: &mut State, session: &mut Session) {
        Runner::resume(self, state, session);
    }

    /// Runs the option that the host has chosen for an event that waits. It counts as a call.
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

    /// Runs a call of the host, which changes nothing if it fails.
    fn atomically(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        call: impl FnOnce(&mut State, &mut Session, Compactor) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        // What the host has changed since must still be traced if this call is undone.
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

    pub(crate) fn event(&self, event: usize) -> &EventCode {
        self.events[event].get_or_init(|| EventCode::new(self, &self.program.events[event]))
    }

    /// Runs an effect or a script for the host. Entities come as ids, and become slots only here,
    /// after the last compaction that could move them.
    pub fn call(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        routine: &Routine,
        args: &[Value],
    ) -> Result<(), Diagnostic> {
        self.atomically(state, session, |state, session, compactor| {
            let args = self.arguments(state, routine, args)?;
            Runner::for_call(self, state, session).run(routine, args, Some(compactor))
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

    fn arguments(
        &self,
        state: &State,
        routine: &Routine,
        args: &[Value],
    ) -> Result<Vec<Datum>, Diagnostic> {
        let (what, params) = (&routine.body.owner.title, &routine.params);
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
        Routine::new(self, effect)
    }

    pub fn effect(&self, effect: &Effect) -> &Arc<Routine> {
        self.effects[effect.index].get_or_init(|| self.prepare(effect).into())
    }

    pub(crate) fn function(&self, function: &Function) -> &Arc<Code> {
        self.functions[function.index].get_or_init(|| Code::new(self, &function.body).into())
    }

    pub(crate) fn traced(&self, function: &Function) -> &Arc<Code> {
        self.traced[function.index].get_or_init(|| Code::traced(self, function).into())
    }

    /// The `extern fn`s that the host has not supplied.
    pub fn unsupplied(&self) -> impl Iterator<Item = &Extern> {
        self.program
            .externs
            .iter()
            .filter(|function| self.hosts[function.index].is_none())
            .map(Arc::as_ref)
    }

    /// Where the host's expressions run, drawing as its next call would.
    pub fn setting<'a>(&'a self, state: &'a State, options: &'a Options) -> Setting<'a> {
        Setting {
            engine: self,
            state,
            options,
            key: random::root(state.seed, state.tick, state.calls + 1),
        }
    }
}
