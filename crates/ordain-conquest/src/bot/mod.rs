//! Players for play-testing.

mod appraisal;
mod competent;

use ordain::{Error, FloatGuard, Random};

use crate::{Game, Move, Phase};
use competent::Competent;

/// Plays turns, through the same moves as any player. It sees no cards but its own, and no dice to come.
#[derive(Clone, Debug)]
pub struct Bot {
    random: Random,
    /// None for a random player.
    competent: Option<Competent>,
}

impl Bot {
    /// A bot that takes and guards continents, breaks those of others, goes for objectives and for
    /// the keys of borders, and hunts weak players for their cards.
    pub fn competent(seed: u64) -> Self {
        Self::competent_with(Random::new(seed))
    }

    pub(crate) fn competent_with(random: Random) -> Self {
        Self { random, competent: Some(Competent::default()) }
    }

    /// A bot that takes each of the legal moves with the same chance.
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
            // A battle of millions would take as many moves.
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
