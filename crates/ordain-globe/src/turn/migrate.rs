//! The second step: pops choose a hex, move, and merge with their kin.

use std::ops::Range;

use ordain::Error;

use super::merge::Merges;
use super::{BATCH_ROWS, Other, Rows, Scene, Turn};
use crate::faults::Faults;
use crate::rule::Rule;

/// A pop has up to seven hexes to score.
const POPS_PER_BATCH: usize = BATCH_ROWS / 4;

struct Move {
    row: u32,
    to: u32,
    /// How many people leave as a new pop. None if the pop itself moves.
    share: Option<f64>,
    capdistance: u32,
}

/// Pops, each with a hex that it could go to.
#[derive(Default)]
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
        let decide = |rows, faults: &mut Faults| self.decide(potential, rows, faults);
        let moves = self.clock.share(self.people.len(), POPS_PER_BATCH, faults, decide)?;
        if moves.is_empty() {
            return Ok(());
        }
        self.apply(&moves);
        self.merge(self.kin(), faults)
    }

    fn decide(
        &self,
        potential: &Rule,
        rows: Range<usize>,
        faults: &mut Faults,
    ) -> Result<Vec<Move>, Error> {
        let (model, people) = (self.model, &self.people);
        let (mut options, mut ends) =
            (Options::with_capacity(rows.len() * 7), Vec::with_capacity(rows.len()));
        let voyages = self.clock.random.fork(super::voyage::SALT);
        for row in rows {
            for &hex in model.map.land_beside[people.hex[row] as usize].as_slice() {
                options.push(row as u32, hex, 1);
            }
            if let Some((hex, steps)) = self.voyage(row, &voyages) {
                options.push(row as u32, hex, steps);
            }
            ends.push(options.rows.len());
        }
        let scores = self.evaluate(potential, &options.scene(), None, faults)?;

        let (mut chosen, mut start) = (Options::with_capacity(ends.len()), 0);
        for end in ends {
            let (mut best, mut score, mut hex) = (start, 0.0, 0);
            for (at, &other) in (start..end).zip(&scores[start..]) {
                if other > score || (other == score && options.hexes[at] < hex) {
                    (best, score, hex) = (at, other, options.hexes[at]);
                }
            }
            if score > 0.0 {
                chosen.push(options.rows[best], hex, options.steps[best]);
            }
            start = end;
        }
        let Some(percentage) = &model.migrate_percentage else { return Ok(Vec::new()) };
        let percentages = self.evaluate(percentage, &chosen.scene(), None, faults)?;

        let moves = percentages.iter().enumerate().filter_map(|(at, &percentage)| {
            let (row, to) = (chosen.rows[at] as usize, chosen.hexes[at]);
            let size = people.values[model.size][row];
            (percentage > 0.0 && size > 0.0).then(|| Move {
                row: row as u32,
                to,
                share: (percentage < 100.0).then(|| share(size, percentage)),
                capdistance: model.capdistance.map_or(0, |property| {
                    let at_most = people.values[property][row] as u32 + chosen.steps[at];
                    model.map.grid.distance(people.identity_of(row).capital, to, at_most)
                }),
            })
        });
        Ok(moves.collect())
    }

    fn apply(&mut self, moves: &[Move]) {
        let (model, people) = (self.model, &mut self.people);
        let parents: Vec<_> =
            moves.iter().filter(|it| it.share.is_some()).map(|it| it.row).collect();
        for column in &mut people.values {
            column.extend(super::scene::gather(column, &parents));
        }
        for &Move { row, to, share, capdistance } in moves {
            let (parent, mut mover) = (row as usize, row as usize);
            match share {
                Some(share) => {
                    mover = people.len();
                    people.add(people.identity[parent], to);
                    people.values[model.size][parent] -= share;
                    people.values[model.size][mover] = share;
                }
                None => people.hex[parent] = to,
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
        let people = &self.people;
        let mut merges = Merges::default();
        let mut rows = people.crowded(self.model.map.grid.len());
        for crowd in rows.chunk_by_mut(|&a, &b| people.hex[a as usize] == people.hex[b as usize]) {
            let identity = |&row: &u32| people.identity[row as usize];
            crowd.sort_unstable_by_key(identity);
            for kin in
                crowd.chunk_by_mut(|a, b| identity(a) == identity(b)).filter(|kin| kin.len() > 1)
            {
                self.rank(kin);
                kin[1..].iter().for_each(|&other| merges.push(kin[0], other));
            }
        }
        merges
    }
}

fn share(size: f64, percentage: f64) -> f64 {
    let share = size * percentage / 100.0;
    if share.is_finite() { share } else { size / 100.0 * percentage }
}
