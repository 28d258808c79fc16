//! What a report remembers of every turn: the census, and the hexes of each identity.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::{Census, Realm};

/// How many identities count as the greatest.
const GREATEST: usize = 15;

#[derive(Default)]
pub(crate) struct History {
    censuses: Vec<Census>,
    /// The story of each living identity, as any may yet become great, and of the greatest dead.
    stories: BTreeMap<u64, Story>,
}

/// The life of one identity.
pub(crate) struct Story {
    /// The identity as it was first seen.
    pub realm: Realm,
    /// One entry for each time that its number of hexes changed. There is at least one.
    changes: Vec<Change>,
}

#[derive(Clone, Copy)]
pub(crate) struct Change {
    /// An index into the censuses.
    at: u32,
    pub hexes: u32,
    pub people: f64,
}

impl History {
    /// Records a turn, in place of any from that turn on. `realms` must be sorted by id.
    pub fn record(&mut self, census: Census, realms: &[Realm]) {
        let kept = self.censuses.partition_point(|earlier| earlier.turn < census.turn);
        let at = kept as u32;
        if kept < self.censuses.len() {
            self.censuses.truncate(kept);
            self.stories.retain(|_, story| {
                story.changes.retain(|change| change.at < at);
                !story.changes.is_empty()
            });
        }
        self.censuses.push(census);
        for &realm in realms {
            let story =
                self.stories.entry(realm.id).or_insert(Story { realm, changes: Vec::new() });
            story.note(Change { at, hexes: realm.pops as u32, people: realm.size });
        }
        let mut dead = Vec::new();
        for (&id, story) in &mut self.stories {
            if realms.binary_search_by_key(&id, |realm| realm.id).is_err() {
                story.note(Change { at, hexes: 0, people: 0.0 });
                dead.push(id);
            }
        }
        if dead.len() > 2 * GREATEST {
            dead.sort_by_cached_key(|id| Reverse(self.stories[id].peak().hexes));
            for id in &dead[GREATEST..] {
                self.stories.remove(id);
            }
        }
    }

    pub fn censuses(&self) -> &[Census] {
        &self.censuses
    }

    pub fn turn_of(&self, change: Change) -> u64 {
        self.censuses[change.at as usize].turn
    }

    /// Returns the identities that have held the most hexes, largest first.
    pub fn greatest(&self) -> Vec<&Story> {
        let mut stories: Vec<_> = self.stories.values().collect();
        stories.sort_by_cached_key(|story| Reverse(story.peak().hexes));
        stories.truncate(GREATEST);
        stories
    }

    /// Returns an identity's hexes at each census: `None` before it began, and 0 after its end.
    pub fn hexes(&self, story: &Story) -> Vec<Option<f64>> {
        let mut changes = story.changes.iter().peekable();
        let mut hexes = None;
        let at_census = |at: usize| {
            if let Some(change) = changes.next_if(|change| change.at as usize == at) {
                hexes = Some(change.hexes.into());
            }
            hexes
        };
        (0..self.censuses.len()).map(at_census).collect()
    }
}

impl Story {
    fn note(&mut self, change: Change) {
        if self.changes.last().is_none_or(|last| last.hexes != change.hexes) {
            self.changes.push(change);
        }
    }

    /// Returns the first time that the identity held the most hexes.
    pub fn peak(&self) -> Change {
        let greater =
            |peak: Change, &next: &Change| if next.hexes > peak.hexes { next } else { peak };
        self.changes.iter().fold(self.changes[0], greater)
    }

    pub fn hexes_now(&self) -> u32 {
        self.changes.last().map_or(0, |change| change.hexes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(history: &mut History, turn: u64, hexes: impl Iterator<Item = (u64, usize)>) {
        let realm =
            |(id, pops)| Realm { id, capital: 0, founded: 0, parent: None, pops, size: 1.0 };
        let census = Census { turn, size: 0.0, pops: 0, identities: 0, faults: 0 };
        history.record(census, &hexes.map(realm).collect::<Vec<_>>());
    }

    #[test]
    fn a_great_identity_is_followed_while_it_is_among_the_smallest() {
        let mut history = History::default();
        for (turn, hexes) in (0..).zip([None, Some(1), Some(90), Some(2), Some(2), None, None]) {
            // The others are new in each turn, so that hundreds of dead must be forgotten.
            let others = (1..300).map(|other| (1000 * turn + other + 7, 5));
            record(&mut history, turn, hexes.map(|it| (7, it)).into_iter().chain(others));
        }
        let story = history.greatest()[0];
        let expected = [None, Some(1.0), Some(90.0), Some(2.0), Some(2.0), Some(0.0), Some(0.0)];
        assert_eq!(history.hexes(story), expected);
        assert_eq!((history.turn_of(story.peak()), story.hexes_now()), (2, 0));
        assert!(history.stories.len() <= 300 + 2 * GREATEST);
    }

    #[test]
    fn a_turn_that_is_recorded_again_replaces_the_later_ones() {
        let mut history = History::default();
        for (turn, hexes) in [(0, 1), (1, 9), (2, 8), (1, 3)] {
            record(&mut history, turn, [(1, hexes)].into_iter());
        }
        assert_eq!(history.hexes(history.greatest()[0]), [Some(1.0), Some(3.0)]);
    }
}
