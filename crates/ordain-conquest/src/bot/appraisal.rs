//! Estimates what each territory is worth to the current player. An ordinary one is worth about 1.

use ordain::Random;

use crate::game::Board;
use crate::model::{Part, Role};
use crate::{Game, Spoils};

/// The bot values an objective like a continent with this bonus.
const OBJECTIVE_BONUS: f32 = 12.0;
/// The bot values a requirement like a continent with this bonus.
const REQUIREMENT_BONUS: f32 = 1.0;

/// The worth of a territory whose loss would eliminate its owner.
const VITAL_WORTH: f32 = 10.0;

/// The worth that a territory or continent gains for each conditional border that holding it opens.
const BORDER_BONUS: f32 = 0.5;
/// The cap on the worth that a territory or continent gains by opening conditional borders.
const MOST_KEY_BONUS: f32 = 2.0;

/// The number of turns of a continent's bonus that the bot counts on when it gains the continent.
const TURNS_GAINED: f32 = 4.0;
/// The number of turns of a continent's bonus that the bot counts when an enemy would lose it.
const TURNS_DENIED: f32 = 1.5;

/// The fraction of a group's appeal that is added to each continent nested in the group.
const INHERITED: f32 = 0.6;
/// The fraction of its best neighbour's gain that is added to a territory, as a step towards it.
const ON_THE_WAY: f32 = 0.3;

/// A territory's worth is raised at random by up to this fraction, so that ties are not always
/// broken in the order of the map's file.
const WHIM: f32 = 0.2;

#[derive(Clone, Debug, Default)]
pub struct Appraisal {
    /// For each territory, the worth of taking it, or of keeping it if the current player owns it.
    pub worth: Vec<f32>,
    /// For each seat, the total of its armies.
    pub strength: Vec<f32>,
    /// For each group, the worth that it adds to each of its components that the player does not
    /// own.
    appeal: Vec<f32>,
    /// For each territory, the part of its worth that comes from holding it.
    gain: Vec<f32>,
}

impl Appraisal {
    pub fn update(&mut self, game: &Game, random: &mut Random) {
        let (board, me) = (&game.board, game.current());
        let (model, index) = (&board.map.0.model, &board.map.0.index);
        refill(&mut self.strength, game.seats.len());
        refill(&mut self.gain, board.armies.len());
        refill(&mut self.worth, board.armies.len());
        for (territory, &armies) in board.armies.iter().enumerate() {
            if let Some(seat) = board.owner(territory) {
                self.strength[seat] += armies as f32;
            }
        }
        self.weigh_groups(game);
        for &territory in &index.producers {
            self.gain[territory] += (model.territories[territory].bonus as f32 * 1.5).max(-0.6);
        }
        for (&key, &borders) in index.conditions.iter().zip(&index.opened) {
            if let Part::Territory(territory) = key {
                self.gain[territory] += key_bonus(borders);
            }
        }
        for continent in index.continents.clone().filter(|&it| board.holds(it, me)) {
            for &(part, factor) in &model.groups[continent].multipliers {
                if let Part::Territory(territory) = part {
                    self.gain[territory] +=
                        bonus(board, continent) * (factor as f32 - 1.0) * TURNS_GAINED;
                }
            }
        }
        for territory in 0..board.armies.len() {
            let owner = board.owner(territory);
            let mut worth = if board.is_vital(territory) { VITAL_WORTH } else { 0.0 };
            for membership in &index.groups_of[territory] {
                if membership.is_blocker {
                    if board.holds(membership.group, me) {
                        self.gain[territory] -= bonus(board, membership.group) * TURNS_GAINED;
                    }
                    continue;
                }
                match owner {
                    Some(seat) if board.holds(membership.group, seat) => {
                        worth += bonus(board, membership.group).max(0.0) * TURNS_DENIED;
                    }
                    _ => {}
                }
                if owner != Some(me) {
                    self.gain[territory] += self.appeal[membership.group];
                }
            }
            self.worth[territory] = worth;
        }
        for territory in (0..board.armies.len()).filter(|&it| board.owner(it) != Some(me)) {
            let beyond =
                index.exits[territory].iter().filter(|exit| board.owner(exit.to) != Some(me));
            let beyond = beyond.fold(0.0, |best, exit| self.gain[exit.to].max(best));
            let own =
                if model.territories[territory].is_killer { -0.3 } else { self.gain[territory] };
            let base = board.owner(territory).map_or(0.6, |seat| 1.0 + self.bounty(game, seat));
            let worth = (self.worth[territory] + base + own + beyond * ON_THE_WAY).max(0.1);
            self.worth[territory] = worth * (1.0 + WHIM * random.unit() as f32);
        }
    }

    /// Computes each group's appeal, which grows with the group's bonus and with how close the
    /// player is to holding it.
    fn weigh_groups(&mut self, game: &Game) {
        let (board, me) = (&game.board, game.current());
        let (model, index) = (&board.map.0.model, &board.map.0.index);
        refill(&mut self.appeal, model.groups.len());
        for &number in &index.outermost_first {
            let group = &model.groups[number];
            let have = board.components_held(number, me);
            let next_level =
                group.levels.iter().map(|it| it.required).filter(|&it| it > have).min();
            let Some(goal) = next_level.or((!board.holds(number, me)).then_some(group.required))
            else {
                continue;
            };
            let (mut mine, mut theirs, mut lacking) = (0.0, 0.0, 0.0);
            for component in &group.components {
                match component.part {
                    Part::Territory(it) if board.owner(it) == Some(me) => {
                        mine += board.armies[it] as f32
                    }
                    Part::Territory(it) => {
                        (theirs, lacking) = (theirs + board.armies[it] as f32, lacking + 1.0)
                    }
                    Part::Continent(_) => {}
                }
            }
            let missing = goal.saturating_sub(have).max(1) as f32;
            let cost = missing * (1.0 + theirs / f32::max(lacking, 1.0));
            let force = mine + game.reserve() as f32;
            let progress = force / (force + cost);
            let inherited = index.parents[number]
                .iter()
                .filter(|it| it.counts())
                .map(|it| self.appeal[it.group])
                .fold(0.0, f32::max);
            self.appeal[number] = bonus(board, number) * TURNS_GAINED * progress * progress
                / missing
                + inherited * INHERITED;
        }
    }

    /// Returns the extra worth of each territory of `seat`: the reward for eliminating that player
    /// and taking its cards, divided among its territories. It is 0 if the current player is too
    /// weak.
    fn bounty(&self, game: &Game, seat: usize) -> f32 {
        let territories = game.board.count(seat) as f32;
        let force = self.strength[game.current()] - game.board.count(game.current()) as f32
            + game.reserve() as f32;
        if force < 1.3 * (self.strength[seat] + territories) {
            return 0.0;
        }
        (4.0 + game.seats[seat].hand.len() as f32 * card_worth(game)) / territories
    }
}

/// Returns the estimated worth of one card, in armies.
pub fn card_worth(game: &Game) -> f32 {
    match game.spoils {
        Spoils::None => 0.0,
        Spoils::Flat => 2.5,
        Spoils::Escalating => 2.0 + game.trades as f32,
    }
}

fn key_bonus(borders: u32) -> f32 {
    (borders as f32 * BORDER_BONUS).min(MOST_KEY_BONUS)
}

fn bonus(board: &Board, number: usize) -> f32 {
    let (group, index) = (&board.map.0.model.groups[number], &board.map.0.index);
    match group.role {
        Role::Objective => OBJECTIVE_BONUS,
        Role::Requirement => REQUIREMENT_BONUS,
        Role::Continent => {
            let key = index.conditions.binary_search(&Part::Continent(number));
            group.full_bonus() as f32 + key.map_or(0.0, |key| key_bonus(index.opened[key]) / 2.0)
        }
    }
}

fn refill(values: &mut Vec<f32>, count: usize) {
    values.clear();
    values.resize(count, 0.0);
}
