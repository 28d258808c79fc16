//! Checkpoints, for trying moves and taking them back.

use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::world::World;

/// A point that a world can be rolled back to. The world records its changes until this is freed.
#[wasm_bindgen]
pub struct Checkpoint(ordain::Checkpoint);

#[wasm_bindgen]
impl World {
    /// Marks a point to roll back to. Unlike a clone, a trial then costs in proportion to what it
    /// changes. Call `setSeed` next to keep the trial from seeing the real future's draws.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(Checkpoint(self.write()?.checkpoint()?))
    }

    /// Undoes everything since a checkpoint, which stays valid. One of another world, from before a
    /// reload, or later than one that was rolled back to throws `stale-checkpoint`.
    #[wasm_bindgen(js_name = rollBack)]
    pub fn roll_back(&self, checkpoint: &Checkpoint) -> Result<()> {
        Ok(self.write()?.roll_back(&checkpoint.0)?)
    }
}
