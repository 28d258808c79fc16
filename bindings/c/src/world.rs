//! Making, running and saving worlds.

use ordain::{Effect, Record, Rules, Source, World};

use crate::error::{Status, give, guard};
use crate::pointers::{Array, Bytes, Out, Text, needed};
use crate::records::give_record;
use crate::value::{self, CValue};

#[unsafe(no_mangle)]
extern "C" fn ordain_world_new(
    rules: Option<&Rules>,
    seed: u64,
    threads: usize,
    world: Out<Box<World>>,
) -> Status {
    give(world, || {
        World::builder(needed!(rules)?).seed(seed).threads(threads).start().map(Box::new)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_empty(
    rules: Option<&Rules>,
    seed: u64,
    threads: usize,
    world: Out<Box<World>>,
) -> Status {
    give(world, || {
        World::builder(needed!(rules)?).seed(seed).threads(threads).empty().map(Box::new)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_clone(world: Option<&World>, clone: Out<Box<World>>) -> Status {
    give(clone, || Ok(Box::new(needed!(world)?.clone())))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_free(_: Option<Box<World>>) {}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_tick(world: Option<&mut World>) -> Status {
    guard(|| needed!(world)?.tick())
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_tick_phase(world: Option<&mut World>, phase: Out<CValue>) -> Status {
    give_record(phase, || needed!(world)?.tick_phase())
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_is_mid_tick(world: Option<&World>) -> bool {
    world.is_some_and(World::is_mid_tick)
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_is_interrupted(world: Option<&World>) -> bool {
    world.is_some_and(World::is_interrupted)
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_accept_interrupted_tick(world: Option<&mut World>) -> Status {
    guard(|| needed!(world).map(World::accept_interrupted_tick))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_ticks(world: Option<&World>) -> u64 {
    world.map_or(0, World::ticks)
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_seed(world: Option<&World>) -> u64 {
    world.map_or(0, World::seed)
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_set_seed(world: Option<&mut World>, seed: u64) -> Status {
    guard(|| needed!(world).map(|world| world.set_seed(seed)))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_call(
    world: Option<&mut World>,
    effect: Text,
    args: Array<CValue>,
    count: usize,
) -> Status {
    guard(|| {
        let world = needed!(world)?;
        let effect = world.rules().effect(effect.get()?)?;
        value::with_list(args.get(count)?, |args| world.call(effect, args))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_effect(
    rules: Option<&Rules>,
    name: Text,
    effect: Out<Box<Effect>>,
) -> Status {
    give(effect, || needed!(rules)?.effect(name.get()?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_effect_free(_: Option<Box<Effect>>) {}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_call_effect(
    world: Option<&mut World>,
    effect: Option<&Effect>,
    args: Array<CValue>,
    count: usize,
) -> Status {
    guard(|| {
        let (world, effect) = (needed!(world)?, *needed!(effect)?);
        value::with_list(args.get(count)?, |args| world.call(effect, args))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_apply(world: Option<&mut World>, statements: Text) -> Status {
    guard(|| {
        let world = needed!(world)?;
        world.apply(&world.rules().script(&Source::new("script", statements.get()?))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_apply_with(
    world: Option<&mut World>,
    statements: Text,
    named: Array<CValue>,
    count: usize,
    warnings: Out<CValue>,
) -> Status {
    give_record(warnings, || {
        let (world, named) = (needed!(world)?, value::named(named.get(count)?)?);
        let source = Source::new("script", statements.get()?);
        let script = world.rules().script_with(&source, &value::borrowed(&named))?;
        let warnings = script.warnings(world);
        world.apply_with(&script, &Vec::from_iter(named.into_iter().map(|(_, value)| value)))?;
        Ok(warnings)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_take_messages(world: Option<&mut World>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(needed!(world)?.take_messages()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_take_faults(world: Option<&mut World>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(needed!(world)?.take_faults()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_faults(world: Option<&World>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(needed!(world)?.faults()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_save(world: Option<&World>, save: Out<Bytes>) -> Status {
    give(save, || Ok(needed!(world)?.try_save()?.into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_load(
    rules: Option<&Rules>,
    save: Array<u8>,
    length: usize,
    drop_unknown: bool,
    threads: usize,
    world: Out<Box<World>>,
) -> Status {
    give(world, || {
        let builder = World::builder(needed!(rules)?).threads(threads);
        let builder = if drop_unknown { builder.drop_unknown() } else { builder };
        builder.load(save.get(length)?).map(Box::new)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_reload(
    world: Option<&mut World>,
    rules: Option<&Rules>,
    drop_unknown: bool,
) -> Status {
    guard(|| needed!(world)?.reload(needed!(rules)?, drop_unknown))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_warnings(world: Option<&World>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(needed!(world)?.warnings()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_hash(world: Option<&World>, hex: Out<[u8; 33]>) -> Status {
    give(hex, || Ok(terminated_hex(needed!(world)?.hash())))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_column_hashes(world: Option<&World>, hashes: Out<CValue>) -> Status {
    give(hashes, || Ok(Record::texts(needed!(world)?.column_hashes()).into()))
}

/// Returns the 32 hex digits of a hash, and a NUL.
pub fn terminated_hex(hash: impl ToString) -> [u8; 33] {
    let mut terminated = [0; 33];
    terminated[..32].copy_from_slice(hash.to_string().as_bytes());
    terminated
}
