//! Closes gaps and restores canonical order, when that is worth its cost.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ordain_builtins::NONE;
use ordain_check::KindId;

use crate::column::reordered;
use crate::family::Family;
use crate::index::Index;
use crate::{Column, State};

/// A gap counts as the waste of moving this many rows.
const GAP_WASTE: usize = 5;

/// What reading fragmented tables has cost since they were last compacted, in rows that compaction could have
/// moved instead. Readers share a state, so it is atomic; it only decides when slots move.
#[derive(Debug, Default)]
pub(crate) struct Waste(AtomicUsize);

impl Waste {
    pub fn add(&self, rows: usize) {
        self.0.fetch_add(rows, Ordering::Relaxed);
    }
}

impl Clone for Waste {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
}

/// Where the rows of a table go when it is compacted.
pub(crate) struct Moves<'a> {
    /// The old slot of each new one.
    pub order: &'a [u32],
    old_slots: usize,
    new_slots: OnceCell<Vec<u32>>,
}

impl Moves<'_> {
    /// None for a row that is gone, and for an empty link.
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
    /// Records a change that leaves a table out of order or with gaps.
    pub(crate) fn disturb(&mut self, kind: KindId, rows: usize) {
        *self.recent_waste.0.get_mut() += rows * GAP_WASTE;
        let table = &mut self.tables[kind.index()];
        table.canonical.take();
        if !std::mem::replace(&mut table.is_fragmented, true) {
            self.fragmented.push(kind);
        }
    }

    /// Records that reading a fragmented table has cost as much as moving so many rows.
    pub(crate) fn note_waste(&self, kind: KindId, rows: usize) {
        self.table(kind).waste.add(rows);
        self.recent_waste.add(rows);
    }

    /// Compacts each table that is a fifth gaps, or whose disorder has by now cost as much as
    /// compacting would. A few changes in a large table thus never rebuild it.
    #[inline]
    pub(crate) fn maybe_compact(&mut self) {
        // Looking at thousands of fragmented tables must itself be paid for by waste.
        if !self.fragmented.is_empty() && *self.recent_waste.0.get_mut() >= self.fragmented.len() {
            self.compact_wasteful();
        }
    }

    fn compact_wasteful(&mut self) {
        for at in (0..self.fragmented.len()).rev() {
            let kind = self.fragmented[at];
            // Following a link to its new slot is much quicker than moving a row.
            let incoming = self.schema[kind].incoming.iter();
            let links: usize = incoming.map(|&link| 1 + self.column(link).words().len() / 8).sum();
            let collections = self.schema[kind].collected_in.iter();
            let links = links
                + collections
                    .map(|&field| 1 + self.column(field).word_lists().total() / 8)
                    .sum::<usize>();
            let table = &mut self.tables[kind.index()];
            let (slots, gaps) = (table.ids.len(), table.ids.len() - table.live);
            if *table.waste.0.get_mut() + gaps * GAP_WASTE >= slots + links {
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

    /// Makes the slots of a kind its canonical order, with no gaps.
    pub(crate) fn compact(&mut self, kind: KindId) {
        if !self.table(kind).is_fragmented {
            return;
        }
        // The undo log knows rows by their slots.
        self.snapshot_for_undo();
        let mut order = Vec::with_capacity(self.count(kind));
        self.each_canonical_range(kind, |slots| order.extend(slots));
        self.reorder(kind, &order);
        if let Some(at) = self.fragmented.iter().rposition(|&other| other == kind) {
            self.fragmented.remove(at);
        }
    }

    /// Moves the entities into `order`, which is canonical.
    pub(crate) fn reorder(&mut self, kind: KindId, order: &[u32]) {
        let (schema, old_slots) = (self.schema.clone(), self.ids(kind).len());
        let moves = Moves { order, old_slots, new_slots: OnceCell::new() };
        // As many as have died may well be born again, and growing would move every value once more.
        let capacity = old_slots.min(order.len() * 5 / 4);
        for field in schema[kind].all_fields() {
            self.columns[field.index()].reorder(&moves, capacity);
            self.indexes[field.index()].follow(&moves);
        }
        let table = &mut self.tables[kind.index()];
        table.ids = reordered(&table.ids, order, capacity);
        (table.dead, table.is_fragmented, table.waste) = Default::default();
        (table.canonical, table.sibling_runs, table.by_key) = Default::default();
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
                Arc::make_mut(lists).follow(moves);
            }
        }
        for &link in &schema[kind].incoming {
            if let Column::Word(links) = &mut self.columns[link.index()] {
                let new_slots = moves.new_slots();
                for slot in Arc::make_mut(links) {
                    *slot = new_slots.get(*slot as usize).copied().unwrap_or(NONE);
                }
            }
            self.indexes[link.index()] = Index::default();
            let holders = &mut self.tables[schema[link].kind.index()];
            if schema.is_in_key(link) {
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
