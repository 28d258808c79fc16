//! A line holds the ships of one class on one side, with indexes for searching them.
//!
//! An index holds the positions of the ships that are in one state, and of one type or of any. It
//! is built lazily: it covers only the prefix of the line that searches have scanned, and is kept
//! exact there. So no search rescans a ship that did not match, and a battle that only advances
//! along the line stores nothing.

use std::collections::BTreeMap;

use ordain::Random;

use super::deck::Deck;
use super::places::Places;
use super::ship::{Ship, ShipId, State};
use crate::ability::Kind;

/// The placeholder that a stolen ship leaves in its line, so that no other ship has to move.
const GAP: ShipId = ShipId::MAX;

#[derive(Default)]
pub struct Line {
    pub ids: Vec<ShipId>,
    pub deck: Deck,
    any_type: Indexes,
    by_type: BTreeMap<Kind, Box<Indexes>>,
}

#[derive(Default)]
struct Indexes {
    /// A bit for each state whose index has ever held a ship. Most updates stop at this check.
    filled: u8,
    /// A bit for each state that has been searched for.
    begun: u8,
    of_state: [Index; State::COUNT],
}

#[derive(Default)]
struct Index {
    /// The length of the prefix of the line that this index covers.
    covered: usize,
    places: Places,
}

impl Indexes {
    #[inline(always)]
    fn update(&mut self, ship: &Ship, before: u8, after: u8) {
        let changed = (before & !after & self.filled) | (after & !before & self.begun);
        if changed != 0 {
            self.record(ship, changed, after);
        }
    }

    #[inline(never)]
    fn record(&mut self, ship: &Ship, mut changed: u8, after: u8) {
        let place = ship.place as usize;
        while changed != 0 {
            let state = changed.trailing_zeros();
            let index = &mut self.of_state[state as usize];
            match (place < index.covered, after >> state & 1 == 1) {
                (false, _) => {}
                (true, false) => index.places.remove(place),
                (true, true) => {
                    index.places.insert(place, rank(ship));
                    self.filled |= 1 << state;
                }
            }
            changed &= changed - 1;
        }
    }
}

/// Returns a ship's rank in an index: its LP if it is a wreck, and otherwise 0. A wreck's LP
/// changes only when it is revived, so a stored rank never goes stale.
#[inline]
fn rank(ship: &Ship) -> i32 {
    ship.lp.min(0)
}

/// The criteria by which an action searches for ships.
#[derive(Clone, Copy)]
pub struct Search {
    pub state: State,
    pub kind: Option<Kind>,
    /// A wreck matches only if its LP is above this value.
    pub floor: i32,
}

impl Search {
    pub fn matches(self, ship: &Ship) -> bool {
        ship.is(self.state) && rank(ship) > self.floor
    }
}

impl Line {
    /// Updates the indexes after a ship's state bits have changed from `before` to `after`.
    #[inline(always)]
    pub fn update(&mut self, ship: &Ship, before: u8, after: u8) {
        self.any_type.update(ship, before, after);
        if !self.by_type.is_empty() && before != after {
            self.update_by_type(ship, before, after);
        }
    }

    #[inline(never)]
    fn update_by_type(&mut self, ship: &Ship, before: u8, after: u8) {
        if let Some(indexes) = self.by_type.get_mut(&ship.kind) {
            indexes.update(ship, before, after);
        }
    }

    /// Whether ships in this line can act, take damage and die without any update to its indexes or
    /// its shuffle deck.
    pub fn is_unwatched(&self) -> bool {
        let gained = State::Damaged.bit() | State::Wrecked.bit();
        self.any_type.filled == 0
            && self.any_type.begun & gained == 0
            && self.by_type.is_empty()
            && !self.deck.has_hidden()
    }

    /// Appends a ship to the line. No index needs updating, as none covers the new position yet.
    #[inline]
    pub fn push(&mut self, id: ShipId, ship: &mut Ship) {
        ship.place = self.ids.len() as u32;
        self.ids.push(id);
        self.deck.add(ship.place);
    }

    /// Shuffles the waiting ships among their positions. Returns the number of waiting ships, and
    /// the number that had to be dealt to a new random position.
    pub fn shuffle(&mut self, ships: &mut [Ship], random: &mut Random) -> [usize; 2] {
        let mut deck = std::mem::take(&mut self.deck);
        let mut places = deck.take_shown(self.ids.len() as u32);
        let ship_at = |place: u32| ships.get(self.ids[place as usize] as usize);
        places.retain(|&place| ship_at(place).is_some_and(|ship| ship.is(State::Waiting)));
        let waiting = deck.deal(&places, random, |a, b| self.swap([a, b], ships));
        self.deck = deck;
        [waiting, places.len()]
    }

    fn swap(&mut self, places: [u32; 2], ships: &mut [Ship]) {
        if places[0] == places[1] {
            return;
        }
        let ids = places.map(|place| self.ids[place as usize]);
        ids.iter().for_each(|&id| self.take_out(&ships[id as usize]));
        for (id, place) in ids.into_iter().rev().zip(places) {
            let ship = &mut ships[id as usize];
            (self.ids[place as usize], ship.place) = (id, place);
            self.update(ship, 0, ship.states);
        }
    }

    #[inline]
    pub fn take_out(&mut self, ship: &Ship) {
        self.ids[ship.place as usize] = GAP;
        self.update(ship, ship.states, 0);
    }

    #[inline(always)]
    pub fn first(&mut self, state: State, ships: &[Ship]) -> Option<ShipId> {
        let index = &mut self.any_type.of_state[state as usize];
        if let Some(place) = index.places.first() {
            return Some(self.ids[place]);
        }
        loop {
            let id = *self.ids.get(index.covered)?;
            if ships.get(id as usize).is_some_and(|ship| ship.is(state)) {
                return Some(id);
            }
            index.covered += 1;
            self.any_type.begun |= state.bit();
        }
    }

    /// Appends matching ships to `found`, in line order, until its length is `most`. Returns the
    /// number of positions that this call added to the index.
    pub fn gather(
        &mut self,
        search: Search,
        most: usize,
        ships: &[Ship],
        found: &mut Vec<ShipId>,
    ) -> usize {
        let Self { ids, any_type, by_type, .. } = self;
        if ids.is_empty() {
            return 0;
        }
        let indexes = search.kind.map_or(any_type, |kind| by_type.entry(kind).or_default());
        let Index { covered, places } = &mut indexes.of_state[search.state as usize];
        let rank_at = |place: usize| match search.state {
            State::Wrecked => rank(&ships[ids[place] as usize]),
            _ => 0,
        };
        let (wanted, known) = (most.saturating_sub(found.len()), *covered);
        places.search(wanted, search.floor, rank_at, |place| found.push(ids[place]));
        while found.len() < most
            && let Some(&id) = ids.get(*covered)
        {
            if let Some(ship) = ships.get(id as usize)
                && ship.is(search.state)
                && search.kind.is_none_or(|kind| kind == ship.kind)
            {
                places.insert(*covered, rank(ship));
                indexes.filled |= search.state.bit();
                found.extend(search.matches(ship).then_some(id));
            }
            *covered += 1;
        }
        indexes.begun |= search.state.bit();
        *covered - known
    }
}
