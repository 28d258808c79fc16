//! What a simulation found.

use std::collections::BTreeMap;

use ordain::FloatGuard;
use ordain_report::Share;
use serde::Serialize;

use super::Simulation;
use super::tally::{EARLY_ROUND, PERIODS, Record, Tally};
use crate::{Map, Spoils};

/// A rate from fewer games than this is too unsure to go by.
pub const FEWEST_GAMES: u64 = 20;

/// The figures of a [`Simulation`]. It serialises to what `ordain conquest simulate --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The map's title.
    pub title: String,
    /// How many games were played.
    pub games: u32,
    /// How many played in each.
    pub players: usize,
    /// What sets of cards were worth.
    pub spoils: Spoils,
    /// The seed of all games.
    pub seed: u64,
    /// The rounds after which a game was given up.
    pub round_limit: u32,
    /// The wins of each seat, in turn order, out of all games.
    pub seats: Vec<Share>,
    /// The games that reached the round limit.
    pub stalemates: Share,
    /// The games in which the last players were all put out at once.
    pub draws: Share,
    /// The games that were won by holding an objective.
    pub by_objective: Share,
    /// The lengths of the games that ended; none if none did.
    pub rounds: Option<Lengths>,
    /// The games in which the deal gave some player a continent's bonus.
    pub bonus_from_deal: Share,
    /// The games in which the deal left some player short of a requirement, and so out at once.
    pub out_from_deal: Share,
    /// The round after which territories are compared.
    pub early_round: u32,
    /// In the order of the map.
    pub continents: Vec<ContinentFigures>,
    /// In the order of the map.
    pub territories: Vec<TerritoryFigures>,
    #[serde(skip)]
    pub(super) map: Map,
    #[serde(skip)]
    pub(super) endings: BTreeMap<u32, u64>,
    /// For each continent and period.
    #[serde(skip)]
    pub(super) first_holders: Vec<Share>,
}

/// How many rounds games took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lengths {
    /// The average.
    pub mean: f64,
    /// The fewest.
    pub shortest: u32,
    /// A tenth of the games were over after this round.
    pub p10: u32,
    /// Half were.
    pub median: u32,
    /// Nine tenths were.
    pub p90: u32,
    /// The most.
    pub longest: u32,
}

/// How a continent goes with winning.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContinentFigures {
    /// Its name.
    pub name: String,
    /// Its bonus with every component.
    pub bonus: i64,
    /// The games in which the deal gave some player its bonus.
    pub from_deal: Share,
    /// The games in which some player began a turn with it.
    pub held: Share,
    /// The mean round in which that first happened.
    pub first_round: Option<f64>,
    /// How often that first holder won.
    pub first_holder_wins: Share,
}

/// How a territory goes with winning.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TerritoryFigures {
    /// Its name.
    pub name: String,
    /// How often the player who was dealt it won.
    pub dealt_wins: Share,
    /// How often the player who held it after the report's `early_round` won.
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

    /// The territories that someone held after the early round in some game, those whose holders won
    /// most often first. A rate from few games counts as nearer to the average.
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

/// All the trials of several shares together.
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
