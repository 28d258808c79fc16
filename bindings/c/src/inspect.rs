//! Finding out what went wrong: traces, differences, and a tick that reports its phases.

use std::ffi::c_void;

use ordain::{Diff, Entity, Record, Value, World};

use crate::error::{Status, give, guard};
use crate::field::CField;
use crate::pointers::{Out, Text, needed};
use crate::records::give_record;
use crate::value::CValue;

#[unsafe(no_mangle)]
extern "C" fn ordain_world_tick_by_phases(
    world: Option<&mut World>,
    after: Option<extern "C" fn(*mut c_void, &CValue, &World)>,
    data: *mut c_void,
) -> Status {
    guard(|| {
        let after = needed!(after)?;
        needed!(world)?.tick_by_phases(|phase, world| {
            let mut phase = CValue::from(Record::of(&phase));
            after(data, &phase, world);
            phase.clear();
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_trace(
    world: Option<&mut World>,
    entity: u64,
    field: Option<&CField>,
) -> Status {
    guard(|| needed!(world)?.trace(Entity::from_bits(entity), needed!(field)?.any))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_trace_global(world: Option<&mut World>, name: Text) -> Status {
    guard(|| {
        let world = needed!(world)?;
        world.trace_global(world.rules().global::<Value>(name.get()?)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_take_writes(world: Option<&mut World>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(needed!(world)?.take_writes()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_stop_tracing(world: Option<&mut World>) -> Status {
    guard(|| needed!(world).map(World::stop_tracing))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_diff(
    earlier: Option<&World>,
    later: Option<&World>,
    list: Out<CValue>,
) -> Status {
    give(list, || {
        let diff = Diff::of_saves(&needed!(earlier)?.try_save()?, &needed!(later)?.try_save()?)?;
        Ok(Record::of(diff.changes()).into())
    })
}
