//! Follows routes backwards, from the entities that have changed to those whose formulas read them.

use std::collections::BTreeSet;

use ordain_builtins::{Datum, Limit, Meter, NONE};
use ordain_check::tree::{Hop, Route};
use ordain_world::{Runs, State};

use super::work::SCATTERED_READ;
use crate::frame::sort_distinct;

/// Returns the entities from which one of `routes` leads to one of `slots`, without duplicates.
pub fn readers(
    state: &State,
    routes: &BTreeSet<Route>,
    slots: &[u32],
    meter: &mut Meter,
) -> Result<Vec<u32>, Limit> {
    let mut all = Vec::new();
    for route in routes {
        let mut reached = slots.to_vec();
        for &hop in route.iter().rev() {
            let mut earlier = Runs::default();
            for &slot in &reached {
                let before = earlier.len();
                let passed = back(state, hop, slot, &mut earlier);
                meter.charge_each(1 + passed + earlier.len() - before, SCATTERED_READ)?;
            }
            reached = distinct(earlier.slots().collect());
        }
        all.append(&mut reached);
    }
    Ok(distinct(all))
}

/// Adds the entities from which `hop` leads to `slot`. Returns the number of others that it passed.
fn back(state: &State, hop: Hop, slot: u32, found: &mut Runs) -> usize {
    let schema = state.schema();
    match hop {
        Hop::Along(link) => {
            state.matching(link, &Datum::Word(slot), found);
            0
        }
        Hop::Against(link) => {
            let target = state
                .is_alive(schema[link].kind, slot)
                .then(|| state.column(link).words()[slot as usize]);
            found.extend(target.filter(|&target| target != NONE));
            0
        }
        Hop::Down { from, to } if state.is_alive(to, slot) => {
            state.ancestors(to, slot, from, found)
        }
        Hop::Up { from, to } if state.is_alive(to, slot) => {
            state.descendants(to, slot, &schema.descent(to, from).unwrap_or_default(), found)
        }
        Hop::Down { .. } | Hop::Up { .. } => 0,
    }
}

fn distinct(mut slots: Vec<u32>) -> Vec<u32> {
    sort_distinct(&mut slots);
    slots
}
