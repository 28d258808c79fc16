//! The third step of a turn: pops of different identities in one hex may merge.

use ordain::Error;
use ordain_report::grouped;

use super::merge::Merges;
use super::rank::Crowds;
use super::{Other, Rows, Scene, Turn};
use crate::clock::BATCH_ROWS;
use crate::faults::Faults;
use crate::rows::{gather, select, sift};
use crate::rule::Rule;

/// The limit on pairs to score in a turn, for each pop that the model allows. Pairs grow with the
/// square of the pops in a hex, so even a few pops could stall a run. At this limit, joining takes
/// about as long as the other steps do at the limit on pops.
const PAIRS_PER_POP: usize = 50;

/// Pairs are scored and resolved in groups of about this many, which bounds memory use.
const WAVE: usize = 64 * BATCH_ROWS;

/// A pop's pairs are written in chunks of this many, because fixed-length copies are faster.
const STRIDE: usize = 4;

/// The result of the pairs resolved so far: which pops are absorbed, and the merges to apply.
struct Outcome {
    is_absorbed: Vec<bool>,
    merges: Merges,
}

impl Turn<'_> {
    /// Scores each pair of pops that share a hex, and merges the pairs that score above 0. `by_hex`
    /// holds the rows of the unabsorbed pops sorted by hex, if migration has already computed them.
    pub(super) fn join(
        &mut self,
        mut by_hex: Option<Vec<u32>>,
        faults: &mut Faults,
    ) -> Result<(), Error> {
        let Some(rule) = &self.model.join else { return Ok(()) };
        // Totals must not count the pops absorbed during migration, so remove those now. If no
        // merge rule reads totals, a single removal after joining is enough.
        if self.merge_rules().any(Rule::reads_tallies) {
            self.remove_absorbed();
            by_hex = None;
        }
        self.begin(self.merge_rules());
        let people = &self.people;
        let by_hex = by_hex.unwrap_or_else(|| people.by_hex(self.model.map.grid.len()));
        let Crowds { mut rows, behind } =
            Crowds::new(by_hex, |row| people.hex[row].into(), &people.values[self.model.dominance]);
        let count: u64 = behind.iter().map(|&behind| u64::from(behind)).sum();
        let most = self.model.pop_limit.saturating_mul(PAIRS_PER_POP);
        if count > most as u64 {
            return Err(self.runaway(format!("has {} pairs of pops to join", grouped(count)), most));
        }
        let mut outcome =
            Outcome { is_absorbed: vec![false; people.len()], merges: Merges::default() };
        // A pop's last chunk may overrun, so pad both pair lists and `rows` by `STRIDE`.
        let room = (count as usize).min(WAVE + rows.len()) + STRIDE;
        let (mut firsts, mut seconds, mut end) = (vec![0; room], vec![0; room], 0);
        rows.extend([0; STRIDE]);
        for first in select(behind.iter().map(|&behind| behind > 0)) {
            let (first, pairs) = (first as usize, behind[first as usize] as usize);
            for at in (0..pairs).step_by(STRIDE) {
                firsts[end + at..][..STRIDE].fill(rows[first]);
                seconds[end + at..][..STRIDE].copy_from_slice(&rows[first + 1 + at..][..STRIDE]);
            }
            end += pairs;
            if end >= WAVE {
                self.settle(rule, &firsts[..end], &seconds[..end], &mut outcome, faults)?;
                end = 0;
            }
        }
        self.settle(rule, &firsts[..end], &seconds[..end], &mut outcome, faults)?;
        self.merge(&outcome.merges, faults)
    }

    fn settle(
        &self,
        rule: &Rule,
        firsts: &[u32],
        seconds: &[u32],
        Outcome { is_absorbed, merges }: &mut Outcome,
        faults: &mut Faults,
    ) -> Result<(), Error> {
        let mut joining = self.clock.share(firsts.len(), BATCH_ROWS, faults, |pairs, faults| {
            let scene = Scene {
                pops: Rows::List(&firsts[pairs.clone()]),
                other: Other::Pops(&seconds[pairs.clone()]),
            };
            let scores = self.evaluate(rule, &scene, None, faults)?;
            let mut willing = select(scores.iter().map(|&score| score > 0.0));
            willing.iter_mut().for_each(|pair| *pair += pairs.start as u32);
            Ok(willing)
        })?;
        sift(&mut joining, |pair| {
            let (first, second) = (firsts[pair as usize] as usize, seconds[pair as usize] as usize);
            let joins = !is_absorbed[first] & !is_absorbed[second];
            is_absorbed[second] |= joins;
            joins
        });
        merges.dominants.extend(gather(firsts, &joining));
        merges.others.extend(gather(seconds, &joining));
        Ok(())
    }
}
