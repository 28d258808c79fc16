//! The entries of a game's log.

use ordain_report::plural;
use serde::Serialize;

use super::{Card, Game};

/// Something that happened in a game. [`Game::describe`] puts it into words.
///
/// In every variant, `seat` is the player concerned, and `territory`, `from`, `to` and `continent`
/// are indexes into the map's territories or continents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Event {
    /// A turn began.
    #[non_exhaustive]
    TurnBegan { seat: usize, round: u32 },
    /// Transforms changed a territory's armies.
    #[non_exhaustive]
    Transformed { territory: usize, before: u32, after: u32 },
    /// A territory that is marked `killer="yes"` turned neutral again on its owner's turn, with the
    /// armies that the map states for it.
    #[non_exhaustive]
    Reset { territory: usize, armies: u32 },
    /// A territory's own bonus changed its armies.
    #[non_exhaustive]
    TerritoryBonus { territory: usize, before: u32, after: u32 },
    /// A continent's bonus was added to a player's income.
    #[non_exhaustive]
    ContinentBonus { seat: usize, continent: usize, bonus: i64 },
    /// A player who owns `territories` territories received a total income of `armies`.
    #[non_exhaustive]
    Income { seat: usize, territories: u32, armies: u32 },
    /// A set of cards added armies to the reserve.
    #[non_exhaustive]
    Traded { seat: usize, cards: [Card; 3], armies: u32 },
    /// Armies were placed, from the reserve or for a traded card.
    #[non_exhaustive]
    Deployed { seat: usize, territory: usize, armies: u32 },
    /// The dice of a single throw, highest first. A `Fought` event follows.
    #[non_exhaustive]
    Threw { attack: Vec<u8>, defence: Vec<u8> },
    /// An attack or a bombardment was fought. The attacker lost `lost` armies, and the defender
    /// `killed`.
    #[non_exhaustive]
    Fought { seat: usize, from: usize, to: usize, lost: u32, killed: u32 },
    /// An attack was won, and one army moved in.
    #[non_exhaustive]
    Conquered { seat: usize, territory: usize },
    /// A bombardment was won, and left one neutral army.
    #[non_exhaustive]
    Razed { seat: usize, territory: usize },
    /// Armies were moved, by an advance after a conquest or by fortifying.
    #[non_exhaustive]
    Moved { seat: usize, from: usize, to: usize, armies: u32 },
    /// A player got a card.
    #[non_exhaustive]
    Drew { seat: usize },
    /// A player was eliminated for failing the named `requirement` or, if that is `None`, for
    /// having no territory.
    #[non_exhaustive]
    Eliminated { seat: usize, requirement: Option<String> },
    /// A player left the game.
    #[non_exhaustive]
    Resigned { seat: usize },
    /// A player took `cards` cards from the seat `victim`, which it had eliminated.
    #[non_exhaustive]
    TookCards { seat: usize, victim: usize, cards: usize },
    /// A player won by holding the named `objective` or, if that is `None`, as the sole survivor.
    #[non_exhaustive]
    Won { seat: usize, objective: Option<String> },
    /// The game ended in a draw, because all remaining players were eliminated at once.
    #[non_exhaustive]
    Drawn {},
}

impl Game {
    /// Returns an event of this game as a sentence. Names in it are unescaped, so escape it for
    /// display.
    pub fn describe(&self, event: &Event) -> String {
        let who = |seat: &usize| self.players().nth(*seat).unwrap_or("?");
        let land = |territory: &usize| self.map().name(*territory).unwrap_or("?");
        let troops = |count: &u32| format!("{count} {}", plural(*count, "army"));
        match event {
            Event::TurnBegan { seat, round } => {
                format!("{} begins a turn in round {round}", who(seat))
            }
            Event::Transformed { territory, before, after } => {
                format!("{} is transformed from {before} to {}", land(territory), troops(after))
            }
            Event::Reset { territory, armies } => {
                format!("{} resets to neutral with {}", land(territory), troops(armies))
            }
            Event::TerritoryBonus { territory, before, after } => {
                format!("{} goes from {before} to {} by its bonus", land(territory), troops(after))
            }
            Event::ContinentBonus { seat, continent, bonus } => {
                let group = self.map().0.model.groups.get(*continent);
                let continent = group.map_or("?", |group| &group.name);
                format!("{} holds {continent}, for {bonus:+}", who(seat))
            }
            Event::Income { seat, territories, armies } => {
                let noun = plural(*territories, "territory");
                format!(
                    "{} has {territories} {noun}, and gets {} in all",
                    who(seat),
                    troops(armies)
                )
            }
            Event::Traded { seat, cards, armies } => {
                let [a, b, c] = cards.each_ref().map(|card| land(&card.territory));
                format!("{} trades {a}, {b} and {c} for {}", who(seat), troops(armies))
            }
            Event::Deployed { seat, territory, armies } => {
                format!("{} deploys {} on {}", who(seat), troops(armies), land(territory))
            }
            Event::Threw { attack, defence } => {
                format!("the dice show {attack:?} against {defence:?}")
            }
            Event::Fought { seat, from, to, lost, killed } => {
                let (from, to) = (land(from), land(to));
                format!(
                    "{} attacks {to} from {from}, losing {lost} and killing {killed}",
                    who(seat)
                )
            }
            Event::Conquered { seat, territory } => {
                format!("{} conquers {}", who(seat), land(territory))
            }
            Event::Razed { seat, territory } => {
                format!("{} bombards {} down to 1 neutral army", who(seat), land(territory))
            }
            Event::Moved { seat, from, to, armies } => {
                format!(
                    "{} moves {} from {} to {}",
                    who(seat),
                    troops(armies),
                    land(from),
                    land(to)
                )
            }
            Event::Drew { seat } => format!("{} draws a card", who(seat)),
            Event::Eliminated { seat, requirement: Some(name) } => {
                format!("{} is out, failing the requirement {name}", who(seat))
            }
            Event::Eliminated { seat, .. } => format!("{} is out, with no territory", who(seat)),
            Event::Resigned { seat } => format!("{} resigns", who(seat)),
            Event::TookCards { seat, victim, cards } => {
                let noun = plural(*cards, "card");
                format!("{} takes {cards} {noun} from {}", who(seat), who(victim))
            }
            Event::Won { seat, objective: Some(name) } => {
                format!("{} wins by holding {name}", who(seat))
            }
            Event::Won { seat, .. } => format!("{} wins as the sole survivor", who(seat)),
            Event::Drawn {} => "every player is out, and nobody wins".into(),
        }
    }
}
