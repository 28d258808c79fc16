//! A running game.

use std::fmt;

use ordain_exec::{Engine, Session};
use ordain_simd::FloatMode;
use ordain_world::OwnedState;

use crate::{Diagnostic, Error, Fault, Message, Rules};

/// The entities and globals of one game, at one tick.
///
/// A clone is cheap, as a column is copied only when one side writes to it, and nothing that
/// happens to a clone reaches the original.
#[derive(Clone)]
pub struct World {
    pub(crate) rules: Rules,
    pub(crate) state: OwnedState,
    pub(crate) session: Session,
    pub(crate) warnings: Vec<Diagnostic>,
    #[cfg(feature = "fluent")]
    pub(crate) language: String,
}

/// A digest of a whole state. It displays as 32 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateHash(u128);

impl World {
    /// A new game: the entities of the data files, after `setup`.
    pub fn new(rules: &Rules, seed: u64) -> Result<Self, Error> {
        Self::builder(rules).seed(seed).start()
    }

    /// The rules that it runs.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The seed of its random draws.
    pub fn seed(&self) -> u64 {
        self.state.seed
    }

    /// Changes the seed of all later draws, as when clones of one world each play out a future.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("global luck = 0\nrule pray { luck = random() }")?;
    /// let (mut reseeded, mut fresh) = (ordain::World::new(&rules, 1)?, ordain::World::new(&rules, 2)?);
    /// reseeded.set_seed(2);
    /// reseeded.tick()?;
    /// fresh.tick()?;
    /// assert_eq!(reseeded.hash(), fresh.hash());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn set_seed(&mut self, seed: u64) {
        self.state.seed = seed;
    }

    /// How many ticks have run: what rules read as `tick`.
    pub fn ticks(&self) -> u64 {
        self.state.tick
    }

    /// Runs every rule that is due, once.
    ///
    /// Faults do not stop it; see [`faults`](Self::faults). A limit does, with an error that names
    /// the chain of rules. The world is then [interrupted](Self::is_interrupted).
    pub fn tick(&mut self) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        Ok(self.rules.0.engine.tick(&mut self.state, &mut self.session)?)
    }

    /// Whether a limit, a missing host function or a panic has stopped a tick half-way.
    ///
    /// Such a world is valid and can be read, but some rules have run and others have not. It
    /// refuses to tick or to be saved, with the code `interrupted`, until the host
    /// [accepts](Self::accept_interrupted_tick) that. The alternative is an earlier clone or save.
    pub fn is_interrupted(&self) -> bool {
        self.state.is_interrupted
    }

    /// Takes a half-done tick as done. Peers stop at the same place, so they stay in step if all do this.
    pub fn accept_interrupted_tick(&mut self) {
        self.state.is_interrupted = false;
    }

    /// What was dropped, changed or left out when it was started or loaded.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The statements that have faulted, each once, in the order of their first faults.
    pub fn faults(&self) -> &[Fault] {
        self.session.faults()
    }

    /// Takes the faults, so that counting starts again.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.session.take_faults()
    }

    /// Takes what rules have logged and emitted, in order.
    ///
    /// If those that wait take more than the memory limit, they make way for one line that says so.
    pub fn take_messages(&mut self) -> Vec<Message> {
        self.session.take_messages()
    }

    /// A digest of everything that a save holds. Peers whose hashes agree have the same world.
    pub fn hash(&self) -> StateHash {
        StateHash(self.state.hash())
    }

    /// A digest of each kind's ids and of each column, by name, such as `Pop.size`. Peers whose
    /// hashes differ compare these to learn where.
    pub fn column_hashes(&self) -> Vec<(String, StateHash)> {
        self.state.column_hashes().into_iter().map(|(name, hash)| (name, StateHash(hash))).collect()
    }

    /// The whole state as bytes, unless the world is [interrupted](Self::is_interrupted). Faults and
    /// waiting messages are not part of it.
    pub fn try_save(&self) -> Result<Vec<u8>, Error> {
        Engine::refuse_interrupted(&self.state, "save")?;
        Ok(self.save())
    }

    /// As [`try_save`](Self::try_save), but it cannot fail. The save of an interrupted world says
    /// so, and loads as a world that is interrupted too.
    pub fn save(&self) -> Vec<u8> {
        self.state.save()
    }

    /// As [`try_save`](Self::try_save), to a file, through [`write_file`](crate::write_file).
    #[cfg(feature = "fs")]
    pub fn save_file(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        self.rules.0.about.links.check_output(path.as_ref())?;
        crate::write_file(path, &self.try_save()?)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("rules", &self.rules)
            .field("ticks", &self.ticks())
            .finish_non_exhaustive()
    }
}

impl StateHash {
    /// The bytes that its hex digits spell, for sending to a peer.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_be_bytes()
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
