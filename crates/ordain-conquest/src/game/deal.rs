//! Sets a game up.

use ordain::{Diagnostic, Error, FloatGuard, Random};
use ordain_report::quoted;

use super::{Game, Spoils};
use crate::limits::MOST_PLAYERS;
use crate::model::USUAL_ARMIES;
use crate::{Map, State};

/// The settings of a new game. Made by [`Game::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct GameBuilder {
    map: Map,
    spoils: Spoils,
    random: Random,
    keeps_log: bool,
}

impl GameBuilder {
    pub(super) fn new(map: &Map) -> Self {
        Self {
            map: map.clone(),
            spoils: Spoils::default(),
            random: Random::new(0),
            keeps_log: true,
        }
    }

    /// Sets what sets of cards are worth. The default is escalating spoils.
    pub fn spoils(mut self, spoils: Spoils) -> Self {
        self.spoils = spoils;
        self
    }

    /// Sets the seed of the deal, the dice, the cards and the transforms. The default is 0. Anyone
    /// who knows the seed can predict all of these.
    pub fn seed(self, seed: u64) -> Self {
        self.random(Random::new(seed))
    }

    pub(crate) fn random(mut self, random: Random) -> Self {
        self.random = random;
        self
    }

    /// Turns the event log off, for games that nobody watches.
    pub fn without_log(mut self) -> Self {
        self.keeps_log = false;
        self
    }

    /// Deals the map to players, given in turn order, and begins the first turn.
    pub fn deal(self, players: impl IntoIterator<Item = impl Into<String>>) -> Result<Game, Error> {
        let _mode = FloatGuard::enter();
        let mut game = self.deal_only(players.into_iter().map(Into::into).collect())?;
        game.begin_next_turn()?;
        Ok(game)
    }

    /// Starts a game from `state`, with no cards in hand, and begins the current player's turn. The
    /// state must belong to the builder's map.
    pub fn start_from(self, state: &State) -> Result<Game, Error> {
        let _mode = FloatGuard::enter();
        if !std::sync::Arc::ptr_eq(&state.map.0, &self.map.0) {
            return Err(
                Diagnostic::error("wrong-rules", "this state was read for another map").into()
            );
        }
        let mut game = self.game_at(state)?;
        game.begin_next_turn()?;
        Ok(game)
    }

    pub(super) fn game_at(self, state: &State) -> Result<Game, Error> {
        let log = self.keeps_log.then(Vec::new);
        Ok(Game { spoils: self.spoils, log, ..Game::at(state, self.random)? })
    }

    /// Deals the map to `players`, but does not begin the first turn.
    pub(crate) fn deal_only(mut self, players: Vec<String>) -> Result<Game, Error> {
        can_seat(&self.map, players.len())?;
        for (seat, name) in players.iter().enumerate() {
            if name.is_empty() || players[..seat].contains(name) {
                let message =
                    format!("each player needs a name of its own, but one is {}", quoted(name));
                return Err(Diagnostic::error("duplicate-name", message).into());
            }
        }
        let (model, seats) = (&self.map.0.model, players.len());
        let mut state = State { current: players[0].clone(), players, ..State::neutral(&self.map) };
        let mut positions: Vec<_> = model.positions.iter().collect();
        self.random.shuffle(&mut positions);
        for (at, position) in
            positions.into_iter().take(positions_each(&self.map, seats) * seats).enumerate()
        {
            for &(territory, armies) in position {
                (state.owners[territory], state.armies[territory]) = (Some(at % seats), armies);
            }
        }
        let is_free =
            |&it: &usize| state.owners[it].is_none() && model.territories[it].neutral.is_none();
        let mut rest: Vec<_> = (0..model.territories.len()).filter(is_free).collect();
        self.random.shuffle(&mut rest);
        for (at, &territory) in rest.iter().take(rest.len() / shares(seats) * seats).enumerate() {
            (state.owners[territory], state.armies[territory]) = (Some(at % seats), USUAL_ARMIES);
        }
        self.game_at(&state)
    }
}

/// Returns how many equal shares the territories are dealt in. With two players, a third is
/// neutral.
fn shares(seats: usize) -> usize {
    seats.max(3)
}

fn positions_each(map: &Map, seats: usize) -> usize {
    let model = &map.0.model;
    (model.positions.len() / seats)
        .min(model.most_positions.map_or(usize::MAX, |most| most as usize))
}

/// Returns an error if `seats` is out of range, or so large that some player would be dealt
/// nothing.
pub fn can_seat(map: &Map, seats: usize) -> Result<(), Diagnostic> {
    if !(2..=MOST_PLAYERS).contains(&seats) {
        let message = format!("a game has from 2 to {MOST_PLAYERS} players, not {seats}");
        return Err(Diagnostic::error("bad-players", message));
    }
    let free = map.0.model.territories.iter().filter(|it| it.neutral.is_none()).count();
    if positions_each(map, seats) > 0 || free >= shares(seats) {
        return Ok(());
    }
    let message = format!("{} cannot be dealt to {seats} players", quoted(map.title()));
    Err(Diagnostic::error("bad-players", message).with_hint(format!(
        "that takes {seats} positions, or {} territories without `<neutral>`; it has {} and {free}",
        shares(seats),
        map.0.model.positions.len()
    )))
}
