//! The battlefield, which holds all ships and their lines. Ships are changed through this module,
//! so that the search indexes of the lines stay up to date.

use ordain::Random;

use super::Side;
use super::line::{Line, Search};
use super::ship::{Ship, ShipId, State};
use crate::Fleet;
use crate::ability::{CLASSES, Class};
use crate::catalogue::{LoadoutId, Shipyard};
use crate::limits::MOST_SHIPS;

pub struct Field<'a> {
    yard: &'a Shipyard,
    ships: Vec<Ship>,
    lines: [[Line; CLASSES]; 2],
    living: [u32; 2],
}

impl<'a> Field<'a> {
    /// Lines up the attacker and the defender. If `random` is given, each class is shuffled.
    pub fn new(yard: &'a Shipyard, fleets: [&Fleet; 2], mut random: Option<&mut Random>) -> Self {
        let living = fleets.map(|fleet| fleet.size() as u32);
        // Reserve capacity for the ships that will be created, which avoids a large reallocation.
        let room =
            |&(kind, count): &(_, u64)| count * (1 + yard.loadout(LoadoutId::of(kind)).creates);
        let room: u64 = fleets.iter().flat_map(|fleet| &fleet.groups).map(room).sum();
        let ships = Vec::with_capacity(room.min(MOST_SHIPS as u64) as usize);
        let mut field = Self { yard, ships, lines: Default::default(), living };
        for (side, fleet) in Side::BOTH.into_iter().zip(fleets) {
            (0..CLASSES).for_each(|class| field.line_up(fleet, side, class, random.as_deref_mut()));
        }
        field
    }

    fn line_up(&mut self, fleet: &Fleet, side: Side, class: Class, random: Option<&mut Random>) {
        // Each element of `places` is first an index into `models`, and later becomes the ship's
        // id.
        let (mut models, mut places) = (Vec::new(), Vec::new());
        for &(kind, count) in &fleet.groups {
            if count > 0 && self.yard.ship(kind).class == class {
                places.resize(places.len() + count as usize, models.len() as u32);
                models.push(Ship::new(self.yard, kind, side, class));
            }
        }
        if let Some(random) = random.filter(|_| models.iter().any(|it| it.kind != models[0].kind)) {
            random.shuffle(&mut places);
        }
        let first = self.ships.len();
        self.ships.extend(places.iter_mut().enumerate().map(|(place, held)| {
            let mut ship = models[*held as usize];
            (ship.place, *held) = (place as u32, (first + place) as ShipId);
            ship
        }));
        self.lines[side as usize][class].ids = places;
    }

    #[inline]
    pub fn ship(&self, id: ShipId) -> &Ship {
        &self.ships[id as usize]
    }

    /// Returns the number of ships that have been in the battle, including wrecks and created
    /// ships.
    #[inline]
    pub fn size(&self) -> usize {
        self.ships.len()
    }

    pub fn living(&self, side: Side) -> u32 {
        self.living[side as usize]
    }

    /// Applies `change` to a ship and updates the indexes. `change` must not alter the ship's side,
    /// class or position. Returns whether the ship was alive before and no longer is.
    #[inline(always)]
    pub fn change(&mut self, id: ShipId, change: impl FnOnce(&mut Ship)) -> bool {
        let ship = &mut self.ships[id as usize];
        let (before, was_living) = (ship.states, ship.is(State::Living));
        change(ship);
        ship.review(self.yard.loadout(ship.loadout));
        let line = &mut self.lines[ship.side as usize][ship.class()];
        line.deck.reveal(ship.place);
        if ship.states == before {
            return false;
        }
        line.update(ship, before, ship.states);
        if ship.is(State::Waiting) && !was_living {
            line.deck.add(ship.place);
        }
        let living = &mut self.living[ship.side as usize];
        *living = *living + u32::from(ship.is(State::Living)) - u32::from(was_living);
        was_living && !ship.is(State::Living)
    }

    /// Gives direct access to the ships, bypassing [`change`](Self::change). The caller may change
    /// only ships in [unwatched](Line::is_unwatched) lines, and must report any that it destroys to
    /// `count_destroyed`.
    pub fn unindexed(&mut self) -> (&mut [Ship], &[[Line; CLASSES]; 2]) {
        (&mut self.ships, &self.lines)
    }

    pub fn count_destroyed(&mut self, side: Side, ships: u32) {
        self.living[side as usize] -= ships;
    }

    /// Adds a new ship at the end of its class.
    #[inline]
    pub fn enlist(&mut self, mut ship: Ship) {
        self.lines[ship.side as usize][ship.class()].push(self.ships.len() as ShipId, &mut ship);
        self.living[ship.side as usize] += 1;
        self.ships.push(ship);
    }

    /// Moves a living ship to the end of its class on the other side.
    pub fn defect(&mut self, id: ShipId) {
        let ship = &mut self.ships[id as usize];
        self.lines[ship.side as usize][ship.class()].take_out(ship);
        self.living[ship.side as usize] -= 1;
        ship.side = ship.side.other();
        self.lines[ship.side as usize][ship.class()].push(id, ship);
        self.living[ship.side as usize] += 1;
    }

    /// Tells the shuffle deck that a ship's position has influenced the battle. This is needed only
    /// for a ship that does not go through `change`, which does the same.
    pub fn reveal(&mut self, id: ShipId) {
        let ship = &self.ships[id as usize];
        self.lines[ship.side as usize][ship.class()].deck.reveal(ship.place);
    }

    /// See [`Line::shuffle`].
    pub fn shuffle(&mut self, side: Side, class: Class, random: &mut Random) -> [usize; 2] {
        self.lines[side as usize][class].shuffle(&mut self.ships, random)
    }

    /// See [`Line::gather`].
    pub fn gather(
        &mut self,
        side: Side,
        class: Class,
        search: Search,
        most: usize,
        found: &mut Vec<ShipId>,
    ) -> usize {
        self.lines[side as usize][class].gather(search, most, &self.ships, found)
    }

    /// Returns the ship of `side` that the enemy targets: the first living, unshielded ship in the
    /// class that is at the front in this phase.
    #[inline(always)]
    pub fn foremost(&mut self, side: Side, phase: Class) -> Option<ShipId> {
        const ORDER: [[Class; CLASSES]; CLASSES] =
            [[0, 1, 2, 3], [1, 2, 3, 0], [2, 3, 1, 0], [3, 2, 1, 0]];
        let lines = &mut self.lines[side as usize];
        ORDER[phase].iter().find_map(|&class| lines[class].first(State::Exposed, &self.ships))
    }

    /// Returns the ship that takes the next turn of `side`, or `None` if the side must pass.
    #[inline(always)]
    pub fn next_to_act(&mut self, side: Side, phase: Class) -> Option<ShipId> {
        let mut lines = self.lines[side as usize].iter_mut().enumerate();
        let (class, id) = lines
            .find_map(|(class, line)| Some((class, line.first(State::Ready, &self.ships)?)))?;
        let is_due = class <= phase
            || self.foremost(side, phase).is_some_and(|front| class <= self.ship(front).class());
        is_due.then_some(id)
    }
}
