//! What a player can do, and when.

use ordain::{Error, Source};
use serde::{Deserialize, Serialize};

/// One action in a turn. Its JSON form is like `{"move": "deploy", "territory": 4, "armies": 3}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "move", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Move {
    /// Trades a set of cards for armies, before the turn's first attack or with five in hand.
    Trade {
        /// The indexes of three cards in the player's hand.
        cards: [usize; 3],
    },
    /// Places armies from the reserve.
    Deploy {
        /// The territory that gets the armies, which the player must own.
        territory: usize,
        /// The number of armies to place.
        armies: u32,
    },
    /// Attacks across an open border. On a conquest, one army moves in.
    Attack {
        /// The attacking territory, which the player must own.
        from: usize,
        /// The target, which must be neutral or another player's.
        to: usize,
        /// How long the attack goes on.
        rolls: Rolls,
    },
    /// Attacks from afar. A win leaves one neutral army, and nobody moves.
    Bombard {
        /// The bombarding territory, which the player must own.
        from: usize,
        /// The target, which must be neutral or another player's.
        to: usize,
        /// How long the bombardment goes on.
        rolls: Rolls,
    },
    /// Sends more armies into the territory that was just conquered.
    Advance {
        /// The number of further armies to send, which may be 0.
        armies: u32,
    },
    /// Moves armies along a chain of open borders between the player's territories, and ends the
    /// turn.
    Fortify {
        /// The territory that the armies leave. At least one army must stay on it.
        from: usize,
        /// The territory that the armies move to.
        to: usize,
        /// The number of armies to move.
        armies: u32,
    },
    /// Ends the turn without fortifying.
    EndTurn,
}

impl Move {
    /// Parses a move from JSON. The error is suitable for showing to whoever sent the move.
    pub fn read(source: &Source) -> Result<Self, Error> {
        Ok(serde_json::from_str(source.text())
            .map_err(|error| ordain_kit::bad_json(source, 0, &error))?)
    }
}

/// How long an attack or a bombardment goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rolls {
    /// Throws the dice once, and logs them.
    Once,
    /// Throws until the battle is won, or the attacking territory has at most this many armies.
    /// With 1, the battle is fought to the last army.
    DownTo(u32),
}

/// What the current player must or may do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Phase {
    /// The player holds five or more cards, and must trade a set.
    Trade,
    /// The player must deploy the armies in reserve.
    Deploy,
    /// The player may attack, bombard, fortify or end the turn.
    Attack,
    /// The player must say how many armies advance into the territory that was just conquered.
    Advance,
    /// The game has ended, so no move is legal.
    Over,
}
