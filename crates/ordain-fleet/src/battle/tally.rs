//! Counts the survivors, the losses and the score at the end of a battle.

use std::collections::BTreeMap;

use ordain::Error;

use super::Side;
use super::course::Fight;
use super::ship::{Mark, ShipId, State};
use crate::ability::{Effect, Kind};
use crate::catalogue::ActionId;
use crate::limits::MOST_POINTS;

// The possible fates of a starting ship, used as array indices.
const WRECKED: usize = 0;
const KEPT: usize = 1;
const STOLEN: usize = 2;
const RECYCLED: usize = 3;

#[derive(Clone)]
pub struct Tally {
    /// The number of surviving ships, indexed by side and then by ship type.
    pub survivors: [Vec<u64>; 2],
    pub lost: [Vec<u64>; 2],
    pub attacker_score: i64,
    pub evolved: [Evolved; 2],
}

/// Maps each evolution to the number of ships that evolved and the number that they became.
type Evolved = BTreeMap<Evolution, (u64, u64)>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Evolution {
    pub from: Kind,
    pub into: Kind,
    pub ap: i32,
    pub lp: i32,
}

impl Tally {
    pub fn score(&self, side: Side) -> i64 {
        if side == Side::Attacker { self.attacker_score } else { -self.attacker_score }
    }

    pub fn winner(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.score(side) > 0)
    }
}

impl Fight<'_> {
    /// Counts the fates of the starting ships, and applies the survivors' `evolve` actions. `sizes`
    /// is the number of ships that each side started with.
    pub fn tally(&mut self, sizes: [u32; 2]) -> Result<Tally, Error> {
        let zeros = || [(); 2].map(|()| vec![0; self.yard.types.len()]);
        let mut tally = Tally {
            survivors: zeros(),
            lost: zeros(),
            attacker_score: 0,
            evolved: Default::default(),
        };
        let ranges = [0..sizes[0], sizes[0]..sizes[0] + sizes[1]];
        for (origin, ids) in Side::BOTH.into_iter().zip(ranges) {
            // The number of ships, indexed by type and then by fate.
            let mut fates = vec![[0_u64; 4]; self.yard.types.len()];
            for id in ids {
                let ship = self.field.ship(id);
                let (kind, side, is_living) = (ship.kind, ship.side, ship.is(State::Living));
                // The fate is computed without branches, which the processor would often
                // mispredict.
                let fate = usize::from(is_living) * (KEPT + usize::from(side != origin))
                    + usize::from(ship.has(Mark::Recycled)) * RECYCLED;
                fates[usize::from(kind)][fate] += 1;
                if let Some(action) = self.yard.ship(kind).evolution
                    && is_living
                    && !ship.has(Mark::Disabled)
                {
                    self.evolve(id, action, &mut tally.evolved[side as usize])?;
                }
            }
            for (kind, (design, fate)) in self.yard.types.iter().zip(fates).enumerate() {
                tally.survivors[origin as usize][kind] += fate[KEPT];
                tally.survivors[origin.other() as usize][kind] += fate[STOLEN];
                tally.lost[origin as usize][kind] = fate[WRECKED] + fate[STOLEN] + fate[RECYCLED];
                let manpower = (fate[WRECKED] + fate[STOLEN]) as i64 * i64::from(design.manpower);
                tally.attacker_score += if origin == Side::Attacker { -manpower } else { manpower };
            }
        }
        for (survivors, evolved) in tally.survivors.iter_mut().zip(&tally.evolved) {
            for (evolution, (before, after)) in evolved {
                survivors[usize::from(evolution.from)] -= before;
                survivors[usize::from(evolution.into)] += after;
            }
        }
        Ok(tally)
    }

    /// Runs a survivor's `evolve` action and records the result in `evolved`. The ship does not
    /// evolve if one of the action's formulas has no value.
    #[inline(never)]
    fn evolve(&mut self, id: ShipId, action: ActionId, evolved: &mut Evolved) -> Result<(), Error> {
        let Effect::Evolve { kind, ap, lp, count } = &self.yard.action(action).effect else {
            return Ok(());
        };
        let act = self.start(id, action);
        let mut value = |amount, least: i32| {
            Some(self.value::<i64>(act, amount)?.clamp(least.into(), MOST_POINTS.into()) as i32)
        };
        let values =
            value(ap, 0).and_then(|ap| Some((ap, value(lp, -MOST_POINTS)?, value(count, 0)?)));
        if let Some((ap, lp, count)) = values {
            let evolution = Evolution { from: act.kind, into: *kind, ap, lp };
            let (before, after) = evolved.entry(evolution).or_default();
            (*before, *after) = (*before + 1, *after + count as u64);
        }
        self.finish(act, values.is_some().into())
    }
}
