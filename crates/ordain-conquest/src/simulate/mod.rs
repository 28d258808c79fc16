//! Play-testing: many whole games between bots.

mod page;
mod report;
mod tally;

use ordain::{Diagnostic, Error, Random, Threads};
use ordain_report::grouped;

pub use report::{ContinentFigures, Lengths, Report, TerritoryFigures};

use crate::game::can_seat;
use crate::{Map, Spoils};
use tally::Tally;

const USUAL_PLAYERS: usize = 4;

const ROUNDS_PER_TERRITORY: u32 = 2;

/// The games that each thread plays between two progress reports have about this many territories
/// in total.
const BATCH_TERRITORIES: usize = 16_000;

/// Plays games between [competent bots](crate::Bot::competent), and reports how they went.
///
/// The report is the same for any number of threads.
///
/// ```
/// use ordain_conquest::{Map, Simulation};
///
/// let map = Map::load("../../examples/conquest/world.xml")?;
/// let report = Simulation::new(&map).players(3).games(50).run()?;
/// let wins: u64 = report.seats.iter().map(|seat| seat.count()).sum();
/// assert_eq!(wins + report.stalemates.count() + report.draws.count(), 50);
/// # Ok::<(), ordain::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Simulation {
    map: Map,
    players: usize,
    games: u32,
    spoils: Spoils,
    seed: u64,
    round_limit: u32,
    threads: usize,
}

impl Simulation {
    /// The default for [`games`](Self::games).
    pub const USUAL_GAMES: u32 = 2000;

    /// The default for [`round_limit`](Self::round_limit) on a map of up to 100 territories. A larger
    /// map has two rounds for each territory.
    pub const USUAL_ROUND_LIMIT: u32 = 200;

    /// The highest round limit.
    pub const MOST_ROUNDS: u32 = 1_000_000;

    /// Creates a simulation with escalating spoils, seed 0 and four players, or fewer if the map
    /// cannot be dealt to four.
    pub fn new(map: &Map) -> Self {
        Self {
            map: map.clone(),
            players: (2..=USUAL_PLAYERS).rfind(|&seats| can_seat(map, seats).is_ok()).unwrap_or(2),
            games: Self::USUAL_GAMES,
            spoils: Spoils::default(),
            seed: 0,
            round_limit: (ROUNDS_PER_TERRITORY * map.territories().len() as u32)
                .clamp(Self::USUAL_ROUND_LIMIT, Self::MOST_ROUNDS),
            threads: 0,
        }
    }

    /// Sets the number of players in each game.
    pub fn players(mut self, players: usize) -> Self {
        self.players = players;
        self
    }

    /// Sets the number of games to play.
    pub fn games(mut self, games: u32) -> Self {
        self.games = games;
        self
    }

    /// Sets what sets of cards are worth.
    pub fn spoils(mut self, spoils: Spoils) -> Self {
        self.spoils = spoils;
        self
    }

    /// Sets the seed from which every game's randomness is derived.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets the number of rounds after which an unfinished game counts as a stalemate. By default
    /// it is twice the number of territories, and at least 200.
    pub fn round_limit(mut self, rounds: u32) -> Self {
        self.round_limit = rounds;
        self
    }

    /// Sets the number of threads that play the games. The default, 0, uses the current rayon pool,
    /// and 1 uses only the calling thread.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Plays the games. Returns an error if the map cannot be dealt to the chosen number of
    /// players.
    pub fn run(&self) -> Result<Report, Error> {
        self.run_with(|_| {})
    }

    /// Like [`run`](Self::run), but periodically calls `progress` with the number of games played.
    pub fn run_with(&self, mut progress: impl FnMut(u64)) -> Result<Report, Error> {
        can_seat(&self.map, self.players)?;
        if self.games == 0 || !(1..=Self::MOST_ROUNDS).contains(&self.round_limit) {
            let most = grouped(Self::MOST_ROUNDS);
            let message = format!("a simulation needs a game or more, and from 1 to {most} rounds");
            return Err(Diagnostic::error("bad-number", message).into());
        }
        let (threads, random) = (Threads::new(self.threads), Random::new(self.seed));
        let batch = (BATCH_TERRITORIES / self.map.territories().len()).max(4) * threads.count();
        let play = |game, tally: &mut Tally| tally.play(self, &random.fork(game));
        let (mut total, games) = (Tally::new(self), u64::from(self.games));
        for first in (0..games).step_by(batch) {
            let end = games.min(first + batch as u64);
            total.add(threads.sum(first..end, || Tally::new(self), play, Tally::add)?);
            progress(end);
        }
        Ok(Report::of(self, &total))
    }
}
