//! Finds an entity by its key.
//!
//! A key that contains an empty link matches no entity and conflicts with no other key, so that
//! destroying the targets of two links cannot create a duplicate.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use hashbrown::HashTable;
use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId};

use ordain_simd::strip::bits;
use smallvec::SmallVec;

use crate::compact::Moves;
use crate::grid::{Grid, Point, coordinate};
use crate::{Column, Given, State};

/// If a key includes the parent link and the parent has at most this many children, a lookup scans
/// those children instead of using the hash index.
const FEW_SIBLINGS: usize = 16;

/// The entities of a kind by their keys. It leaves out those whose key has an empty link.
#[derive(Clone, Debug)]
pub(crate) enum KeyIndex {
    Grid(Grid),
    /// A link is hashed by its target's id, which a compaction does not change.
    Hashed(HashTable<u32>),
}

impl KeyIndex {
    /// Updates the slots in the index after a compaction of its kind.
    pub fn follow(&mut self, moves: &Moves) {
        let follow = |slot: &mut u32| *slot = moves.new_slot(*slot).unwrap_or(NONE);
        match self {
            Self::Grid(grid) => grid.cells_mut().iter_mut().for_each(follow),
            Self::Hashed(table) => table.iter_mut().for_each(follow),
        }
    }
}

impl State {
    /// The slot of the entity with this key, given in the order of the key's fields.
    #[inline]
    pub fn find(&self, kind: KindId, key: &[Datum]) -> Option<u32> {
        match self.table(kind).by_key.get().map(Arc::as_ref) {
            Some(KeyIndex::Grid(grid)) => grid.find(key),
            Some(KeyIndex::Hashed(_)) | None => self.search_key(kind, key),
        }
    }

    fn search_key(&self, kind: KindId, key: &[Datum]) -> Option<u32> {
        let fields = &self.schema[kind].key;
        let is_it = |&slot: &u32| {
            fields.iter().zip(key).all(|(&field, part)| self.column(field).holds(slot, part))
        };
        let parent = fields.iter().position(|&field| self.schema[kind].parent == Some(field));
        if let Some(mut siblings) = parent
            .and_then(|at| self.family(kind).few_candidates(key[at].word(), FEW_SIBLINGS as u32))
        {
            let found = siblings.find(|slot| is_it(slot) && self.is_alive(kind, *slot));
            return found.filter(|_| !Self::is_incomplete(key));
        }
        match self.key_index(kind) {
            KeyIndex::Grid(grid) => grid.find(key),
            KeyIndex::Hashed(table) => {
                let mut hasher = self.hasher.build_hasher();
                fields
                    .iter()
                    .zip(key)
                    .for_each(|(&field, part)| self.hash_part(field, part, &mut hasher));
                table.find(hasher.finish(), is_it).copied()
            }
        }
    }

    fn key_index(&self, kind: KindId) -> &KeyIndex {
        self.table(kind).by_key.get_or_init(|| {
            let slots = self.all(kind).slots().filter(|&slot| self.has_whole_key(kind, slot));
            self.index_keys(kind, &slots.collect::<Vec<_>>(), None).into()
        })
    }

    /// Returns an index of the entities in `slots`, with room for more. `old` is a grid that they
    /// have outgrown.
    fn index_keys(&self, kind: KindId, slots: &[u32], old: Option<&Grid>) -> KeyIndex {
        if let Some(grid) = Grid::of(slots, |slot| self.point_of(kind, slot), old) {
            return KeyIndex::Grid(grid);
        }
        let mut table = HashTable::with_capacity(slots.len() + slots.len() / 4 + 1);
        slots.iter().for_each(|&slot| self.insert_hashed(&mut table, kind, slot));
        KeyIndex::Hashed(table)
    }

    /// Runs [`Self::find`] for many keys. `parts` has one column for each key field. Each slot is
    /// written to `found`, or `missing` if no entity has the key.
    #[inline(always)]
    pub fn find_each(&self, kind: KindId, parts: &[Given], missing: u32, found: &mut [u32]) {
        let (link, family) = (self.schema[kind].parent, self.family(kind));
        let is_by_parent = link.is_some_and(|link| self.schema.is_in_key(link));
        let needs_index = !is_by_parent || self.table(kind).by_key.get().is_some();
        if needs_index && let KeyIndex::Grid(grid) = self.key_index(kind) {
            return grid.find_each(parts, missing, found);
        }
        let mut key = SmallVec::<[Datum; 4]>::new();
        let mut find = |row: usize| {
            key.clear();
            key.extend(parts.iter().map(|part| match part {
                Given::Numbers(numbers) => Datum::Number(numbers[row]),
                Given::Words(words) => Datum::Word(words[row]),
            }));
            self.find(kind, &key).unwrap_or(missing)
        };
        let (parents, wanted, column) = match (&self.schema[kind].key[..], parts) {
            (&[first, other], &[Given::Words(parents), Given::Words(wanted)])
            | (&[other, first], &[Given::Words(wanted), Given::Words(parents)])
                if link == Some(first)
                    && let Column::Word(column) = self.column(other) =>
            {
                (parents, wanted, &column[..])
            }
            _ => return found.iter_mut().enumerate().for_each(|(row, found)| *found = find(row)),
        };
        // All the siblings are compared at once, as a search would cause branch mispredictions.
        for (row, (found, (&parent, &wanted))) in
            found.iter_mut().zip(parents.iter().zip(wanted)).enumerate()
        {
            let siblings = family.range(parent).filter(|slots| slots.len() <= FEW_SIBLINGS);
            let words = siblings.as_ref().and_then(|slots| {
                column.get(slots.start as usize..)?.first_chunk::<FEW_SIBLINGS>()
            });
            *found = match siblings.zip(words) {
                Some((slots, words)) if parent != NONE && wanted != NONE => {
                    let at = bits::<FEW_SIBLINGS>(|at| words[at] == wanted).trailing_zeros();
                    if at < slots.end - slots.start { slots.start + at } else { missing }
                }
                _ => find(row),
            };
        }
    }

    pub(crate) fn key_of(&self, kind: KindId, slot: u32) -> Vec<Datum> {
        self.schema[kind].key.iter().filter_map(|&field| self.get(field, slot)).collect()
    }

    /// Whether a key has an empty link in it.
    pub fn is_incomplete(key: &[Datum]) -> bool {
        key.iter().any(|part| matches!(part, Datum::Word(NONE)))
    }

    fn key_hash(&self, kind: KindId, slot: u32) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        for &field in &self.schema[kind].key {
            self.hash_part(field, &self.get(field, slot).unwrap_or_default(), &mut hasher);
        }
        hasher.finish()
    }

    #[inline]
    fn hash_part(&self, field: FieldId, part: &Datum, hasher: &mut impl Hasher) {
        let ids = self.schema[field].ty.kind().map(|kind| self.ids(kind));
        match ids.and_then(|ids| ids.get(part.word() as usize)) {
            Some(id) => id.hash(hasher),
            None => part.hash(hasher),
        }
    }

    fn point_of(&self, kind: KindId, slot: u32) -> Option<Point> {
        self.schema[kind].key.iter().map(|&field| coordinate(&self.get(field, slot)?)).collect()
    }

    fn has_whole_key(&self, kind: KindId, slot: u32) -> bool {
        let key = &self.schema[kind].key;
        let is_empty_link = |&field: &FieldId| {
            let Column::Word(words) = self.column(field) else { return false };
            words.get(slot as usize) == Some(&NONE)
        };
        !key.is_empty() && !key.iter().any(is_empty_link)
    }

    /// Returns each row of a draft that repeats an earlier row's key, paired with that earlier row.
    pub(crate) fn duplicate_keys(&self, kind: KindId) -> Vec<(u32, u32)> {
        let key = &self.schema[kind].key;
        let rows = if key.is_empty() { 0 } else { self.count(kind) };
        let mut seen = HashTable::with_capacity(rows);
        let firsts = (0..rows as u32).filter(|&row| self.has_whole_key(kind, row)).map(|row| {
            let is_same = |&other: &u32| {
                key.iter().all(|&field| self.get(field, other) == self.get(field, row))
            };
            (
                row,
                *seen
                    .entry(self.key_hash(kind, row), is_same, |&row| self.key_hash(kind, row))
                    .or_insert(row)
                    .get(),
            )
        });
        firsts.filter(|(row, first)| row != first).collect()
    }

    fn insert_hashed(&self, table: &mut HashTable<u32>, kind: KindId, slot: u32) {
        table.insert_unique(self.key_hash(kind, slot), slot, |&slot| self.key_hash(kind, slot));
    }

    /// Adds an entity's current key to the key index, if the index has been built.
    pub(crate) fn add_key(&mut self, kind: KindId, slot: u32) {
        self.change_keys(kind, |state, index| {
            let (slots, old): (Vec<_>, _) = match index {
                _ if !state.has_whole_key(kind, slot) => return,
                KeyIndex::Grid(grid) => {
                    if grid.insert(state.point_of(kind, slot), slot) {
                        return;
                    }
                    (grid.slots().chain([slot]).collect(), Some(&*grid))
                }
                KeyIndex::Hashed(table) if table.len() < table.capacity() => {
                    return state.insert_hashed(table, kind, slot);
                }
                // The table must be rebuilt anyway, and the keys may now be dense enough for a grid.
                KeyIndex::Hashed(table) => (table.iter().copied().chain([slot]).collect(), None),
            };
            *index = state.index_keys(kind, &slots, old);
        });
    }

    /// Removes an entity's current key from the key index. Call this before the key changes.
    pub(crate) fn remove_key(&mut self, kind: KindId, slot: u32) {
        self.change_keys(kind, |state, index| match index {
            KeyIndex::Grid(grid) => grid.remove(state.point_of(kind, slot), slot),
            KeyIndex::Hashed(table) => {
                if let Ok(entry) = table.find_entry(state.key_hash(kind, slot), |&own| own == slot)
                {
                    entry.remove();
                }
            }
        });
    }

    fn change_keys(&mut self, kind: KindId, change: impl FnOnce(&Self, &mut KeyIndex)) {
        if let Some(mut index) = self.tables[kind.index()].by_key.take() {
            change(self, Arc::make_mut(&mut index));
            self.tables[kind.index()].by_key = index.into();
        }
    }
}
