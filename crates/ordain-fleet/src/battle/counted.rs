//! The actions that select a given number of matching ships and apply one effect to each.

use super::actions::Act;
use super::course::Fight;
use super::line::Search;
use super::meter::INDEXED;
use super::places::LOWEST;
use super::ship::{Mark, Ship, State};
use crate::ability::{Deed, Pick, Types};
use crate::limits::MOST_POINTS;

impl Fight<'_> {
    /// Applies `deed` to the ships that `pick` selects. Returns the number of ships affected, or
    /// `None` if one of the action's formulas has no value.
    pub fn counted(&mut self, act: Act, pick: &Pick, deed: &Deed) -> Option<u64> {
        let count = usize::try_from(self.value(act, &pick.count)?.max(0)).unwrap_or(usize::MAX);
        let take =
            |fight: &mut Self, state, floor| fight.take(act, pick, deed, count, state, floor);
        match deed {
            Deed::Add { ap, lp } => {
                let (ap, lp) = (self.value(act, ap)?, self.value(act, lp)?);
                take(self, State::Living, LOWEST);
                self.affect(deed, |ship| {
                    ship.set_ap(ap.saturating_add(ship.ap.into()));
                    ship.set_lp(lp.saturating_add(ship.lp.into()));
                });
            }
            Deed::Multiply { ap, lp } => {
                let (ap, lp) = (self.value(act, ap)?, self.value(act, lp)?);
                take(self, State::Living, LOWEST);
                self.affect(deed, |ship| {
                    ship.set_ap(ap.times(ship.ap));
                    ship.set_lp(lp.times(ship.lp));
                });
            }
            Deed::Reconstruct { lp } => {
                let lp = self.value(act, lp)?.clamp(0, 2 * i64::from(MOST_POINTS));
                take(self, State::Wrecked, -lp as i32);
                self.affect(deed, |ship| ship.set_lp(lp + i64::from(ship.lp)));
            }
            Deed::Blast => {
                take(self, State::Damaged, LOWEST);
                self.affect(deed, |ship| ship.lp = 0);
            }
            &Deed::Destroy { lp } => {
                take(self, State::Living, LOWEST);
                self.affect(deed, |ship| ship.lp = lp);
            }
            Deed::Disable => {
                take(self, State::Special, LOWEST);
                self.affect(deed, |ship| {
                    ship.loadout = ship.loadout.disabled();
                    ship.mark(Mark::Disabled);
                });
            }
            Deed::Jam => {
                take(self, State::Ready, LOWEST);
                self.affect(deed, |ship| ship.mark(Mark::Acted));
                self.goes_again |=
                    !self.taken.is_empty() && self.yard.action(act.id).trigger.is_none();
            }
            Deed::Shield => {
                take(self, State::Exposed, LOWEST);
                self.affect(deed, |ship| ship.mark(Mark::Shielded));
            }
        }
        Some(self.taken.len() as u64)
    }

    /// Fills `self.taken` with the ships that the action selects. Applying a deed to one ship never
    /// changes whether another matches, so all can be selected before any is changed.
    fn take(&mut self, act: Act, pick: &Pick, deed: &Deed, count: usize, state: State, floor: i32) {
        self.taken.clear();
        let [own, enemy] = self.reach(act, pick.sides, pick.classes);
        let mut search = Search { state, kind: None, floor };
        match pick.types {
            Types::All => {}
            Types::Named(kind) => search.kind = Some(kind),
            Types::Unknown(_) => return,
            Types::Itself => {
                let actor = self.field.ship(act.actor);
                let fits = count > 0 && own.1.contains(&actor.class()) && search.matches(actor);
                return self.taken.extend(fits.then_some(act.actor));
            }
        }
        let spares_actor = deed.is_mod() && search.kind == Some(act.kind);
        for (side, classes) in [own, enemy] {
            // If the actor is exempt, search for one extra ship, in case the actor is among those
            // found.
            let most = self.taken.len().saturating_add(count);
            let sought = most.saturating_add(spares_actor.into());
            for class in classes {
                let indexed = self.field.gather(side, class, search, sought, &mut self.taken);
                self.meter.charge(act.kind, indexed as u64 * INDEXED);
            }
            if spares_actor {
                self.taken.retain(|&id| id != act.actor);
                self.taken.truncate(most);
            }
        }
    }

    #[inline]
    fn affect(&mut self, deed: &Deed, change: impl Fn(&mut Ship) + Copy) {
        let trigger = deed.trigger();
        for at in 0..self.taken.len() {
            let id = self.taken[at];
            let is_destroyed = self.field.change(id, change);
            self.trigger(id, trigger, is_destroyed);
        }
    }
}
