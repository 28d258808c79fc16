//! The second step of a turn: pops choose a hex, move, and merge with pops of their own identity.

use ordain::Error;

use super::Turn;
use super::merge::Merges;
use super::options::{MOST_OPTIONS, Options};
use super::rank::Crowds;
use crate::clock::BATCH_ROWS;
use crate::faults::Faults;
use crate::rows::{gather, pair, select, sift};
use crate::rule::Rule;

/// Chosen by measurement: with fewer pops, the overhead per batch outweighs the better cache use.
const POPS_PER_BATCH: usize = 2 * BATCH_ROWS / MOST_OPTIONS;

/// A pop's decision to migrate. The pop stays unless `percentage` is above 0.
#[derive(Clone, Copy, Default)]
struct Move {
    to: u32,
    capdistance: u32,
    percentage: f64,
}

impl Turn<'_> {
    /// Runs the migration step. Returns the rows of all unabsorbed pops, sorted by hex, or `None`
    /// if no pop moved.
    pub(super) fn migrate(&mut self, faults: &mut Faults) -> Result<Option<Vec<u32>>, Error> {
        let model = self.model;
        // Pops of one identity meet only by moving, so without migration there is nothing to merge.
        let Some(potential) = &model.migrate_potential else { return Ok(None) };
        self.begin(
            [potential].into_iter().chain(&model.migrate_percentage).chain(self.merge_rules()),
        );
        // Process pops in hex order, so that the data of neighbouring hexes stays in the cache.
        let order = self.people.by_hex(model.map.grid.len());
        let mut moves = vec![Move::default(); order.len()];
        self.clock.each(
            order.len(),
            POPS_PER_BATCH,
            faults,
            |rows, faults| self.decide(potential, &order[rows], faults),
            |decided| decided.into_iter().for_each(|(row, it)| moves[row as usize] = it),
        )?;
        let sizes = moves.iter().zip(&self.people.values[model.size]);
        let leavers = select(sizes.map(|(it, &size)| (it.percentage > 0.0) & (size > 0.0)));
        if leavers.is_empty() {
            return Ok(None);
        }
        self.apply(&leavers, &moves);
        self.merge_kin(faults).map(Some)
    }

    fn decide(
        &self,
        potential: &Rule,
        rows: &[u32],
        faults: &mut Faults,
    ) -> Result<Vec<(u32, Move)>, Error> {
        let (model, people) = (self.model, &self.people);
        let options = Options::new(self, rows);
        let scores = self.evaluate(potential, &options.scene(), None, faults)?;
        let Some(percentage) = &model.migrate_percentage else { return Ok(Vec::new()) };
        let chosen = options.choose(&scores);
        let percentages = self.evaluate(percentage, &chosen.scene(), None, faults)?;

        let mut distances = vec![0; percentages.len()];
        if let Some(property) = model.capdistance {
            let before = gather(&people.values[property], &chosen.rows);
            let identities = gather(&people.identity, &chosen.rows);
            for (at, distance) in distances.iter_mut().enumerate() {
                let capital = people.identities[identities[at] as usize].capital;
                let at_most = before[at] as u32 + chosen.steps[at];
                *distance = model.map.grid.distance(capital, chosen.hexes[at], at_most);
            }
        }
        let moves = chosen.hexes.iter().zip(distances).zip(percentages);
        let moves =
            moves.map(|((&to, capdistance), percentage)| Move { to, capdistance, percentage });
        Ok(chosen.rows.iter().copied().zip(moves).collect())
    }

    /// Moves all or part of each pop in `leavers`; `moves` is indexed by row. `leavers` is
    /// ascending, so new pops get their ids in the order of their parents' ids.
    fn apply(&mut self, leavers: &[u32], moves: &[Move]) {
        let (model, people) = (self.model, &mut self.people);
        let mut parents = leavers.to_vec();
        sift(&mut parents, |row| moves[row as usize].percentage < 100.0);
        let mut offspring = people.len();
        people.add_copies(&parents);
        for &parent in leavers {
            let (parent, mut mover) = (parent as usize, parent as usize);
            let Move { to, capdistance, percentage } = moves[parent];
            let sizes = &mut people.values[model.size];
            if percentage < 100.0 {
                (mover, offspring) = (offspring, offspring + 1);
                let share = share(sizes[parent], percentage);
                sizes[parent] -= share;
                sizes[mover] = share;
            }
            if let Some(watch) = self.watch {
                watch.moved(people.id[parent], people.id[mover], to, sizes[mover]);
            }
            people.hex[mover] = to;
            if let Some(property) = model.capdistance {
                people.values[property][mover] = capdistance.into();
            }
        }
    }

    /// Merges the pops that share a hex and an identity. Returns the remaining rows, sorted by hex.
    fn merge_kin(&mut self, faults: &mut Faults) -> Result<Vec<u32>, Error> {
        let people = &self.people;
        let Crowds { rows, behind } = Crowds::new(
            people.by_hex_and_identity(self.model.map.grid.len()),
            |row| pair(people.hex[row], people.identity[row]),
            &people.values[self.model.dominance],
        );
        // Find each pop's leader: the most dominant pop with the same hex and identity.
        let (mut leaders, mut is_leader, mut leader) = (vec![0; rows.len()], true, 0);
        for ((slot, &row), &behind) in leaders.iter_mut().zip(&rows).zip(&behind) {
            leader = std::hint::select_unpredictable(is_leader, row, leader);
            (*slot, is_leader) = (leader, behind == 0);
        }
        let followed = select(behind.iter().map(|&behind| behind > 0));
        let merges = Merges {
            dominants: gather(&leaders, &followed),
            others: gather(&rows[1..], &followed),
        };
        self.merge(&merges, faults)?;
        Ok(gather(&leaders, &select(behind.iter().map(|&behind| behind == 0))))
    }
}

fn share(size: f64, percentage: f64) -> f64 {
    let share = size * percentage / 100.0;
    if share.is_finite() { share } else { size / 100.0 * percentage }
}
