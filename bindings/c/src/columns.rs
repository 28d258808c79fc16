//! Reading and writing a field for all entities of a kind at once.

use std::borrow::Cow;

use ordain::{Entity, Error, World};

use crate::error::{Status, give, guard, misuse};
use crate::field::CField;
use crate::pointers::{Array, Out, Results, Text, needed};
use crate::value::{self, CValue};

/// Compacts the world, then returns the pointer and length of a column to C. Compacting again moves
/// nothing, so pointers from earlier calls stay valid.
fn lend<T: Clone>(
    world: Option<&mut World>,
    (start, count): (Out<*const T>, Out<usize>),
    read: impl FnOnce(&World) -> Result<Cow<[T]>, Error>,
) -> Status {
    guard(|| {
        let (world, start, count) = (needed!(world)?, needed!(start)?, needed!(count)?);
        world.compact();
        let Cow::Borrowed(column) = read(world)? else {
            return Err(misuse("a stat cannot be lent; use `ordain_world_copy_numbers`"));
        };
        start.write(column.as_ptr());
        count.write(column.len());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_count(world: Option<&World>, kind: Text, count: Out<usize>) -> Status {
    give(count, || {
        let world = needed!(world)?;
        Ok(world.count(world.rules().kind(kind.get()?)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_ids(
    world: Option<&mut World>,
    kind: Text,
    ids: Out<*const u32>,
    count: Out<usize>,
) -> Status {
    lend(world, (ids, count), |world| world.ids(world.rules().kind(kind.get()?)?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_copy_numbers(
    world: Option<&World>,
    field: Option<&CField>,
    numbers: Results<f64>,
    count: usize,
) -> Status {
    guard(|| {
        let (world, CField { kind, number, .. }) = (needed!(world)?, needed!(field)?);
        let number = number.clone()?;
        let column = match world.column(number) {
            Err(derived) if derived.code() == "not-assignable" => {
                world.entities(*kind).map(|entity| world.get(entity, number)).collect()
            }
            column => column,
        }?;
        numbers.copy(count, &column)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_copy_links(
    world: Option<&World>,
    field: Option<&CField>,
    ids: Results<u32>,
    count: usize,
) -> Status {
    guard(|| {
        let (world, CField { kind, link, .. }) = (needed!(world)?, needed!(field)?);
        let link = link.clone()?;
        let column = match world.link_ids(link) {
            Err(derived) if derived.code() == "not-assignable" => {
                let id = |owner| Ok(world.get(owner, link)?.map_or(0, |it| it.id() as u32));
                world.entities(*kind).map(id).collect()
            }
            column => column,
        };
        ids.copy(count, &column?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_numbers(
    world: Option<&mut World>,
    field: Option<&CField>,
    numbers: Out<*const f64>,
    count: Out<usize>,
) -> Status {
    lend(world, (numbers, count), |world| world.column(needed!(field)?.number.clone()?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_bools(
    world: Option<&mut World>,
    field: Option<&CField>,
    bools: Out<*const bool>,
    count: Out<usize>,
) -> Status {
    lend(world, (bools, count), |world| world.column(needed!(field)?.bool.clone()?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_members(
    world: Option<&mut World>,
    field: Option<&CField>,
    members: Out<*const u32>,
    count: Out<usize>,
) -> Status {
    lend(world, (members, count), |world| world.column(needed!(field)?.member.clone()?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_fill_numbers(
    world: Option<&mut World>,
    field: Option<&CField>,
    numbers: Array<f64>,
    count: usize,
) -> Status {
    guard(|| needed!(world)?.fill(needed!(field)?.number.clone()?, numbers.get(count)?))
}

/// Reads the bools as bytes, because another language's `true` need not be 1.
#[unsafe(no_mangle)]
extern "C" fn ordain_world_fill_bools(
    world: Option<&mut World>,
    field: Option<&CField>,
    bools: Array<u8>,
    count: usize,
) -> Status {
    guard(|| {
        let bools: Vec<_> = bools.get(count)?.iter().map(|&byte| byte != 0).collect();
        needed!(world)?.fill(needed!(field)?.bool.clone()?, &bools)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_fill_members(
    world: Option<&mut World>,
    field: Option<&CField>,
    members: Array<u32>,
    count: usize,
) -> Status {
    guard(|| needed!(world)?.fill(needed!(field)?.member.clone()?, members.get(count)?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_fill_links(
    world: Option<&mut World>,
    field: Option<&CField>,
    ids: Array<u32>,
    count: usize,
) -> Status {
    guard(|| {
        let (world, link) = (needed!(world)?, needed!(field)?.link.clone()?);
        let target = world.rules().link_target(link);
        let entity = |&id: &u32| world.rules().entity(target.filter(|_| id != 0)?, id.into());
        let links: Vec<Option<Entity>> = ids.get(count)?.iter().map(entity).collect();
        world.fill(link, &links)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_fill(
    world: Option<&mut World>,
    field: Option<&CField>,
    values: Array<CValue>,
    count: usize,
) -> Status {
    guard(|| needed!(world)?.fill(needed!(field)?.any, &value::list(values.get(count)?)?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_spawn_many(
    world: Option<&mut World>,
    kind: Text,
    count: usize,
) -> Status {
    guard(|| {
        let world = needed!(world)?;
        world.spawn_many(world.rules().kind(kind.get()?)?, count)
    })
}
