//! The pops and identities as columns.

use crate::model::Parts;
use crate::rows::{counts, gather, select, sorted_by};

/// All pops, stored as columns, and their identities. Both are sorted by id.
#[derive(Clone, Default)]
pub(crate) struct People {
    pub id: Vec<u32>,
    /// For each pop, the index of its identity in `identities`.
    pub identity: Vec<u32>,
    pub hex: Vec<u32>,
    /// A column for each property.
    pub values: Vec<Vec<f64>>,
    pub next_id: u64,
    pub identities: Vec<Identity>,
    pub next_identity: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Identity {
    pub id: u32,
    pub capital: u32,
    /// The turn in which the identity was founded. `parent` is the id of the identity that it split
    /// from. Both are 0 for one of the model's starts.
    pub founded: u64,
    pub parent: u32,
}

impl People {
    /// Creates the initial pops: one for each of the model's starts, each with its own identity.
    pub fn first(model: &Parts) -> Self {
        let values = model.pop.iter().map(|property| vec![property.default; model.starts.len()]);
        let mut people =
            Self { values: values.collect(), next_id: 1, next_identity: 1, ..Self::default() };
        for (row, start) in model.starts.iter().enumerate() {
            let identity = people.found(start.hex, 0, 0);
            people.identity.push(identity);
            people.hex.push(start.hex);
            start.values.iter().for_each(|&(property, value)| people.values[property][row] = value);
        }
        people.add_ids(model.starts.len());
        people
    }

    pub fn len(&self) -> usize {
        self.id.len()
    }

    pub fn row_of(&self, id: u64) -> Option<usize> {
        self.id.binary_search(&id.try_into().ok()?).ok()
    }

    pub fn identity_of(&self, row: usize) -> &Identity {
        &self.identities[self.identity[row] as usize]
    }

    /// Returns the id of each pop's identity.
    pub fn identity_column(&self) -> Vec<f64> {
        (0..self.len()).map(|row| self.identity_of(row).id.into()).collect()
    }

    /// Appends a copy of each pop in `rows`, with a new id.
    pub fn add_copies(&mut self, rows: &[u32]) {
        self.add_ids(rows.len());
        self.identity.extend(gather(&self.identity, rows));
        self.hex.extend(gather(&self.hex, rows));
        self.values.iter_mut().for_each(|column| column.extend(gather(column, rows)));
    }

    /// Appends `count` new ids. Wrapping is harmless, because storing the turn's result fails if an
    /// id exceeds 32 bits.
    fn add_ids(&mut self, count: usize) {
        let first = self.next_id as u32;
        self.id.extend((0..count as u32).map(|at| first.wrapping_add(at)));
        self.next_id += count as u64;
    }

    /// Founds a new identity, and returns its index in `identities`.
    pub fn found(&mut self, capital: u32, founded: u64, parent: u32) -> u32 {
        self.identities.push(Identity { id: self.next_identity as u32, capital, founded, parent });
        self.next_identity += 1;
        self.identities.len() as u32 - 1
    }

    /// Removes each pop whose entry in `keep` is false.
    pub fn retain(&mut self, keep: &[bool]) {
        fn close_gaps<T: Copy>(column: &mut Vec<T>, first: usize, kept: &[u32]) {
            let rest = &mut column[first..];
            for (to, &from) in (0..rest.len()).zip(kept) {
                rest[to] = rest[from as usize];
            }
            column.truncate(first + kept.len());
        }
        let Some(first) = keep.iter().position(|keep| !keep) else { return };
        let kept = select(keep[first..].iter().copied());
        for column in [&mut self.id, &mut self.identity, &mut self.hex] {
            close_gaps(column, first, &kept);
        }
        self.values.iter_mut().for_each(|column| close_gaps(column, first, &kept));
    }

    /// Removes each identity that has no pops.
    pub fn drop_empty_identities(&mut self) {
        let mut has_pops = vec![false; self.identities.len()];
        self.identity.iter().for_each(|&identity| has_pops[identity as usize] = true);
        if has_pops.contains(&false) {
            let kept = select(has_pops.into_iter());
            let mut new_rows = vec![0; self.identities.len()];
            (0..).zip(&kept).for_each(|(new, &old)| new_rows[old as usize] = new);
            self.identity.iter_mut().for_each(|row| *row = new_rows[*row as usize]);
            self.identities = gather(&self.identities, &kept);
        }
    }

    /// Returns how many pops each identity has.
    pub fn members(&self) -> Vec<u32> {
        counts(&self.identity, self.identities.len())
    }

    /// Returns the pops' row indexes, sorted by hex and then by id. `hexes` is the map's hex count.
    pub fn by_hex(&self, hexes: usize) -> Vec<u32> {
        sorted_by(&self.hex, hexes, 0..self.len() as u32)
    }

    /// Returns the pops' row indexes, sorted by hex, then by identity and then by id.
    pub fn by_hex_and_identity(&self, hexes: usize) -> Vec<u32> {
        let by_identity = sorted_by(&self.identity, self.identities.len(), 0..self.len() as u32);
        sorted_by(&self.hex, hexes, by_identity.into_iter())
    }
}
