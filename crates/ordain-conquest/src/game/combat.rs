//! Attacks and bombardments.

use ordain::Error;
use ordain_report::{listed, quoted};

use super::play::refuse;
use super::{Event, Game, Rolls};
use crate::dice::{Throw, WAYS, dice_for, fight};

impl Game {
    pub(super) fn attack(&mut self, from: usize, to: usize, rolls: Rolls) -> Result<(), Error> {
        self.check_own(from, true)?;
        self.check_own(to, false)?;
        if !self.board.exits(from).any(|exit| exit == to) {
            return self.refuse_border(from, to);
        }
        if !self.battle(from, to, rolls)? {
            return Ok(());
        }
        let seat = self.turn.seat;
        self.board.armies[from] -= 1;
        self.turn.has_conquered = true;
        self.turn.advance = (self.board.armies[from] > 1).then_some((from, to));
        self.record(Event::Conquered { seat, territory: to });
        self.take(to, Some(seat))
    }

    pub(super) fn bombard(&mut self, from: usize, to: usize, rolls: Rolls) -> Result<(), Error> {
        self.check_own(from, true)?;
        self.check_own(to, false)?;
        if !self.map().0.model.territories[from].bombardments.contains(&to) {
            return refuse(
                "no-border",
                format!("{} cannot bombard {}", self.name(from), self.name(to)),
            );
        }
        if !self.battle(from, to, rolls)? {
            return Ok(());
        }
        self.record(Event::Razed { seat: self.turn.seat, territory: to });
        self.take(to, None)
    }

    fn refuse_border(&self, from: usize, to: usize) -> Result<(), Error> {
        let model = &self.map().0.model;
        let borders = model.territories[from].borders.iter().filter(|border| border.to == to);
        let keys: Vec<_> =
            borders.filter_map(|it| it.condition).map(|key| model.name_of(key)).collect();
        let (from, to) = (self.name(from), self.name(to));
        let key = match keys[..] {
            [] => return refuse("no-border", format!("{from} has no border to {to}")),
            [key] => quoted(key),
            _ => format!("one of {}", listed(keys.into_iter())),
        };
        refuse(
            "closed-border",
            format!("the border from {from} to {to} is open only while you hold {key}"),
        )
    }

    /// Fights a battle, and returns whether all defenders were destroyed. If so, it leaves one army
    /// on `to`.
    fn battle(&mut self, from: usize, to: usize, rolls: Rolls) -> Result<bool, Error> {
        let (attackers, defenders) = (self.board.armies[from], self.board.armies[to]);
        let keep = if let Rolls::DownTo(keep) = rolls { keep.max(1) } else { 1 };
        if attackers <= keep {
            let message =
                format!("this takes more armies than the {attackers} on {}", self.name(from));
            return refuse("bad-armies", message);
        }
        let (left, standing) = if rolls == Rolls::Once {
            let throw = Throw::numbered(self.random.below(WAYS), dice_for(attackers, defenders));
            let thrown = |dice: [u8; 3]| dice.into_iter().filter(|&face| face > 0).collect();
            self.record(Event::Threw {
                attack: thrown(throw.attack),
                defence: thrown(throw.defence),
            });
            let (lost, killed) = throw.losses();
            (attackers - lost, defenders - killed)
        } else {
            fight(attackers, defenders, keep, &mut self.random)
        };
        (self.board.armies[from], self.board.armies[to]) = (left, standing.max(1));
        self.turn.has_attacked = true;
        let (seat, lost, killed) = (self.turn.seat, attackers - left, defenders - standing);
        self.record(Event::Fought { seat, from, to, lost, killed });
        Ok(standing == 0)
    }

    /// Transfers a territory to `owner`, and eliminates the previous owner if the loss defeats it.
    fn take(&mut self, territory: usize, owner: Option<usize>) -> Result<(), Error> {
        let victim = self.board.owner(territory);
        self.board.set_owner(territory, owner)?;
        if let Some(victim) = victim
            && let Some(cards) = self.put_out_if_beaten(victim)?
        {
            self.take_cards(victim, cards);
            self.end_if_alone();
        }
        Ok(())
    }
}
