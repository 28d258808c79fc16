//! Creates worlds: new, empty, loaded from a save, or reloaded under other rules.

use ordain_exec::{HostChange, Options, Session};
use ordain_simd::FloatMode;
use ordain_simd::Isa;
use ordain_world::{Loaded, State, Unknown};

use crate::bounds::Origin;
use crate::upgrade::{Contents, upgrade};
use crate::{Diagnostic, Error, Rules, World};

/// A cap on the thread count. More threads than any machine has cores would only waste memory.
const MOST_THREADS: usize = 256;

/// The evaluator that runs the rules. All evaluators give bit-identical results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evaluator {
    /// Many rows at a time, with the widest vectors that the processor has: AVX-512 or AVX2.
    #[default]
    Batch,
    /// Many rows at a time, with AVX2 if the processor has it, but never AVX-512.
    Avx2,
    /// Many rows at a time, with only the baseline instructions of the target architecture.
    Portable,
    /// One row at a time. This is the reference implementation, and is far slower.
    Row,
}

/// A builder that configures and creates a world. Made by [`World::builder`].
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
    /// Sets the seed of all random draws. The default is 0, or the saved seed when loading.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Sets the evaluator that runs the rules. The choice affects only speed.
    pub fn evaluator(mut self, evaluator: Evaluator) -> Self {
        self.evaluator = evaluator;
        self
    }

    /// Sets how many threads may share the work of a large scope, including the caller's. With 0,
    /// the default, the world uses rayon's global pool. With 1, it never starts a thread. With
    /// more, it starts a pool of its own, which its clones share.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.min(MOST_THREADS);
        self
    }

    /// Allows loading a save that holds data which the rules no longer declare. That data is
    /// dropped, and [`World::warnings`] lists it.
    pub fn drop_unknown(mut self) -> Self {
        self.drops_unknown = true;
        self
    }

    /// Starts a new game: creates the entities of the data files, and then runs `setup`.
    pub fn start(self) -> Result<World, Error> {
        self.start_with(|_| Ok(()))
    }

    /// Like [`start`](Self::start), but lets `edit` change the entities of the data files before
    /// `setup` runs, for example to search for a balanced value of a cell.
    pub fn start_with(
        self,
        edit: impl FnOnce(&mut World) -> Result<(), Error>,
    ) -> Result<World, Error> {
        let _mode = FloatMode::enter();
        let start = self.rules.0.start.clone();
        let mut world = self.with(start)?;
        world.cut_with_warnings(Origin::Tables)?;
        {
            let _host = FloatMode::leave();
            edit(&mut world)?;
        }
        #[cfg(feature = "tables")]
        if let Some(done) = &world.rules.clone().0.about.setup_done {
            return done.run_setups(&mut world).map(|()| world);
        }
        world.rules.0.engine.setup(&mut world.state, &mut world.session)?;
        Ok(world)
    }

    /// Creates a world with no entities, without running `setup`.
    pub fn empty(self) -> Result<World, Error> {
        let _mode = FloatMode::enter();
        let mut empty = self.rules.0.start.with_content_only();
        empty.packages = self.rules.0.start.packages.clone();
        let mut world = self.with(empty)?;
        world.enforce_bounds(HostChange::Anything)?;
        Ok(world)
    }

    /// Loads a world from the bytes that [`World::save`] returned. Kinds, fields and enum members
    /// are matched by name, and a new field gets its default. Then each `migrate` that is newer
    /// than the save runs, and mods and kinds that are new to the save get their tables and their
    /// `setup`. [`World::warnings`] lists what was changed or left out.
    ///
    /// Damaged bytes are a `bad-save` error. Saved values that do not fit the rules are a
    /// `save-mismatch` error.
    pub fn load(self, save: &[u8]) -> Result<World, Error> {
        let _mode = FloatMode::enter();
        let loaded = self.read(save)?;
        self.resume(loaded, |_| {})
    }

    /// Like [`load`](Self::load), but reads the save from a file.
    #[cfg(feature = "fs")]
    pub fn load_file(self, path: impl AsRef<std::path::Path>) -> Result<World, Error> {
        let _mode = FloatMode::enter();
        // A valid save is no larger than its world plus the names from the rules, so the memory and
        // source limits together bound its size.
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
        let unknown = if self.drops_unknown { Unknown::Drop } else { Unknown::Refuse };
        self.rules.0.start.load(save, unknown)
    }

    /// Builds a world from a loaded save. `configure` runs before any migration or `setup`.
    fn resume(self, loaded: Loaded, configure: impl FnOnce(&mut World)) -> Result<World, Error> {
        let Loaded { state, warnings, has_kind, has_field } = loaded;
        let mut world = World { warnings, ..self.with(state)? };
        configure(&mut world);
        upgrade(&mut world, Contents { has_kind, has_field })?;
        world.cut_with_warnings(Origin::Save)?;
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
    /// Returns a builder, for a world that is loaded from a save, is empty, or has custom settings.
    pub fn builder(rules: &Rules) -> WorldBuilder {
        WorldBuilder {
            rules: rules.clone(),
            seed: None,
            evaluator: Evaluator::default(),
            threads: 0,
            drops_unknown: false,
        }
    }

    /// Switches this world to other rules, as if it were saved and then loaded with them. Its
    /// settings, waiting messages and entities are kept, but its faults and traces are not.
    /// [`Field`](crate::Field)s and other handles must be resolved again. After an error nothing
    /// has changed.
    ///
    /// If `drop_unknown` is true, data that the new rules do not declare is dropped instead of
    /// causing an error.
    pub fn reload(&mut self, rules: &Rules, drop_unknown: bool) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        ordain_exec::Engine::refuse_mid_tick(&self.session, "reload")?;
        let builder = WorldBuilder { drops_unknown: drop_unknown, ..Self::builder(rules) };
        let loaded = builder.read(&self.save()).map_err(|error| of_running_world(&error))?;
        let resumed = builder.resume(loaded, |new| {
            #[cfg(feature = "fluent")]
            {
                new.session.translator = rules.0.about.locales.translator(&self.language);
                new.language.clone_from(&self.language);
            }
            // The session is cloned so that this world keeps its messages if a migration fails.
            new.session.take_over(&mut self.session.clone());
        });
        *self = resumed.map_err(|error| {
            Error::from(error.diagnostics().iter().map(of_running_world).collect::<Vec<_>>())
        })?;
        self.warnings = self.warnings.iter().map(of_running_world).collect();
        Ok(())
    }
}

/// Rewords a diagnostic about "this save" for a reload. A reload saves and loads internally, but
/// the user has made no save.
fn of_running_world(found: &Diagnostic) -> Diagnostic {
    if found.file().is_some() {
        return found.clone();
    }
    let message = found.message().replace("this save", "the running world");
    let reworded = Diagnostic::error(found.code(), message).with_severity(found.severity());
    let hints = found.hints().iter().filter(|hint| !hint.contains("saved"));
    hints.fold(reworded, Diagnostic::with_hint)
}
