//! Checks a move, and then makes it.

use ordain::{Diagnostic, Error, FloatGuard};
use ordain_report::quoted;

use super::{Event, Game, Move, Phase};
use crate::limits::MOST_ARMIES;

#[cold]
pub(super) fn refuse<T>(code: &'static str, reason: impl Into<String>) -> Result<T, Error> {
    Err(Diagnostic::error(code, reason).into())
}

impl Game {
    /// Makes a move for the player in `seat`. An illegal move changes nothing, and returns an error
    /// with the reason.
    ///
    /// The error's code is `game-over`, `not-your-turn`, `wrong-phase`, `unknown-territory`,
    /// `wrong-owner`, `no-border`, `closed-border`, `bad-armies` or `bad-set`.
    pub fn apply(&mut self, seat: usize, step: Move) -> Result<(), Error> {
        let _mode = FloatGuard::enter();
        self.check_timing(seat, step)?;
        match step {
            Move::Trade { cards } => self.trade(cards),
            Move::Deploy { territory, armies } => self.deploy(territory, armies),
            Move::Attack { from, to, rolls } => self.attack(from, to, rolls),
            Move::Bombard { from, to, rolls } => self.bombard(from, to, rolls),
            Move::Advance { armies } => self.advance(armies),
            Move::Fortify { from, to, armies } => self.fortify(from, to, armies),
            Move::EndTurn => self.end_turn(),
        }
    }

    /// Removes a player from the game, even out of turn. The player's territories turn neutral.
    pub fn resign(&mut self, seat: usize) -> Result<(), Error> {
        let _mode = FloatGuard::enter();
        if self.ending.is_some() || !self.is_playing(seat) {
            return refuse("game-over", "the game is over for this seat");
        }
        self.record(Event::Resigned { seat });
        self.put_out(seat)?;
        self.end_if_alone();
        match self.ending.is_none() && seat == self.turn.seat {
            true => self.pass_turn(),
            false => Ok(()),
        }
    }

    fn check_timing(&self, seat: usize, step: Move) -> Result<(), Error> {
        let phase = self.phase();
        if phase == Phase::Over {
            return refuse("game-over", "the game is over");
        }
        if seat != self.turn.seat {
            let current = quoted(&self.seats[self.turn.seat].name);
            return refuse("not-your-turn", format!("it is the turn of {current}"));
        }
        let reason = match (step, phase) {
            (Move::Trade { .. }, _) if self.may_trade() => return Ok(()),
            (Move::Advance { .. }, Phase::Advance) | (Move::Deploy { .. }, Phase::Deploy) => {
                return Ok(());
            }
            (_, Phase::Advance) => "first say how many armies advance into the conquest".into(),
            (_, Phase::Trade) => "five cards in hand force a trade".into(),
            (Move::Trade { .. }, _) => "cards are traded before the first attack of a turn".into(),
            (Move::Advance { .. }, _) => "armies advance only just after a conquest".into(),
            (Move::Deploy { .. }, _) => "there are no armies to deploy".into(),
            (_, Phase::Deploy) => format!("first deploy the reserve of {}", self.turn.reserve),
            _ => return Ok(()),
        };
        refuse("wrong-phase", reason)
    }

    pub(crate) fn may_trade(&self) -> bool {
        !self.turn.has_attacked || self.phase() == Phase::Trade
    }

    pub(super) fn name(&self, territory: usize) -> String {
        quoted(&self.map().0.model.territories[territory].name)
    }

    /// Returns an error unless the territory exists and is the current player's (if `wanted` is
    /// true) or is not the current player's (if `wanted` is false).
    pub(super) fn check_own(&self, territory: usize, wanted: bool) -> Result<(), Error> {
        if territory >= self.board.armies.len() {
            return refuse(
                "unknown-territory",
                format!("the map has no territory number {territory}"),
            );
        }
        if (self.board.owner(territory) == Some(self.turn.seat)) != wanted {
            let how = if wanted { "not yours" } else { "yours already" };
            return refuse("wrong-owner", format!("{} is {how}", self.name(territory)));
        }
        Ok(())
    }

    fn deploy(&mut self, territory: usize, armies: u32) -> Result<(), Error> {
        self.check_own(territory, true)?;
        let reserve = self.turn.reserve;
        if !(1..=reserve).contains(&armies) {
            return refuse(
                "bad-armies",
                format!("from 1 to {reserve} armies can be deployed, not {armies}"),
            );
        }
        self.turn.reserve -= armies;
        self.board.add_armies(territory, armies.into());
        self.record(Event::Deployed { seat: self.turn.seat, territory, armies });
        Ok(())
    }

    fn advance(&mut self, armies: u32) -> Result<(), Error> {
        if let Some((from, to)) = self.turn.advance {
            self.march(from, to, armies)?;
            self.turn.advance = None;
        }
        Ok(())
    }

    fn fortify(&mut self, from: usize, to: usize, armies: u32) -> Result<(), Error> {
        self.check_own(from, true)?;
        self.check_own(to, true)?;
        let mut reached = Vec::with_capacity(self.board.count(self.turn.seat) as usize);
        self.board.chain(from, &mut reached);
        if !reached[1..].contains(&to) {
            let (from, to) = (self.name(from), self.name(to));
            return refuse(
                "no-border",
                format!(
                    "no chain of open borders through your territories leads from {from} to {to}"
                ),
            );
        }
        if armies == 0 {
            return refuse("bad-armies", "fortifying takes at least 1 army");
        }
        self.march(from, to, armies)?;
        self.end_turn()
    }

    /// Returns the most armies that can move from one territory to another.
    pub(crate) fn movable(&self, from: usize, to: usize) -> u32 {
        (self.board.armies[from] - 1).min(MOST_ARMIES - self.board.armies[to])
    }

    fn march(&mut self, from: usize, to: usize, armies: u32) -> Result<(), Error> {
        let most = self.movable(from, to);
        if armies > most {
            return refuse(
                "bad-armies",
                format!("at most {most} can move from {}, not {armies}", self.name(from)),
            );
        }
        self.board.armies[from] -= armies;
        self.board.armies[to] += armies;
        if armies > 0 {
            self.record(Event::Moved { seat: self.turn.seat, from, to, armies });
        }
        Ok(())
    }
}
