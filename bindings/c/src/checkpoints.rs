//! Checkpoints, for trying moves and taking them back.

use ordain::{Checkpoint, World};

use crate::error::{Status, give, guard};
use crate::pointers::{Out, needed};

#[unsafe(no_mangle)]
extern "C" fn ordain_world_checkpoint(
    world: Option<&mut World>,
    checkpoint: Out<Box<Checkpoint>>,
) -> Status {
    give(checkpoint, || needed!(world)?.checkpoint().map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_roll_back(
    world: Option<&mut World>,
    checkpoint: Option<&Checkpoint>,
) -> Status {
    guard(|| needed!(world)?.roll_back(needed!(checkpoint)?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_checkpoint_free(_: Option<Box<Checkpoint>>) {}
