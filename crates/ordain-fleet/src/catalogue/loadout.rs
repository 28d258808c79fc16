//! A type's abilities, arranged for the battle loop.

use std::ops::Range;

use crate::ability::{Action, Effect, Kind, Sides, Trigger};
use crate::limits::MOST_SHIPS;

/// An action, by its place among all those of the catalogue.
pub type ActionId = u32;

/// Names the loadout of a type, either whole or as `disable` leaves it.
#[derive(Clone, Copy)]
pub struct LoadoutId(u16);

impl LoadoutId {
    pub fn of(kind: Kind) -> Self {
        Self(kind * 2)
    }

    pub fn disabled(self) -> Self {
        Self(self.0 | 1)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// All that `clone` copies besides the present AP and LP.
#[derive(Default)]
pub struct Loadout {
    /// The LP that the ship entered with.
    pub full_lp: i32,
    /// The untriggered actions but `evolve`.
    pub go: Vec<ActionId>,
    /// Its `f`, if that is the whole of its go.
    pub only_shot: Option<ActionId>,
    /// The ships that its go is known to create, up to as many as a battle holds.
    pub creates: u64,
    pub triggered: [Vec<ActionId>; Trigger::ALL.len()],
    pub has_triggers: bool,
    /// The least AP with which the ship has something to do.
    pub busy_from_ap: i32,
    /// Whether there is anything for `disable` to take.
    pub is_special: bool,
}

impl Loadout {
    /// The whole loadout of a type and the disabled one, in the order of their ids.
    pub fn pair(full_lp: i32, ids: Range<usize>, actions: &[Action]) -> [Self; 2] {
        let mut pair =
            [(); 2].map(|()| Self { full_lp, busy_from_ap: i32::MAX, ..Self::default() });
        for id in ids {
            let action = &actions[id];
            let is_plain = action.trigger.is_none() && matches!(action.effect, Effect::Fire);
            pair[0].add(id as ActionId, action);
            pair[0].is_special |= !is_plain;
            if is_plain {
                pair[1].add(id as ActionId, action);
            }
        }
        pair
    }

    fn add(&mut self, id: ActionId, action: &Action) {
        match (action.trigger, &action.effect) {
            (_, Effect::Evolve { .. }) => {}
            (Some(trigger), _) => {
                self.triggered[trigger as usize].push(id);
                self.has_triggers = true;
            }
            (None, effect) => {
                let is_shot = matches!(effect, Effect::Fire);
                self.only_shot = (is_shot && self.go.is_empty()).then_some(id);
                self.go.push(id);
                if let Effect::Create { count, sides, .. } = effect {
                    let each = count.fixed().unwrap_or(0).min(MOST_SHIPS as i64) as u64;
                    let all = if *sides == Sides::Both { 2 * each } else { each };
                    self.creates = (self.creates + all).min(MOST_SHIPS as u64);
                }
                self.busy_from_ap = self.busy_from_ap.min(is_shot.into());
            }
        }
    }
}
