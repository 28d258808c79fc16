//! Closes gaps and restores canonical order, when that is worth its cost.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ordain_builtins::NONE;
use ordain_check::KindId;

use crate::column::reordered;
use crate::family::Family;
use crate::index::Index;
use crate::{Column, State};

/// What reading untidy tables has cost since they were last tidied, in rows that tidying could have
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

impl State {
    /// Records a change that leaves a table out of order or with gaps.
    pub(crate) fn disturb(&mut self, kind: KindId) {
        let table = &mut self.tables[kind.index()];
        table.canonical.take();
        if !std::mem::replace(&mut table.is_untidy, true) {
            self.untidy.push(kind);
        }
    }

    /// Compacts each table that is a fifth gaps, or whose disorder has by now cost as much as
    /// compacting would. A few changes in a large table thus never rebuild it.
    #[inline]
    pub(crate) fn maybe_compact(&mut self) {
        for at in (0..self.untidy.len()).rev() {
            let kind = self.untidy[at];
            // Following a link to its new slot is much quicker than moving a row.
            let links: usize = self.schema[kind]
                .incoming
                .iter()
                .map(|&link| self.column(link).words().len() / 8)
                .sum();
            let table = &mut self.tables[kind.index()];
            let (slots, gaps) = (table.ids.len(), table.ids.len() - table.live);
            if *table.waste.0.get_mut() + gaps * 5 >= slots + links {
                self.compact(kind);
            }
        }
    }

    /// Makes the slots of a kind its canonical order, with no gaps.
    pub(crate) fn compact(&mut self, kind: KindId) {
        if self.table(kind).is_untidy {
            // The undo log knows rows by their slots.
            self.snapshot_for_undo();
            let mut order = Vec::with_capacity(self.count(kind));
            match self.schema.parent_kind(kind) {
                Some(parents) => std::iter::once(NONE)
                    .chain(self.slots_by_id(parents))
                    .for_each(|parent| self.list_children(kind, parent, &mut order)),
                None => order.extend(self.all(kind).slots()),
            }
            self.reorder(kind, &order);
            self.untidy.retain(|&other| other != kind);
        }
    }

    /// Moves the entities into `order`, which is canonical.
    pub(crate) fn reorder(&mut self, kind: KindId, order: &[u32]) {
        // As many as have died may well be born again, and growing would move every value once more.
        let (schema, capacity) =
            (self.schema.clone(), self.ids(kind).len().min(order.len() * 5 / 4));
        for &field in &schema[kind].fields {
            self.columns[field.index()].reorder(order, capacity);
            self.indexes[field.index()] = Index::default();
        }
        let table = &mut self.tables[kind.index()];
        let old_slots = std::mem::take(&mut table.ids);
        table.ids = reordered(&old_slots, order, capacity);
        (table.dead, table.is_untidy, table.waste) = Default::default();
        (table.canonical, table.sibling_runs, table.by_key) = Default::default();
        if !schema[kind].incoming.is_empty() || table.by_id.get().is_some() {
            self.follow(kind, order, old_slots.len());
        }
        if let Some(link) = schema[kind].parent {
            self.tables[kind.index()].family = Family::of(self.column(link).words()).into();
        }
    }

    /// Updates everything that holds slots of a kind which has just been reordered.
    fn follow(&mut self, kind: KindId, order: &[u32], old_slots: usize) {
        let mut moved_to = vec![NONE; old_slots];
        order.iter().zip(0..).for_each(|(&old, new)| moved_to[old as usize] = new);
        let new_slot = |old: u32| moved_to.get(old as usize).copied().unwrap_or(NONE);
        if let Some(by_id) = self.tables[kind.index()].by_id.get_mut() {
            *by_id = Arc::new(
                by_id.iter().map(|&old| new_slot(old)).filter(|&slot| slot != NONE).collect(),
            );
        }
        let schema = self.schema.clone();
        for &link in &schema[kind].incoming {
            if let Column::Word(links) = &mut self.columns[link.index()] {
                Arc::make_mut(links).iter_mut().for_each(|slot| *slot = new_slot(*slot));
            }
            self.indexes[link.index()] = Index::default();
            let holders = &mut self.tables[schema[link].kind.index()];
            if schema.is_in_key(link) {
                holders.by_key.take();
            }
            if schema.is_parent_link(link) {
                Arc::make_mut(&mut holders.family).reorder_parents(order);
                holders.sibling_runs.take();
            }
        }
    }
}
