//! What a simulation found.

use std::collections::BTreeMap;

use ordain::FloatGuard;
use ordain_report::Share;
use serde::Serialize;

use super::Simulation;
use super::tally::{EARLY_ROUND, PERIODS, Record, Tally};
use crate::{Map, Spoils};

/// The fewest games from which a win rate is considered reliable.
pub const FEWEST_GAMES: u64 = 20;

/// The figures of a [`Simulation`]. It serialises to what `ordain conquest simulate --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The map's title.
    pub title: String,
    /// How many games were played.
    pub games: u32,
    /// The number of players in each game.
    pub players: usize,
    /// What sets of cards were worth.
    pub spoils: Spoils,
    /// The seed from which every game's randomness was derived.
    pub seed: u64,
    /// The number of rounds after which an unfinished game counted as a stalemate.
    pub round_limit: u32,
    /// The wins of each seat, in turn order, out of all games.
    pub seats: Vec<Share>,
    /// The games that reached the round limit.
    pub stalemates: Share,
    /// The games in which all remaining players were eliminated at once.
    pub draws: Share,
    /// The games that were won by holding an objective.
    pub by_objective: Share,
    /// The lengths of the games that ended, or `None` if no game ended.
    pub rounds: Option<Lengths>,
    /// The games in which the deal gave some player a continent's bonus.
    pub bonus_from_deal: Share,
    /// The games in which the deal left some player failing a requirement, and so eliminated at
    /// once.
    pub out_from_deal: Share,
    /// The round at whose end the holders of territories are recorded, for `early_holder_wins`.
    pub early_round: u32,
    /// The figures for each continent, in the order of the map's file.
    pub continents: Vec<ContinentFigures>,
    /// The figures for each territory, in the order of the map's file.
    pub territories: Vec<TerritoryFigures>,
    #[serde(skip)]
    pub(super) map: Map,
    #[serde(skip)]
    pub(super) endings: BTreeMap<u32, u64>,
    /// How often a continent's first holder won, for each continent and each of the `PERIODS` in
    /// which it was first held.
    #[serde(skip)]
    pub(super) first_holders: Vec<Share>,
}

/// How many rounds games took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lengths {
    /// The mean number of rounds.
    pub mean: f64,
    /// The number of rounds in the shortest game.
    pub shortest: u32,
    /// The round by whose end a tenth of the games were over.
    pub p10: u32,
    /// The round by whose end half of the games were over.
    pub median: u32,
    /// The round by whose end nine tenths of the games were over.
    pub p90: u32,
    /// The number of rounds in the longest game.
    pub longest: u32,
}

/// Statistics on how holding a continent correlates with winning.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContinentFigures {
    /// The continent's name.
    pub name: String,
    /// The continent's bonus when all of its components are held.
    pub bonus: i64,
    /// The games in which the deal gave some player the continent's bonus.
    pub from_deal: Share,
    /// The games in which some player began a turn holding the continent.
    pub held: Share,
    /// The mean round in which a player first began a turn holding the continent, or `None` if none
    /// ever did.
    pub first_round: Option<f64>,
    /// How often the first player to begin a turn holding the continent won.
    pub first_holder_wins: Share,
}

/// Statistics on how holding a territory correlates with winning.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TerritoryFigures {
    /// The territory's name.
    pub name: String,
    /// How often the player who was dealt the territory won.
    pub dealt_wins: Share,
    /// How often the player who held the territory after the report's `early_round` won.
    pub early_holder_wins: Share,
}

impl Report {
    pub(super) fn of(simulation: &Simulation, tally: &Tally) -> Self {
        let _mode = FloatGuard::enter();
        let Simulation { ref map, players, games, spoils, seed, round_limit, .. } = *simulation;
        let of_all = |count| Share::new(count, games.into());
        let continent = |(number, name): (usize, &str)| {
            let periods = tally.first_holders[number * PERIODS.len()..].iter().take(PERIODS.len());
            let first = periods.copied().fold(Record::default(), Record::plus);
            ContinentFigures {
                name: name.into(),
                bonus: map.0.model.groups[number].full_bonus(),
                from_deal: of_all(tally.dealt_bonus[number]),
                held: of_all(first.times),
                first_round: (first.times > 0)
                    .then(|| tally.first_rounds[number] as f64 / first.times as f64),
                first_holder_wins: first.share(),
            }
        };
        let territory = |(number, name): (usize, &str)| TerritoryFigures {
            name: name.into(),
            dealt_wins: tally.dealt[number].share(),
            early_holder_wins: tally.held_early[number].share(),
        };
        Self {
            title: map.title().into(),
            games,
            players,
            spoils,
            seed,
            round_limit,
            seats: tally.wins.iter().copied().map(of_all).collect(),
            stalemates: of_all(tally.stalemates),
            draws: of_all(u64::from(games) - tally.stalemates - tally.wins.iter().sum::<u64>()),
            by_objective: of_all(tally.by_objective),
            rounds: Lengths::of(&tally.endings),
            bonus_from_deal: of_all(tally.dealt_any_bonus),
            out_from_deal: of_all(tally.dealt_out),
            early_round: EARLY_ROUND,
            continents: map.continents().enumerate().map(continent).collect(),
            territories: map.territories().enumerate().map(territory).collect(),
            map: map.clone(),
            endings: tally.endings.clone(),
            first_holders: tally.first_holders.iter().map(|record| record.share()).collect(),
        }
    }

    /// Returns the territories by descending `early_holder_wins`, omitting those that nobody ever
    /// held after the early round. For the ranking, a rate from few games is pulled towards the
    /// average.
    pub fn ranked_territories(&self) -> Vec<&TerritoryFigures> {
        let _mode = FloatGuard::enter();
        let mut held: Vec<_> =
            self.territories.iter().filter(|it| it.early_holder_wins.trials() > 0).collect();
        let mean = pooled(held.iter().map(|it| it.early_holder_wins)).rate();
        let merit = |territory: &TerritoryFigures| {
            let (wins, prior) = (territory.early_holder_wins, FEWEST_GAMES as f64);
            (wins.count() as f64 + prior * mean) / (wins.trials() as f64 + prior)
        };
        held.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        held
    }
}

/// Returns one share with the summed counts and trials of `shares`.
pub fn pooled(shares: impl Iterator<Item = Share>) -> Share {
    let add = |a: Share, b: Share| Share::new(a.count() + b.count(), a.trials() + b.trials());
    shares.fold(Share::new(0, 0), add)
}

impl Lengths {
    fn of(endings: &BTreeMap<u32, u64>) -> Option<Self> {
        let games: u64 = endings.values().sum();
        let rounds: u64 = endings.iter().map(|(&round, count)| u64::from(round) * count).sum();
        let after_tenths = |tenths: u64| {
            let mut over = 0;
            let mut is_enough = |count| {
                over += count;
                over * 10 >= games * tenths
            };
            endings.iter().find(|(_, count)| is_enough(**count)).map(|(&round, _)| round)
        };
        Some(Self {
            mean: rounds as f64 / games as f64,
            shortest: after_tenths(0)?,
            p10: after_tenths(1)?,
            median: after_tenths(5)?,
            p90: after_tenths(9)?,
            longest: after_tenths(10)?,
        })
    }
}
