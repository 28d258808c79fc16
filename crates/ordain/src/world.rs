//! A running game.

use std::fmt;

use ordain_exec::{Engine, Session};
use ordain_simd::FloatMode;
use ordain_world::OwnedState;

use crate::{Diagnostic, Error, Fault, Message, Rules};

/// The entities and globals of one game, at one tick.
///
/// Cloning is cheap, because columns are copied on write. Nothing that happens to a clone affects
/// the original.
#[derive(Clone)]
pub struct World {
    pub(crate) rules: Rules,
    pub(crate) state: OwnedState,
    pub(crate) session: Session,
    pub(crate) warnings: Vec<Diagnostic>,
    #[cfg(feature = "fluent")]
    pub(crate) language: String,
}

/// A hash of a world's state. It displays as 32 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateHash(u128);

impl World {
    /// Starts a new game: creates the entities of the data files, and then runs `setup`.
    pub fn new(rules: &Rules, seed: u64) -> Result<Self, Error> {
        Self::builder(rules).seed(seed).start()
    }

    /// Returns the rules that this world runs.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Returns the seed of this world's random draws.
    pub fn seed(&self) -> u64 {
        self.state.seed
    }

    /// Changes the seed of all later draws, for example so that each clone of a world plays out a
    /// different future.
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

    /// Returns the number of ticks that have run, which rules read as `tick`.
    pub fn ticks(&self) -> u64 {
        self.state.tick
    }

    /// Runs every rule that is due, once, or finishes a tick that is [under way](Self::is_mid_tick).
    ///
    /// Faults do not stop a tick; see [`faults`](Self::faults). Exceeding a limit does, with an
    /// error that names the chain of rules that were running. The world is then
    /// [interrupted](Self::is_interrupted).
    pub fn tick(&mut self) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        Ok(self.rules.0.engine.tick(&mut self.state, &mut self.session)?)
    }

    /// Returns whether a limit, a missing host function or a panic has stopped a tick half-way.
    ///
    /// An interrupted world is valid and can be read, but only some of the tick's rules have run.
    /// It refuses to tick or to be saved, with the error code `interrupted`, until the host
    /// [accepts](Self::accept_interrupted_tick) the partial tick. Alternatively, the host can go
    /// back to an earlier clone or save.
    pub fn is_interrupted(&self) -> bool {
        self.state.is_interrupted && !self.is_mid_tick()
    }

    /// Treats an interrupted tick as complete, so that the world can tick and be saved again. All
    /// peers stop at the same point, so they stay in sync if they all call this.
    pub fn accept_interrupted_tick(&mut self) {
        self.state.is_interrupted = self.is_mid_tick();
    }

    /// Returns warnings about what was dropped, changed or left out while starting or loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Returns one fault for each statement that has faulted, in order of first occurrence.
    pub fn faults(&self) -> &[Fault] {
        self.session.faults()
    }

    /// Removes and returns the recorded faults, which resets their counts.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.session.take_faults()
    }

    /// Removes and returns the messages that rules have logged and emitted, in order.
    ///
    /// If the waiting messages exceed the memory limit, one message that says so replaces them.
    pub fn take_messages(&mut self) -> Vec<Message> {
        self.session.take_messages()
    }

    /// Returns a hash of everything that a save holds. Peers with equal hashes have the same world.
    pub fn hash(&self) -> StateHash {
        StateHash(self.state.hash())
    }

    /// Returns a hash of each kind's ids and of each column, with a name such as `Pop.size`. Peers
    /// whose world hashes differ can compare these to find the column that differs.
    pub fn column_hashes(&self) -> Vec<(String, StateHash)> {
        self.state.column_hashes().into_iter().map(|(name, hash)| (name, StateHash(hash))).collect()
    }

    /// Returns the whole state as bytes, or an error if the world is
    /// [interrupted](Self::is_interrupted). Faults and waiting messages are not saved.
    pub fn try_save(&self) -> Result<Vec<u8>, Error> {
        Engine::refuse_interrupted(&self.state, &self.session, "save")?;
        Ok(self.save())
    }

    /// Like [`try_save`](Self::try_save), but never fails. The save of an interrupted world loads
    /// as an interrupted world.
    pub fn save(&self) -> Vec<u8> {
        self.state.save()
    }

    /// Like [`try_save`](Self::try_save), but writes the save to a file atomically, with
    /// [`write_file`](crate::write_file).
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
    /// Returns the hash as big-endian bytes, in the order of its hex digits, for sending to a peer.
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
