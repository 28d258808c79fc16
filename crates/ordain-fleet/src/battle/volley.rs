//! A volley is the fast path for a run of turns in which ships only fire and nothing is triggered.
//!
//! Such turns never make a ship eligible to act or to be hit. So until a line runs out, each side's
//! next shooter and next target are simply further along the same lines.

use super::Side;
use super::actions::Act;
use super::course::Fight;
use super::line::Line;
use super::meter::{ACTION, AFFECTED};
use super::ship::{Mark, Ship, ShipId, State};

/// A cursor that moves along a line to find the next ship in a given state.
#[derive(Clone, Copy)]
struct Walk<'a> {
    ids: &'a [ShipId],
    place: usize,
}

impl<'a> Walk<'a> {
    /// Starts a walk at `ship`, which a search has just found. Returns `None` if the ship's line
    /// has indexes that would need updating, because a volley does not update them.
    fn from(ship: &Ship, lines: &'a [Line]) -> Option<Self> {
        let line = &lines[ship.class()];
        line.is_unwatched().then_some(Self { ids: &line.ids, place: ship.place as usize })
    }

    #[inline(always)]
    fn next(&mut self, state: State, ships: &[Ship]) -> Option<ShipId> {
        loop {
            let id = *self.ids.get(self.place)?;
            if ships.get(id as usize).is_some_and(|ship| ship.is(state)) {
                return Some(id);
            }
            self.place += 1;
        }
    }
}

/// One side's state during a volley. A side with no shooters passes, and a side with no targets
/// uses up its turns without effect.
struct Battery<'a> {
    side: Side,
    shooters: Option<Walk<'a>>,
    /// The cursor over the enemy ships that this side fires at.
    targets: Option<Walk<'a>>,
    kills: u32,
}

impl Fight<'_> {
    /// Plays as many fire-only turns as possible, starting with `side`. Returns the side whose turn
    /// is next.
    #[inline(never)]
    pub fn volley(&mut self, side: Side) -> Side {
        let firsts = [side, side.other()].map(|side| {
            (
                side,
                self.field.next_to_act(side, self.phase),
                self.field.foremost(side.other(), self.phase),
            )
        });
        let (ships, lines) = self.field.unindexed();
        let batteries = firsts.map(|(side, shooter, target)| {
            let walk = |id: Option<ShipId>, side: Side| match id {
                Some(id) => Walk::from(&ships[id as usize], &lines[side as usize]).map(Some),
                None => Some(None),
            };
            let (shooters, targets) = (walk(shooter, side)?, walk(target, side.other())?);
            Some(Battery { side, shooters, targets, kills: 0 })
        });
        let [Some(mut one), Some(mut other)] = batteries else { return side };
        if one.shooters.is_none() && other.shooters.is_none() {
            return side;
        }

        let (yard, log, meter) = (self.yard, &mut self.log, &mut self.meter);
        // Plays one turn. Returns the side to move next if the volley must end, and otherwise
        // `None`.
        let mut go = |battery: &mut Battery| {
            let (side, shooters) = (battery.side, battery.shooters.as_mut()?);
            let Some(actor) = shooters.next(State::Ready, ships) else { return Some(side) };
            let target = battery.targets.map(|targets| targets.ids[targets.place]);
            let loadout = |id: ShipId| yard.loadout(ships[id as usize].loadout);
            let (own, enemy) = (loadout(actor), target.map(loadout));
            let is_quiet = enemy.is_none_or(|enemy| !enemy.has_triggers);
            let Some(id) = own.only_shot.filter(|_| is_quiet) else { return Some(side) };

            let shooter = &mut ships[actor as usize];
            shooter.mark(Mark::Acted);
            shooter.review(own);
            shooters.place += 1;
            let (act, ap) = (Act { id, actor, kind: shooter.kind, side, target }, shooter.ap);
            log.action(act, target.is_some().into());
            meter.charge(act.kind, ACTION + AFFECTED * u64::from(target.is_some()));

            // Without a target the turn is over, and returning `None` continues the volley.
            let (target, targets) = (target?, battery.targets.as_mut()?);
            let hit = &mut ships[target as usize];
            hit.lp -= ap;
            hit.review(enemy?);
            log.shot(act, target, hit.lp <= 0);
            if hit.lp > 0 {
                return None;
            }
            battery.kills += 1;
            targets.place += 1;
            // If this line has no target left, the enemy's front class changes. That can change
            // which ships may act, so the volley ends.
            targets.next(State::Exposed, ships).is_none().then_some(side.other())
        };
        let next = loop {
            if let Some(next) = go(&mut one).or_else(|| go(&mut other)) {
                break next;
            }
        };
        for (side, kills) in [one, other].map(|battery| (battery.side, battery.kills)) {
            self.field.count_destroyed(side.other(), kills);
            self.has_harmed[side as usize] |= kills > 0;
        }
        next
    }
}
