//! The beginning and end of a turn, and the end of a game.

use ordain::Error;

use super::{Card, Ending, Event, Game, Turn};
use crate::limits::{LAST_ROUND, MOST_ARMIES};

impl Game {
    /// Begins the current seat's turn. If that eliminates the player, it begins the next seat's
    /// turn, and so on.
    pub(crate) fn begin_next_turn(&mut self) -> Result<(), Error> {
        self.begin_turn()?;
        while self.ending.is_none() && !self.is_playing(self.turn.seat) {
            self.pass_on();
            self.begin_turn()?;
        }
        Ok(())
    }

    pub(super) fn end_turn(&mut self) -> Result<(), Error> {
        if self.turn.has_conquered {
            self.draw_card();
        }
        self.pass_turn()
    }

    pub(super) fn pass_turn(&mut self) -> Result<(), Error> {
        self.pass_on();
        self.begin_next_turn()
    }

    fn pass_on(&mut self) {
        let (last, seats) = (self.turn.seat, self.seats.len());
        let next = (last + 1..seats).chain(0..last).find(|&seat| self.is_playing(seat));
        self.turn = Turn { seat: next.unwrap_or(last), ..Turn::default() };
        if self.turn.seat <= last {
            self.round = (self.round + 1).min(LAST_ROUND);
        }
    }

    pub(super) fn begin_turn(&mut self) -> Result<(), Error> {
        let seat = self.turn.seat;
        self.record(Event::TurnBegan { seat, round: self.round });
        self.run_transforms()?;
        self.reset_killers()?;
        for other in 0..self.seats.len() {
            self.put_out_if_beaten(other)?;
        }
        self.end_if_alone();
        if self.ending.is_some() || !self.is_playing(seat) {
            return Ok(());
        }
        let objectives = self.map().0.index.objectives.clone();
        if let Some(held) = objectives.into_iter().find(|&it| self.board.holds(it, seat)) {
            let objective = Some(self.map().0.model.groups[held].name.clone());
            self.ending = Some(Ending { winner: Some(seat), is_by_objective: true });
            self.record(Event::Won { seat, objective });
            return Ok(());
        }
        self.deploy_territory_bonuses();
        self.collect_income();
        Ok(())
    }

    fn run_transforms(&mut self) -> Result<(), Error> {
        if !self.map().0.program.has_transforms {
            return Ok(());
        }
        let armies = self.board.transformed((self.round, self.turn.seat), &mut self.random)?;
        for (territory, after) in armies.into_iter().enumerate() {
            let before = std::mem::replace(&mut self.board.armies[territory], after);
            if before != after {
                self.record(Event::Transformed { territory, before, after });
            }
        }
        Ok(())
    }

    fn reset_killers(&mut self) -> Result<(), Error> {
        for at in 0..self.map().0.index.killers.len() {
            let territory = self.map().0.index.killers[at];
            if self.board.owner(territory) == Some(self.turn.seat) {
                let armies = self.map().0.model.territories[territory].neutral_armies();
                self.board.set_owner(territory, None)?;
                self.board.armies[territory] = armies;
                self.record(Event::Reset { territory, armies });
            }
        }
        Ok(())
    }

    /// Eliminates a player who has no territory or fails a requirement. Returns the player's cards,
    /// or `None` if this call eliminated nobody.
    pub(super) fn put_out_if_beaten(&mut self, seat: usize) -> Result<Option<Vec<Card>>, Error> {
        let shared = &self.map().0;
        let failed = self.board.failed_requirement(seat);
        let has_land = self.board.count(seat) > 0;
        if self.seats[seat].is_out || (has_land && failed.is_none()) {
            return Ok(None);
        }
        let requirement =
            failed.filter(|_| has_land).map(|it| shared.model.groups[it].name.clone());
        self.record(Event::Eliminated { seat, requirement });
        self.put_out(seat).map(Some)
    }

    /// Eliminates a player and turns its territories neutral. Returns the cards that it held.
    pub(super) fn put_out(&mut self, seat: usize) -> Result<Vec<Card>, Error> {
        self.seats[seat].is_out = true;
        let territories: Vec<_> = self.board.owned_by(seat).collect();
        territories.into_iter().try_for_each(|territory| self.board.set_owner(territory, None))?;
        Ok(std::mem::take(&mut self.seats[seat].hand))
    }

    pub(super) fn end_if_alone(&mut self) {
        let mut playing = (0..self.seats.len()).filter(|&seat| self.is_playing(seat));
        if let (winner, None) = (playing.next(), playing.next()) {
            self.ending = Some(Ending { winner, is_by_objective: false });
            self.record(
                winner.map_or(Event::Drawn {}, |seat| Event::Won { seat, objective: None }),
            );
        }
    }

    fn deploy_territory_bonuses(&mut self) {
        for at in 0..self.map().0.index.producers.len() {
            let territory = self.map().0.index.producers[at];
            if self.board.owner(territory) == Some(self.turn.seat) {
                let before = self.board.armies[territory];
                let bonus = self.map().0.model.territories[territory].bonus;
                self.board.add_armies(territory, bonus.into());
                let after = self.board.armies[territory];
                if before != after {
                    self.record(Event::TerritoryBonus { territory, before, after });
                }
            }
        }
    }

    fn collect_income(&mut self) {
        let seat = self.turn.seat;
        let mut income = i64::from(self.board.base_income(seat));
        for continent in self.map().0.index.continents.clone() {
            let bonus = self.board.bonus(continent, seat);
            if bonus != 0 {
                income += bonus;
                self.record(Event::ContinentBonus { seat, continent, bonus });
            }
        }
        self.turn.reserve = income.clamp(0, MOST_ARMIES.into()) as u32;
        self.record(Event::Income {
            seat,
            territories: self.board.count(seat),
            armies: self.turn.reserve,
        });
    }
}
