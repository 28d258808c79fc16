//! Listing, previewing and taking actions.

use ordain::{Record, Rules, World};

use crate::entities::entity_or_world;
use crate::error::{Status, give};
use crate::pointers::{Array, Out, Text, needed};
use crate::records::give_record;
use crate::value::{self, CValue};

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_actions(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(Vec::from_iter(needed!(rules)?.actions())))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_offers(world: Option<&World>, entity: u64, list: Out<CValue>) -> Status {
    give_record(list, || needed!(world)?.offers(entity_or_world(entity)))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_offer(
    world: Option<&World>,
    entity: u64,
    action: Text,
    args: Array<CValue>,
    count: usize,
    offer: Out<CValue>,
) -> Status {
    give_record(offer, || {
        let args = value::list(args.get(count)?)?;
        needed!(world)?.offer(entity_or_world(entity), action.get()?, &args)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_can(
    world: Option<&World>,
    entity: u64,
    action: Text,
    args: Array<CValue>,
    count: usize,
    can: Out<bool>,
) -> Status {
    give(can, || {
        let (world, action) = (needed!(world)?, action.get()?);
        value::with_list(args.get(count)?, |args| world.can(entity_or_world(entity), action, args))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_take(
    world: Option<&mut World>,
    entity: u64,
    action: Text,
    args: Array<CValue>,
    count: usize,
    taken: Out<CValue>,
) -> Status {
    give_record(taken, || {
        let args = value::list(args.get(count)?)?;
        needed!(world)?.take(entity_or_world(entity), action.get()?, &args)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_preview_action(
    world: Option<&World>,
    entity: u64,
    action: Text,
    args: Array<CValue>,
    count: usize,
    preview: Out<CValue>,
) -> Status {
    give(preview, || {
        let args = value::list(args.get(count)?)?;
        let (taken, changes) =
            needed!(world)?.preview_action(entity_or_world(entity), action.get()?, &args)?;
        Ok(Record::of(&changes).with("taken", Record::of(&taken)).into())
    })
}
