//! Finds the children of a parent.

use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::NONE;
use ordain_check::KindId;

use crate::{Runs, State};

/// The children of each parent, for one kind of child.
#[derive(Clone, Debug, Default)]
pub struct Family {
    /// By the parent's slot plus one; the first is for those with no parent.
    groups: Vec<Group>,
    patches: Vec<Patch>,
}

/// The slots of a kind, gaps too, cut where the parent changes.
#[derive(Debug)]
pub struct SiblingRuns {
    pub parents: Vec<u32>,
    /// The slot after each run.
    pub ends: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Group {
    start: u32,
    end: u32,
    /// Its place in `patches`, or none while the range is exactly the children.
    patch: u32,
}

/// The changes to a group. Those who left are only counted: a read sifts them out.
#[derive(Clone, Debug, Default)]
struct Patch {
    joined: Vec<u32>,
    left: usize,
}

const EMPTY: Group = Group { start: 0, end: 0, patch: NONE };

#[inline]
fn place(parent: u32) -> usize {
    parent.wrapping_add(1) as usize
}

impl Family {
    /// The children of a parent, if they are still one range of slots.
    #[inline]
    pub fn range(&self, parent: u32) -> Option<Range<u32>> {
        let group = self.group(parent);
        (group.patch == NONE).then_some(group.start..group.end)
    }

    /// For a tidy table with this parent column.
    pub(crate) fn of(parents: &[u32]) -> Self {
        let (mut family, mut start) = (Self::default(), 0);
        for siblings in parents.chunk_by(|a, b| a == b) {
            let end = start + siblings.len() as u32;
            *family.group_mut(siblings[0]) = Group { start, end, patch: NONE };
            start = end;
        }
        family
    }

    /// Follows the parents to their new slots.
    pub(crate) fn reorder_parents(&mut self, order: &Runs) {
        self.groups =
            std::iter::once(NONE).chain(order.slots()).map(|parent| self.group(parent)).collect();
    }

    #[inline]
    fn group(&self, parent: u32) -> Group {
        self.groups.get(place(parent)).copied().unwrap_or(EMPTY)
    }

    fn group_mut(&mut self, parent: u32) -> &mut Group {
        if place(parent) >= self.groups.len() {
            self.groups.resize(place(parent) + 1, EMPTY);
        }
        &mut self.groups[place(parent)]
    }

    fn patch_mut(&mut self, parent: u32) -> &mut Patch {
        if self.group(parent).patch == NONE {
            self.group_mut(parent).patch = self.patches.len() as u32;
            self.patches.push(Patch::default());
        }
        let patch = self.group(parent).patch;
        &mut self.patches[patch as usize]
    }
}

impl State {
    /// Adds the entities of `kind` whose parent is in this slot.
    #[inline]
    pub fn children(&self, kind: KindId, parent: u32, runs: &mut Runs) {
        match self.family(kind).range(parent) {
            Some(range) => runs.push(range),
            None => runs.extend(self.patched_children(kind, parent)),
        }
    }

    #[inline]
    pub fn family(&self, kind: KindId) -> &Family {
        &self.table(kind).family
    }

    pub fn sibling_runs(&self, kind: KindId) -> &SiblingRuns {
        self.table(kind).sibling_runs.get_or_init(|| {
            let parents =
                self.schema[kind].parent.map_or(&[][..], |link| self.column(link).words());
            let runs = parents.chunk_by(|a, b| a == b).scan(0, |end, run| {
                *end += run.len() as u32;
                Some((run[0], *end))
            });
            let (parents, ends) = runs.unzip();
            SiblingRuns { parents, ends }.into()
        })
    }

    fn patched_children(&self, kind: KindId, parent: u32) -> Vec<u32> {
        let table = self.table(kind);
        let group = table.family.group(parent);
        let patch = &table.family.patches[group.patch as usize];
        let mut slots: Vec<u32> =
            (group.start..group.end).chain(patch.joined.iter().copied()).collect();
        table.waste.add(slots.len() + 1);
        if patch.left > 0 {
            let parents =
                self.schema[kind].parent.map_or(&[][..], |link| self.column(link).words());
            slots.retain(|&slot| parents[slot as usize] == parent && !table.dead.contains(slot));
        }
        if !patch.joined.is_empty() {
            slots.sort_by_key(|&slot| table.ids[slot as usize]);
            slots.dedup();
        }
        slots
    }

    /// Records that an entity has a new parent. `is_new` says that it has the last slot and id.
    pub(crate) fn join_family(&mut self, kind: KindId, slot: u32, parent: u32, is_new: bool) {
        self.tables[kind.index()].sibling_runs.take();
        let family = Arc::make_mut(&mut self.tables[kind.index()].family);
        let group = family.group(parent);
        if group.patch == NONE && group.start == group.end {
            *family.group_mut(parent) = Group { start: slot, end: slot + 1, patch: NONE };
        } else if group.patch == NONE && is_new && group.end == slot {
            family.group_mut(parent).end += 1;
        } else {
            family.patch_mut(parent).joined.push(slot);
        }
    }

    /// Records that a child has died, or has been given another parent.
    pub(crate) fn leave_family(&mut self, kind: KindId, parent: u32) {
        let family = Arc::make_mut(&mut self.tables[kind.index()].family);
        let group = family.group(parent);
        let patch = family.patch_mut(parent);
        patch.left += 1;
        let listed = (group.end - group.start) as usize + patch.joined.len();
        if patch.left * 2 > listed + 16 {
            self.sift_family(kind, parent);
        }
    }

    /// Lists a group's children anew, so that reading them never costs much more than their number.
    fn sift_family(&mut self, kind: KindId, parent: u32) {
        let joined = self.patched_children(kind, parent);
        let family = Arc::make_mut(&mut self.tables[kind.index()].family);
        *family.patch_mut(parent) = Patch { joined, left: 0 };
        let group = family.group_mut(parent);
        (group.start, group.end) = (0, 0);
    }
}
