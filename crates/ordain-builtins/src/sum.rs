//! The one order in which numbers are added up.
//!
//! The lanes are explicit vectors, as compilers do not reliably find them in loops this short.

use std::ops::Range;

use wide::f64x4;

/// The terms are cut into blocks of this many.
const BLOCK: usize = 1024;

/// Within a block, term `i` goes to lane `i % WIDTH`.
const WIDTH: usize = 4;

/// How many terms are read at a time, which makes no difference to the order.
const STRIDE: usize = 2 * WIDTH;

/// The stride of it that starts at `STRIDE - n` keeps the first `n` terms and zeroes the rest.
static KEEP: [f64; 2 * STRIDE] = {
    let all = f64::from_bits(u64::MAX);
    [all, all, all, all, all, all, all, all, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
};

/// A running sum. A block's total is `(lane 0 + lane 1) + (lane 2 + lane 3)`, and the blocks'
/// totals are added in order. How the terms are handed over makes no difference.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    lanes: [f64; WIDTH],
    closed: f64,
    count: usize,
}

impl Sum {
    /// What a fresh sum gives for a range of a column, but far quicker for a few terms.
    #[inline(always)]
    pub fn of(column: &[f64], rows: Range<usize>) -> f64 {
        let Some((strides, last, keep)) = strides(column, &rows) else {
            return Self::of_many(&column[rows], None);
        };
        let mut lanes = f64x4::ZERO;
        for stride in strides {
            lanes = lanes + half(stride, 0) + half(stride, 1);
        }
        block_total(
            (lanes + (half(last, 0) & half(keep, 0)) + (half(last, 1) & half(keep, 1))).to_array(),
        )
    }

    /// As [`Self::of`], for the products of terms and weights, and for the weights.
    #[inline(always)]
    pub fn weighted(terms: &[f64], weights: &[f64], rows: Range<usize>) -> [f64; 2] {
        let (Some((terms, last_terms, keep)), Some((weights, last_weights, _))) =
            (strides(terms, &rows), strides(weights, &rows))
        else {
            let weights = &weights[rows.clone()];
            return [Self::of_many(&terms[rows], Some(weights)), Self::of_many(weights, None)];
        };
        let (mut products, mut total) = (f64x4::ZERO, f64x4::ZERO);
        for (terms, weights) in terms.iter().zip(weights) {
            products =
                products + half(terms, 0) * half(weights, 0) + half(terms, 1) * half(weights, 1);
            total = total + half(weights, 0) + half(weights, 1);
        }
        for at in 0..2 {
            products += (half(last_terms, at) * half(last_weights, at)) & half(keep, at);
            total += half(last_weights, at) & half(keep, at);
        }
        [block_total(products.to_array()), block_total(total.to_array())]
    }

    #[inline(never)]
    fn of_many(terms: &[f64], weights: Option<&[f64]>) -> f64 {
        let mut sum = Self::default();
        sum.extend(terms, weights);
        sum.total()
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
        let mut at = 0;
        while at < terms.len() {
            let quads = (terms.len() - at).min(BLOCK - self.count % BLOCK) / WIDTH;
            if quads == 0 || !self.count.is_multiple_of(WIDTH) {
                self.push(weights.map_or(terms[at], |weights| terms[at] * weights[at]));
                at += 1;
                continue;
            }
            let quads_of = |column| {
                <[f64]>::as_chunks::<WIDTH>(column).0[..quads]
                    .iter()
                    .map(|&quad| f64x4::from_array(quad))
            };
            let (start, quads_here) = (f64x4::from_array(self.lanes), quads_of(&terms[at..]));
            self.lanes = match weights {
                Some(weights) => quads_here
                    .zip(quads_of(&weights[at..]))
                    .fold(start, |lanes, (terms, weights)| lanes + terms * weights),
                None => quads_here.fold(start, |lanes, terms| lanes + terms),
            }
            .to_array();
            (at, self.count) = (at + quads * WIDTH, self.count + quads * WIDTH);
            self.close_full_block();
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

type Stride = [f64; STRIDE];

/// The whole strides of a range, the next, and the mask that keeps what the range has of that: reading
/// too much is quicker than a second loop. None if the range is more than a block, or ends the column.
#[inline(always)]
fn strides<'a>(
    column: &'a [f64],
    rows: &Range<usize>,
) -> Option<(&'a [Stride], &'a Stride, &'a Stride)> {
    let count = rows.end - rows.start;
    let (last, whole) =
        column.get(rows.start..)?.as_chunks().0.get(..=count / STRIDE)?.split_last()?;
    (count <= BLOCK).then_some((whole, last, KEEP[STRIDE - count % STRIDE..].first_chunk()?))
}

#[inline(always)]
fn half(stride: &Stride, half: usize) -> f64x4 {
    f64x4::from_array(stride.as_chunks().0[half])
}

#[inline(always)]
fn block_total(lanes: [f64; WIDTH]) -> f64 {
    (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])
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
            assert_eq!(Sum::of(&terms, start..end), stated, "from {start} to {end}");
        }
        for cut in [1, 3, 4, 7, 256, 1025, 3000] {
            let mut sum = Sum::default();
            terms.chunks(cut).for_each(|part| sum.extend(part, None));
            assert_eq!(sum.total().to_bits(), stated.to_bits(), "cut every {cut}");
        }
    }
}
