//! Computes the properties of hexes.

use std::borrow::Cow;

use ordain::{Error, World};

use crate::clock::{BATCH_ROWS, Clock};
use crate::faults::Faults;
use crate::model::Parts;
use crate::objects::Input;
use crate::rule::{Batch, Rule};

/// Computes the initial values of each hex property that has none yet. In a new world that is every
/// property; in a loaded world it is those that the model has gained since the save.
pub(crate) fn initialise(
    model: &Parts,
    world: &mut World,
    clock: &Clock,
    faults: &mut Faults,
) -> Result<(), Error> {
    let store = &model.store;
    let computed = world.global(store.computed)?;
    let mut names: Vec<_> = model.names.hex.iter().map(|name| name.to_lowercase()).collect();
    let mut new: Vec<_> =
        (0..names.len()).filter(|&at| !computed.split(' ').any(|name| name == names[at])).collect();
    new.sort_by_key(|&at| !model.hex[at].is_built_in);
    for at in new {
        let (property, field) = (&model.hex[at], store.hex_values[at]);
        if let Some(values) = &property.given {
            world.fill(field, values)?;
        }
        if let Some(rule) = &property.initial {
            let values = evaluate(model, world, clock, rule, None, faults)?;
            world.fill(field, &values)?;
        }
    }
    names.sort();
    world.set_global(store.computed, names.join(" "))
}

/// Runs the hex updates that are due. This is the last step of a turn.
pub(crate) fn update(
    model: &Parts,
    world: &mut World,
    clock: &Clock,
    faults: &mut Faults,
) -> Result<(), Error> {
    for (at, property) in model.hex.iter().enumerate() {
        if let Some(rule) =
            property.update.as_ref().filter(|_| clock.turn.is_multiple_of(property.every))
        {
            let values = evaluate(model, world, clock, rule, Some(at), faults)?;
            world.fill(model.store.hex_values[at], &values)?;
        }
    }
    Ok(())
}

/// Evaluates `rule` for every hex. A hex that faults gets its current value of the property at
/// index `kept`, or 0 if `kept` is `None`.
pub(crate) fn evaluate(
    model: &Parts,
    world: &World,
    clock: &Clock,
    rule: &Rule,
    kept: Option<usize>,
    faults: &mut Faults,
) -> Result<Vec<f64>, Error> {
    let (hexes, turn) = (model.store.hexes(world)?, [clock.turn as f64]);
    clock.share(model.map.grid.len(), BATCH_ROWS, faults, |rows, faults| {
        let column = |&(_, input): &(usize, Input)| match input {
            Input::Hex(property) => Cow::Borrowed(&hexes[property][rows.clone()]),
            _ => Cow::Borrowed(&turn[..]),
        };
        let batch = Batch {
            turn: clock.turn,
            random: &clock.random,
            columns: rule.reads.iter().map(column).collect(),
            salts: if rule.draws() {
                rows.clone().map(|hex| hex as u64).collect()
            } else {
                Vec::new()
            },
        };
        let mut results =
            kept.map_or_else(|| vec![0.0; rows.len()], |at| hexes[at][rows.clone()].to_vec());
        rule.run(&batch, &mut results, faults, |row| {
            model.map.grid.label((rows.start + row) as u32)
        })?;
        Ok(results)
    })
}
