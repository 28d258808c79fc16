//! Ranks the pops of each hex by dominance.

use super::Turn;

/// Up to this many are sorted by counting, which has no branches for the processor to guess at.
const FEW: usize = 12;

/// A pop's group, its dominance and its row, packed so that they sort in that order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u128);

impl Rank {
    #[inline]
    fn new(group: u32, dominance: f64, row: u32) -> Self {
        // Adding 0 makes a negative zero tie with a positive one.
        let bits = (dominance + 0.0).to_bits();
        let falling = if dominance < 0.0 { bits } else { bits ^ u64::MAX >> 1 };
        Self(u128::from(group) << 96 | u128::from(falling) << 32 | u128::from(row))
    }

    pub fn group(self) -> u32 {
        (self.0 >> 96) as u32
    }

    pub fn row(self) -> u32 {
        self.0 as u32
    }
}

impl Turn<'_> {
    /// The pops of each hex that has several: by their `group`, by falling dominance and then by id.
    pub(super) fn crowds(&self, group: impl Fn(usize) -> u32) -> Crowds {
        let (people, dominance) = (&self.people, &self.people.values[self.model.dominance]);
        let rank = |row| Rank::new(group(row), dominance[row], row as u32);
        let (unsorted, ends) = people.by_hex(self.model.map.grid.len(), rank);
        let mut crowds = Crowds { ranks: vec![Rank::default(); unsorted.len()], spans: Vec::new() };
        let mut start = 0;
        for end in ends {
            let span = std::mem::replace(&mut start, end as usize)..end as usize;
            if span.len() > 1 {
                sort(&unsorted[span.clone()], &mut crowds.ranks[span.clone()]);
                crowds.spans.push(span);
            }
        }
        crowds
    }
}

pub(super) struct Crowds {
    ranks: Vec<Rank>,
    spans: Vec<std::ops::Range<usize>>,
}

impl Crowds {
    pub fn iter(&self) -> impl Iterator<Item = &[Rank]> {
        self.spans.iter().map(|span| &self.ranks[span.clone()])
    }
}

/// No two ranks are equal, as each has its row.
#[inline]
fn sort(ranks: &[Rank], sorted: &mut [Rank]) {
    if ranks.len() > FEW {
        sorted.copy_from_slice(ranks);
        return sorted.sort_unstable();
    }
    for rank in ranks {
        sorted[ranks.iter().filter(|other| *other < rank).count()] = *rank;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dominance_falls_and_ties_go_to_the_lower_row() {
        let falling =
            [1e300, 2.0, 2.0, 1e-300, -0.0, 0.0, -0.0, -1e-300, -1.0, -2.0, -2.0, -3.0, -1e300];
        for count in [FEW, FEW + 1] {
            let ranks = (0..count).rev().map(|row| Rank::new(7, falling[row], row as u32));
            let mut sorted = vec![Rank::default(); count];
            sort(&ranks.collect::<Vec<_>>(), &mut sorted);
            assert!(sorted.iter().map(|rank| rank.row()).eq(0..count as u32));
        }
    }
}
