//! The second step: pops choose a hex, move, and merge with their kin.

use ordain::Error;

use super::merge::Merges;
use super::scene::gather;
use super::{Other, Rows, Scene, Turn};
use crate::clock::BATCH_ROWS;
use crate::faults::Faults;
use crate::rule::Rule;

/// Six neighbours and a voyage.
const MOST_OPTIONS: usize = 7;

/// Measured: fewer lose more to the cost of each batch than they gain in the cache.
const POPS_PER_BATCH: usize = 2 * BATCH_ROWS / MOST_OPTIONS;

#[derive(Clone, Copy)]
struct Move {
    to: u32,
    capdistance: u32,
    percentage: f64,
}

/// Pops, each with a hex that it could go to.
struct Options {
    rows: Vec<u32>,
    hexes: Vec<u32>,
    steps: Vec<u32>,
}

impl Options {
    fn with_capacity(count: usize) -> Self {
        let [rows, hexes, steps] = [(); 3].map(|()| Vec::with_capacity(count));
        Self { rows, hexes, steps }
    }

    #[inline]
    fn push(&mut self, row: u32, hex: u32, steps: u32) {
        self.rows.push(row);
        self.hexes.push(hex);
        self.steps.push(steps);
    }

    fn scene(&self) -> Scene<'_> {
        Scene { pops: Rows::List(&self.rows), other: Other::Hexes(&self.hexes, &self.steps) }
    }
}

impl Turn<'_> {
    pub(super) fn migrate(&mut self, faults: &mut Faults) -> Result<(), Error> {
        let model = self.model;
        // Kin share a hex only by moving.
        let Some(potential) = &model.migrate_potential else { return Ok(()) };
        self.begin(
            [potential].into_iter().chain(&model.migrate_percentage).chain(self.merge_rules()),
        );
        // Pops that are taken hex by hex look at the same few neighbours, which stay in the cache.
        let (order, _) = self.people.by_hex(model.map.grid.len(), |row| row as u32);
        let moves = self.clock.share(order.len(), POPS_PER_BATCH, faults, |rows, faults| {
            self.decide(potential, &order[rows], faults)
        })?;
        if moves.is_empty() {
            return Ok(());
        }
        let mut by_row = vec![None; order.len()];
        moves.into_iter().for_each(|(row, it)| by_row[row as usize] = Some(it));
        self.apply(&by_row);
        self.merge(self.kin(), faults)
    }

    /// The options of these pops, and where those of each end. A pop's neighbours go by rising
    /// index, and its voyage comes last.
    fn options(&self, rows: &[u32]) -> (Options, Vec<usize>) {
        let room = rows.len() * MOST_OPTIONS;
        let mut all = Options { rows: vec![0; room], hexes: vec![0; room], steps: vec![1; room] };
        let (voyages, mut end) = (self.clock.random.fork(super::voyage::SALT), 0);
        let ends = rows.iter().zip(gather(&self.people.hex, rows)).map(|(&row, home)| {
            let land = &self.model.map.land_beside[home as usize];
            // Copies of a fixed length are quicker, and the next pop overwrites what is too much.
            all.rows[end..end + MOST_OPTIONS].fill(row);
            all.hexes[end..end + 6].copy_from_slice(land.padded());
            end += land.as_slice().len();
            if let Some((hex, steps)) = self.voyage(row as usize, home, &voyages) {
                (all.hexes[end], all.steps[end]) = (hex, steps);
                end += 1;
            }
            end
        });
        let ends = ends.collect();
        [&mut all.rows, &mut all.hexes, &mut all.steps].into_iter().for_each(|it| it.truncate(end));
        (all, ends)
    }

    fn decide(
        &self,
        potential: &Rule,
        rows: &[u32],
        faults: &mut Faults,
    ) -> Result<Vec<(u32, Move)>, Error> {
        let (model, people) = (self.model, &self.people);
        let (options, ends) = self.options(rows);
        let scores = self.evaluate(potential, &options.scene(), None, faults)?;

        let (mut chosen, mut start) = (Options::with_capacity(ends.len()), 0);
        for end in ends {
            if let Some(best) = best(&scores[start..end], &options.hexes[start..end]) {
                let at = start + best;
                chosen.push(options.rows[at], options.hexes[at], options.steps[at]);
            }
            start = end;
        }
        let Some(percentage) = &model.migrate_percentage else { return Ok(Vec::new()) };
        let percentages = self.evaluate(percentage, &chosen.scene(), None, faults)?;

        let moves = percentages.iter().enumerate().filter_map(|(at, &percentage)| {
            let (row, to) = (chosen.rows[at] as usize, chosen.hexes[at]);
            (percentage > 0.0 && people.values[model.size][row] > 0.0).then(|| {
                let capdistance = model.capdistance.map_or(0, |property| {
                    let at_most = people.values[property][row] as u32 + chosen.steps[at];
                    model.map.grid.distance(people.identity_of(row).capital, to, at_most)
                });
                (row as u32, Move { to, capdistance, percentage })
            })
        });
        Ok(moves.collect())
    }

    /// There is an entry for each row, so new ids follow the order of the old.
    fn apply(&mut self, moves: &[Option<Move>]) {
        let (model, people) = (self.model, &mut self.people);
        let moves = || (0..).zip(moves).filter_map(|(row, it)| Some((row, (*it)?)));
        let parents = moves().filter(|(_, it)| it.percentage < 100.0).map(|(row, _)| row);
        let parents: Vec<u32> = parents.collect();
        for column in &mut people.values {
            column.extend(gather(column, &parents));
        }
        for (row, Move { to, capdistance, percentage }) in moves() {
            let (parent, mut mover) = (row as usize, row as usize);
            if percentage < 100.0 {
                let share = share(people.values[model.size][parent], percentage);
                mover = people.len();
                people.add(people.identity[parent], to);
                people.values[model.size][parent] -= share;
                people.values[model.size][mover] = share;
            } else {
                people.hex[parent] = to;
            }
            if let Some(property) = model.capdistance {
                people.values[property][mover] = capdistance.into();
            }
            if let Some(watch) = self.watch {
                watch.moved(
                    people.id[parent],
                    people.id[mover],
                    to,
                    people.values[model.size][mover],
                );
            }
        }
    }

    /// The merges of the pops that share a hex and an identity.
    fn kin(&self) -> Merges {
        let mut merges = Merges::default();
        for crowd in self.crowds(|row| self.people.identity[row]).iter() {
            for kin in crowd.chunk_by(|a, b| a.group() == b.group()) {
                kin[1..].iter().for_each(|other| merges.push(kin[0].row(), other.row()));
            }
        }
        merges
    }
}

/// The place of the best score above 0. Of equals, it is that of the lowest hex.
#[inline]
fn best(scores: &[f64], hexes: &[u32]) -> Option<usize> {
    // The bits of positive numbers rise with them, so one comparison of whole numbers settles both.
    let key = |(at, (score, hex)): (usize, (&f64, &u32))| {
        u128::from((score.to_bits() as i64).max(0) as u64) << 64
            | u128::from(!hex) << 32
            | at as u128
    };
    let best = scores.iter().zip(hexes).enumerate().map(key).fold(0, u128::max);
    (best >> 64 > 0).then_some(best as u32 as usize)
}

fn share(size: f64, percentage: f64) -> f64 {
    let share = size * percentage / 100.0;
    if share.is_finite() { share } else { size / 100.0 * percentage }
}
