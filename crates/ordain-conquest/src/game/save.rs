//! Saves and loads a game as JSON. A save is a state with an extra `game` object for everything
//! else.

use ordain::{Diagnostic, Error, FloatGuard, Random, Source};
use ordain_report::quoted;
use serde::{Deserialize, Serialize};

use super::spoils::FULL_HAND;
use super::{Card, Colour, Ending, Game, Spoils, Turn};
use crate::findings::Findings;
use crate::json::{FORMAT, Node};
use crate::limits::MOST_ARMIES;
use crate::{Map, State};

#[derive(Serialize)]
struct Save {
    #[serde(flatten)]
    state: State,
    game: Rest,
}

/// The part of a save that a state lacks. It refers to territories by name, so that a save stays
/// valid if the map reorders them.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rest {
    format: u32,
    spoils: Spoils,
    trades: u32,
    /// The state of the random generator in hex, as 128 bits do not fit in a JSON number.
    random: String,
    /// For each seat, its cards as territory name and colour, or `None` if the player is
    /// eliminated.
    hands: Vec<Option<Vec<(String, Colour)>>>,
    reserve: u32,
    has_attacked: bool,
    has_conquered: bool,
    advance: Option<[String; 2]>,
    is_won_by_objective: bool,
}

impl Game {
    /// Returns the whole game except the log, as JSON. The text is also a valid [`State`], whose
    /// players include eliminated ones. It reveals all hands and future dice, so keep it from the
    /// players.
    pub fn save(&self) -> String {
        let name = |territory: usize| self.map().0.model.territories[territory].name.clone();
        let cards =
            |hand: &[Card]| hand.iter().map(|card| (name(card.territory), card.colour)).collect();
        let game = Rest {
            format: FORMAT,
            spoils: self.spoils,
            trades: self.trades,
            random: format!("{:032x}", self.random.to_bits()),
            hands: self
                .seats
                .iter()
                .map(|seat| (!seat.is_out).then(|| cards(&seat.hand)))
                .collect(),
            reserve: self.turn.reserve,
            has_attacked: self.turn.has_attacked,
            has_conquered: self.turn.has_conquered,
            advance: self.turn.advance.map(|(from, to)| [from, to].map(name)),
            is_won_by_objective: self.ending.is_some_and(|ending| ending.is_by_objective),
        };
        let state = self.state_of((0..self.seats.len()).collect());
        // Serialising cannot fail, because a save holds only names, numbers and lists.
        serde_json::to_string(&Save { state, game }).unwrap_or_default()
    }

    /// Loads a game that [`save`](Self::save) wrote. It continues exactly as the original would
    /// have.
    pub fn load(map: &Map, source: &Source) -> Result<Self, Error> {
        let _mode = FloatGuard::enter();
        // These findings are discarded, as `State::read` below reports mistakes in the outer
        // object.
        let mut findings = Findings::new(source);
        let root = Node::root(source)?.object(&mut findings);
        let node = root.and_then(|root| root.get("game")).ok_or_else(|| {
            Diagnostic::error("bad-save", "this is not a saved game, as it has no `game`")
                .in_file(source.name())
        })?;
        node.object(&mut findings).map_or(Ok(()), |game| game.check_format(source, "bad-save"))?;
        let state = State::read(map, source)?;
        let damaged = |why| {
            Diagnostic::error("bad-save", format!("this save is damaged: {why}"))
                .at(source, node.place())
        };
        let rest = serde_json::from_str(&source.text()[node.place()]);
        let rest = rest.map_err(|error| damaged(ordain_kit::json_reason(&error)))?;
        let mut game = Self::at(&state, Random::new(0))?;
        game.restore(rest).map_err(damaged)?;
        Ok(game)
    }

    fn restore(&mut self, rest: Rest) -> Result<(), String> {
        let map = self.map().clone();
        let number = |name: &String| {
            map.territory(name).ok_or_else(|| format!("the map has no {}", quoted(name)))
        };
        if rest.hands.len() != self.seats.len() {
            return Err("its hands do not match its players".into());
        }
        for (seat, hand) in self.seats.iter_mut().zip(&rest.hands) {
            let card = |(name, colour): &(_, _)| {
                number(name).map(|territory| Card { territory, colour: *colour })
            };
            seat.hand = hand.iter().flatten().map(card).collect::<Result<_, _>>()?;
            seat.is_out = hand.is_none();
        }
        let random =
            u128::from_str_radix(&rest.random, 16).map_err(|_| "`random` is not in hex")?;
        (self.spoils, self.trades, self.random) =
            (rest.spoils, rest.trades, Random::from_bits(random));
        let advance =
            rest.advance.map(|[from, to]| Ok::<_, String>((number(&from)?, number(&to)?)));
        self.turn = Turn {
            seat: self.turn.seat,
            reserve: rest.reserve,
            has_attacked: rest.has_attacked,
            has_conquered: rest.has_conquered,
            advance: advance.transpose()?,
        };
        self.end_if_alone();
        self.take_log();
        if rest.is_won_by_objective {
            self.ending = Some(Ending { winner: Some(self.turn.seat), is_by_objective: true });
        }
        self.flaw().map_or(Ok(()), |flaw| Err(flaw.into()))
    }

    /// Returns the reason why no legal play could have led to this loaded game, or `None` if it is
    /// consistent.
    fn flaw(&self) -> Option<&'static str> {
        let is_own = |territory| self.board.owner(territory) == Some(self.turn.seat);
        let most_cards = if self.spoils == Spoils::None { 0 } else { 2 * FULL_HAND };
        if self.trades.max(self.turn.reserve) > MOST_ARMIES {
            Some("a count is too large")
        } else if self.seats.iter().any(|seat| seat.hand.len() > most_cards) {
            Some("a hand has too many cards")
        } else if (0..self.seats.len())
            .any(|seat| self.is_playing(seat) != (self.board.count(seat) > 0))
        {
            Some("the players who are out are not those without territories")
        } else if self.ending.is_some() {
            None
        } else if !self.is_playing(self.turn.seat) {
            Some("the current player is out")
        } else if self.turn.advance.is_some_and(|(from, to)| {
            !is_own(from) || !is_own(to) || self.turn.reserve > 0 || !self.turn.has_attacked
        }) {
            Some("its advance follows no conquest")
        } else {
            None
        }
    }
}
