//! One ship in a battle.

use super::Side;
use crate::ability::{Class, Kind};
use crate::catalogue::{Loadout, LoadoutId, Shipyard};
use crate::limits::MOST_POINTS;

/// The index of a ship in a battle. The starting ships come first, in line order and with the
/// attackers before the defenders. Ships that are created during the battle follow.
pub type ShipId = u32;

/// A condition by which actions search for ships. A ship may be in several states at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Living,
    /// Living and not shielded.
    Exposed,
    /// Living, and has not yet taken its turn.
    Waiting,
    /// `Waiting`, and has something to do on its turn.
    Ready,
    /// Living, with less LP than it had when it entered the battle.
    Damaged,
    /// Living, with an ability that can be disabled.
    Special,
    Wrecked,
}

impl State {
    pub const COUNT: usize = Self::Wrecked as usize + 1;

    #[inline]
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A flag that records something that has happened to a ship. Once set, it is never cleared.
#[derive(Clone, Copy)]
pub enum Mark {
    Acted = 1,
    Shielded = 2,
    Disabled = 4,
    Recycled = 8,
}

#[derive(Clone, Copy)]
pub struct Ship {
    pub ap: i32,
    pub lp: i32,
    /// The ship's index in the line of its side and class.
    pub place: u32,
    pub kind: Kind,
    pub loadout: LoadoutId,
    pub side: Side,
    class: u8,
    marks: u8,
    /// A bit for each `State` that the ship is in, as last computed by `review`.
    pub states: u8,
}

// `Ship` must stay small, so that ten million ships take only a fraction of a gigabyte.
const _: () = assert!(size_of::<Ship>() == 20);

impl Ship {
    #[inline]
    pub fn new(yard: &Shipyard, kind: Kind, side: Side, class: Class) -> Self {
        let (design, loadout) = (yard.ship(kind), LoadoutId::of(kind));
        let (ap, lp, class) = (design.ap, design.lp, class as u8);
        let mut ship = Self { ap, lp, place: 0, kind, loadout, side, class, marks: 0, states: 0 };
        ship.review(yard.loadout(loadout));
        ship
    }

    #[inline]
    pub fn class(&self) -> Class {
        self.class.into()
    }

    #[inline]
    pub fn is(&self, state: State) -> bool {
        self.states & state.bit() != 0
    }

    #[inline]
    pub fn has(&self, mark: Mark) -> bool {
        self.marks & mark as u8 != 0
    }

    #[inline]
    pub fn mark(&mut self, mark: Mark) {
        self.marks |= mark as u8;
    }

    #[inline]
    pub fn set_ap(&mut self, ap: i64) {
        self.ap = ap.clamp(0, MOST_POINTS.into()) as i32;
    }

    #[inline]
    pub fn set_lp(&mut self, lp: i64) {
        self.lp = lp.clamp((-MOST_POINTS).into(), MOST_POINTS.into()) as i32;
    }

    /// Recomputes `states` from the ship's AP, LP, marks and loadout.
    #[inline]
    pub fn review(&mut self, loadout: &Loadout) {
        let when = |holds: bool, state: State| u8::from(holds) << state as u8;
        let is_waiting = !self.has(Mark::Acted);
        self.states = if self.has(Mark::Recycled) {
            0
        } else if self.lp <= 0 {
            State::Wrecked.bit()
        } else {
            State::Living.bit()
                | when(!self.has(Mark::Shielded), State::Exposed)
                | when(is_waiting, State::Waiting)
                | when(is_waiting & (self.ap >= loadout.busy_from_ap), State::Ready)
                | when(self.lp < loadout.full_lp, State::Damaged)
                | when(loadout.is_special, State::Special)
        };
    }
}
