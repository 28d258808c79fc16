//! Runs just the beginning of a turn on a state, without a whole game.

use ordain::{Error, FloatGuard};
use serde::Serialize;

use super::Game;
use crate::State;

/// The result of beginning a turn. It serialises to the output of
/// `ordain conquest begin-turn --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TurnStart {
    /// The resulting state. The round and the current player are unchanged, and the income is not
    /// yet deployed.
    pub state: State,
    /// What happened, in sentences. They contain unescaped names from the map, so escape them for
    /// display.
    pub log: Vec<String>,
    /// The armies that the player has to deploy.
    pub income: u32,
    /// The name of the winner, if there is one.
    pub winner: Option<String>,
    /// The names of the eliminated players, in turn order.
    pub eliminated: Vec<String>,
    /// Each of the current player's territories, paired with the territories that its open borders
    /// lead to.
    #[serde(serialize_with = "crate::json::as_object")]
    pub attacks: Vec<(String, Vec<String>)>,
}

impl State {
    /// Runs the transforms and all else that precedes the current player's first move.
    pub fn begin_turn(&self, seed: u64) -> Result<TurnStart, Error> {
        let _mode = FloatGuard::enter();
        let mut game = Game::builder(&self.map).seed(seed).game_at(self)?;
        game.begin_turn()?;
        let name = |territory: usize| self.map.0.model.territories[territory].name.clone();
        let attacks = |from| (name(from), game.open_borders(from).into_iter().map(name).collect());
        let out = game.seats.iter().filter(|seat| seat.is_out);
        Ok(TurnStart {
            state: game.state(),
            log: game.log().iter().map(|event| game.describe(event)).collect(),
            income: game.reserve(),
            winner: game.winner().map(|seat| self.players[seat].clone()),
            eliminated: out.map(|seat| seat.name.clone()).collect(),
            attacks: game.board.owned_by(game.current()).map(attacks).collect(),
        })
    }
}
