//! Ranks pops by dominance within each crowd: a group of pops that may merge, such as a hex's.

use crate::rows::{select, sift};

/// Crowds of up to this many are ranked by comparing every pair, which needs no branches.
const FEW: u32 = 16;

/// Pops grouped into crowds, with each crowd sorted by descending dominance and then by id.
pub(super) struct Crowds {
    pub rows: Vec<u32>,
    /// For each entry of `rows`, how many pops follow it in its crowd.
    pub behind: Vec<u32>,
}

/// A pop's sort key and position while its crowd is ranked. The lower key comes first.
#[derive(Clone, Copy)]
struct Rank {
    /// The dominance, encoded as an integer that sorts in the opposite order.
    weakness: u64,
    row: u32,
    /// The pop's index in the sorted order, according to the comparisons made so far.
    place: u32,
}

impl Rank {
    #[inline]
    fn new(dominance: f64, row: u32, place: u32) -> Self {
        // Adding 0 makes a negative zero tie with a positive one.
        let bits = (dominance + 0.0).to_bits();
        let weakness = if dominance < 0.0 { bits } else { bits ^ u64::MAX >> 1 };
        Self { weakness, row, place }
    }

    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.weakness) << 64 | u128::from(self.row)
    }
}

impl Crowds {
    /// Ranks the pops within each crowd. `crowd` returns the key of a row's crowd, and rows with
    /// equal keys must be adjacent in `rows`.
    pub fn new(mut rows: Vec<u32>, crowd: impl Fn(usize) -> u64, dominance: &[f64]) -> Self {
        let (mut behind, mut later, mut count) = (vec![0; rows.len()], None, 0);
        for (behind, &row) in behind.iter_mut().zip(&rows).rev() {
            let this = Some(crowd(row as usize));
            count = (count + 1) * u32::from(this == later);
            (*behind, later) = (count, this);
        }
        rank(&mut rows, &behind, dominance);
        Self { rows, behind }
    }
}

/// Sorts each crowd in `rows`. Each pop is compared with the next in its crowd, then with the one
/// after that, and so on. Crowds of more than `FEW` pops fall back to an ordinary sort.
fn rank(rows: &mut [u32], behind: &[u32], dominance: &[f64]) {
    let unranked = |(place, &row)| Rank::new(dominance[row as usize], row, place as u32);
    let mut ranks: Vec<_> = rows.iter().enumerate().map(unranked).collect();
    let (ranks, behind) = (&mut ranks[..], &behind[..rows.len()]);
    let mut firsts = select(behind.iter().map(|&behind| behind > 0));
    for gap in 1..FEW {
        sift(&mut firsts, |first| {
            let (first, second) = (first as usize, (first + gap) as usize);
            let is_overtaken = u32::from(ranks[second].key() < ranks[first].key());
            ranks[first].place += is_overtaken;
            ranks[second].place -= is_overtaken;
            behind[first] > gap
        });
    }
    // `firsts` now holds only the leading indexes of crowds larger than `FEW`. Sort those crowds.
    for first in firsts.chunk_by(|a, b| a + 1 == *b).map(|places| places[0]) {
        let crowd = &mut ranks[first as usize..][..=behind[first as usize] as usize];
        crowd.sort_unstable_by_key(Rank::key);
        crowd.iter_mut().zip(first..).for_each(|(rank, place)| rank.place = place);
    }
    ranks.iter().for_each(|rank| rows[rank.place as usize] = rank.row);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dominance_falls_and_ties_go_to_the_lower_row() {
        let falling =
            [1e300, 2.0, 2.0, 1e-300, -0.0, 0.0, -0.0, -1e-300, -1.0, -2.0, -2.0, -3.0, -1e300];
        let (few, mut random) = (FEW as usize, ordain::Random::new(1));
        for size in [1, 2, few - 1, few, few + 1, few + 2, 5 * few] {
            let dominance = |row| falling[row % size * falling.len() / size];
            let dominance: Vec<_> = (0..3 * size).map(dominance).collect();
            let mut rows: Vec<_> = (0..3 * size as u32).collect();
            rows.chunks_mut(size).for_each(|crowd| random.shuffle(crowd));
            let crowds = Crowds::new(rows, |row| (row / size) as u64, &dominance);
            assert!(crowds.rows.into_iter().eq(0..3 * size as u32));
            assert!(crowds.behind.into_iter().eq((0..size as u32).rev().cycle().take(3 * size)));
        }
    }
}
