//! The contents of an index: for each value, the entities that have it.

use std::sync::OnceLock;

use ordain_builtins::Datum;
use smallvec::SmallVec;

use crate::Map;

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
    by_word: Vec<Option<Box<Bucket>>>,
    /// The words below this are in `by_word`.
    most_words: usize,
    by_value: Map<Datum, Bucket>,
}

/// The entities that share one value. They are in canonical order unless `left` or `joined` is set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bucket {
    pub slots: SmallVec<[u32; 4]>,
    /// How many entries of `slots` are stale. They are filtered out on reading.
    pub left: usize,
    pub joined: bool,
    /// The number of changes since the bucket was last sorted as a whole.
    pub shifts: usize,
    /// For an unsorted bucket, the filtered and sorted slots, cached by a read since the last
    /// change.
    pub sifted: OnceLock<Vec<u32>>,
}

impl Bucket {
    #[inline]
    pub fn count(&self) -> usize {
        self.slots.len() - self.left
    }

    #[inline]
    pub fn is_sorted(&self) -> bool {
        self.left == 0 && !self.joined
    }

    /// Returns the slots, if they are in order and are kept so through this many more changes.
    #[inline]
    pub fn sorted_for(&self, changes: usize) -> Option<&[u32]> {
        let (slots, shifts) = match self.sifted.get() {
            Some(slots) => (&slots[..], 0),
            None => (Some(&self.slots[..]).filter(|_| self.is_sorted())?, self.shifts),
        };
        (slots.len() <= MOST_KEPT_SORTED || shifts.saturating_add(changes) <= MOST_SHIFTS)
            .then_some(slots)
    }

    /// Prepares for an insertion or a removal.
    pub fn begin_change(&mut self) {
        self.adopt_sifted();
        self.shifts = self.shifts.saturating_add(1);
    }

    /// Replaces the bucket's slots with the cached `sifted` list, if there is one. Every change
    /// must call this first, or the cache would go stale.
    pub fn adopt_sifted(&mut self) {
        if let Some(slots) = self.sifted.take() {
            *self = Self { slots: slots.into(), ..Self::default() };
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
            Some(place) => self.by_word.get(place)?.as_deref(),
            None => self.by_value.get(key),
        }
    }

    /// Returns the bucket for `key`, which is added if there is none.
    #[inline]
    pub fn entry(&mut self, key: Datum) -> &mut Bucket {
        let Some(place) = self.place(&key) else { return self.by_value.entry(key).or_default() };
        if place >= self.by_word.len() {
            self.by_word.resize_with(place + 1, || None);
        }
        self.by_word[place].get_or_insert_default()
    }

    pub fn drop_if_empty(&mut self, key: &Datum) {
        if self.get(key).is_some_and(|bucket| bucket.slots.is_empty()) {
            match self.place(key) {
                Some(place) => self.by_word[place] = None,
                None => drop(self.by_value.remove(key)),
            }
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &Bucket> {
        self.by_word.iter().flatten().map(|bucket| &**bucket).chain(self.by_value.values())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Bucket> {
        let by_word = self.by_word.iter_mut().flatten().map(|bucket| &mut **bucket);
        by_word.chain(self.by_value.values_mut())
    }
}
