//! Constant lists as flat tables. Each is flattened once, so that memory does not grow with the product
//! of a list's length and the number of formulas that read it.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use ordain_builtins::Datum;

use crate::Map;

/// The entries of a look-up, each an `f64`'s bits or a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entries(Arc<[u64]>);

/// A list, or a list of lists to any depth.
pub struct Table {
    /// One for each index but the first.
    pub levels: Vec<Level>,
    pub leaves: Entries,
}

/// All the lists at one depth. Their elements, one list after another, make the next depth.
pub struct Level {
    /// The indexes that are valid in the longest list.
    pub indexes: Entries,
    /// The length of each list, unless all are the same.
    pub lengths: Option<Entries>,
    /// Where each list's elements start in the next depth.
    pub starts: Entries,
}

/// The tables by the address of their lists. Holding each list keeps another from taking its address.
#[derive(Default)]
pub struct Tables(Mutex<Map<Address, (Datum, Arc<Table>)>>);

/// The address of a list's elements, and the number of its indexes.
type Address = (usize, usize);

impl Tables {
    /// Returns the table of `list`, whose leaves are `depth` indexes away.
    pub fn of(&self, list: &Datum, depth: usize) -> Arc<Table> {
        let mut tables = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let address = (list.list().as_ptr().addr(), depth);
        if !tables.contains_key(&address) && tables.len().is_power_of_two() {
            // The lists of a host's formulas go when the formulas do.
            tables.retain(|_, (list, _)| !is_last(list));
        }
        let new = || (list.clone(), Table::new(list, depth).into());
        tables.entry(address).or_insert_with(new).1.clone()
    }
}

fn is_last(list: &mut Datum) -> bool {
    if let Datum::List(elements) = list { elements.is_unique() } else { true }
}

impl Table {
    fn new(list: &Datum, depth: usize) -> Self {
        let (mut elements, mut levels) = (Vec::from_iter(list.list()), Vec::new());
        for _ in 1..depth {
            let lengths = elements.iter().map(|list| list.list().len());
            let longest = lengths.clone().max().unwrap_or(0);
            let starts =
                lengths.clone().scan(0, |end, length| Some(std::mem::replace(end, *end + length)));
            let is_ragged = lengths.clone().any(|length| length < longest);
            levels.push(Level {
                indexes: counts(0..longest),
                lengths: is_ragged.then(|| counts(lengths)),
                starts: counts(starts),
            });
            elements = elements.into_iter().flat_map(Datum::list).collect();
        }
        Self { levels, leaves: elements.into_iter().map(bits_of).collect() }
    }
}

fn counts(counts: impl Iterator<Item = usize>) -> Entries {
    counts.map(|count| (count as f64).to_bits()).collect()
}

/// Encodes a number or a word as an entry, or as a program's constant.
pub fn bits_of(value: &Datum) -> u64 {
    if let Datum::Number(number) = value { number.to_bits() } else { value.word().into() }
}

impl FromIterator<u64> for Entries {
    fn from_iter<I: IntoIterator<Item = u64>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl Deref for Entries {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl Hash for Entries {
    /// A long table is hashed by its start, as it is hashed again for every read.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.len(), &self[..self.len().min(16)]).hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(length: u32) -> Datum {
        (0..length).map(Datum::Word).collect()
    }

    #[test]
    fn a_list_is_flattened_once_and_forgotten_after_its_last_reader() {
        let (tables, kept) = (Tables::default(), list(3));
        let first = tables.of(&kept, 1);
        for length in 1..100 {
            assert_eq!(tables.of(&list(length), 1).leaves.len(), length as usize);
        }
        assert!(Arc::ptr_eq(&first, &tables.of(&kept.clone(), 1)));
        assert_eq!(tables.0.lock().unwrap().len(), 2);
    }
}
