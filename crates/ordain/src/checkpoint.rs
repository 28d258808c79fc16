//! Checkpoints, for trying moves and taking them back.

use std::fmt;

use ordain_exec::{Engine, SessionCheckpoint};
use ordain_simd::FloatMode;

use crate::{Diagnostic, Error, World};

/// A point that a world can be rolled back to. Made by [`World::checkpoint`]. The world records its
/// changes until the checkpoint is dropped.
#[derive(Clone)]
#[must_use = "a checkpoint ends when it is dropped"]
pub struct Checkpoint {
    state: ordain_world::Checkpoint,
    session: SessionCheckpoint,
}

impl World {
    /// Marks a point to [roll back](Self::roll_back) to. Unlike a clone, a trial then costs in
    /// proportion to what it changes. Checkpoints nest.
    ///
    /// A trial draws the same random numbers as the real future would. To keep an AI from seeing
    /// them, call [`set_seed`](Self::set_seed) after the checkpoint.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("global gold: int\n rule mine { gold += 1d6 }")?;
    /// let mut world = ordain::World::new(&rules, 0)?;
    /// let (before, checkpoint) = (world.hash(), world.checkpoint()?);
    /// for trial in 1..=10 {
    ///     world.set_seed(trial);
    ///     world.tick()?;
    ///     world.roll_back(&checkpoint)?;
    /// }
    /// assert_eq!(world.hash(), before);
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn checkpoint(&mut self) -> Result<Checkpoint, Error> {
        let _mode = FloatMode::enter();
        Engine::refuse_mid_tick(&self.session, "make a checkpoint")?;
        self.rules.0.engine.observe(&mut self.state, &mut self.session);
        Ok(Checkpoint { state: self.state.checkpoint(), session: self.session.checkpoint() })
    }

    /// Undoes everything since a checkpoint: changes, ticks, the seed, and the messages and faults
    /// that still wait. The ids of the entities spawned since then will be used again.
    ///
    /// The checkpoint stays valid, and those made after it become stale. A stale checkpoint, one of
    /// another world or clone, and one from before a [`reload`](Self::reload) are the error
    /// `stale-checkpoint`.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        if !self.state.roll_back(&checkpoint.state) {
            let error = Diagnostic::error("stale-checkpoint", "this world has no such checkpoint");
            let hint = "a checkpoint ends at a reload, and at a roll-back to an earlier one; a clone has none";
            return Err(error.with_hint(hint).into());
        }
        self.session.roll_back_to(&checkpoint.session);
        self.rules.0.engine.observe(&mut self.state, &mut self.session);
        Ok(())
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint").finish_non_exhaustive()
    }
}
