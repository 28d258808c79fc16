//! Implements `Player` for an Ordain world.

use anyhow::{Context, Result};
use ordain::{Value, World};

use super::{GLOBAL, Player, digest};
use crate::contenders::engine;

/// Drains the world's messages after each tick, as a real host would.
impl Player for World {
    fn tick(&mut self) -> Result<()> {
        World::tick(self)?;
        self.take_messages();
        Ok(())
    }

    fn tick_by_phases(&mut self, after: &mut dyn FnMut(&str)) -> Result<()> {
        World::tick_by_phases(self, |phase, _| after(phase.title))?;
        self.take_messages();
        Ok(())
    }

    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
        let number = |value: &Value| value.as_number().context("it is not a number");
        let values = values(self, kind, field)?.into_iter().map(|(id, value)| match &value {
            Value::List(ids) => {
                Ok((id, digest(ids.iter().map(number).collect::<Result<Vec<_>>>()?)))
            }
            _ => Ok((id, number(&value)?)),
        });
        values.collect()
    }
}

/// Returns the value of a field or a formula for each entity of a kind, in canonical order. Every
/// value is a number as in [`engine::read`], text, or a list of those.
pub fn values(world: &World, kind: &str, formula: &str) -> Result<Vec<(u32, Value)>> {
    let rules = world.rules();
    if kind == GLOBAL {
        return Ok(vec![(0, plain(world.eval(&rules.query(formula)?, &[])?))]);
    }
    if let Ok(column) = engine::read(world, kind, formula) {
        return Ok(column.into_iter().map(|(id, number)| (id, number.into())).collect());
    }
    let kind = rules.kind(kind)?;
    let query = rules.query_on(kind, formula)?;
    let values = world
        .entities(kind)
        .map(|entity| Ok((entity.id() as u32, plain(world.eval(&query, &[entity.into()])?))));
    values.collect()
}

fn plain(value: Value) -> Value {
    match value {
        Value::None => Value::Number(0.0),
        Value::Bool(truth) => Value::Number(truth.into()),
        Value::Entity(entity) => Value::Number(entity.id() as f64),
        Value::List(elements) => Value::List(elements.into_iter().map(plain).collect()),
        other => other,
    }
}
