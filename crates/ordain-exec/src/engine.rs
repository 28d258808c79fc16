//! The entry points: ticks, setup, effects, scripts and formulas.

use std::sync::{Arc, OnceLock};

use ordain_builtins::{Datum, Meter, random};
use ordain_check::tree::{Effect, Extern, Function};
use ordain_check::{KindId, Program};
use ordain_syntax::Diagnostic;
use ordain_world::{OwnedState, State};

use crate::faults::FaultLog;
use crate::row::{Code, Scratch};
use crate::run::{EventCode, Failure, Phase, Reactions, Runner, Translator, Watch, Write};
use crate::{Fault, Map, Message, Options, Routine, Setting, Value};

/// An `extern fn`. An error is a fault of the entity that it was called for.
pub type HostFunction =
    Arc<dyn Fn(&Engine, &State, &[Value]) -> Result<Value, String> + Send + Sync>;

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
    /// For each event: whether the host is told when it happens.
    pub announced: Vec<bool>,
    pub(crate) tags: Vec<u32>,
    pub(crate) kinds_by_tag: Map<u32, KindId>,
}

/// What a world has beside its state. None of it is hashed or saved.
#[derive(Default)]
pub struct Session {
    pub options: Options,
    pub(crate) faults: FaultLog,
    pub(crate) messages: Vec<Message>,
    pub(crate) message_bytes: u64,
    pub(crate) scratch: Scratch,
    pub translator: Option<Arc<dyn Translator>>,
    /// How many rows blocks have run for.
    pub rows: u64,
    pub failures: Vec<Failure>,
    pub watches: Vec<Watch>,
    pub writes: Vec<Write>,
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
            announced: program.events.iter().map(|event| event.title.is_some()).collect(),
            program,
        }
    }

    pub fn meter(&self) -> Meter {
        Meter::new(self.program.limits.work, self.program.limits.value_size)
    }

    pub fn setup(&self, state: &mut OwnedState, session: &mut Session) -> Result<(), Diagnostic> {
        let (state, compactor) = state.lend();
        let mut runner = Runner::new(self, state, session, 0);
        for setup in &self.program.setups {
            runner.run(&self.prepare(setup), Vec::new(), Some(compactor))?;
        }
        (0..self.conditions.len())
            .try_for_each(|at| runner.phase(Phase::Condition(at), Some(compactor)))
    }

    pub fn tick(&self, state: &mut OwnedState, session: &mut Session) -> Result<(), Diagnostic> {
        let (state, compactor) = state.lend();
        let mut runner = self.begin_tick(state, session);
        self.phases(runner.state.tick).try_for_each(|phase| runner.phase(phase, Some(compactor)))
    }

    fn begin_tick<'a>(&'a self, state: &'a mut State, session: &'a mut Session) -> Runner<'a> {
        // What the host has changed since belongs to the tick before.
        Runner::resume(self, state, session).state.tick += 1;
        Runner::new(self, state, session, 0)
    }

    /// Starts a tick whose [phases](Self::phases) the caller runs, each with `run_phase`.
    pub fn start_tick(&self, state: &mut State, session: &mut Session) {
        self.begin_tick(state, session);
    }

    pub fn run_phase(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        phase: Phase,
    ) -> Result<(), Diagnostic> {
        let (state, compactor) = state.lend();
        Runner::resume(self, state, session).phase(phase, Some(compactor))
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
        let (state, _) = state.lend();
        state.calls += 1;
        let call = state.calls;
        let mut runner = Runner::new(self, state, session, call);
        let slot = runner.state.slot_of(self.program.schema.events[event].pending, id);
        slot.map_or(Ok(()), |slot| runner.take_option(event, slot, option))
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
        let (state, compactor) = state.lend();
        let args = self.arguments(state, routine, args)?;
        state.calls += 1;
        let call = state.calls;
        Runner::new(self, state, session, call).run(routine, args, Some(compactor))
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

impl Session {
    pub fn faults(&self) -> &[Fault] {
        self.faults.all()
    }

    /// The steps that the last tick or call had left.
    pub fn work_left(&self) -> u64 {
        self.scratch.meter.left()
    }

    /// Takes the options and the waiting messages of a world that this one replaces.
    pub fn take_over(&mut self, earlier: &mut Self) {
        (self.options, self.message_bytes) = (earlier.options.clone(), earlier.message_bytes);
        self.messages = earlier.take_messages();
    }

    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.faults.take()
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        self.message_bytes = 0;
        std::mem::take(&mut self.messages)
    }
}

impl Clone for Session {
    fn clone(&self) -> Self {
        Self {
            options: self.options.clone(),
            faults: self.faults.clone(),
            messages: self.messages.clone(),
            scratch: Scratch::default(),
            translator: self.translator.clone(),
            failures: self.failures.clone(),
            watches: self.watches.clone(),
            writes: self.writes.clone(),
            ..*self
        }
    }
}
