//! The one order in which numbers are added up.

use std::ops::Range;

use crate::lanes::padded;

/// The terms are cut into blocks of this many.
const BLOCK: usize = 1024;

/// Within a block, term `i` goes to lane `i % WIDTH`.
const WIDTH: usize = 4;

/// How many terms are read at a time, which makes no difference to the order.
const STRIDE: usize = 2 * WIDTH;

/// A running sum. A block's total is `(lane 0 + lane 1) + (lane 2 + lane 3)`, and the blocks'
/// totals are added in order. How the terms are handed over makes no difference.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    lanes: [f64; WIDTH],
    closed: f64,
    count: usize,
}

impl Sum {
    /// The totals of `M` sums over a range of `N` columns, where `terms` gives each row's terms.
    /// It is what a fresh sum of each would give, but far quicker for a few terms.
    #[inline(always)]
    pub fn of<const N: usize, const M: usize>(
        columns: [&[f64]; N],
        rows: Range<usize>,
        terms: impl Fn([f64; N]) -> [f64; M],
    ) -> [f64; M] {
        let (mut totals, mut start) = ([0.0; M], rows.start);
        while start < rows.end {
            let end = rows.end.min(start + BLOCK);
            let mut lanes = [[0.0; WIDTH]; M];
            while end - start > STRIDE {
                add_stride(&mut lanes, columns, start, STRIDE, &terms);
                start += STRIDE;
            }
            add_stride(&mut lanes, columns, start, end - start, &terms);
            for (total, lanes) in totals.iter_mut().zip(lanes) {
                *total += block_total(lanes);
            }
            start = end;
        }
        totals
    }

    #[inline]
    pub fn push(&mut self, term: f64) {
        self.lanes[self.count % WIDTH] += term;
        self.count += 1;
        self.close_full_block();
    }

    #[inline(always)]
    pub fn extend(&mut self, terms: &[f64]) {
        self.extend_with(terms, terms, |term, _| term);
    }

    /// Adds `term(a[i], b[i])` for each `i`.
    #[inline(always)]
    pub fn extend_with(&mut self, mut a: &[f64], mut b: &[f64], term: impl Fn(f64, f64) -> f64) {
        while !self.count.is_multiple_of(WIDTH)
            && let ([x, more_a @ ..], [y, more_b @ ..]) = (a, b)
        {
            self.push(term(*x, *y));
            (a, b) = (more_a, more_b);
        }
        while !a.is_empty() {
            let taken = a.len().min(BLOCK - self.count % BLOCK);
            self.lanes = add_to_lanes(self.lanes, &a[..taken], &b[..taken], &term);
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
        self.closed + block_total(self.lanes)
    }

    pub fn count(&self) -> usize {
        self.count
    }
}

#[inline(always)]
fn block_total(lanes: [f64; WIDTH]) -> f64 {
    (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])
}

/// Adds `count` rows, up to a stride. A whole stride is read, and the rest of it replaced by zeros,
/// as a loop of varying length would cost more than the adding.
#[inline(always)]
fn add_stride<const N: usize, const M: usize>(
    lanes: &mut [[f64; WIDTH]; M],
    columns: [&[f64]; N],
    start: usize,
    count: usize,
    terms: &impl Fn([f64; N]) -> [f64; M],
) {
    const KEEP: [u64; 2 * STRIDE] = {
        let (mut keep, mut at) = ([0; 2 * STRIDE], 0);
        while at < STRIDE {
            keep[at] = u64::MAX;
            at += 1;
        }
        keep
    };
    let keep = &KEEP[STRIDE - count.min(STRIDE)..][..STRIDE];
    let mut values = [[0.0; STRIDE]; N];
    for (values, column) in values.iter_mut().zip(columns) {
        *values =
            column[start..].first_chunk().copied().unwrap_or_else(|| padded(&column[start..]));
    }
    for at in 0..STRIDE {
        let mut row = [0.0; N];
        for (value, values) in row.iter_mut().zip(&values) {
            *value = values[at];
        }
        for (lanes, term) in lanes.iter_mut().zip(terms(row)) {
            lanes[at % WIDTH] += f64::from_bits(term.to_bits() & keep[at]);
        }
    }
}

#[inline(always)]
fn add_to_lanes(
    mut lanes: [f64; WIDTH],
    a: &[f64],
    b: &[f64],
    term: &impl Fn(f64, f64) -> f64,
) -> [f64; WIDTH] {
    let ((whole_a, rest_a), (whole_b, rest_b)) = (a.as_chunks::<WIDTH>(), b.as_chunks::<WIDTH>());
    for (a, b) in whole_a.iter().zip(whole_b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + term(a[lane], b[lane]));
    }
    std::array::from_fn(|lane| match (rest_a.get(lane), rest_b.get(lane)) {
        (Some(&a), Some(&b)) => lanes[lane] + term(a, b),
        _ => lanes[lane],
    })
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
        for (start, end) in [(0, 0), (5, 6), (3, 20), (2990, 3000), (7, 1031), (1, 2500)] {
            let stated: f64 = terms[start..end].chunks(1024).map(block).sum();
            assert_eq!(
                Sum::of([&terms], start..end, |terms| terms),
                [stated],
                "from {start} to {end}"
            );
        }
        for cut in [1, 3, 4, 7, 256, 1025, 3000] {
            let mut sum = Sum::default();
            terms.chunks(cut).for_each(|part| sum.extend(part));
            assert_eq!(sum.total().to_bits(), stated.to_bits(), "cut every {cut}");
        }
    }
}
