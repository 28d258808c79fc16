//! A bitset of positions in a line of ships, which finds its next member without a linear scan.

const WORD: usize = u64::BITS as usize;

/// A value below every rank. It is the bound of an empty word, and the floor that matches all
/// ranks.
pub const LOWEST: i32 = i32::MIN;

/// A set of positions in which each member has a rank, and a search can ask for ranks above a
/// floor. Wrecks are ranked by LP, so that `reconst` quickly skips those that it cannot revive.
pub struct Places {
    words: Vec<u64>,
    /// An implicit binary tree with its root at index 1 and a leaf for each of `words`. Each node
    /// is an upper bound on the ranks in its subtree.
    bounds: Vec<i32>,
    /// The index of the first non-empty word, or `usize::MAX` if the set is empty.
    first_word: usize,
}

impl Default for Places {
    fn default() -> Self {
        Self { words: Vec::new(), bounds: Vec::new(), first_word: usize::MAX }
    }
}

impl Places {
    #[inline]
    pub fn first(&self) -> Option<usize> {
        let word = self.words.get(self.first_word)?;
        Some(self.first_word * WORD + word.trailing_zeros() as usize)
    }

    #[inline]
    pub fn insert(&mut self, place: usize, rank: i32) {
        let word = place / WORD;
        if word >= self.words.len() {
            self.grow(word + 1);
        }
        self.words[word] |= 1 << (place % WORD);
        self.first_word = self.first_word.min(word);
        if rank > self.bound(word) {
            self.set_bound(word, rank);
        }
    }

    #[inline]
    pub fn remove(&mut self, place: usize) {
        let word = place / WORD;
        self.words[word] &= !(1 << (place % WORD));
        if self.words[word] == 0 {
            self.vacate(word);
        }
    }

    /// Calls `take` with each of the first `most` members whose rank is above `floor`.
    #[inline]
    pub fn search(
        &mut self,
        mut most: usize,
        floor: i32,
        rank: impl Fn(usize) -> i32,
        mut take: impl FnMut(usize),
    ) {
        let mut next = Some(self.first_word).filter(|&word| most > 0 && word < self.words.len());
        while let Some(word) = next {
            if self.bound(word) > floor {
                let (mut members, mut highest) = (self.words[word], LOWEST);
                while members != 0 {
                    let place = word * WORD + members.trailing_zeros() as usize;
                    members &= members - 1;
                    highest = highest.max(rank(place));
                    if rank(place) > floor {
                        take(place);
                        most -= 1;
                        if most == 0 {
                            return;
                        }
                    }
                }
                // The highest-ranked member may have been removed. Tightening the bound lets later
                // searches skip this word.
                self.set_bound(word, highest);
            }
            next = self.word_after(word, floor);
        }
    }

    #[inline]
    fn bound(&self, word: usize) -> i32 {
        self.bounds[self.words.len() + word]
    }

    #[inline(never)]
    fn vacate(&mut self, word: usize) {
        self.set_bound(word, LOWEST);
        if word == self.first_word {
            self.first_word = self.word_after(word, LOWEST).unwrap_or(usize::MAX);
        }
    }

    #[inline(never)]
    fn set_bound(&mut self, word: usize, mut bound: i32) {
        let mut node = self.words.len() + word;
        while node > 0 && self.bounds[node] != bound {
            self.bounds[node] = bound;
            bound = bound.max(self.bounds[node ^ 1]);
            node /= 2;
        }
    }

    /// Returns the index of the first word after `word` whose bound is above `floor`.
    fn word_after(&self, word: usize, floor: i32) -> Option<usize> {
        let mut node = self.words.len() + word;
        while node > 1 && (node % 2 == 1 || self.bounds[node + 1] <= floor) {
            node /= 2;
        }
        if node == 1 {
            return None;
        }
        node += 1;
        while node < self.words.len() {
            node = 2 * node + usize::from(self.bounds[2 * node] <= floor);
        }
        Some(node - self.words.len())
    }

    #[cold]
    fn grow(&mut self, words: usize) {
        let (before, after) = (self.words.len(), words.next_power_of_two());
        let mut bounds = vec![LOWEST; 2 * after];
        bounds[after..after + before].copy_from_slice(&self.bounds[before..]);
        for node in (1..after).rev() {
            bounds[node] = bounds[2 * node].max(bounds[2 * node + 1]);
        }
        self.words.resize(after, 0);
        self.bounds = bounds;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::btree_map::{BTreeMap, Entry};

    use super::*;

    #[test]
    fn it_finds_what_a_plain_map_finds() {
        for size in [1, 65, 700, 5000] {
            let mut random = ordain::Random::new(size as u64);
            let (mut places, mut ranks) = (Places::default(), BTreeMap::new());
            for _ in 0..20_000 {
                let (place, rank) = (random.below(size), -(random.below(50) as i32));
                let (most, mut found) = (random.below(4), Vec::new());
                let above = ranks.iter().filter(|&(_, &it)| it > rank).map(|(&at, _)| at);
                places.search(most, rank, |at| ranks[&at], |at| found.push(at));
                assert_eq!(found, Vec::from_iter(above.take(most)));
                assert_eq!(places.first(), ranks.keys().next().copied());
                if let Some(found) = found.pop().filter(|_| random.below(3) > 0) {
                    places.remove(found);
                    ranks.remove(&found);
                } else if let Entry::Vacant(vacant) = ranks.entry(place) {
                    places.insert(place, rank);
                    vacant.insert(rank);
                }
            }
        }
    }
}
