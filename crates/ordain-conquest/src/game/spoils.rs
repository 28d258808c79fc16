//! Cards, and what sets of them are worth.

use ordain::Error;
use serde::{Deserialize, Serialize};

use super::play::refuse;
use super::{Event, Game};
use crate::limits::MOST_ARMIES;

/// The number of cards in hand that forces a trade. Five cards always contain a set.
pub const FULL_HAND: usize = 5;

/// The armies that are added to each territory on a traded card, if the player owns it.
const OWNED_BONUS: i64 = 2;

const FIRST_ESCALATING: [u32; 6] = [4, 6, 8, 10, 12, 15];

/// What sets of cards are worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Spoils {
    /// There are no cards.
    None,
    /// A set is worth 4 armies if red, 6 if green, 8 if blue, and 10 with one card of each colour.
    Flat,
    /// Successive sets in a game are worth 4, 6, 8, 10, 12 and 15 armies, and then 5 more each
    /// time.
    #[default]
    Escalating,
}

/// The colour of a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Colour {
    /// With flat spoils, three red cards are worth 4 armies.
    Red,
    /// With flat spoils, three green cards are worth 6 armies.
    Green,
    /// With flat spoils, three blue cards are worth 8 armies.
    Blue,
}

/// A card, which a player earns for a turn with a conquest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Card {
    /// The index of the territory that the card shows.
    pub territory: usize,
    /// The card's colour. Three cards of one colour, or one of each colour, form a set.
    pub colour: Colour,
}

impl std::fmt::Display for Spoils {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Flat => "flat",
            Self::Escalating => "escalating",
        })
    }
}

impl Game {
    /// Returns the armies that the current player would get for the cards at these indexes in the
    /// hand, or `None` if they are not a set.
    pub fn set_value(&self, [a, b, c]: [usize; 3]) -> Option<u32> {
        let hand = &self.seats[self.turn.seat].hand;
        let (x, y, z) = (hand.get(a)?.colour, hand.get(b)?.colour, hand.get(c)?.colour);
        let flat = match x {
            _ if a == b || b == c || a == c => return None,
            _ if x != y && y != z && x != z => 10,
            _ if x != y || y != z => return None,
            Colour::Red => 4,
            Colour::Green => 6,
            Colour::Blue => 8,
        };
        Some(if self.spoils == Spoils::Flat { flat } else { escalating(self.trades) })
    }

    /// Returns each set in the current player's hand, as its cards' indexes and its value in
    /// armies.
    pub(crate) fn sets(&self) -> impl Iterator<Item = ([usize; 3], u32)> {
        let cards = self.seats[self.turn.seat].hand.len();
        let triples =
            (2..cards).flat_map(|c| (1..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])));
        triples.filter_map(|cards| Some((cards, self.set_value(cards)?)))
    }

    pub(super) fn trade(&mut self, mut places: [usize; 3]) -> Result<(), Error> {
        let Some(armies) = self.set_value(places) else {
            return refuse(
                "bad-set",
                "a set is three cards of your hand: all alike, or one of each colour",
            );
        };
        let seat = self.turn.seat;
        places.sort_unstable_by(|a, b| b.cmp(a));
        let cards = places.map(|place| self.seats[seat].hand.remove(place));
        self.trades = (self.trades + 1).min(MOST_ARMIES);
        self.turn.reserve = (self.turn.reserve + armies).min(MOST_ARMIES);
        self.record(Event::Traded { seat, cards, armies });
        for Card { territory, .. } in cards {
            if self.board.owner(territory) == Some(seat) {
                self.board.add_armies(territory, OWNED_BONUS);
                self.record(Event::Deployed { seat, territory, armies: OWNED_BONUS as u32 });
            }
        }
        Ok(())
    }

    /// Deals the current player a card of a random colour. It shows a random territory that is in
    /// no hand, or any territory if all are in hands.
    pub(super) fn draw_card(&mut self) {
        if self.spoils == Spoils::None {
            return;
        }
        let held = || self.seats.iter().flat_map(|seat| &seat.hand);
        let count = self.board.armies.len();
        let has_free = held().count() < count;
        let territory = loop {
            let territory = self.random.below(count);
            if !has_free || held().all(|card| card.territory != territory) {
                break territory;
            }
        };
        let colour = [Colour::Red, Colour::Green, Colour::Blue][self.random.below(3)];
        self.seats[self.turn.seat].hand.push(Card { territory, colour });
        self.record(Event::Drew { seat: self.turn.seat });
    }

    pub(super) fn take_cards(&mut self, victim: usize, cards: Vec<Card>) {
        let seat = self.turn.seat;
        if !cards.is_empty() {
            self.record(Event::TookCards { seat, victim, cards: cards.len() });
            self.seats[seat].hand.extend(cards);
        }
    }
}

fn escalating(trades: u32) -> u32 {
    let late = || 5_u32.saturating_mul(trades - 2).min(MOST_ARMIES);
    FIRST_ESCALATING.get(trades as usize).copied().unwrap_or_else(late)
}

#[cfg(test)]
mod tests {
    #[test]
    fn sets_escalate_by_five_after_fifteen() {
        let values: Vec<_> = (0..9).map(super::escalating).collect();
        assert_eq!(values, [4, 6, 8, 10, 12, 15, 20, 25, 30]);
    }
}
