//! What a player can do, and when.

use ordain::{Error, Source};
use serde::{Deserialize, Serialize};

/// One step of a turn. It has a JSON form, such as `{"move": "deploy", "territory": 4, "armies": 3}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "move", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Move {
    /// Trades a set of cards for armies, before the turn's first attack or with five in hand.
    Trade {
        /// Three places in the hand.
        cards: [usize; 3],
    },
    /// Places armies from the reserve.
    Deploy {
        /// One of the player's.
        territory: usize,
        /// How many.
        armies: u32,
    },
    /// Attacks across an open border. On a conquest, one army moves in.
    Attack {
        /// The player's territory.
        from: usize,
        /// Anyone else's, or a neutral one.
        to: usize,
        /// How long to go on.
        rolls: Rolls,
    },
    /// Attacks from afar. A win leaves one neutral army, and nobody moves.
    Bombard {
        /// The player's territory.
        from: usize,
        /// Anyone else's, or a neutral one.
        to: usize,
        /// How long to go on.
        rolls: Rolls,
    },
    /// Sends more armies into the territory that was just conquered.
    Advance {
        /// How many, which may be 0.
        armies: u32,
    },
    /// Moves armies along a chain of open borders between the player's territories, and ends the turn.
    Fortify {
        /// Where at least one army stays.
        from: usize,
        /// Where they arrive.
        to: usize,
        /// How many.
        armies: u32,
    },
    /// Ends the turn without fortifying.
    EndTurn,
}

impl Move {
    /// Reads the JSON form, with an error that can be shown to whoever sent it.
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
    /// One throw, whose dice are logged.
    Once,
    /// Until it is won, or the attacking territory has this many armies or fewer. With 1, it is
    /// fought to the last army.
    DownTo(u32),
}

/// What the current player must or may do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Phase {
    /// Must trade, with five cards or more in hand.
    Trade,
    /// Must deploy the reserve.
    Deploy,
    /// May attack, bombard, fortify or end the turn.
    Attack,
    /// Must say how many armies follow into a conquest.
    Advance,
    /// Nothing: the game has ended.
    Over,
}
