//! Finds the children of a parent.

use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId};

use crate::undo::Undo;
use crate::{Column, Runs, State};

/// The children of each parent, for one kind of child.
#[derive(Clone, Debug, Default)]
pub struct Family {
    /// By the parent's slot plus one; the first is for those with no parent.
    ranges: Vec<Range<u32>>,
    /// Likewise, up to the last parent that has any.
    changes: Vec<Changes>,
    /// The linked lists of all parents, so that joining one allocates nothing.
    joined: Vec<Joined>,
    /// The places in `joined` that are not in use.
    vacant: Vec<u32>,
}

/// How a parent's children differ from its range. Those who left are only counted: a read sifts them out.
#[derive(Clone, Copy, Debug)]
struct Changes {
    joined: u32,
    left: u32,
    /// The place of the last to join, or none.
    last: u32,
}

#[derive(Clone, Copy, Debug)]
struct Joined {
    slot: u32,
    /// The place of the one before, or none.
    earlier: u32,
}

const UNCHANGED: Changes = Changes { joined: 0, left: 0, last: NONE };

#[inline]
fn place(parent: u32) -> usize {
    parent.wrapping_add(1) as usize
}

#[inline]
fn entry<T: Clone>(by_parent: &mut Vec<T>, parent: u32, usual: T) -> &mut T {
    if place(parent) >= by_parent.len() {
        by_parent.resize(place(parent) + 1, usual);
    }
    &mut by_parent[place(parent)]
}

impl Family {
    /// The children of a parent, if they are still one range of slots.
    #[inline]
    pub fn range(&self, parent: u32) -> Option<Range<u32>> {
        let changes = self.changes.get(place(parent));
        changes.is_none_or(|it| it.joined | it.left == 0).then(|| self.first_range(parent))
    }

    /// The children of each of some parents, if none has come or gone.
    #[inline]
    pub(crate) fn ranges_of(&self, parents: Range<u32>) -> Option<&[Range<u32>]> {
        self.ranges
            .get(place(parents.start)..place(parents.end))
            .filter(|_| self.changes.is_empty())
    }

    /// For a tidy table with this parent column.
    pub(crate) fn of(parents: &[u32]) -> Self {
        let (mut family, mut start) = (Self::default(), 0);
        for siblings in parents.chunk_by(|a, b| a == b) {
            let end = start + siblings.len() as u32;
            *entry(&mut family.ranges, siblings[0], 0..0) = start..end;
            start = end;
        }
        family
    }

    /// Follows the parents to their new slots.
    pub(crate) fn reorder_parents(&mut self, order: &[u32]) {
        let parents = || [NONE].iter().chain(order).copied();
        self.ranges = parents().map(|parent| self.first_range(parent)).collect();
        if !self.changes.is_empty() {
            self.changes = parents().map(|parent| self.changes_of(parent)).collect();
        }
    }

    #[inline]
    fn first_range(&self, parent: u32) -> Range<u32> {
        self.ranges.get(place(parent)).cloned().unwrap_or_else(|| {
            std::hint::cold_path();
            0..0
        })
    }

    #[inline]
    fn changes_of(&self, parent: u32) -> Changes {
        self.changes.get(place(parent)).copied().unwrap_or(UNCHANGED)
    }

    /// The places in `joined` of a parent's list, from the last to the first.
    fn places(joined: &[Joined], changes: Changes) -> impl Iterator<Item = u32> {
        let some = |place: u32| (place != NONE).then_some(place);
        std::iter::successors(some(changes.last), move |&place| {
            some(joined[place as usize].earlier)
        })
    }

    /// Records a new child. `is_newest` says that it has the last slot and id.
    #[inline]
    pub(crate) fn join(&mut self, slot: u32, parent: u32, is_newest: bool) {
        match self.range(parent) {
            Some(range) if range.is_empty() => {
                *entry(&mut self.ranges, parent, 0..0) = slot..slot + 1
            }
            Some(range) if is_newest && range.end == slot => self.ranges[place(parent)].end += 1,
            _ => {
                let changes = entry(&mut self.changes, parent, UNCHANGED);
                let newest = Joined { slot, earlier: changes.last };
                let place = self.vacant.pop().unwrap_or(self.joined.len() as u32);
                match self.joined.get_mut(place as usize) {
                    Some(vacant) => *vacant = newest,
                    None => self.joined.push(newest),
                }
                (changes.last, changes.joined) = (place, changes.joined + 1);
            }
        }
    }

    /// Records that a child has gone, and gives whether the parent now has mostly those who have.
    #[inline]
    fn leave(&mut self, parent: u32) -> bool {
        entry(&mut self.changes, parent, UNCHANGED).left += 1;
        self.is_stale(parent)
    }

    #[inline]
    fn is_stale(&self, parent: u32) -> bool {
        let Changes { joined, left, .. } = self.changes_of(parent);
        left > 8
            && u64::from(left) * 2 > self.first_range(parent).len() as u64 + u64::from(joined) + 16
    }
}

impl State {
    /// Adds the entities of `kind` whose parent is in this slot.
    #[inline]
    pub fn children(&self, kind: KindId, parent: u32, runs: &mut Runs) {
        match self.family(kind).range(parent) {
            Some(range) => runs.push(range),
            None => self.patched_children(kind, parent, runs),
        }
    }

    #[inline]
    pub fn family(&self, kind: KindId) -> &Family {
        &self.table(kind).family
    }

    fn patched_children(&self, kind: KindId, parent: u32, runs: &mut Runs) {
        let mut slots = Vec::new();
        self.list_children(kind, parent, &mut slots);
        self.table(kind).waste.add(slots.len() + 1);
        runs.extend(slots);
    }

    /// Appends the children of a parent, in the order of their ids.
    pub(crate) fn list_children(&self, kind: KindId, parent: u32, slots: &mut Vec<u32>) {
        let (table, parents, first) = (self.table(kind), self.parents(kind), slots.len());
        let Family { joined, .. } = &*table.family;
        let (range, changes) = (table.family.first_range(parent), table.family.changes_of(parent));
        let stays = |&slot: &u32| parents[slot as usize] == parent && !table.dead.contains(slot);
        slots.reserve(range.len() + changes.joined as usize);
        match changes.left {
            0 => slots.extend(range),
            _ => slots.extend(range.filter(stays)),
        }
        let stayed = slots.len();
        let places = Family::places(joined, changes);
        slots.extend(places.map(|place| joined[place as usize].slot).filter(stays));
        if slots.len() > stayed {
            // One that left and came back is there twice.
            let mut children = slots.split_off(first);
            children.sort_by_key(|&slot| table.ids[slot as usize]);
            children.dedup();
            slots.append(&mut children);
        }
    }

    /// Gives living entities other parents, which are known to be valid.
    pub(crate) fn reparent(&mut self, link: FieldId, moves: impl Iterator<Item = (u32, u32)>) {
        let kind = self.schema[link].kind;
        let Column::Word(parents) = &mut self.columns[link.index()] else { return };
        let table = &mut self.tables[kind.index()];
        let (parents, family) = (Arc::make_mut(parents), Arc::make_mut(&mut table.family));
        let (mut stale, mut any_moved) = (Vec::new(), false);
        for (slot, parent) in moves {
            let old = std::mem::replace(&mut parents[slot as usize], parent);
            if old != parent {
                self.undo.record(|| Undo::Value(link, slot, Datum::Word(old)));
                stale.extend(family.leave(old).then_some(old));
                family.join(slot, parent, false);
                any_moved = true;
            }
        }
        if any_moved {
            table.sibling_runs.take();
            self.disturb(kind);
            self.sift_families(kind, stale);
            for at in 0..self.schema[kind].fields.len() {
                self.reorder_index(self.schema[kind].fields[at]);
            }
        }
    }

    /// Records that these entities have died.
    pub(crate) fn leave_families(&mut self, kind: KindId, dead: &[u32]) {
        let Some(link) = self.schema[kind].parent else { return };
        let parents = self.columns[link.index()].words();
        let family = Arc::make_mut(&mut self.tables[kind.index()].family);
        let bereaved = dead.iter().map(|&slot| parents[slot as usize]);
        let stale = bereaved.filter(|&parent| family.leave(parent)).collect();
        self.sift_families(kind, stale);
    }

    /// Lists these parents' children anew, so that reading them never costs much more than their number.
    fn sift_families(&mut self, kind: KindId, parents: Vec<u32>) {
        for parent in parents {
            if self.family(kind).is_stale(parent) {
                let mut children = Vec::new();
                self.list_children(kind, parent, &mut children);
                let family = Arc::make_mut(&mut self.tables[kind.index()].family);
                let old = std::mem::replace(&mut family.changes[place(parent)], UNCHANGED);
                *entry(&mut family.ranges, parent, 0..0) = 0..0;
                family.vacant.extend(Family::places(&family.joined, old));
                children.into_iter().for_each(|slot| family.join(slot, parent, false));
            }
        }
    }
}
