//! Plays one game, and counts what happened in it.

use std::collections::BTreeMap;

use ordain::{Error, Random};
use ordain_report::Share;

use super::Simulation;
use crate::{Bot, Game, Phase};

/// Territories are compared by who holds them after this round. By then players have chosen where
/// to concentrate, but few are so far ahead that they hold everything.
pub const EARLY_ROUND: u32 = 3;

/// The histogram buckets for the round in which a continent is first held. Each entry is the last
/// round of its bucket.
pub const PERIODS: [u32; 8] = [1, 2, 3, 4, 6, 9, 14, u32::MAX];

/// How often something happened to a player, and how often that player went on to win.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub times: u64,
    pub wins: u64,
}

#[derive(Clone, Default)]
pub struct Tally {
    pub wins: Vec<u64>,
    pub by_objective: u64,
    pub stalemates: u64,
    /// For each round, the number of games that ended in it.
    pub endings: BTreeMap<u32, u64>,
    /// The number of games in which the deal left some player failing a requirement.
    pub dealt_out: u64,
    /// The number of games in which the deal gave some player a continent's bonus.
    pub dealt_any_bonus: u64,
    /// For each continent, the number of games in which the deal gave some player its bonus.
    pub dealt_bonus: Vec<u64>,
    /// For each continent and each of the `PERIODS`, how often a player first began a turn holding
    /// the continent in that period, and how often that player won.
    pub first_holders: Vec<Record>,
    /// For each continent, the sum over all games of the round in which it was first held.
    pub first_rounds: Vec<u64>,
    /// For each territory, how often it was dealt to a player, and how often that player won.
    pub dealt: Vec<Record>,
    pub held_early: Vec<Record>,
}

impl Record {
    fn add(&mut self, has_won: bool) {
        *self = self.plus(Self { times: 1, wins: has_won.into() });
    }

    pub fn plus(self, other: Self) -> Self {
        Self { times: self.times + other.times, wins: self.wins + other.wins }
    }

    pub fn share(self) -> Share {
        Share::new(self.wins, self.times)
    }
}

impl Tally {
    pub fn new(simulation: &Simulation) -> Self {
        let (territories, continents) =
            (simulation.map.territories().len(), simulation.map.continents().len());
        Self {
            wins: vec![0; simulation.players],
            dealt_bonus: vec![0; continents],
            first_holders: vec![Record::default(); continents * PERIODS.len()],
            first_rounds: vec![0; continents],
            dealt: vec![Record::default(); territories],
            held_early: vec![Record::default(); territories],
            ..Self::default()
        }
    }

    pub fn play(&mut self, simulation: &Simulation, random: &Random) -> Result<(), Error> {
        let builder =
            Game::builder(&simulation.map).spoils(simulation.spoils).random(random.fork(0));
        let names = (1..=simulation.players).map(|seat| seat.to_string());
        let mut game = builder.without_log().deal_only(names.collect())?;
        let owners = |game: &Game| {
            (0..game.armies().len()).map(|it| game.board.owner(it)).collect::<Vec<_>>()
        };
        let (dealt, mut early) = (owners(&game), Vec::new());
        self.count_dealt_bonuses(&game);
        let is_short = |seat| game.board.failed_requirement(seat).is_some();
        self.dealt_out += u64::from((0..simulation.players).any(is_short));
        game.begin_next_turn()?;

        let (mut bot, mut firsts) =
            (Bot::competent_with(random.fork(1)), vec![None; self.first_rounds.len()]);
        while game.phase() != Phase::Over && game.round() <= simulation.round_limit {
            for (continent, first) in firsts.iter_mut().enumerate() {
                if first.is_none() && game.board.holds(continent, game.current()) {
                    *first = Some((game.current(), game.round()));
                }
            }
            let round = game.round();
            bot.play_turn(&mut game)?;
            if round == EARLY_ROUND && game.round() > round {
                early = owners(&game);
            }
        }

        let ending = game.ending().filter(|_| game.round() <= simulation.round_limit);
        let winner = ending.and_then(|ending| ending.winner);
        match ending {
            Some(_) => *self.endings.entry(game.round()).or_default() += 1,
            None => self.stalemates += 1,
        }
        self.by_objective += u64::from(ending.is_some_and(|ending| ending.is_by_objective));
        winner.into_iter().for_each(|seat| self.wins[seat] += 1);
        for (records, owners) in [(&mut self.dealt, dealt), (&mut self.held_early, early)] {
            let owned = records.iter_mut().zip(owners).filter(|(_, owner)| owner.is_some());
            owned.for_each(|(record, owner)| record.add(owner == winner));
        }
        for (continent, first) in firsts.into_iter().enumerate() {
            let Some((seat, round)) = first else { continue };
            let period = PERIODS.partition_point(|&last| last < round);
            self.first_holders[continent * PERIODS.len() + period].add(Some(seat) == winner);
            self.first_rounds[continent] += u64::from(round);
        }
        Ok(())
    }

    fn count_dealt_bonuses(&mut self, game: &Game) {
        let mut any = false;
        for (continent, count) in self.dealt_bonus.iter_mut().enumerate() {
            let is_dealt =
                (0..game.players().len()).any(|seat| game.board.bonus(continent, seat) > 0);
            *count += u64::from(is_dealt);
            any |= is_dealt;
        }
        self.dealt_any_bonus += u64::from(any);
    }

    pub fn add(&mut self, other: Self) {
        fn merge<T: Copy>(into: &mut [T], from: &[T], plus: impl Fn(T, T) -> T) {
            into.iter_mut().zip(from).for_each(|(a, &b)| *a = plus(*a, b));
        }
        merge(&mut self.wins, &other.wins, u64::saturating_add);
        merge(&mut self.dealt_bonus, &other.dealt_bonus, u64::saturating_add);
        merge(&mut self.first_rounds, &other.first_rounds, u64::saturating_add);
        merge(&mut self.first_holders, &other.first_holders, Record::plus);
        merge(&mut self.dealt, &other.dealt, Record::plus);
        merge(&mut self.held_early, &other.held_early, Record::plus);
        for (round, games) in other.endings {
            *self.endings.entry(round).or_default() += games;
        }
        self.by_objective += other.by_objective;
        self.stalemates += other.stalemates;
        self.dealt_out += other.dealt_out;
        self.dealt_any_bonus += other.dealt_any_bonus;
    }
}
