//! A field of every entity, as a NumPy array.

use numpy::{Element, PyArray1};
use ordain::{ColumnType, Error, Field, FieldType, Kind, Value, World};
use pyo3::prelude::*;

use crate::convert::each_to_python;
use crate::host::released;
use crate::keys::links_to_keys;
use crate::report::{Object, Result};

/// Returns a field of every entity of `kind` as a NumPy array. With `keys`, a link reads as its
/// target's key, or its id if it has no key. With `base`, a stat reads without its modifiers.
pub fn read(
    py: Python,
    world: &World,
    kind: &str,
    name: &str,
    keys: bool,
    base: bool,
) -> Result<Object> {
    let rules = world.rules();
    let owners = rules.kind(kind)?;
    if name == "id" {
        return Ok(array(py, world.ids(owners)?.iter().map(|&id| i64::from(id)).collect()));
    }
    if let Ok(field) = rules.field::<f64>(kind, name) {
        let field = if base { field.base() } else { field };
        return Ok(array(py, released(py, || whole(world, owners, field))?));
    }
    if let Ok(field) = rules.field::<bool>(kind, name) {
        return Ok(array(py, released(py, || whole(world, owners, field))?));
    }
    let field = rules.field::<Value>(kind, name)?;
    let mut values = released(py, || one_by_one(world, owners, field))?;
    values.iter_mut().filter(|_| keys).for_each(|value| links_to_keys(world, value));
    Ok(array(py, each_to_python(py, &values, rules)?))
}

fn array<T: Element>(py: Python, values: Vec<T>) -> Object {
    PyArray1::from_vec(py, values).into_any().unbind()
}

type Read<T> = std::result::Result<Vec<T>, Error>;

fn whole<T: ColumnType>(world: &World, kind: Kind, field: Field<T>) -> Read<T> {
    match world.column(field) {
        Err(derived) if derived.code() == "not-assignable" => one_by_one(world, kind, field),
        column => column.map(Vec::from),
    }
}

fn one_by_one<T: FieldType>(world: &World, kind: Kind, field: Field<T>) -> Read<T> {
    world.entities(kind).map(|entity| world.get(entity, field)).collect()
}
