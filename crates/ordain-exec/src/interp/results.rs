//! The results that the memo holds for one aggregate, by the values that it reads from outside.

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use ordain_builtins::{Cause, Datum};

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
        match (self.places.get(inputs), &self.overflow) {
            (Some(&place), _) => Some(&self.outcomes[place as usize]),
            (None, Some((latest, outcome))) if latest == inputs => Some(outcome),
            (None, _) => None,
        }
    }

    /// Returns the index in `outcomes` for `inputs`. If they are new, so is the last outcome.
    #[inline]
    pub fn place(&mut self, inputs: Inputs) -> usize {
        match self.places.entry(inputs) {
            Entry::Occupied(place) => *place.get() as usize,
            Entry::Vacant(place) => {
                place.insert(self.outcomes.len() as u32);
                self.outcomes.push(None);
                self.entries += 1;
                self.outcomes.len() - 1
            }
        }
    }

    pub fn reserve(&mut self, results: usize) {
        self.places.reserve(results.saturating_sub(self.places.len()));
    }

    #[inline]
    pub fn insert(&mut self, inputs: Inputs, outcome: Outcome, is_room: bool) {
        const ELEMENTS_PER_ENTRY: u64 = 8;
        if !is_room && !self.places.contains_key(&inputs) {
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
        if self.places.capacity() > (16 * self.places.len() + 64).min(MOST_KEPT) {
            return *self = Self::default();
        }
        self.places.clear();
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
