//! Loadouts: the abilities of a ship type, arranged for quick use in the battle loop.

use std::ops::Range;

use crate::ability::{Action, Effect, Kind, Sides, Trigger};
use crate::limits::MOST_SHIPS;

/// The index of an action among all the actions of the catalogue.
pub type ActionId = u32;

/// The index of a loadout. Each ship type has two: its full loadout, and the one that remains after
/// `disable`.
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

/// A ship's abilities and starting LP. The `clone` action copies these, along with the target's
/// current AP and LP.
#[derive(Default)]
pub struct Loadout {
    /// The LP that the ship had when it entered the battle.
    pub full_lp: i32,
    /// The actions that the ship runs on its turn: all the untriggered ones except `evolve`.
    pub go: Vec<ActionId>,
    /// The ship's `f` (fire) action, if that is the only action of its turn.
    pub only_shot: Option<ActionId>,
    /// How many ships one turn creates, capped at `MOST_SHIPS`. Counts given by formulas are left
    /// out.
    pub creates: u64,
    pub triggered: [Vec<ActionId>; Trigger::ALL.len()],
    pub has_triggers: bool,
    /// The least AP at which the ship has something to do on its turn. Firing needs at least 1 AP.
    pub busy_from_ap: i32,
    /// Whether the ship has an ability that `disable` removes, which is any but an untriggered `f`.
    pub is_special: bool,
}

impl Loadout {
    /// Returns a type's full loadout and its disabled one, in the order of their ids.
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
