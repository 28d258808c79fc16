//! A whole kind at once.

use std::borrow::Cow;

use ordain::{Error, World};

use crate::error::{Status, guard, misuse};
use crate::pointers::{Array, Out, Results, Text, needed};
use crate::rules::CField;
use crate::value::{self, CValue};

/// Compacting a second time moves nothing, so a column that was lent before stays where it is.
fn lend<T: Clone>(
    world: Option<&mut World>,
    (start, count): (Out<*const T>, Out<usize>),
    read: impl FnOnce(&World) -> Result<Cow<[T]>, Error>,
) -> Status {
    guard(|| {
        let (world, start, count) = (needed(world)?, needed(start)?, needed(count)?);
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
    numbers: Results,
    count: usize,
) -> Status {
    guard(|| {
        let (world, CField { kind, number, .. }) = (needed(world)?, needed(field)?);
        let number = number.clone()?;
        let column = match world.column(number) {
            Err(derived) if derived.code() == "not-assignable" => {
                world.entities(*kind).map(|entity| world.get(entity, number)).collect()
            }
            column => column,
        }?;
        if column.len() != count {
            return Err(misuse(format!("there are {} entities, not {count}", column.len())));
        }
        numbers.fill(count, |numbers| {
            numbers.copy_from_slice(&column);
            Ok(())
        })
    })
}

macro_rules! column_of {
    ($ty:ty, $handle:ident, $read:ident, $fill:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $read(
            world: Option<&mut World>,
            field: Option<&CField>,
            values: Out<*const $ty>,
            count: Out<usize>,
        ) -> Status {
            lend(world, (values, count), |world| world.column(needed(field)?.$handle.clone()?))
        }

        #[unsafe(no_mangle)]
        extern "C" fn $fill(
            world: Option<&mut World>,
            field: Option<&CField>,
            values: Array<$ty>,
            count: usize,
        ) -> Status {
            guard(|| needed(world)?.fill(needed(field)?.$handle.clone()?, values.get(count)?))
        }
    };
}

column_of!(f64, number, ordain_world_numbers, ordain_world_fill_numbers);
column_of!(bool, bool, ordain_world_bools, ordain_world_fill_bools);
column_of!(u32, member, ordain_world_members, ordain_world_fill_members);

#[unsafe(no_mangle)]
extern "C" fn ordain_world_fill(
    world: Option<&mut World>,
    field: Option<&CField>,
    values: Array<CValue>,
    count: usize,
) -> Status {
    guard(|| needed(world)?.fill(needed(field)?.any, &value::list(values.get(count)?)?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_spawn_many(
    world: Option<&mut World>,
    kind: Text,
    count: usize,
) -> Status {
    guard(|| {
        let world = needed(world)?;
        world.spawn_many(world.rules().kind(kind.get()?)?, count)
    })
}
