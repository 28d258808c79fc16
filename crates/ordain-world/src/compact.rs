//! Compaction: removes the dead slots of a table and restores canonical order, once fragmentation
//! has cost as much as compacting would.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ordain_builtins::NONE;
use ordain_check::KindId;

use crate::column::reordered;
use crate::family::Family;
use crate::keys::KeyIndex;
use crate::undo::Undo;
use crate::{Column, Shared, State};

/// Each dead slot counts as this much waste. The unit is the cost of moving one row.
const GAP_WASTE: usize = 5;
/// Copying this many bytes of a state costs about as much as moving one row.
const BYTES_PER_ROW: u64 = 64;

/// The extra cost of reading fragmented tables since their last compaction. The unit is the cost of
/// moving one row. It is atomic because readers share a state, and affects only when compaction
/// runs.
#[derive(Debug, Default)]
pub(crate) struct Waste(AtomicUsize);

impl Waste {
    pub fn add(&self, rows: usize) {
        // An atomic addition would cost as much as the read that is noted. Losing a count to another
        // thread only delays a compaction.
        self.0.store(self.0.load(Ordering::Relaxed).saturating_add(rows), Ordering::Relaxed);
    }
}

impl Clone for Waste {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
}

/// Where the rows of a table go when it is compacted.
pub(crate) struct Moves<'a> {
    /// For each new slot, the old slot whose row moves there.
    pub order: &'a [u32],
    old_slots: usize,
    new_slots: OnceCell<Vec<u32>>,
}

impl Moves<'_> {
    /// Returns the new slot of a row, or `None` if the row was dead or `old` is `NONE`.
    #[inline]
    pub fn new_slot(&self, old: u32) -> Option<u32> {
        self.new_slots().get(old as usize).copied().filter(|&slot| slot != NONE)
    }

    #[inline]
    fn new_slots(&self) -> &[u32] {
        self.new_slots.get_or_init(|| {
            let mut new_slots = vec![NONE; self.old_slots];
            self.order.iter().zip(0..).for_each(|(&old, new)| new_slots[old as usize] = new);
            new_slots
        })
    }
}

impl State {
    /// Marks a table as fragmented, after a change that left `rows` rows dead or out of order.
    pub(crate) fn disturb(&mut self, kind: KindId, rows: usize) {
        *self.recent_waste.0.get_mut() += rows * GAP_WASTE;
        let table = &mut self.tables[kind.index()];
        table.canonical.take();
        if !std::mem::replace(&mut table.is_fragmented, true) {
            self.fragmented.push(kind);
            self.undo.record(|| Undo::Fragmented(kind));
        }
    }

    /// Records that reading a fragmented table has cost as much extra as moving `rows` rows.
    pub(crate) fn note_waste(&self, kind: KindId, rows: usize) {
        self.table(kind).waste.add(rows);
        self.recent_waste.add(rows);
    }

    /// Compacts each table in which a fifth of the slots are dead, or whose fragmentation has cost
    /// as much as compacting would. A few changes to a large table therefore never rebuild it.
    #[inline]
    pub(crate) fn maybe_compact(&mut self) {
        // There may be thousands of fragmented tables, so they are checked only once enough waste
        // has built up to justify the check.
        if !self.fragmented.is_empty() && *self.recent_waste.0.get_mut() >= self.fragmented.len() {
            self.compact_wasteful();
        }
    }

    fn compact_wasteful(&mut self) {
        // Compacting makes the undo log take a snapshot, and then any column may have to be copied.
        let copying = if self.undo.holds_slots() { self.bytes / BYTES_PER_ROW } else { 0 } as usize;
        for at in (0..self.fragmented.len()).rev() {
            let kind = self.fragmented[at];
            // Updating a link to a moved row is much cheaper than moving a row.
            let incoming = self.schema[kind].incoming.iter();
            let links: usize = incoming.map(|&link| 1 + self.column(link).words().len() / 8).sum();
            let collections = self.schema[kind].collected_in.iter();
            let links = links
                + collections
                    .map(|&field| 1 + self.column(field).word_lists().total() / 8)
                    .sum::<usize>();
            let table = &mut self.tables[kind.index()];
            let (slots, gaps) = (table.ids.len(), table.ids.len() - table.live);
            if *table.waste.0.get_mut() + gaps * GAP_WASTE >= slots + links + copying {
                self.compact(kind);
            }
        }
        self.recent_waste = Waste::default();
    }

    /// Compacts every table.
    pub(crate) fn compact_all(&mut self) {
        while let Some(&kind) = self.fragmented.last() {
            self.compact(kind);
        }
    }

    /// Removes the dead slots of a kind and puts its rows into canonical order.
    pub(crate) fn compact(&mut self, kind: KindId) {
        if !self.table(kind).is_fragmented {
            return;
        }
        // Undo entries refer to slots, which are about to change, so the log takes a snapshot.
        if self.undo.holds_slots() {
            self.snapshot_for_undo();
        }
        let mut order = Vec::with_capacity(self.count(kind));
        self.each_canonical_range(kind, |slots| order.extend(slots));
        self.reorder(kind, &order);
        self.mark_compact(kind);
    }

    pub(crate) fn mark_compact(&mut self, kind: KindId) {
        let table = &mut self.tables[kind.index()];
        (table.is_fragmented, table.waste, table.canonical) = Default::default();
        if let Some(at) = self.fragmented.iter().rposition(|&other| other == kind) {
            self.fragmented.remove(at);
        }
    }

    /// Rebuilds a table from the slots in `order`, which lists its living entities in canonical
    /// order.
    pub(crate) fn reorder(&mut self, kind: KindId, order: &[u32]) {
        let (schema, old_slots) = (self.schema.clone(), self.ids(kind).len());
        self.journal.note_table(kind);
        let moves = Moves { order, old_slots, new_slots: OnceCell::new() };
        // Spare capacity is kept because new entities are likely to replace the dead ones, and
        // growing a column would copy every value again.
        let capacity = old_slots.min(order.len() * 5 / 4);
        for field in schema[kind].all_fields() {
            self.columns[field.index()].reorder(&moves, capacity);
            self.indexes[field.index()].follow(&moves);
        }
        let table = &mut self.tables[kind.index()];
        table.ids = reordered(&table.ids, order, capacity);
        (table.dead, table.is_fragmented, table.waste) = Default::default();
        (table.canonical, table.sibling_runs) = Default::default();
        table.by_key.get_mut().into_iter().for_each(|keys| Arc::make_mut(keys).follow(&moves));
        self.follow(kind, &moves);
        if let Some(link) = schema[kind].parent {
            let family = Family::of(self.column(link).words(), schema[kind].is_hidden);
            self.tables[kind.index()].family = family.into();
        }
    }

    /// Updates everything that holds slots of a kind which has just been reordered.
    fn follow(&mut self, kind: KindId, moves: &Moves) {
        if let Some(by_id) = self.tables[kind.index()].by_id.get_mut() {
            *by_id = Arc::new(by_id.iter().filter_map(|&old| moves.new_slot(old)).collect());
        }
        let schema = self.schema.clone();
        for &field in &schema[kind].collected_in {
            if let Column::WordLists(lists) = &mut self.columns[field.index()] {
                Shared::make_mut(lists).follow(moves);
            }
        }
        for &link in &schema[kind].incoming {
            if let Column::Word(links) = &mut self.columns[link.index()] {
                let new_slots = moves.new_slots();
                for slot in Shared::make_mut(links) {
                    *slot = new_slots.get(*slot as usize).copied().unwrap_or(NONE);
                }
            }
            self.indexes[link.index()].follow_targets(moves);
            let holders = &mut self.tables[schema[link].kind.index()];
            let is_by_slot = |keys: &Arc<KeyIndex>| matches!(**keys, KeyIndex::Grid(_));
            if schema.is_in_key(link) && holders.by_key.get().is_some_and(is_by_slot) {
                holders.by_key.take();
            }
            if schema.is_parent_link(link) {
                Arc::make_mut(&mut holders.family).follow_parents(moves);
                if let Some(runs) = holders.sibling_runs.take() {
                    holders.sibling_runs = Arc::new(runs.follow_parents(moves)).into();
                }
            }
        }
    }
}
