//! Computer players for play-testing.

mod appraisal;
mod competent;
mod pockets;

use ordain::{Error, FloatGuard, Random};

use crate::{Game, Move, Phase};
use competent::Competent;

/// A computer player. It makes the same moves as any player, and sees neither the cards of others
/// nor future dice.
#[derive(Clone, Debug)]
pub struct Bot {
    random: Random,
    /// The state of the competent strategy, or `None` if the bot plays random moves.
    competent: Option<Competent>,
}

impl Bot {
    /// Returns a bot that takes and guards continents, breaks those of others, goes for objectives
    /// and for whatever opens conditional borders, and hunts weak players for their cards.
    pub fn competent(seed: u64) -> Self {
        Self::competent_with(Random::new(seed))
    }

    pub(crate) fn competent_with(random: Random) -> Self {
        Self { random, competent: Some(Competent::default()) }
    }

    /// Returns a bot that picks uniformly at random among the legal moves.
    pub fn random(seed: u64) -> Self {
        Self { random: Random::new(seed), competent: None }
    }

    /// Plays what is left of the current turn. One bot can play any seats of any games.
    pub fn play_turn(&mut self, game: &mut Game) -> Result<(), Error> {
        let _mode = FloatGuard::enter();
        if let Some(competent) = &mut self.competent {
            return competent.play_turn(game, &mut self.random);
        }
        let seat = game.current();
        while game.phase() != Phase::Over {
            let moves = game.legal_moves();
            let mut step = moves[self.random.below(moves.len())];
            // Fight down to a random army count, since a battle of millions would take millions of
            // moves at one throw each.
            if let Move::Attack { from, rolls, .. } | Move::Bombard { from, rolls, .. } = &mut step
            {
                *rolls = crate::Rolls::DownTo(
                    1 + self.random.below(game.armies()[*from] as usize - 1) as u32,
                );
            }
            game.apply(seat, step)?;
            if matches!(step, Move::Fortify { .. } | Move::EndTurn) {
                break;
            }
        }
        Ok(())
    }
}
