//! The one order in which numbers are added up.

use std::ops::Range;

use crate::Arith;
use crate::lanes::Isa;

/// The terms are cut into blocks of this many.
pub(crate) const BLOCK: usize = 1024;

/// Within a block, term `i` goes to lane `i % WIDTH`.
const WIDTH: usize = 4;

/// A running sum. A block's total is `(lane 0 + lane 1) + (lane 2 + lane 3)`, and the blocks'
/// totals are added in order. How the terms are handed over makes no difference.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    lanes: [f64; WIDTH],
    closed: f64,
    count: usize,
}

impl Sum {
    /// The total of the terms, each times its weight if there are weights.
    #[inline(never)]
    pub fn of(terms: &[f64], weights: Option<&[f64]>) -> f64 {
        let mut sum = Self::default();
        sum.extend(terms, weights);
        sum.total()
    }

    /// The total of each run of terms. The first begins at `start`, and each other where the one
    /// before it ends.
    pub fn of_runs(isa: Isa, terms: &[f64], start: usize, ends: &[u32], totals: &mut [f64]) {
        if let Some(avx2) = isa.avx2() {
            return avx2.sum_runs(terms, start, ends, totals);
        }
        for (total, run) in totals.iter_mut().zip(runs(start, ends)) {
            *total = Self::of(&terms[run], None);
        }
    }

    /// For each run, the total of its terms times their weights, and that of its weights.
    pub fn of_weighted_runs(
        isa: Isa,
        [terms, weights]: [&[f64]; 2],
        start: usize,
        ends: &[u32],
        [totals, total_weights]: [&mut [f64]; 2],
    ) {
        if let Some(avx2) = isa.avx2() {
            return avx2.weigh_runs([terms, weights], start, ends, [totals, total_weights]);
        }
        for (total, run) in totals.iter_mut().zip(runs(start, ends)) {
            *total = Self::of(&terms[run.clone()], Some(&weights[run]));
        }
        Self::of_runs(isa, weights, start, ends, total_weights);
    }

    /// Makes each term by adding, subtracting or multiplying a row's own value and its run's, and
    /// gives the total of each run. It may write past the last term.
    pub fn of_combined_runs(
        isa: Isa,
        op: Arith,
        [own, of_runs]: [&[f64]; 2],
        ends: &[u32],
        [terms, totals]: [&mut [f64]; 2],
    ) {
        if let Some(avx2) = isa.avx2() {
            return avx2.combine_runs(op, [own, of_runs], ends, [terms, totals]);
        }
        for ((total, &value), run) in totals.iter_mut().zip(of_runs).zip(runs(0, ends)) {
            *total = Self::of_combined(op, &own[run.clone()], value, &mut terms[run]);
        }
    }

    #[inline(never)]
    pub(crate) fn of_combined(op: Arith, own: &[f64], value: f64, terms: &mut [f64]) -> f64 {
        terms.iter_mut().zip(own).for_each(|(term, &own)| *term = op.apply(own, value));
        Self::of(terms, None)
    }

    #[inline]
    pub fn push(&mut self, term: f64) {
        self.lanes[self.count % WIDTH] += term;
        self.count += 1;
        self.close_full_block();
    }

    /// Adds the terms, each times its weight if there are weights.
    #[inline]
    pub fn extend(&mut self, terms: &[f64], weights: Option<&[f64]>) {
        match weights {
            Some(weights) => self.extend_with(terms, weights, |term, weight| term * weight),
            None => self.extend_with(terms, terms, |term, _| term),
        }
    }

    #[inline(always)]
    fn extend_with(&mut self, mut a: &[f64], mut b: &[f64], term: impl Fn(f64, f64) -> f64) {
        while !a.is_empty() {
            let taken = a.len().min(BLOCK - self.count % BLOCK);
            // The lanes are turned so that the next term is for the first.
            let turn = self.count % WIDTH;
            let mut lanes: [f64; WIDTH] = std::array::from_fn(|at| self.lanes[(turn + at) % WIDTH]);
            let ((whole_a, rest_a), (whole_b, rest_b)) =
                (a[..taken].as_chunks::<WIDTH>(), b[..taken].as_chunks::<WIDTH>());
            for (a, b) in whole_a.iter().zip(whole_b) {
                lanes = std::array::from_fn(|lane| lanes[lane] + term(a[lane], b[lane]));
            }
            for (at, lane) in lanes.into_iter().enumerate() {
                let last = rest_a.get(at).zip(rest_b.get(at));
                self.lanes[(turn + at) % WIDTH] = last.map_or(lane, |(&a, &b)| lane + term(a, b));
            }
            self.count += taken;
            self.close_full_block();
            (a, b) = (&a[taken..], &b[taken..]);
        }
    }

    #[inline(always)]
    fn close_full_block(&mut self) {
        if self.count.is_multiple_of(BLOCK) {
            (self.closed, self.lanes) = (self.total(), [0.0; WIDTH]);
        }
    }

    #[inline(always)]
    pub fn total(&self) -> f64 {
        self.closed + ((self.lanes[0] + self.lanes[1]) + (self.lanes[2] + self.lanes[3]))
    }

    pub fn count(&self) -> usize {
        self.count
    }
}

fn runs(mut start: usize, ends: &[u32]) -> impl Iterator<Item = Range<usize>> {
    ends.iter().map(move |&end| std::mem::replace(&mut start, end as usize)..end as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn any_cut_gives_the_stated_order() {
        let terms: Vec<f64> =
            (0..3000).map(|i| random::unit(random::mix(1.0, f64::from(i))) - 0.4).collect();
        let lane = |block: &[f64], lane| block.iter().skip(lane).step_by(4).sum::<f64>();
        let block = |b: &[f64]| (lane(b, 0) + lane(b, 1)) + (lane(b, 2) + lane(b, 3));
        let stated: f64 = terms.chunks(1024).map(block).sum();
        let (ends, weights) = ([4, 4, 5, 36, 68, 101, 1125, 2990, 3000], vec![1.0; 3000]);
        let by_runs =
            |start| runs(start, &ends).map(|run| terms[run].chunks(1024).map(block).sum());
        for isa in [Isa::Avx2, Isa::Portable] {
            let (mut totals, mut counts, mut made) = ([0.0; 9], [0.0; 9], vec![0.0; 3000]);
            Sum::of_runs(isa, &terms, 1, &ends, &mut totals);
            assert_eq!(totals[..], by_runs(1).collect::<Vec<f64>>());
            Sum::of_weighted_runs(isa, [&terms, &weights], 2, &ends, [&mut totals, &mut counts]);
            assert_eq!(totals[..], by_runs(2).collect::<Vec<f64>>());
            assert_eq!(counts[..3], [2.0, 0.0, 1.0]);
            Sum::of_combined_runs(
                isa,
                Arith::Mul,
                [&terms, &weights],
                &ends,
                [&mut made, &mut totals],
            );
            assert_eq!(totals[..], by_runs(0).collect::<Vec<f64>>());
            assert_eq!(made, terms);
        }
        for cut in [1, 3, 4, 7, 256, 1025, 3000] {
            let mut sum = Sum::default();
            terms.chunks(cut).for_each(|part| sum.extend(part, None));
            assert_eq!(sum.total().to_bits(), stated.to_bits(), "cut every {cut}");
        }
    }
}
