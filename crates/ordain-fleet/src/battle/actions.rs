//! Runs each kind of action. The actions that select a number of ships are in `counted`.

use ordain::Error;

use super::Side;
use super::course::Fight;
use super::meter::{self, ACTION, AFFECTED, MOVED};
use super::ship::{Mark, Ship, ShipId, State};
use crate::ability::{
    Amount, CLASSES, Class, Classes, Effect, Inputs, Kind, Number, SELF_DESTRUCTED, Sides, Trigger,
};
use crate::catalogue::ActionId;
use crate::limits::MOST_SHIPS;

/// An action that is being run, with its actor's side and target as they were when it started.
#[derive(Clone, Copy)]
pub struct Act {
    pub id: ActionId,
    pub actor: ShipId,
    pub kind: Kind,
    pub side: Side,
    pub target: Option<ShipId>,
}

impl Fight<'_> {
    #[inline(always)]
    pub fn start(&mut self, actor: ShipId, id: ActionId) -> Act {
        let Ship { kind, side, .. } = *self.field.ship(actor);
        Act { id, actor, kind, side, target: self.field.foremost(side.other(), self.phase) }
    }

    #[inline(always)]
    pub fn finish(&mut self, act: Act, affected: u64) -> Result<(), Error> {
        self.meter.charge(act.kind, affected * AFFECTED);
        self.record(act, affected)
    }

    #[inline(always)]
    fn record(&mut self, act: Act, affected: u64) -> Result<(), Error> {
        self.log.action(act, affected);
        self.meter.charge(act.kind, ACTION);
        if self.meter.is_spent(self.field.size()) {
            return Err(self.meter.too_much_work(self.yard, self.field.size(), act.id));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn perform(&mut self, actor: ShipId, id: ActionId) -> Result<(), Error> {
        let act = self.start(actor, id);
        let enemies = self.field.living(act.side.other());
        let affected = match self.yard.action(id).effect {
            Effect::Fire => self.fire(act).into(),
            Effect::Shuffle { sides, classes } => return self.shuffle(act, sides, classes),
            _ => self.special(act)?,
        };
        self.has_harmed[act.side as usize] |= self.field.living(act.side.other()) < enemies;
        self.finish(act, affected)
    }

    #[inline(always)]
    fn fire(&mut self, act: Act) -> bool {
        let ap = self.field.ship(act.actor).ap;
        let Some(target) = act.target.filter(|_| ap > 0) else { return false };
        // The target has at least 1 LP, so the result stays above `-MOST_POINTS` without clamping.
        let is_destroyed = self.field.change(target, |ship| ship.lp -= ap);
        self.trigger(target, Some(Trigger::Hit), is_destroyed);
        self.log.shot(act, target, is_destroyed);
        true
    }

    /// Runs any action other than `f` and `shuffle`, and returns the number of ships affected.
    #[inline(never)]
    fn special(&mut self, act: Act) -> Result<u64, Error> {
        act.target.into_iter().for_each(|target| self.field.reveal(target));
        let action = self.yard.action(act.id);
        let done = match &action.effect {
            Effect::Counted(pick, deed) => return Ok(self.counted(act, pick, deed).unwrap_or(0)),
            Effect::Create { sides, count, classes, kind } => {
                let count = self.value(act, count).unwrap_or(0);
                return self.create(act, *sides, count.max(0) as u64, *classes, *kind);
            }
            Effect::Clone => self.clone_target(act, action.trigger.is_some()),
            Effect::Steal => act.target.map(|target| self.steal(act, target)),
            Effect::SelfDestruct => self.self_destruct(act.actor),
            Effect::Repair => self.repair(act.side),
            Effect::Recycle => {
                act.target.map(|target| _ = self.field.change(target, |it| it.mark(Mark::Recycled)))
            }
            Effect::Retreat => {
                self.retreated = true;
                Some(())
            }
            Effect::Fire | Effect::Shuffle { .. } | Effect::Evolve { .. } => None,
        };
        Ok(done.is_some().into())
    }

    fn clone_target(&mut self, act: Act, is_triggered: bool) -> Option<()> {
        let target = act.target.filter(|_| self.field.ship(act.actor).is(State::Living))?;
        let Ship { ap, lp, loadout, .. } = *self.field.ship(target);
        self.field.change(act.actor, |ship| (ship.ap, ship.lp, ship.loadout) = (ap, lp, loadout));
        self.has_cloned |= !is_triggered;
        Some(())
    }

    fn steal(&mut self, act: Act, target: ShipId) {
        self.meter.charge(act.kind, MOVED);
        self.field.defect(target);
    }

    fn self_destruct(&mut self, actor: ShipId) -> Option<()> {
        self.field.ship(actor).is(State::Living).then(|| {
            self.field.change(actor, |ship| ship.lp = SELF_DESTRUCTED);
            self.trigger(actor, None, true);
        })
    }

    fn repair(&mut self, side: Side) -> Option<()> {
        let id = self.field.foremost(side, self.phase)?;
        let full = self.yard.loadout(self.field.ship(id).loadout).full_lp;
        self.field.change(id, |ship| ship.lp = ship.lp.max(full));
        Some(())
    }

    fn create(
        &mut self,
        act: Act,
        sides: Sides,
        count: u64,
        classes: Classes,
        kind: Kind,
    ) -> Result<u64, Error> {
        let mut created = 0;
        for (side, classes) in self.reach(act, sides, classes) {
            for class in classes {
                if count > (MOST_SHIPS - self.field.size()) as u64 {
                    return Err(meter::too_many_ships(self.yard, act.kind, act.id));
                }
                let ship = Ship::new(self.yard, kind, side, class);
                (0..count).for_each(|_| self.field.enlist(ship));
                self.log.creation(side, count);
                self.meter.charge(act.kind, count * MOVED);
                created += count;
            }
        }
        Ok(created)
    }

    /// Runs `shuffle`. Every waiting ship counts as affected, but work is charged only for the
    /// ships that have to move.
    #[inline(never)]
    fn shuffle(&mut self, act: Act, sides: Sides, classes: Classes) -> Result<(), Error> {
        let mut affected = 0;
        for (side, classes) in self.reach(act, sides, classes).into_iter().filter(|_| self.shuffles)
        {
            for class in classes {
                let [waiting, moved] = self.field.shuffle(side, class, &mut self.random);
                self.meter.charge(act.kind, 2 * moved as u64 * MOVED);
                affected += waiting as u64;
            }
        }
        self.record(act, affected)
    }

    /// Returns the range of classes that an action reaches on the actor's side, and then on the
    /// enemy's. The range is empty for a side that the action does not reach.
    pub fn reach(
        &self,
        act: Act,
        sides: Sides,
        classes: Classes,
    ) -> [(Side, std::ops::Range<Class>); 2] {
        let on = |is_reached: bool, this: Option<ShipId>| match (is_reached, classes, this) {
            (false, ..) | (_, Classes::This, None) => 0..0,
            (_, Classes::All, _) => 0..CLASSES,
            (_, Classes::One(class), _) => class..class + 1,
            (_, Classes::This, Some(id)) => {
                self.field.ship(id).class()..self.field.ship(id).class() + 1
            }
        };
        [
            (act.side, on(sides != Sides::Enemy, Some(act.actor))),
            (act.side.other(), on(sides != Sides::Own, act.target)),
        ]
    }

    /// Returns the value of a numeric field, or `None` if its formula faults or reads a missing
    /// target.
    #[inline]
    pub fn value<T: Number>(&mut self, act: Act, amount: &Amount<T>) -> Option<T> {
        let formula = match amount {
            Amount::Fixed(value) => return Some(*value),
            Amount::Computed(formula) => formula,
        };
        let points = |id| [self.field.ship(id).ap, self.field.ship(id).lp];
        let inputs = Inputs {
            actor: points(act.actor),
            target: act.target.map(points),
            ships: [act.side, act.side.other()].map(|side| self.field.living(side)),
        };
        self.meter.charge(act.kind, meter::formula(formula.steps()));
        match formula.evaluate(&inputs, &mut self.random)? {
            Ok(value) => Some(T::from_result(value)),
            Err(fault) => {
                self.meter.charge(act.kind, meter::FAULT);
                self.log.faults.add(act.id, formula, fault);
                None
            }
        }
    }
}
