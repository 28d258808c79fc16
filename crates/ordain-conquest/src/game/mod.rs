//! A game that a server can host.

mod begin;
mod board;
mod combat;
mod deal;
mod event;
mod holding;
mod legal;
mod moves;
mod play;
mod save;
mod spoils;
mod turn;

use ordain::{Error, Random};

pub use begin::TurnStart;
pub(crate) use board::Board;
pub use deal::GameBuilder;
pub(crate) use deal::can_seat;
pub use event::Event;
pub use moves::{Move, Phase, Rolls};
pub use spoils::{Card, Colour, Spoils};

use crate::{Map, State};

/// One game, from the deal to its end. It takes moves, refuses illegal ones with the reason, keeps
/// a log and can be saved at any point. The same seed and moves give the same game on every
/// machine.
///
/// A player is identified by a seat, which is its index in the turn order and never changes.
#[derive(Clone)]
pub struct Game {
    pub(crate) board: Board,
    pub(crate) seats: Vec<Seat>,
    pub(crate) spoils: Spoils,
    /// The number of sets of cards that all players together have traded.
    pub(crate) trades: u32,
    round: u32,
    turn: Turn,
    ending: Option<Ending>,
    random: Random,
    /// The events so far, or `None` if logging is off.
    log: Option<Vec<Event>>,
}

#[derive(Clone)]
pub(crate) struct Seat {
    name: String,
    pub is_out: bool,
    pub hand: Vec<Card>,
}

#[derive(Clone, Default)]
struct Turn {
    seat: usize,
    /// Armies that are still to be deployed.
    reserve: u32,
    has_attacked: bool,
    has_conquered: bool,
    /// The attacking and the conquered territory, while more armies may still advance after a
    /// conquest.
    advance: Option<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Ending {
    /// The winning seat, or `None` if all remaining players were eliminated at once.
    pub winner: Option<usize>,
    pub is_by_objective: bool,
}

impl Game {
    /// The most players that a game can have.
    pub const MOST_PLAYERS: usize = crate::limits::MOST_PLAYERS;

    /// Returns a builder for a new game on `map`.
    pub fn builder(map: &Map) -> GameBuilder {
        GameBuilder::new(map)
    }

    /// Creates a game from `state`, without beginning the current player's turn.
    fn at(state: &State, random: Random) -> Result<Self, Error> {
        let seat = |name: &String| Seat { name: name.clone(), is_out: false, hand: Vec::new() };
        Ok(Self {
            turn: Turn { seat: state.current_seat()?, ..Turn::default() },
            board: Board::new(
                &state.map,
                state.players.len(),
                &state.owners,
                state.armies.clone(),
            )?,
            seats: state.players.iter().map(seat).collect(),
            spoils: Spoils::None,
            trades: 0,
            round: state.round,
            ending: None,
            random,
            log: Some(Vec::new()),
        })
    }

    /// Returns the map that the game is played on.
    pub fn map(&self) -> &Map {
        &self.board.map
    }

    /// Returns the players' names in seat order, including eliminated players.
    pub fn players(&self) -> impl ExactSizeIterator<Item = &str> {
        self.seats.iter().map(|seat| seat.name.as_str())
    }

    /// Returns whether the player in `seat` is still in the game.
    pub fn is_playing(&self, seat: usize) -> bool {
        self.seats.get(seat).is_some_and(|seat| !seat.is_out)
    }

    /// Returns the current round, counted from 1.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// Returns the seat whose turn it is.
    pub fn current(&self) -> usize {
        self.turn.seat
    }

    /// Returns what the current player must or may do next.
    pub fn phase(&self) -> Phase {
        if self.ending.is_some() {
            Phase::Over
        } else if self.turn.advance.is_some() {
            Phase::Advance
        } else if self.seats[self.turn.seat].hand.len() >= spoils::FULL_HAND {
            Phase::Trade
        } else if self.turn.reserve > 0 {
            Phase::Deploy
        } else {
            Phase::Attack
        }
    }

    /// Returns the armies that the current player has yet to deploy.
    pub fn reserve(&self) -> u32 {
        self.turn.reserve
    }

    /// Returns the attacking and the conquered territory in [`Phase::Advance`], and otherwise
    /// `None`.
    pub fn conquest(&self) -> Option<(usize, usize)> {
        self.turn.advance
    }

    /// Returns a player's cards, which only that player should be shown.
    pub fn hand(&self, seat: usize) -> &[Card] {
        self.seats.get(seat).map_or(&[], |seat| &seat.hand)
    }

    /// Returns the seat that owns a territory, or `None` if it is neutral or does not exist.
    pub fn owner(&self, territory: usize) -> Option<usize> {
        self.map().name(territory).and_then(|_| self.board.owner(territory))
    }

    /// Returns the armies on each territory.
    pub fn armies(&self) -> &[u32] {
        &self.board.armies
    }

    /// Returns the territories that `territory` borders, in file order, counting only the borders
    /// that are now open to its owner.
    pub fn open_borders(&self, territory: usize) -> Vec<usize> {
        self.map().name(territory).map(|_| self.board.neighbours(territory)).unwrap_or_default()
    }

    /// Returns the winning seat, or `None` if the game is still going or has ended in a draw.
    pub fn winner(&self) -> Option<usize> {
        self.ending?.winner
    }

    pub(crate) fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub(crate) fn has_conquered(&self) -> bool {
        self.turn.has_conquered
    }

    /// Returns the events since the game was created or loaded, or since the log was last taken.
    /// They reveal no card until it is traded, so every player may see them.
    pub fn log(&self) -> &[Event] {
        self.log.as_deref().unwrap_or_default()
    }

    /// Returns the logged events and empties the log.
    pub fn take_log(&mut self) -> Vec<Event> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    fn record(&mut self, event: Event) {
        if let Some(log) = &mut self.log {
            log.push(event);
        }
    }

    /// Returns the current position, without the eliminated players.
    pub fn state(&self) -> State {
        self.state_of((0..self.seats.len()).filter(|&seat| self.is_playing(seat)).collect())
    }

    fn state_of(&self, seats: Vec<usize>) -> State {
        let owner = |territory| seats.binary_search(&self.board.owner(territory)?).ok();
        State {
            round: self.round,
            players: seats.iter().map(|&seat| self.seats[seat].name.clone()).collect(),
            current: self.seats[self.turn.seat].name.clone(),
            owners: (0..self.board.armies.len()).map(owner).collect(),
            armies: self.board.armies.clone(),
            ..State::neutral(self.map())
        }
    }
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Game")
            .field("round", &self.round)
            .field("current", &self.current())
            .field("phase", &self.phase())
            .finish_non_exhaustive()
    }
}
