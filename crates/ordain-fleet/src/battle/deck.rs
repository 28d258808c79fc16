//! Incremental shuffling, so that every ship of a fleet can run `shuffle` without the whole line
//! being reordered each time.
//!
//! After a shuffle, the waiting ships are in random order. Those that the battle has not looked at
//! since are *hidden*, and their order is still random. So the next shuffle only has to insert the
//! other ships among them, as the forward Fisher-Yates shuffle does, to make every order equally
//! likely again.

use std::collections::VecDeque;

use ordain::Random;

/// The positions of one line's waiting ships, split by whether they need shuffling again.
#[derive(Default)]
pub struct Deck {
    is_dealt: bool,
    /// The positions, in ascending order, whose ships are in a random order that has not yet
    /// influenced the battle.
    hidden: VecDeque<u32>,
    /// The positions that are not hidden. They are unsorted, and may repeat or hold ships that no
    /// longer wait. Each lies before or after all the hidden positions.
    shown: Vec<u32>,
}

impl Deck {
    pub fn has_hidden(&self) -> bool {
        !self.hidden.is_empty()
    }

    /// Records that the ship at `place` has influenced the battle. The positions before it stop
    /// being hidden too, because a search has passed over them.
    #[inline(always)]
    pub fn reveal(&mut self, place: u32) {
        while let Some(passed) = self.hidden.pop_front_if(|first| *first <= place) {
            self.shown.push(passed);
        }
    }

    /// Records a new waiting ship at `place`, which must be a revealed position or the line's end.
    #[inline]
    pub fn add(&mut self, place: u32) {
        if self.is_dealt {
            self.shown.push(place);
        }
    }

    /// Removes and returns the positions that are not hidden, in ascending order. Before the first
    /// shuffle, these are all `length` positions of the line.
    pub fn take_shown(&mut self, length: u32) -> Vec<u32> {
        if !std::mem::replace(&mut self.is_dealt, true) {
            return (0..length).collect();
        }
        let mut shown = std::mem::take(&mut self.shown);
        shown.sort_unstable();
        shown.dedup();
        shown
    }

    /// Hides each of the ascending `places`, swapping its ship with one at a random hidden
    /// position. Returns the number of positions that are then hidden.
    pub fn deal(
        &mut self,
        places: &[u32],
        random: &mut Random,
        mut swap: impl FnMut(u32, u32),
    ) -> usize {
        let first = self.hidden.front().copied().unwrap_or(u32::MAX);
        let (before, after) = places.split_at(places.partition_point(|&place| place < first));
        for &place in before.iter().rev().chain(after) {
            if place < first {
                self.hidden.push_front(place)
            } else {
                self.hidden.push_back(place)
            }
            if self.hidden.len() > 1 {
                swap(place, self.hidden[random.below(self.hidden.len())]);
            }
        }
        self.hidden.len()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn every_order_is_as_likely_whatever_was_seen_of_the_one_before() {
        let (mut random, mut seen) = (Random::new(1), BTreeMap::new());
        for _ in 0..72_000 {
            let (mut deck, mut line) = (Deck::default(), [0, 1, 2, 3]);
            let mut shuffle = |deck: &mut Deck, line: &mut [u8]| {
                let places = deck.take_shown(line.len() as u32);
                deck.deal(&places, &mut random, |a, b| line.swap(a as usize, b as usize))
            };
            shuffle(&mut deck, &mut line[..3]);
            let leader = line[0];
            deck.reveal(0);
            deck.add(3);
            assert_eq!(shuffle(&mut deck, &mut line), 4);
            *seen.entry((leader, line)).or_insert(0) += 1;
        }
        assert_eq!(seen.len(), 3 * 24);
        assert!(seen.values().all(|count| (870..1130).contains(count)), "{seen:?}");
    }
}
