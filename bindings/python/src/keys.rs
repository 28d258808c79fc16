//! Names entities as `World.table` does: by the key if that is one plain value, and else by the id.

use ordain::{Diagnostic, Entity, Error, Field, Kind, Value, World, display_number};

use crate::convert::Given;

/// Replaces each entity in a value with its name.
pub fn links_to_keys(world: &World, value: &mut Value) {
    if let Value::Entity(entity) = *value {
        *value = world.key(entity).unwrap_or((entity.id() as f64).into());
    } else if let Value::List(elements) = value {
        elements.iter_mut().for_each(|element| links_to_keys(world, element));
    }
}

/// Replaces each name in the values for a link field with its entity. NaN is an empty link, as that
/// is how pandas marks one.
pub fn keys_to_links(
    world: &World,
    field: Field<Value>,
    values: &mut [Value],
) -> Result<(), Error> {
    let Some(target) = world.rules().link_target(field) else { return Ok(()) };
    values.iter_mut().enumerate().try_for_each(|(at, value)| {
        link(world, target, value).map_err(|name| {
            let message =
                format!("at index {at}, {name} names no entity that the field can link to");
            Diagnostic::error("no-entity", message).into()
        })
    })
}

/// The error is the name that was not found.
fn link(world: &World, target: Kind, value: &mut Value) -> Result<(), String> {
    let name = match value {
        Value::List(elements) => {
            return elements.iter_mut().try_for_each(|element| link(world, target, element));
        }
        Value::Number(number) if number.is_nan() => {
            *value = Value::None;
            return Ok(());
        }
        Value::Number(number) => display_number(*number),
        Value::Text(text) => format!("`{text}`"),
        _ => return Ok(()),
    };
    *value = named(world, target, value).ok_or(name)?.into();
    Ok(())
}

fn named(world: &World, kind: Kind, name: &Value) -> Option<Entity> {
    world.find(kind, std::slice::from_ref(name)).or_else(|| {
        let id = name.as_number().filter(|id| *id == *id as u64 as f64)?;
        world.entity(kind, id as u64).filter(|entity| world.key(*entity).is_none())
    })
}

/// A kind, the name of one of its entities, a field, and a value for that field.
pub type Cell = (String, String, String, Given);

/// Stores each cell whose entity exists, and returns the others.
pub fn set_cells(world: &mut World, cells: Vec<Cell>) -> Result<Vec<Cell>, Error> {
    let mut left = Vec::new();
    for (kind_name, key, field_name, Given(mut value)) in cells {
        let kind = world.rules().kind(&kind_name)?;
        let field = world.rules().field(&kind_name, &field_name)?;
        let by_number = || named(world, kind, &key.parse::<f64>().ok()?.into());
        let Some(entity) = named(world, kind, &key.as_str().into()).or_else(by_number) else {
            left.push((kind_name, key, field_name, Given(value)));
            continue;
        };
        keys_to_links(world, field, std::slice::from_mut(&mut value))?;
        world.set(entity, field, value)?;
    }
    Ok(left)
}

/// Returns the error for an entity that does not exist.
pub fn missing(world: &World, kind: &str, key: &str) -> Error {
    let entities = world.rules().kind(kind).into_iter().flat_map(|kind| world.entities(kind));
    let keys: Vec<_> = entities.filter_map(|entity| world.key(entity)).collect();
    Diagnostic::error("no-entity", format!("there is no {kind} `{key}`"))
        .with_nearest(key, keys.iter().filter_map(Value::as_text))
        .into()
}
