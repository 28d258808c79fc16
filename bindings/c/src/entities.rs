//! Spawning, finding and destroying single entities, and accessing their fields and the globals.

use ordain::{Diagnostic, Entity, Value, World};

use crate::error::{Status, give, guard};
use crate::field::CField;
use crate::pointers::{Array, Out, Text, needed};
use crate::records::give_record;
use crate::value::{self, CValue};

/// Reads the handle of an entity, where 0 stands for the whole world.
pub fn entity_or_world(bits: u64) -> Option<Entity> {
    (bits != 0).then(|| Entity::from_bits(bits))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_spawn(
    world: Option<&mut World>,
    kind: Text,
    named: Array<CValue>,
    count: usize,
    entity: Out<u64>,
) -> Status {
    give(entity, || {
        let (world, kind) = (needed!(world)?, kind.get()?);
        let rules = world.rules().clone();
        let mut spawn = world.spawn(rules.kind(kind)?);
        for (name, value) in value::named(named.get(count)?)? {
            spawn = spawn.set(rules.field::<Value>(kind, &name)?, value);
        }
        spawn.finish().map(Entity::to_bits)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_find(
    world: Option<&World>,
    kind: Text,
    key: CValue,
    entity: Out<u64>,
) -> Status {
    give(entity, || {
        let (world, key) = (needed!(world)?, key.read()?);
        let parts = key.as_list().unwrap_or(std::slice::from_ref(&key));
        Ok(world.find(world.rules().kind(kind.get()?)?, parts).map_or(0, Entity::to_bits))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_entity(
    world: Option<&World>,
    kind: Text,
    id: u64,
    entity: Out<u64>,
) -> Status {
    give(entity, || {
        let world = needed!(world)?;
        Ok(world.entity(world.rules().kind(kind.get()?)?, id).map_or(0, Entity::to_bits))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_entities(
    world: Option<&World>,
    kind: Text,
    list: Out<CValue>,
) -> Status {
    give_record(list, || {
        let world = needed!(world)?;
        Ok(Vec::from_iter(world.entities(world.rules().kind(kind.get()?)?)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_contains(world: Option<&World>, entity: u64) -> bool {
    world.is_some_and(|world| world.contains(Entity::from_bits(entity)))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_key(world: Option<&World>, entity: u64, key: Out<CValue>) -> Status {
    give_record(key, || Ok(needed!(world)?.key(Entity::from_bits(entity))))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_destroy(world: Option<&mut World>, entity: u64) -> Status {
    guard(|| match needed!(world)?.try_destroy(Entity::from_bits(entity))? {
        true => Ok(()),
        false => Err(Diagnostic::error("no-entity", "this entity does not exist").into()),
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_get(
    world: Option<&World>,
    entity: u64,
    field: Option<&CField>,
    value: Out<CValue>,
) -> Status {
    give(value, || {
        let (world, entity, field) = (needed!(world)?, Entity::from_bits(entity), needed!(field)?);
        match field.number {
            Ok(number) => world.get(entity, number).map(CValue::number),
            Err(_) => world.get(entity, field.any).map(CValue::from),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_set(
    world: Option<&mut World>,
    entity: u64,
    field: Option<&CField>,
    value: CValue,
) -> Status {
    guard(|| needed!(world)?.set(Entity::from_bits(entity), needed!(field)?.any, value.read()?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_global(world: Option<&World>, name: Text, value: Out<CValue>) -> Status {
    give(value, || {
        let world = needed!(world)?;
        Ok(world.global(world.rules().global::<Value>(name.get()?)?)?.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_set_global(
    world: Option<&mut World>,
    name: Text,
    value: CValue,
) -> Status {
    guard(|| {
        let world = needed!(world)?;
        world.set_global(world.rules().global::<Value>(name.get()?)?, value.read()?)
    })
}
