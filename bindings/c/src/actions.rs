//! Listing, previewing and taking actions.

use ordain::{Rules, Value, World};

use crate::entities::entity_or_world;
use crate::error::{Status, give};
use crate::pointers::{Array, Out, Text, needed};
use crate::records;
use crate::value::{self, CValue};

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_actions(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give(list, || Ok(records::list(needed!(rules)?.actions(), Value::from).into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_offers(world: Option<&World>, entity: u64, list: Out<CValue>) -> Status {
    give(list, || {
        Ok(records::list(&needed!(world)?.offers(entity_or_world(entity))?, Value::from).into())
    })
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
    give(offer, || {
        let args = value::list(args.get(count)?)?;
        let found = needed!(world)?.offer(entity_or_world(entity), action.get()?, &args)?;
        Ok(Value::from(found.as_ref()).into())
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
    give(taken, || {
        let args = value::list(args.get(count)?)?;
        Ok(Value::from(&needed!(world)?.take(entity_or_world(entity), action.get()?, &args)?)
            .into())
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
        Ok(records::with(records::preview(changes), "taken", &taken).into())
    })
}
