//! The entries of a game's log.

use ordain_report::plural;
use serde::Serialize;

use super::{Card, Game};

/// Something that happened. [`Game::describe`] puts it into words.
///
/// In every variant, `seat` is the player concerned, and `territory`, `from`, `to` and `continent`
/// are numbers on the map.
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
    /// A killer neutral went back to its stated armies.
    #[non_exhaustive]
    Reset { territory: usize, armies: u32 },
    /// A territory's own bonus changed its armies.
    #[non_exhaustive]
    TerritoryBonus { territory: usize, before: u32, after: u32 },
    /// A continent added to the income.
    #[non_exhaustive]
    ContinentBonus { seat: usize, continent: usize, bonus: i64 },
    /// A player with so many territories got its whole income.
    #[non_exhaustive]
    Income { seat: usize, territories: u32, armies: u32 },
    /// A set of cards added armies to the reserve.
    #[non_exhaustive]
    Traded { seat: usize, cards: [Card; 3], armies: u32 },
    /// Armies were placed, from the reserve or for a traded card.
    #[non_exhaustive]
    Deployed { seat: usize, territory: usize, armies: u32 },
    /// The dice of a single throw, highest first. `Fought` follows.
    #[non_exhaustive]
    Threw { attack: Vec<u8>, defence: Vec<u8> },
    /// An attack or a bombardment `lost` armies of its own, and `killed` defenders.
    #[non_exhaustive]
    Fought { seat: usize, from: usize, to: usize, lost: u32, killed: u32 },
    /// An attack was won, and one army moved in.
    #[non_exhaustive]
    Conquered { seat: usize, territory: usize },
    /// A bombardment was won, and left one neutral army.
    #[non_exhaustive]
    Razed { seat: usize, territory: usize },
    /// Armies advanced or fortified.
    #[non_exhaustive]
    Moved { seat: usize, from: usize, to: usize, armies: u32 },
    /// A player got a card.
    #[non_exhaustive]
    Drew { seat: usize },
    /// A player is out, for failing a requirement or else for having no territory.
    #[non_exhaustive]
    Eliminated { seat: usize, requirement: Option<String> },
    /// A player left the game.
    #[non_exhaustive]
    Resigned { seat: usize },
    /// An eliminator took so many cards from the seat `victim`.
    #[non_exhaustive]
    TookCards { seat: usize, victim: usize, cards: usize },
    /// The game was won, by an objective or else by outlasting the others.
    #[non_exhaustive]
    Won { seat: usize, objective: Option<String> },
    /// The last players were all put out at once.
    #[non_exhaustive]
    Drawn {},
}

impl Game {
    /// An event of this game as a sentence. It holds names as they are, so escape it for display.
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
