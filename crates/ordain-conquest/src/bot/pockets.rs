//! Measures pockets of enemy land, so that a large army can divide itself among them.
//!
//! An army conquers along one path, and a turn has one fortification. An army that stays whole
//! therefore ends its turn in the first dead end, and on a large map never finishes anyone off.

use crate::Game;

/// The armies that the bot allows for each territory of a pocket, and for each defender in it.
const PER_TERRITORY: f32 = 1.5;
const PER_DEFENDER: f32 = 1.2;

/// The armies that the bot adds for each pocket, against bad dice.
const MARGIN: f32 = 2.0;

/// The enemy territories that have been measured, and so have an army meant for them.
#[derive(Clone, Debug, Default)]
pub struct Pockets {
    is_claimed: Vec<bool>,
    claimed: Vec<usize>,
}

impl Pockets {
    pub fn clear(&mut self, game: &Game) {
        self.claimed.drain(..).for_each(|it| self.is_claimed[it] = false);
        self.is_claimed.resize(game.armies().len(), false);
    }

    fn is_open(&self, game: &Game, territory: usize) -> bool {
        !self.is_claimed[territory]
            && game.board.owner(territory).is_some_and(|seat| seat != game.current())
    }

    /// Returns whether `from` borders enemy land that no army is meant for.
    pub fn faces_any(&self, game: &Game, from: usize) -> bool {
        game.board.exits(from).any(|to| self.is_open(game, to))
    }

    /// Claims all unclaimed enemy land that an army on `from` can reach, and returns the armies
    /// that its conquest takes.
    pub fn claim(&mut self, game: &Game, from: usize) -> u32 {
        let (first, mut cost) = (self.claimed.len(), 0.0);
        let (mut next, mut done) = (Some(from), first);
        while let Some(territory) = next {
            for to in game.board.exits(territory) {
                if self.is_open(game, to) {
                    self.is_claimed[to] = true;
                    self.claimed.push(to);
                    cost += PER_TERRITORY + PER_DEFENDER * game.armies()[to] as f32;
                }
            }
            (next, done) = (self.claimed.get(done).copied(), done + 1);
        }
        if self.claimed.len() > first { (cost + MARGIN) as u32 } else { 0 }
    }
}
