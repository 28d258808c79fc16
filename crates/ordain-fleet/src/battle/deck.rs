//! Lets every ship of a fleet `shuffle`, without moving the whole line each time.
//!
//! After a shuffle the waiting ships are in a random order, and those that nothing has looked at
//! since still are. So the next shuffle need only deal the others back among them, as the forward
//! form of Fisher and Yates's method does, and every order is again as likely.

use std::collections::VecDeque;

use ordain::Random;

/// The places of one line's waiting ships.
#[derive(Default)]
pub struct Deck {
    is_dealt: bool,
    /// Rising. Their order is random, and has decided nothing yet.
    hidden: VecDeque<u32>,
    /// The others, in no order, with repeats and with places whose ships no longer wait. Each lies
    /// before all that are hidden, or after them.
    shown: Vec<u32>,
}

impl Deck {
    pub fn has_hidden(&self) -> bool {
        !self.hidden.is_empty()
    }

    /// The ship in this place has played a part. That also tells of those before it, which a search passed.
    #[inline(always)]
    pub fn reveal(&mut self, place: u32) {
        while let Some(passed) = self.hidden.pop_front_if(|first| *first <= place) {
            self.shown.push(passed);
        }
    }

    /// A ship waits in this place, having been revealed there or put at the end of the line.
    #[inline]
    pub fn add(&mut self, place: u32) {
        if self.is_dealt {
            self.shown.push(place);
        }
    }

    /// Takes out the places that are not hidden, in a line of this length. They rise.
    pub fn take_shown(&mut self, length: u32) -> Vec<u32> {
        if !std::mem::replace(&mut self.is_dealt, true) {
            return (0..length).collect();
        }
        let mut shown = std::mem::take(&mut self.shown);
        shown.sort_unstable();
        shown.dedup();
        shown
    }

    /// Hides rising places, each by a swap with a random one. Gives how many are then hidden.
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
