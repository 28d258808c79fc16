//! Floating-point summation in a fixed order, so that every evaluator gets the same bits.

/// The number of terms in a block. Each block is summed separately, and the totals are added in
/// order.
pub const BLOCK: usize = 1024;

/// Within a block, term `i` goes to lane `i % WIDTH`.
const WIDTH: usize = 4;
/// The number of full blocks that `add_blocks` sums in one interleaved loop.
const TOGETHER: usize = 4;

/// A running sum. A block's total is `(lane 0 + lane 1) + (lane 2 + lane 3)`, and the blocks'
/// totals are added in order. The result does not depend on how the terms are split between calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    lanes: [f64; WIDTH],
    closed: f64,
    count: usize,
}

impl Sum {
    /// Returns the sum of the terms, each multiplied by its weight if there are weights.
    #[inline(never)]
    pub fn of(terms: &[f64], weights: Option<&[f64]>) -> f64 {
        let mut sum = Self::default();
        sum.extend(terms, weights);
        sum.total()
    }

    /// Returns the sum of `term(item)` over the items. A short slice takes a fast path that stays
    /// in registers.
    #[inline(always)]
    pub fn of_each<T>(items: &[T], term: impl Fn(&T) -> f64) -> f64 {
        match items.len() {
            2 => Self::of_few::<2, T>(items, term),
            3 => Self::of_few::<3, T>(items, term),
            4 => Self::of_few::<4, T>(items, term),
            5 => Self::of_few::<5, T>(items, term),
            6 => Self::of_few::<6, T>(items, term),
            7 => Self::of_few::<7, T>(items, term),
            8 => Self::of_few::<8, T>(items, term),
            _ => {
                let mut sum = Self::default();
                items.iter().for_each(|item| sum.push(term(item)));
                sum.total()
            }
        }
    }

    /// Sums exactly `N` items. The lanes need not start from 0, which only changes the sign of a zero that `total` then drops.
    #[inline(always)]
    fn of_few<const N: usize, T>(items: &[T], term: impl Fn(&T) -> f64) -> f64 {
        let mut lanes = [-0.0; WIDTH];
        for (at, item) in items[..N].iter().enumerate() {
            lanes[at % WIDTH] += term(item);
        }
        Self { lanes, ..Self::default() }.total()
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
            if self.count.is_multiple_of(BLOCK)
                && let (Some(first_a), Some(first_b)) = (a.first_chunk(), b.first_chunk())
            {
                self.add_blocks(first_a, first_b, &term);
                (a, b) = (&a[TOGETHER * BLOCK..], &b[TOGETHER * BLOCK..]);
                continue;
            }
            let taken = a.len().min(BLOCK - self.count % BLOCK);
            // Rotate the lanes so that the next term goes to index 0.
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

    /// Adds `TOGETHER` full blocks. Each addition depends on the previous one in its lane, so the
    /// blocks are interleaved to hide that latency.
    #[inline(always)]
    fn add_blocks(
        &mut self,
        a: &[f64; TOGETHER * BLOCK],
        b: &[f64; TOGETHER * BLOCK],
        term: impl Fn(f64, f64) -> f64,
    ) {
        let mut blocks = [[0.0; WIDTH]; TOGETHER];
        for step in 0..BLOCK / WIDTH {
            for (block, lanes) in blocks.iter_mut().enumerate() {
                let first = block * BLOCK + step * WIDTH;
                for (at, lane) in lanes.iter_mut().enumerate() {
                    *lane += term(a[first + at], b[first + at]);
                }
            }
        }
        // Without `black_box`, the compiler lays out the lanes to suit these totals, and then
        // shuffles them in every iteration of the loop above.
        for lanes in std::hint::black_box(blocks) {
            self.closed = Self { lanes, ..*self }.total();
        }
        self.count += TOGETHER * BLOCK;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn short_sums_have_the_stated_order() {
        let mixed = [0.1, 0.2, 1e16, 0.7, -1e16, 0.3, 3.0, 1e-9, 0.9, 0.11];
        for terms in [mixed, [-0.0; 10]] {
            for terms in (0..=terms.len()).map(|len| &terms[..len]) {
                assert_eq!(
                    Sum::of_each(terms, |&term| term).to_bits(),
                    Sum::of(terms, None).to_bits()
                );
            }
        }
    }

    #[test]
    fn any_cut_gives_the_stated_order() {
        let terms: Vec<f64> =
            (0..9500).map(|i| random::unit(random::mix(1.0, f64::from(i))) - 0.4).collect();
        let lane = |block: &[f64], lane| block.iter().skip(lane).step_by(4).sum::<f64>();
        let block = |b: &[f64]| (lane(b, 0) + lane(b, 1)) + (lane(b, 2) + lane(b, 3));
        let stated: f64 = terms.chunks(1024).map(block).sum();
        for cut in [1, 3, 4, 7, 256, 1025, 4096, 5200, 9500] {
            let mut sum = Sum::default();
            terms.chunks(cut).for_each(|part| sum.extend(part, None));
            assert_eq!(sum.total().to_bits(), stated.to_bits(), "cut every {cut}");
        }
    }
}
