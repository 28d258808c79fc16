//! The pops and identities as columns, while a turn works on them.

use crate::model::Parts;

/// Rows are in the order of their ids.
#[derive(Default)]
pub(crate) struct People {
    pub id: Vec<u32>,
    /// The row of each pop's identity.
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
    /// The turn of its founding, and the id of the identity that it left: 0 for a start.
    pub founded: u64,
    pub parent: u32,
}

impl People {
    /// The starts of a model.
    pub fn first(model: &Parts) -> Self {
        let values = model.pop.iter().map(|property| vec![property.default; model.starts.len()]);
        let mut people =
            Self { values: values.collect(), next_id: 1, next_identity: 1, ..Self::default() };
        for (row, start) in model.starts.iter().enumerate() {
            let identity = people.found(start.hex, 0, 0);
            people.add(identity, start.hex);
            start.values.iter().for_each(|&(property, value)| people.values[property][row] = value);
        }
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

    /// Adds a pop, whose properties the caller adds. An id that passes 32 bits is refused when the
    /// turn is stored.
    #[inline]
    pub fn add(&mut self, identity: u32, hex: u32) {
        self.id.push(self.next_id as u32);
        self.identity.push(identity);
        self.hex.push(hex);
        self.next_id += 1;
    }

    /// Adds an identity, and gives its row.
    pub fn found(&mut self, capital: u32, founded: u64, parent: u32) -> u32 {
        self.identities.push(Identity { id: self.next_identity as u32, capital, founded, parent });
        self.next_identity += 1;
        self.identities.len() as u32 - 1
    }

    /// Removes the pops whose flags are false.
    pub fn retain(&mut self, keep: &[bool]) {
        fn close_gaps<T: Copy>(column: &mut Vec<T>, first: usize, kept: &[u32]) {
            for (to, &from) in (first..).zip(kept) {
                column[to] = column[from as usize];
            }
            column.truncate(first + kept.len());
        }
        let Some(first) = keep.iter().position(|keep| !keep) else { return };
        // Without a branch, as half of all pops may go, in no pattern.
        let (mut kept, mut count) = (vec![0; keep.len() - first], 0);
        for (row, &keep) in (first as u32..).zip(&keep[first..]) {
            kept[count] = row;
            count += usize::from(keep);
        }
        kept.truncate(count);
        for column in [&mut self.id, &mut self.identity, &mut self.hex] {
            close_gaps(column, first, &kept);
        }
        self.values.iter_mut().for_each(|column| close_gaps(column, first, &kept));
    }

    /// How many pops each identity has.
    pub fn members(&self) -> Vec<u32> {
        let mut members = vec![0; self.identities.len()];
        self.identity.iter().for_each(|&identity| members[identity as usize] += 1);
        members
    }

    /// An `item` for each row, hex by hex and then by id, and where those of each hex end.
    pub fn by_hex<T: Copy + Default>(
        &self,
        hexes: usize,
        item: impl Fn(usize) -> T,
    ) -> (Vec<T>, Vec<u32>) {
        let mut next = vec![0_u32; hexes];
        self.hex.iter().for_each(|&hex| next[hex as usize] += 1);
        next.iter_mut().fold(0, |total, next| total + std::mem::replace(next, total));
        let mut items = vec![T::default(); self.len()];
        for (row, &hex) in self.hex.iter().enumerate() {
            let next = &mut next[hex as usize];
            items[*next as usize] = item(row);
            *next += 1;
        }
        (items, next)
    }
}
