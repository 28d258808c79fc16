//! A column whose rows are lists of words: bools, members of an enum, or the slots of entities.
//!
//! All lists share one buffer, so that the lists of neighbouring rows are close in memory.

use std::sync::OnceLock;

use ordain_builtins::NONE;
use smallvec::SmallVec;

use crate::compact::Moves;
use crate::{Bits, Map, Totals};

/// The buffer is repacked once it is this many times as long as its lists and rows need.
const MOST_SLACK: usize = 4;
/// An allowance, in words, that even a small column may use for bitmaps or for slack in its buffer.
const FREE_WORDS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct WordLists {
    extents: Vec<Extent>,
    buffer: Vec<u32>,
    /// The number of elements in all lists.
    total: usize,
    /// Bitmaps for testing membership in a set. The cell holds `None` if they would be too large
    /// compared with the sets.
    bits: OnceLock<Option<MemberBits>>,
    /// A reverse index, built on first use, for removing destroyed entities from the lists.
    holders: OnceLock<Holders>,
    totals: OnceLock<Totals>,
}

/// Where a row's list lies in the buffer.
#[derive(Clone, Copy, Debug, Default)]
struct Extent {
    start: u32,
    len: u32,
    /// How long the list may grow without moving.
    room: u32,
}

/// For each possible member, the rows whose sets have it. Many rows are then tested for one member by copying bits.
#[derive(Clone, Debug)]
pub struct MemberBits(Vec<Bits>);

/// For each entity, the rows whose lists contain it or once did.
#[derive(Clone, Debug, Default)]
struct Holders {
    /// The entries that the index was built with, sorted. Each has an entity in its upper half, and a
    /// row in its lower half.
    first: Vec<u64>,
    later: Map<u32, SmallVec<[u32; 2]>>,
    entries: usize,
}

impl MemberBits {
    /// Returns the rows whose sets have `member`. `None` means that no row has it.
    #[inline]
    pub fn holders(&self, member: u32) -> Option<&Bits> {
        self.0.get(member as usize)
    }

    #[inline]
    pub fn contains(&self, slot: u32, member: u32) -> bool {
        self.holders(member).is_some_and(|holders| holders.contains(slot))
    }
}

impl Holders {
    fn add(&mut self, entity: u32, row: u32) {
        self.later.entry(entity).or_default().push(row);
        self.entries += 1;
    }
}

impl WordLists {
    #[inline]
    pub fn rows(&self) -> usize {
        self.extents.len()
    }

    /// The number of elements in all lists.
    pub fn total(&self) -> usize {
        self.total
    }

    /// Returns a row's list, or `None` if `slot` is out of range, as that of an empty link is.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<&[u32]> {
        let &Extent { start, len, .. } = self.extents.get(slot as usize)?;
        Some(&self.buffer[start as usize..][..len as usize])
    }

    /// Returns the length of a row's list, or `None` if `slot` is out of range.
    #[inline(always)]
    pub fn len_of(&self, slot: u32) -> Option<usize> {
        self.extents.get(slot as usize).map(|extent| extent.len as usize)
    }

    /// The list of a row that is known to exist.
    #[inline]
    pub fn list(&self, slot: u32) -> &[u32] {
        self.get(slot)
            .unwrap_or_else(|| unreachable!("a list is read of a row that does not exist"))
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.extents[..]) + size_of_val(&self.buffer[..])
    }

    /// The bitmaps of a column of sets, unless they would take over twice the memory of the sets.
    #[inline]
    pub fn bits(&self) -> Option<&MemberBits> {
        self.bits.get_or_init(|| self.build_bits()).as_ref()
    }

    /// The cache of totals, of which each row has `per_row`.
    #[inline]
    pub fn totals(&self, per_row: usize) -> &Totals {
        self.totals.get_or_init(|| Totals::new(self.rows(), per_row))
    }

    fn forget_totals(&mut self, slot: u32) {
        if let Some(totals) = self.totals.get_mut() {
            totals.forget(slot);
        }
    }

    fn resize_totals(&mut self) {
        if let Some(totals) = self.totals.get_mut() {
            totals.resize(self.extents.len());
        }
    }

    #[cold]
    fn build_bits(&self) -> Option<MemberBits> {
        let members = (0..self.rows() as u32).flat_map(|slot| self.list(slot));
        let count = members.max().map_or(0, |&last| last as usize + 1);
        if !self.affords(count) {
            return None;
        }
        let mut holders = vec![Bits::default(); count];
        for slot in 0..self.rows() as u32 {
            self.list(slot).iter().for_each(|&member| holders[member as usize].insert(slot));
        }
        Some(MemberBits(holders))
    }

    fn affords(&self, members: usize) -> bool {
        let words_each = self.rows().div_ceil(64) + size_of::<Bits>() / size_of::<u64>();
        members.saturating_mul(words_each) <= 3 * self.rows() + self.total + FREE_WORDS
    }

    /// Returns the rows whose lists may contain `entity`. A row may be repeated, or no longer
    /// contain it.
    pub(crate) fn possible_holders(&self, entity: u32) -> impl Iterator<Item = u32> {
        let holders = self.holders.get_or_init(|| {
            let mut first = Vec::with_capacity(self.total);
            for row in 0..self.rows() as u32 {
                first.extend(self.list(row).iter().map(|&it| u64::from(it) << 32 | u64::from(row)));
            }
            first.sort_unstable();
            Holders { entries: first.len(), first, later: Map::default() }
        });
        let start = holders.first.partition_point(|&entry| entry >> 32 < entity.into());
        let first = holders.first[start..].iter().take_while(move |&&it| it >> 32 == entity.into());
        let later = holders.later.get(&entity).into_iter().flatten().copied();
        let rows = first.map(|&entry| entry as u32).chain(later);
        // A rollback may have removed a row.
        rows.filter(|&row| (row as usize) < self.rows())
    }

    /// Adds a row.
    pub fn push(&mut self, words: impl ExactSizeIterator<Item = u32>) {
        self.extents.push(Extent::default());
        self.resize_totals();
        let members = self.bits.get().and_then(Option::as_ref).map_or(0, |bits| bits.0.len());
        if !self.affords(members) {
            self.bits = OnceLock::from(None);
        }
        self.set(self.rows() as u32 - 1, words);
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        (rows..self.rows()).for_each(|slot| self.set(slot as u32, std::iter::empty()));
        self.extents.truncate(rows);
        self.resize_totals();
    }

    pub(crate) fn set(&mut self, slot: u32, words: impl ExactSizeIterator<Item = u32>) {
        let (old, len) = (self.extents[slot as usize], words.len());
        let has_indexes = self.bits.get().is_some() || self.holders.get().is_some();
        self.forget_totals(slot);
        for at in (old.start..old.start + old.len).filter(|_| has_indexes) {
            self.note_left(slot, self.buffer[at as usize]);
        }
        self.total = self.total - old.len as usize + len;
        self.extents[slot as usize].len = 0;
        if len > old.room as usize {
            self.relocate(slot, len);
        }
        let extent = &mut self.extents[slot as usize];
        extent.len = len as u32;
        for (at, word) in (extent.start as usize..).zip(words) {
            self.buffer[at] = word;
            if has_indexes {
                self.note_joined(slot, word);
            }
        }
    }

    pub(crate) fn insert(&mut self, slot: u32, index: usize, word: u32) {
        self.forget_totals(slot);
        let Extent { len, room, .. } = self.extents[slot as usize];
        if len == room {
            self.relocate(slot, 2 * len as usize + 2);
        }
        let extent = &mut self.extents[slot as usize];
        extent.len += 1;
        let tail = &mut self.buffer[extent.start as usize..][index..extent.len as usize];
        tail.rotate_right(1);
        tail[0] = word;
        self.total += 1;
        self.note_joined(slot, word);
    }

    /// Removes and returns an element. Removing the first shifts nothing, so a list is a cheap
    /// queue.
    pub(crate) fn remove(&mut self, slot: u32, index: usize) -> u32 {
        self.forget_totals(slot);
        let extent = &mut self.extents[slot as usize];
        let list = &mut self.buffer[extent.start as usize..][..extent.len as usize];
        let word = list[index];
        if index == 0 {
            (extent.start, extent.room) = (extent.start + 1, extent.room - 1);
        } else {
            list.copy_within(index + 1.., index);
        }
        extent.len -= 1;
        self.total -= 1;
        self.note_left(slot, word);
        word
    }

    /// Moves a list to the end of the buffer, with capacity for `room` elements.
    fn relocate(&mut self, slot: u32, room: usize) {
        if self.buffer.len() > MOST_SLACK * (self.total + self.rows()) + FREE_WORDS {
            (self.extents, self.buffer) = self.packed(0..self.rows() as u32);
        }
        let (extent, start) = (&mut self.extents[slot as usize], self.buffer.len());
        self.buffer.extend_from_within(extent.start as usize..(extent.start + extent.len) as usize);
        self.buffer.resize(start + room, NONE);
        (extent.start, extent.room) = (start as u32, room as u32);
    }

    /// Copies the lists of `rows` into a new buffer with no gaps, and returns their extents and the
    /// buffer.
    fn packed(&self, rows: impl Iterator<Item = u32>) -> (Vec<Extent>, Vec<u32>) {
        let mut buffer = Vec::with_capacity(self.total);
        let extents = rows.map(|slot| {
            let (start, list) = (buffer.len() as u32, self.list(slot));
            buffer.extend_from_slice(list);
            Extent { start, len: list.len() as u32, room: list.len() as u32 }
        });
        (extents.collect(), buffer)
    }

    fn note_joined(&mut self, slot: u32, word: u32) {
        let (member, is_affordable) =
            (word as usize, self.affords((word as usize).saturating_add(1)));
        if let Some(bits) = self.bits.get_mut() {
            match bits {
                Some(MemberBits(holders)) if member < holders.len() || is_affordable => {
                    holders.resize_with(holders.len().max(member + 1), Bits::default);
                    holders[member].insert(slot);
                }
                _ => *bits = None,
            }
        }
        if let Some(holders) = self.holders.get_mut() {
            holders.add(word, slot);
            // Entries are never removed, so the index is rebuilt once most of them are out of date.
            if holders.entries > 2 * (self.total + self.extents.len()) {
                self.holders.take();
            }
        }
    }

    fn note_left(&mut self, slot: u32, word: u32) {
        if let Some(Some(MemberBits(holders))) = self.bits.get_mut() {
            holders[word as usize].remove(slot);
        }
    }

    /// Returns the column with its rows reordered by a compaction of its own table.
    pub(crate) fn reordered(&self, moves: &Moves) -> Self {
        let (extents, buffer) = self.packed(moves.order.iter().copied());
        let totals = self.totals.get().map(|totals| totals.reordered(moves.order));
        let totals = totals.map_or_else(OnceLock::new, OnceLock::from);
        Self { total: buffer.len(), extents, buffer, totals, ..Self::default() }
    }

    /// Updates the slots in the lists after the table that they refer to has been compacted.
    pub(crate) fn follow(&mut self, moves: &Moves) {
        self.buffer.iter_mut().for_each(|slot| *slot = moves.new_slot(*slot).unwrap_or(NONE));
        (self.bits, self.holders) = Default::default();
    }
}
