//! The ways to get a world: new, empty, from a save, or from one that runs under other rules.

use ordain_exec::{HostChange, Options, Session};
use ordain_simd::FloatMode;
use ordain_simd::Isa;
use ordain_world::{Loaded, State, Unknown};

use crate::upgrade::{Contents, upgrade};
use crate::{Diagnostic, Error, Rules, World};

/// More threads than any machine has cores would only take memory.
const MOST_THREADS: usize = 256;

/// How rules are run. Each gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evaluator {
    /// Many rows at a time, with the widest vectors that the processor has: AVX-512 or AVX2.
    #[default]
    Batch,
    /// Many rows at a time, with AVX2 if the processor has it, but never AVX-512.
    Avx2,
    /// Many rows at a time, with only the instructions that every processor of its family has.
    Portable,
    /// One row at a time. It is the definition, and far slower.
    Row,
}

/// Makes a world with settings. Made by [`World::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldBuilder {
    pub(crate) rules: Rules,
    seed: Option<u64>,
    evaluator: Evaluator,
    threads: usize,
    drops_unknown: bool,
}

impl WorldBuilder {
    /// The seed of all random draws. Without it the seed is 0, or that of the save.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Which evaluator runs the rules. It changes only the speed.
    pub fn evaluator(mut self, evaluator: Evaluator) -> Self {
        self.evaluator = evaluator;
        self
    }

    /// How many threads may share a large scope, the caller's included. With 0, the default, they
    /// are those of rayon's global pool; with 1, no thread is ever started. With more, the world
    /// starts a pool of its own, which its clones share.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.min(MOST_THREADS);
        self
    }

    /// Lets a save load although it holds what the rules no longer declare. That is lost, and
    /// [`World::warnings`] lists it.
    pub fn drop_unknown(mut self) -> Self {
        self.drops_unknown = true;
        self
    }

    /// A new game: the entities of the data files, after `setup`.
    pub fn start(self) -> Result<World, Error> {
        let _mode = FloatMode::enter();
        let start = self.rules.0.start.clone();
        let mut world = self.with(start)?;
        world.enforce_bounds(HostChange::Anything)?;
        #[cfg(feature = "tables")]
        if let Some(done) = &world.rules.clone().0.about.setup_done {
            return done.run_setups(&mut world).map(|()| world);
        }
        world.rules.0.engine.setup(&mut world.state, &mut world.session)?;
        Ok(world)
    }

    /// A world with no entities, in which `setup` has not run.
    pub fn empty(self) -> Result<World, Error> {
        let _mode = FloatMode::enter();
        let program = &self.rules.0.engine.program;
        let mut empty = State::new(program.schema.clone(), 0, program.limits.memory);
        empty.packages = self.rules.0.start.packages.clone();
        let mut world = self.with(empty)?;
        world.enforce_bounds(HostChange::Anything)?;
        Ok(world)
    }

    /// The world that [`World::save`] gave these bytes for. Kinds, fields and members are matched by
    /// name, and a field that is new gets its default. Then each `migrate` that is later than the
    /// save runs, and mods and kinds that are new to it get their tables and their `setup`.
    /// [`World::warnings`] says what was changed or left out.
    ///
    /// Damaged bytes are a `bad-save` error, and values that the rules have no place for are a
    /// `save-mismatch`.
    pub fn load(self, save: &[u8]) -> Result<World, Error> {
        let _mode = FloatMode::enter();
        let loaded = self.read(save)?;
        self.resume(loaded, |_| {})
    }

    /// As [`load`](Self::load), from a file.
    #[cfg(feature = "fs")]
    pub fn load_file(self, path: impl AsRef<std::path::Path>) -> Result<World, Error> {
        let _mode = FloatMode::enter();
        // A save is smaller than its world, but for the names in it.
        let limits = &self.rules.0.engine.program.limits;
        let bytes = crate::fs::read_bytes(
            path.as_ref(),
            limits.memory.saturating_add(limits.source),
            "memory",
        )?;
        let in_save = |found: Diagnostic| match found.file() {
            Some(_) => found,
            None => found.in_file(path.as_ref().display().to_string()),
        };
        let loaded = self.read(&bytes).map_err(in_save)?;
        drop(bytes);
        let mut world = self.resume(loaded, |_| {})?;
        world.warnings = world.warnings.into_iter().map(in_save).collect();
        Ok(world)
    }

    fn read(&self, save: &[u8]) -> Result<Loaded, Diagnostic> {
        let program = &self.rules.0.engine.program;
        let unknown = if self.drops_unknown { Unknown::Drop } else { Unknown::Refuse };
        State::load(program.schema.clone(), save, program.limits.memory, unknown)
    }

    /// `configure` sees the world before any migration or `setup` runs in it.
    fn resume(self, loaded: Loaded, configure: impl FnOnce(&mut World)) -> Result<World, Error> {
        let Loaded { state, warnings, has_kind, has_field } = loaded;
        let mut world = World { warnings, ..self.with(state)? };
        configure(&mut world);
        upgrade(&mut world, Contents { has_kind, has_field })?;
        world.enforce_bounds(HostChange::Anything)?;
        Ok(world)
    }

    fn with(self, mut state: State) -> Result<World, Error> {
        let pool = (self.threads > 1)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(self.threads - 1).build());
        let pool = pool.transpose().map_err(|error| {
            Error::new("io", format!("cannot start {} threads: {error}", self.threads))
        })?;
        let mut session = Session::default();
        session.options = Options {
            batch: self.evaluator != Evaluator::Row,
            isa: match self.evaluator {
                Evaluator::Portable => Isa::Portable,
                Evaluator::Avx2 => Isa::Avx2,
                Evaluator::Batch | Evaluator::Row => Isa::Best,
            },
            threads: (self.threads > 0).then_some(self.threads),
            pool: pool.map(Into::into),
            ..Options::default()
        };
        state.seed = self.seed.unwrap_or(state.seed);
        #[cfg(feature = "fluent")]
        {
            session.translator = self.rules.0.about.locales.translator(crate::locale::FALLBACK);
        }
        Ok(World {
            rules: self.rules,
            state: state.into(),
            session,
            warnings: Vec::new(),
            #[cfg(feature = "fluent")]
            language: crate::locale::FALLBACK.into(),
        })
    }
}

impl World {
    /// Starts on a world that is loaded from a save, or empty, or has other settings.
    pub fn builder(rules: &Rules) -> WorldBuilder {
        WorldBuilder {
            rules: rules.clone(),
            seed: None,
            evaluator: Evaluator::default(),
            threads: 0,
            drops_unknown: false,
        }
    }

    /// Goes on under other rules, as if it were saved and then loaded with them. Its settings, waiting
    /// messages and entities stay; faults and traces do not, and [`Field`](crate::Field)s and other
    /// handles must be resolved again. After an error nothing has changed.
    ///
    /// With `drop_unknown`, what the new rules do not declare is lost and not an error.
    pub fn reload(&mut self, rules: &Rules, drop_unknown: bool) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let builder = WorldBuilder { drops_unknown: drop_unknown, ..Self::builder(rules) };
        let loaded = builder.read(&self.save()).map_err(|error| of_running_world(&error))?;
        let resumed = builder.resume(loaded, |new| {
            #[cfg(feature = "fluent")]
            {
                new.session.translator = rules.0.about.locales.translator(&self.language);
                new.language.clone_from(&self.language);
            }
            // This world keeps its own messages, in case a migration fails.
            new.session.take_over(&mut self.session.clone());
        });
        *self = resumed.map_err(|error| {
            Error::from(error.diagnostics().iter().map(of_running_world).collect::<Vec<_>>())
        })?;
        self.warnings = self.warnings.iter().map(of_running_world).collect();
        Ok(())
    }
}

/// A reload goes through a save, but whoever reads its diagnostics has made none.
fn of_running_world(found: &Diagnostic) -> Diagnostic {
    if found.file().is_some() {
        return found.clone();
    }
    let message = found.message().replace("this save", "the running world");
    let reworded = Diagnostic::error(found.code(), message).with_severity(found.severity());
    let hints = found.hints().iter().filter(|hint| !hint.contains("saved"));
    hints.fold(reworded, Diagnostic::with_hint)
}
