//! The results that the memo holds for one aggregate, by the values that it reads from outside.

use std::hash::{Hash, Hasher};

use ordain_builtins::{Cause, Datum, NONE};

use crate::Map;

pub type Outcome = Result<Datum, Cause>;

/// An outcome, or `None` for a fault of the batch evaluator, whose cause has not been looked for.
pub type Remembered = Option<Outcome>;

#[derive(PartialEq, Eq)]
pub enum Inputs {
    /// The bits of a few numbers and words, none of which has faulted.
    Packed([u64; 2]),
    Any(Box<[Input]>),
}

/// One value of a cache key. A list is compared by address, because reading it could cost as much
/// as the aggregate.
pub struct Input(pub Outcome);

#[derive(Default)]
pub struct Results {
    /// The index in `outcomes` for each key.
    places: Map<Inputs, u32>,
    /// The same for the keys that are one small word, or `NONE`. Those are not in `places`.
    by_word: Vec<u32>,
    pub outcomes: Vec<Remembered>,
    /// The latest result that found no room, so that consecutive rows with equal inputs can always
    /// be computed once.
    overflow: Option<(Inputs, Remembered)>,
    /// The size of `outcomes` in entries. A result that is a long list counts as several.
    pub entries: usize,
}

impl Results {
    #[inline]
    pub fn get(&self, inputs: &Inputs) -> Option<&Remembered> {
        let place = match self.small_word(inputs) {
            Some(word) => Some(&self.by_word[word]).filter(|&&place| place != NONE),
            None => self.places.get(inputs),
        };
        match (place, &self.overflow) {
            (Some(&place), _) => Some(&self.outcomes[place as usize]),
            (None, Some((latest, outcome))) if latest == inputs => Some(outcome),
            (None, _) => None,
        }
    }

    /// Returns the index in `outcomes` for `inputs`. If they are new, so is the last outcome.
    #[inline]
    pub fn place(&mut self, inputs: Inputs) -> usize {
        let place = match self.small_word(&inputs) {
            Some(word) => &mut self.by_word[word],
            None => self.places.entry(inputs).or_insert(NONE),
        };
        if *place == NONE {
            *place = self.outcomes.len() as u32;
            self.outcomes.push(None);
            self.entries += 1;
        }
        *place as usize
    }

    #[inline(always)]
    fn small_word(&self, inputs: &Inputs) -> Option<usize> {
        let &Inputs::Packed([word, 0]) = inputs else { return None };
        (word < self.by_word.len() as u64).then_some(word as usize)
    }

    /// Prepares for looking up this many keys. If each is one word, `words` is how many there can be.
    pub fn reserve(&mut self, keys: usize, words: Option<usize>) {
        /// Hashing a key takes as long as filling this many entries of a table.
        const WORDS_PER_KEY: usize = 64;
        /// A growing table hashes its keys again, but most of many keys may be repeats.
        const MOST_RESERVED: usize = 1024;
        match words.filter(|&words| words <= WORDS_PER_KEY * keys) {
            _ if !self.outcomes.is_empty() => {}
            Some(words) => self.by_word = vec![NONE; words],
            None => self.places.reserve(keys.min(MOST_RESERVED)),
        }
    }

    #[inline]
    pub fn insert(&mut self, inputs: Inputs, outcome: Outcome, is_room: bool) {
        const ELEMENTS_PER_ENTRY: u64 = 8;
        if !is_room {
            return self.overflow = Some((inputs, Some(outcome)));
        }
        if let Ok(list @ Datum::List(_)) = &outcome {
            self.entries += (list.size().min(u32::MAX.into()) / ELEMENTS_PER_ENTRY) as usize;
        }
        let place = self.place(inputs);
        self.outcomes[place] = Some(outcome);
    }

    /// Drops all results. The memory is kept, unless clearing it would take far longer than filling
    /// it did.
    pub fn clear(&mut self) {
        const MOST_KEPT: usize = 1 << 12;
        if self.places.capacity() > (16 * self.places.len() + 64).min(MOST_KEPT)
            || self.outcomes.len() > MOST_KEPT
        {
            return *self = Self::default();
        }
        self.places.clear();
        self.by_word = Vec::new();
        self.outcomes.clear();
        (self.overflow, self.entries) = (None, 0);
    }
}

impl Hash for Inputs {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Packed(bits) => bits.iter().for_each(|&half| state.write_u64(half)),
            Self::Any(inputs) => inputs.hash(state),
        }
    }
}

impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Ok(Datum::List(list)), Ok(other)) => std::ptr::eq(list.as_slice(), other.list()),
            (own, other) => own == other,
        }
    }
}

impl Eq for Input {}

impl Hash for Input {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Ok(Datum::List(list)) => list.as_ptr().hash(state),
            Ok(value) => value.hash(state),
            Err(_) => {}
        }
    }
}
