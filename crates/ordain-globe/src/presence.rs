//! Which identities have a pop in each hex.

use crate::people::People;
use crate::rows::pair;

/// The identities stored inline for each hex: as many `u16`s as one SIMD instruction compares.
const PLACES: usize = 8;

/// An identity's mark is its row plus 1. An identity whose mark would not fit below `u16::MAX` gets
/// this value instead, which is never stored in `Presence::marks`.
const UNMARKED: u16 = u16::MAX;

#[derive(Default)]
pub(crate) struct Presence {
    /// For each hex, the marks (row plus 1) of its first identities. 0 is an empty slot.
    marks: Vec<[u16; PLACES]>,
    /// The overflow set: the packed pairs of hex and identity that did not fit in `marks`.
    others: foldhash::HashSet<u64>,
}

impl Presence {
    pub fn new(people: &People, hexes: usize) -> Self {
        let mut presence = Self { marks: vec![[0; PLACES]; hexes], ..Self::default() };
        for (&hex, &identity) in people.hex.iter().zip(&people.identity) {
            let (marks, mark) = (&mut presence.marks[hex as usize], mark(identity));
            if has_place(marks, mark) {
                marks.copy_within(..PLACES - 1, 1);
                marks[0] = mark;
            } else {
                presence.others.insert(pair(hex, identity));
            }
        }
        presence
    }

    /// Returns whether this is still the default value, which has not been computed from any pops.
    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// Returns, for each index `i`, whether `identities[i]` has a pop in `hexes[i]`.
    pub fn flags(&self, hexes: &[u32], identities: &[u32]) -> Vec<bool> {
        let marks = &self.marks[..];
        let is_present = move |(&hex, &identity): (&u32, &u32)| {
            let (marks, mark) = (&marks[hex as usize], mark(identity));
            // Use `|` rather than `||`, because a branch here would be unpredictable.
            let is_marked = marks.iter().fold(false, |found, &other| found | (other == mark));
            is_marked | (!has_place(marks, mark) && self.is_other(hex, identity))
        };
        hexes.iter().zip(identities).map(is_present).collect()
    }

    #[cold]
    fn is_other(&self, hex: u32, identity: u32) -> bool {
        self.others.contains(&pair(hex, identity))
    }
}

#[inline]
fn mark(identity: u32) -> u16 {
    (identity + 1).try_into().unwrap_or(UNMARKED)
}

#[inline]
fn has_place(marks: &[u16; PLACES], mark: u16) -> bool {
    marks[PLACES - 1] == 0 && mark != UNMARKED
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identities_are_found_in_a_full_hex_and_without_a_mark() {
        let high = u32::from(UNMARKED) - 2..u32::from(UNMARKED) + 3;
        let all: Vec<_> = high.chain(0..2 * PLACES as u32).collect();
        for present in (0..all.len()).flat_map(|at| [&all[..at], &all[at..]]) {
            let people = People {
                hex: vec![1; present.len()],
                identity: present.into(),
                ..People::default()
            };
            let presence = Presence::new(&people, 2);
            let expected = all.iter().map(|identity| present.contains(identity));
            assert!(presence.flags(&vec![1; all.len()], &all).into_iter().eq(expected));
            assert!(!presence.flags(&vec![0; all.len()], &all).contains(&true));
        }
    }
}
