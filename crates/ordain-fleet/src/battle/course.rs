//! The main loop of a battle: phases, turns ("goes") and the queue of triggered actions.

use std::collections::VecDeque;

use ordain::{Error, Random};

use super::field::Field;
use super::log::Log;
use super::meter::{self, Meter};
use super::ship::{Mark, ShipId};
use super::{Battle, Side};
use crate::ability::{CLASSES, Class, Effect, Trigger};
use crate::catalogue::{ActionId, Shipyard};
use crate::limits::MOST_TRIGGERED;

/// After this many consecutive single-shot turns, the `volley` fast path is worth its setup cost.
const SHOTS_BEFORE_VOLLEY: u32 = 4;

/// The state of a battle in progress.
pub struct Fight<'a> {
    pub yard: &'a Shipyard,
    pub field: Field<'a>,
    pub log: Log,
    pub meter: Meter,
    pub phase: Class,
    pub random: Random,
    pub shuffles: bool,
    pub first: Side,
    pub retreated: bool,
    /// For each side, whether it has destroyed, stolen or recycled a living enemy ship.
    pub has_harmed: [bool; 2],
    /// Whether an untriggered `jam` has jammed a ship in this turn, which earns the side another
    /// turn.
    pub goes_again: bool,
    /// Whether an untriggered `clone` has copied a target in this turn.
    pub has_cloned: bool,
    /// A buffer for the ships that the current action selects, reused to avoid allocation.
    pub taken: Vec<ShipId>,
    queue: VecDeque<(ShipId, ActionId)>,
    /// The number of triggered actions queued since the last untriggered action began.
    triggered: usize,
}

impl<'a> Fight<'a> {
    pub fn new(battle: &Battle<'a>, mut random: Random, log: Log) -> Self {
        let yard = &*battle.fleets[0].catalogue.0;
        // The first side is drawn even if the caller chose it, so that the later random numbers are
        // the same either way.
        let drawn = Side::BOTH[random.below(2)];
        Self {
            yard,
            field: Field::new(yard, battle.fleets, battle.shuffles.then_some(&mut random)),
            log,
            meter: Meter::new(yard),
            phase: 0,
            random,
            shuffles: battle.shuffles,
            first: battle.first.unwrap_or(drawn),
            retreated: false,
            has_harmed: [false; 2],
            goes_again: false,
            has_cloned: false,
            taken: Vec::new(),
            queue: VecDeque::new(),
            triggered: 0,
        }
    }

    pub fn run(&mut self) -> Result<(), Error> {
        for phase in 0..CLASSES {
            self.phase = phase;
            let (mut side, mut passes, mut shots) = (self.first, 0, 0);
            while passes < 2 {
                let Some(actor) = self.field.next_to_act(side, phase) else {
                    (side, passes) = (side.other(), passes + 1);
                    continue;
                };
                let is_shot = self.yard.loadout(self.field.ship(actor).loadout).only_shot.is_some();
                self.go(actor)?;
                if self.retreated {
                    return Ok(());
                }
                (side, passes) = (if self.goes_again { side } else { side.other() }, 0);
                shots = if is_shot { shots + 1 } else { 0 };
                if shots == SHOTS_BEFORE_VOLLEY {
                    (side, shots) = (self.volley(side), 0);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn go(&mut self, actor: ShipId) -> Result<(), Error> {
        (self.goes_again, self.has_cloned) = (false, false);
        self.field.change(actor, |ship| ship.mark(Mark::Acted));
        let yard = self.yard;
        for &action in &yard.loadout(self.field.ship(actor).loadout).go {
            self.act(actor, action)?;
        }
        if self.has_cloned {
            self.act_as_clone(actor)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn act_as_clone(&mut self, actor: ShipId) -> Result<(), Error> {
        let (yard, ship) = (self.yard, *self.field.ship(actor));
        for &action in &yard.loadout(ship.loadout).go {
            match yard.action(action).effect {
                Effect::Clone => self.meter.charge(ship.kind, meter::ACTION),
                _ => self.act(actor, action)?,
            }
        }
        Ok(())
    }

    /// Runs an untriggered action, and then every action that it triggers.
    #[inline(always)]
    fn act(&mut self, actor: ShipId, action: ActionId) -> Result<(), Error> {
        self.perform(actor, action)?;
        if self.triggered > 0 {
            self.run_queue(actor, action)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn run_queue(&mut self, starter: ShipId, action: ActionId) -> Result<(), Error> {
        let mut last = (starter, action);
        while self.triggered <= MOST_TRIGGERED {
            let Some(next) = self.queue.pop_front() else {
                self.triggered = 0;
                return Ok(());
            };
            self.perform(next.0, next.1)?;
            last = next;
        }
        let [starter, actor] = [starter, last.0].map(|id| self.field.ship(id).kind);
        Err(meter::too_many_triggers(self.yard, starter, actor, last.1))
    }

    /// Queues the actions that ship `id` has for `trigger`, and for its destruction if
    /// `is_destroyed`.
    #[inline(always)]
    pub fn trigger(&mut self, id: ShipId, trigger: Option<Trigger>, is_destroyed: bool) {
        if self.yard.loadout(self.field.ship(id).loadout).has_triggers {
            self.enqueue(id, [trigger, is_destroyed.then_some(Trigger::Destruction)]);
        }
    }

    #[inline(never)]
    fn enqueue(&mut self, id: ShipId, triggers: [Option<Trigger>; 2]) {
        let loadout = self.yard.loadout(self.field.ship(id).loadout);
        for trigger in triggers.into_iter().flatten() {
            let actions = &loadout.triggered[trigger as usize];
            self.triggered = self.triggered.saturating_add(actions.len());
            // Past the limit the battle fails anyway, so stop queueing rather than exhaust memory.
            if self.triggered <= MOST_TRIGGERED {
                self.queue.extend(actions.iter().map(|&action| (id, action)));
            }
        }
    }
}
