//! Remembers aggregates within one statement, by their outer inputs.

use std::hash::{Hash, Hasher};

use ordain_builtins::{Cause, Datum};

use crate::Map;

/// Past this many entries nothing more is remembered, which bounds the memory.
const MOST_ENTRIES: usize = 1 << 20;

#[derive(Default)]
pub struct Memo(Map<Key, Result<Datum, Cause>>);

/// The address of an aggregate, and its inputs.
#[derive(PartialEq, Eq, Hash)]
pub struct Key(pub usize, pub Vec<Input>);

/// A list counts by its identity, as reading it could cost as much as the aggregate.
pub struct Input(pub Result<Datum, Cause>);

impl Memo {
    pub fn get(&self, key: &Key) -> Option<&Result<Datum, Cause>> {
        self.0.get(key)
    }

    pub fn insert(&mut self, key: Key, result: Result<Datum, Cause>) {
        if self.0.len() < MOST_ENTRIES {
            self.0.insert(key, result);
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        // Clearing takes as long as the table is large, and the next statement may be tiny.
        if self.0.capacity() > 64 {
            *self = Self::default();
        } else if !self.0.is_empty() {
            self.0.clear();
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
