//! Claiming and making the choices of events.

use ordain::World;

use crate::entities::entity_or_world;
use crate::error::{Status, guard};
use crate::pointers::{Out, Text, needed};
use crate::records::give_deep_record;
use crate::value::CValue;

#[unsafe(no_mangle)]
extern "C" fn ordain_world_claim(
    world: Option<&mut World>,
    entity: u64,
    is_claimed: bool,
) -> Status {
    guard(|| needed!(world)?.claim(entity_or_world(entity), is_claimed))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_choices(world: Option<&World>, list: Out<CValue>) -> Status {
    give_deep_record(list, || Ok(needed!(world)?.choices()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_choose(
    world: Option<&mut World>,
    event: Text,
    id: u64,
    option: Text,
) -> Status {
    guard(|| needed!(world)?.choose(event.get()?, id, option.get()?))
}
