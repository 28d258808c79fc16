//! The contents of an index: for each value, the entities that have it.

use std::sync::OnceLock;

use ordain_builtins::{Datum, NONE};
use smallvec::SmallVec;

use crate::Map;
use crate::compact::Moves;

/// The table of words may have this many entries for each entity, and [`FREE_WORDS`] more.
const WORDS_PER_ENTITY: usize = 8;
const FREE_WORDS: usize = 256;
/// A bucket of up to this many entities is kept sorted on every insertion and removal.
const MOST_KEPT_SORTED: usize = 2048;
/// A larger bucket is kept sorted for this many changes, which cost about as much as sorting it once.
const MOST_SHIFTS: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Buckets {
    /// Links and enum members are mostly small integers, which need no hashing.
    by_word: Vec<Bucket>,
    /// The words below this are in `by_word`.
    most_words: usize,
    by_value: Map<Datum, Bucket>,
}

/// The entities that share one value. It is small, so that a table of buckets needs no pointers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bucket {
    pub slots: SmallVec<[u32; 4]>,
    /// Only a large bucket has this. Without it, `slots` has just the entities, in canonical order.
    churn: Option<Box<Churn>>,
}

/// The changes to a bucket since it was last sorted as a whole.
#[derive(Clone, Debug, Default)]
struct Churn {
    /// How many entries of `slots` are stale. They are filtered out on reading.
    left: usize,
    /// Whether an entity has been appended out of order.
    joined: bool,
    shifts: usize,
    /// For an unsorted bucket, the filtered and sorted slots, cached by a read since the last
    /// change.
    sifted: OnceLock<Vec<u32>>,
}

impl Bucket {
    pub fn sorted(slots: Vec<u32>) -> Self {
        Self { slots: slots.into(), churn: None }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.slots.len() - self.stale()
    }

    /// Returns the number of entries in `slots` whose entities have left.
    #[inline]
    pub fn stale(&self) -> usize {
        self.churn.as_ref().map_or(0, |churn| churn.left)
    }

    /// Returns the entities in canonical order. `sift` filters and sorts them, if that is needed.
    #[inline(always)]
    pub fn in_order(&self, sift: impl FnOnce() -> Vec<u32>) -> &[u32] {
        match &self.churn {
            Some(churn) if churn.left > 0 || churn.joined => churn.sifted.get_or_init(sift),
            _ => &self.slots,
        }
    }

    /// Returns the slots, if they are in order and are kept so through this many more changes.
    #[inline]
    pub fn sorted_for(&self, changes: usize) -> Option<&[u32]> {
        let (slots, shifts) = match self.churn.as_deref() {
            None => (&self.slots[..], 0),
            Some(churn) if let Some(sifted) = churn.sifted.get() => (&sifted[..], 0),
            Some(&Churn { left: 0, joined: false, shifts, .. }) => (&self.slots[..], shifts),
            Some(_) => return None,
        };
        (slots.len() <= MOST_KEPT_SORTED || shifts + changes <= MOST_SHIFTS).then_some(slots)
    }

    /// Adds an entity at its `place` among the sorted slots, or at the end if that is not known.
    pub fn insert(&mut self, place: Option<usize>, slot: u32) {
        self.begin_change();
        if place.is_none() {
            self.churn.get_or_insert_default().joined = true;
        }
        self.slots.insert(place.unwrap_or(self.slots.len()), slot);
    }

    /// Removes the entity at `place` among the sorted slots. If that is not known, its entry stays,
    /// and is counted as stale.
    pub fn remove(&mut self, place: Option<usize>) {
        self.begin_change();
        match place {
            Some(place) if place < self.slots.len() => _ = self.slots.remove(place),
            Some(_) => {}
            None => self.churn.get_or_insert_default().left += 1,
        }
    }

    fn begin_change(&mut self) {
        self.adopt_sifted();
        if self.slots.len() > MOST_KEPT_SORTED {
            let shifts = &mut self.churn.get_or_insert_default().shifts;
            *shifts = MOST_SHIFTS.min(*shifts + 1);
        }
    }

    /// Replaces the bucket's slots with the cached `sifted` list, if there is one. Every change
    /// must call this first, or the cache would go stale.
    fn adopt_sifted(&mut self) {
        if let Some(slots) = self.churn.as_mut().and_then(|churn| churn.sifted.take()) {
            *self = Self::sorted(slots);
        }
    }
}

impl Buckets {
    /// Creates the empty index of a kind that has this many entities.
    pub fn new(entities: usize) -> Self {
        let most_words = entities.saturating_mul(WORDS_PER_ENTITY).saturating_add(FREE_WORDS);
        Self { by_word: Vec::new(), most_words, by_value: Map::default() }
    }

    /// Returns the index in `by_word` for a key that belongs there. An empty link comes first.
    #[inline(always)]
    fn place(&self, key: &Datum) -> Option<usize> {
        let Datum::Word(word) = key else { return None };
        Some(word.wrapping_add(1) as usize).filter(|&place| place < self.most_words)
    }

    #[inline(always)]
    pub fn get(&self, key: &Datum) -> Option<&Bucket> {
        match self.place(key) {
            Some(place) => self.by_word.get(place),
            None => self.by_value.get(key),
        }
    }

    /// Returns the bucket for `key`, which is added if there is none.
    #[inline]
    pub fn entry(&mut self, key: Datum) -> &mut Bucket {
        let Some(place) = self.place(&key) else { return self.by_value.entry(key).or_default() };
        if place >= self.by_word.len() {
            self.by_word.resize_with(place + 1, Bucket::default);
        }
        &mut self.by_word[place]
    }

    pub fn drop_if_empty(&mut self, key: &Datum) {
        if self.get(key).is_some_and(|bucket| bucket.slots.is_empty()) {
            match self.place(key) {
                Some(place) => self.by_word[place] = Bucket::default(),
                None => drop(self.by_value.remove(key)),
            }
        }
    }

    /// Moves each bucket of a link to its target's new slot, after a compaction of the targets. Returns
    /// false, and changes nothing, if some bucket is hashed.
    pub fn follow_targets(&mut self, moves: &Moves) -> bool {
        if !self.by_value.is_empty() || moves.order.len() >= self.most_words {
            return false;
        }
        let take = |target: &u32| {
            self.by_word.get_mut(target.wrapping_add(1) as usize).map(std::mem::take)
        };
        self.by_word =
            [NONE].iter().chain(moves.order).map(take).map(Option::unwrap_or_default).collect();
        true
    }

    /// Gives the entities their new slots, after a compaction of their table. Returns false, and leaves
    /// the buckets unusable, if one of them is unsorted.
    pub fn follow(&mut self, moves: &Moves) -> bool {
        let follow = |bucket: &mut Bucket| {
            if bucket.churn.is_some() {
                bucket.adopt_sifted();
            }
            bucket.slots.iter_mut().for_each(|slot| *slot = moves.new_slot(*slot).unwrap_or(NONE));
            bucket.sorted_for(0).is_some()
        };
        self.by_word.iter_mut().all(follow) && self.by_value.values_mut().all(follow)
    }
}
