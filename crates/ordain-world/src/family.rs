//! Finds the children of a parent.

use std::ops::Range;
use std::sync::{Arc, Weak};

use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId};
use smallvec::SmallVec;

use crate::compact::Moves;
use crate::undo::Undo;
use crate::{Column, Map, Runs, Shared, State};

/// The children of each parent, for one kind of child.
#[derive(Clone, Debug, Default)]
pub struct Family {
    /// If few parents have children, this maps each such parent to its index in `ranges` and
    /// `changes`. If it is `None`, a parent's index is its slot plus one, and index 0 is for "no
    /// parent".
    sparse_places: Option<Map<u32, u32>>,
    /// The children that each parent had when the table was last compact.
    ranges: Vec<Range<u32>>,
    /// The changes to each parent's children. The vector ends at the last parent that has changes.
    changes: Vec<Changes>,
    /// The nodes of each parent's linked list of added children. All the lists share this vector,
    /// so that adding a child rarely allocates. A node is never overwritten, so a rollback can
    /// return to an earlier list.
    joined: Vec<Joined>,
    /// Whether any parent has had changes since the table was last compact.
    is_changed: bool,
}

/// One parent's entry in a `Family`, as the undo log keeps it.
#[derive(Debug)]
pub(crate) struct Children {
    range: Range<u32>,
    changes: Changes,
    is_family_changed: bool,
}

/// Identifies one version of a kind's `Family` by its address. While this weak pointer is held,
/// `Arc::make_mut` moves the family to a new address on any change.
#[derive(Clone)]
pub struct FamilyVersion(Weak<Family>);

/// How a parent's children differ from its entry in `Family::ranges`. Removed children are only
/// counted, and are filtered out on reading.
#[derive(Clone, Copy, Debug)]
struct Changes {
    joined: u32,
    left: u32,
    /// The index in `Family::joined` of the child that was added last, or `NONE`.
    last: u32,
}

#[derive(Clone, Copy, Debug)]
struct Joined {
    slot: u32,
    /// The index in `Family::joined` of the previous child added to this parent, or `NONE`.
    earlier: u32,
}

const UNCHANGED: Changes = Changes { joined: 0, left: 0, last: NONE };

#[inline]
fn dense_place(parent: u32) -> usize {
    parent.wrapping_add(1) as usize
}

#[inline]
fn entry<T: Clone>(by_place: &mut Vec<T>, place: usize, usual: T) -> &mut T {
    if place >= by_place.len() {
        by_place.resize(place + 1, usual);
    }
    &mut by_place[place]
}

impl Family {
    pub(crate) fn new(is_sparse: bool) -> Self {
        Self { sparse_places: is_sparse.then(Map::default), ..Self::default() }
    }

    /// Builds the family index of a compact table from its parent column.
    pub(crate) fn of(parents: &[u32], is_sparse: bool) -> Self {
        let (mut family, mut start) = (Self::new(is_sparse), 0);
        for siblings in parents.chunk_by(|a, b| a == b) {
            let (place, end) = (family.new_place(siblings[0]), start + siblings.len() as u32);
            *entry(&mut family.ranges, place, 0..0) = start..end;
            start = end;
        }
        family
    }

    /// Returns a parent's index in `ranges` and `changes`. It may be out of bounds for a parent
    /// that has no children.
    #[inline]
    fn place(&self, parent: u32) -> usize {
        match &self.sparse_places {
            None => dense_place(parent),
            Some(places) => places.get(&parent).map_or(usize::MAX, |&place| place as usize),
        }
    }

    #[inline]
    fn new_place(&mut self, parent: u32) -> usize {
        let next = self.ranges.len() as u32;
        let Some(places) = &mut self.sparse_places else { return dense_place(parent) };
        let place = *places.entry(parent).or_insert(next) as usize;
        entry(&mut self.ranges, place, 0..0);
        place
    }

    /// The children of a parent, if they are still one range of slots.
    #[inline]
    pub fn range(&self, parent: u32) -> Option<Range<u32>> {
        let place = self.place(parent);
        let changes = self.changes.get(place);
        changes.is_none_or(|it| it.joined | it.left == 0).then(|| self.first_range(place))
    }

    #[inline]
    pub fn count(&self, parent: u32) -> usize {
        let place = self.place(parent);
        let Changes { joined, left, .. } = self.changes_at(place);
        self.first_range(place).len() + joined as usize - left as usize
    }

    /// Returns the range of children of each parent, indexed by the parent's slot. Childless
    /// parents at the end may be missing. Returns `None` if the family is sparse or has recorded
    /// changes.
    #[inline]
    pub fn ranges(&self) -> Option<&[Range<u32>]> {
        let is_whole = !self.is_changed && self.sparse_places.is_none();
        is_whole.then(|| self.ranges.get(1..).unwrap_or_default())
    }

    /// Returns the part of [`Self::ranges`] for the slots in `parents`, if it covers them all.
    #[inline]
    pub(crate) fn ranges_of(&self, parents: Range<u32>) -> Option<&[Range<u32>]> {
        self.ranges()?.get(parents.start as usize..parents.end as usize)
    }

    /// Returns a parent's children in any order, possibly with former children among them. Returns
    /// `None` if there would be more than `most`.
    #[inline]
    pub(crate) fn few_candidates(
        &self,
        parent: u32,
        most: u32,
    ) -> Option<impl Iterator<Item = u32>> {
        let place = self.place(parent);
        let (range, changes) = (self.first_range(place), self.changes_at(place));
        let joined = Self::places(&self.joined, changes).map(|at| self.joined[at as usize].slot);
        (range.len() as u32 + changes.joined <= most).then(|| range.chain(joined))
    }

    /// Updates the family after compaction has moved the parents to new slots.
    pub(crate) fn follow_parents(&mut self, moves: &Moves) {
        if let Some(places) = &mut self.sparse_places {
            let moved =
                places.drain().filter_map(|(old, place)| Some((moves.new_slot(old)?, place)));
            *places = moved.collect();
            return;
        }
        let places = || [NONE].iter().chain(moves.order).map(|&parent| dense_place(parent));
        self.ranges = places().map(|place| self.first_range(place)).collect();
        self.changes = if self.is_changed {
            places().map(|place| self.changes_at(place)).collect()
        } else {
            Vec::new()
        };
    }

    #[inline]
    fn first_range(&self, place: usize) -> Range<u32> {
        self.ranges.get(place).cloned().unwrap_or_else(|| {
            std::hint::cold_path();
            0..0
        })
    }

    #[inline]
    fn changes_at(&self, place: usize) -> Changes {
        self.changes.get(place).copied().unwrap_or(UNCHANGED)
    }

    /// Iterates over the indexes in `joined` of one parent's added children, newest first.
    fn places(joined: &[Joined], changes: Changes) -> impl Iterator<Item = u32> {
        let some = |place: u32| (place != NONE).then_some(place);
        std::iter::successors(some(changes.last), move |&place| {
            some(joined[place as usize].earlier)
        })
    }

    /// Records a new child. `is_newest` says that the child has the highest slot and id of its
    /// kind.
    #[inline]
    pub(crate) fn join(&mut self, slot: u32, parent: u32, is_newest: bool) {
        let place = self.new_place(parent);
        match self.range(parent) {
            Some(range) if range.is_empty() => {
                *entry(&mut self.ranges, place, 0..0) = slot..slot + 1
            }
            Some(range) if is_newest && range.end == slot => self.ranges[place].end += 1,
            _ => {
                let changes = entry(&mut self.changes, place, UNCHANGED);
                let at = self.joined.len() as u32;
                self.joined.push(Joined { slot, earlier: changes.last });
                self.is_changed = true;
                (changes.last, changes.joined) = (at, changes.joined + 1);
            }
        }
    }

    pub(crate) fn children(&self, parent: u32) -> Children {
        let place = self.place(parent);
        let (range, changes) = (self.first_range(place), self.changes_at(place));
        Children { range, changes, is_family_changed: self.is_changed }
    }

    /// Gives a parent the children that it had before its latest change.
    pub(crate) fn restore(&mut self, parent: u32, earlier: Children) {
        let place = self.new_place(parent);
        *entry(&mut self.ranges, place, 0..0) = earlier.range;
        self.is_changed = earlier.is_family_changed;
        let Some(changes) = self.changes.get_mut(place) else { return };
        let mut last = std::mem::replace(changes, earlier.changes).last;
        while last != earlier.changes.last && last != NONE && last as usize + 1 == self.joined.len()
        {
            last = self.joined.pop().map_or(NONE, |node| node.earlier);
        }
    }

    /// Records that a parent has lost a child. Returns whether most of the children listed for that
    /// parent are now gone, so that its list should be rebuilt.
    #[inline]
    fn leave(&mut self, parent: u32) -> bool {
        let place = self.new_place(parent);
        entry(&mut self.changes, place, UNCHANGED).left += 1;
        self.is_changed = true;
        self.is_stale(place)
    }

    #[inline]
    fn is_stale(&self, place: usize) -> bool {
        let Changes { joined, left, .. } = self.changes_at(place);
        left > 8
            && u64::from(left) * 2 > self.first_range(place).len() as u64 + u64::from(joined) + 16
    }
}

impl State {
    /// Appends to `runs` the entities of `kind` whose parent is in the slot `parent`.
    #[inline]
    pub fn children(&self, kind: KindId, parent: u32, runs: &mut Runs) {
        self.each_child_range(kind, parent, |slots| runs.push(slots));
    }

    #[inline]
    pub fn family(&self, kind: KindId) -> &Family {
        &self.table(kind).family
    }

    pub fn family_version(&self, kind: KindId) -> FamilyVersion {
        FamilyVersion(Arc::downgrade(&self.table(kind).family))
    }

    /// Returns whether every parent still has the same children, in the same slots, as at
    /// `version`.
    pub fn has_families(&self, kind: KindId, version: &FamilyVersion) -> bool {
        // The version may be of another world, whose rules have more kinds.
        let table = self.tables.get(kind.index());
        table.is_some_and(|table| version.0.as_ptr() == Arc::as_ptr(&table.family))
    }

    /// Visits the children of a parent in the order of their ids. A range may be empty.
    #[inline]
    pub fn each_child_range(&self, kind: KindId, parent: u32, mut visit: impl FnMut(Range<u32>)) {
        match self.family(kind).range(parent) {
            Some(range) => visit(range),
            None => self.each_patched_range(kind, parent, &mut visit),
        }
    }

    /// Visits the children of a parent whose family has changed, in id order. Merges the added
    /// children with those that remain in the parent's original range.
    fn each_patched_range(&self, kind: KindId, parent: u32, visit: &mut dyn FnMut(Range<u32>)) {
        let (table, parents) = (self.table(kind), self.parents(kind));
        let (family, ids) = (&*table.family, &table.ids[..]);
        let place = family.place(parent);
        let (mut rest, changes) = (family.first_range(place), family.changes_at(place));
        let sifted = if changes.left == 0 { 0 } else { rest.len() / 16 };
        self.note_waste(kind, 1 + changes.joined as usize + sifted);
        let stays = |slot: u32| parents[slot as usize] == parent && !table.dead.contains(slot);

        // A child that left and came back is still in the range, or is in the added list twice.
        let joined =
            Family::places(&family.joined, changes).map(|at| family.joined[at as usize].slot);
        let mut joined: SmallVec<[_; 16]> =
            joined.filter(|slot| stays(*slot) && !rest.contains(slot)).collect();
        joined.sort_unstable_by_key(|&slot| ids[slot as usize]);
        joined.dedup();

        for newcomer in joined.into_iter().map(Some).chain([None]) {
            let earlier = newcomer.map_or(rest.len(), |newcomer| {
                let rest = &ids[rest.start as usize..rest.end as usize];
                rest.partition_point(|&id| id < ids[newcomer as usize])
            });
            let (mut start, end) = (rest.start, rest.start + earlier as u32);
            if changes.left > 0 {
                for gone in (rest.start..end).filter(|&slot| !stays(slot)) {
                    visit(start..gone);
                    start = gone + 1;
                }
            }
            visit(start..end);
            newcomer.into_iter().for_each(|slot| visit(slot..slot + 1));
            rest.start = end;
        }
    }

    /// Moves living entities to new parents. Each of `moves` is a slot and its valid new parent.
    pub(crate) fn reparent(&mut self, link: FieldId, moves: impl Iterator<Item = (u32, u32)>) {
        let (kind, old) = (self.schema[link].kind, self.column(link).words());
        let moves: SmallVec<[_; 4]> =
            moves.filter(|&(slot, parent)| old[slot as usize] != parent).collect();
        if moves.is_empty() {
            return;
        }
        let moved = || moves.iter().map(|&(slot, _)| slot);
        // Index buckets are in canonical order, which depends on the parent, so the moved entities
        // are removed from the indexes and inserted again afterwards.
        let indexed = self.take_out_of_indexes(kind, moved());
        let Column::Word(parents) = &mut self.columns[link.index()] else { return };
        let table = &mut self.tables[kind.index()];
        let (parents, family) = (Shared::make_mut(parents), Arc::make_mut(&mut table.family));
        let mut stale = Vec::new();
        for &(slot, parent) in &moves {
            let old = std::mem::replace(&mut parents[slot as usize], parent);
            self.undo.record(|| Undo::Value(link, slot, Datum::Word(old)));
            self.journal.note_value(link, slot);
            self.undo.record(|| Undo::Family(kind, old, family.children(old)));
            stale.extend(family.leave(old).then_some(old));
            self.undo.record(|| Undo::Family(kind, parent, family.children(parent)));
            family.join(slot, parent, false);
        }
        table.sibling_runs.take();
        self.disturb(kind, 1);
        self.sift_families(kind, stale);
        indexed.into_iter().for_each(|field| self.put_into_index(field, moved()));
    }

    /// Records in their parents' families that the entities in `dead` have been destroyed.
    pub(crate) fn leave_families(&mut self, kind: KindId, dead: &[u32]) {
        let Some(link) = self.schema[kind].parent else { return };
        let parents = self.columns[link.index()].words();
        let family = Arc::make_mut(&mut self.tables[kind.index()].family);
        let bereaved = dead.iter().map(|&slot| parents[slot as usize]);
        let stale = bereaved.filter(|&parent| {
            self.undo.record(|| Undo::Family(kind, parent, family.children(parent)));
            family.leave(parent)
        });
        let stale = stale.collect();
        self.sift_families(kind, stale);
    }

    /// Rebuilds the child lists of `parents` without the removed children, so that the cost of
    /// reading a list stays proportional to the number of children.
    fn sift_families(&mut self, kind: KindId, parents: Vec<u32>) {
        for parent in parents {
            let place = self.family(kind).place(parent);
            if self.family(kind).is_stale(place) {
                let mut children = Vec::new();
                self.each_child_range(kind, parent, |slots| children.extend(slots));
                let family = Arc::make_mut(&mut self.tables[kind.index()].family);
                self.undo.record(|| Undo::Family(kind, parent, family.children(parent)));
                let old = std::mem::replace(&mut family.changes[place], UNCHANGED);
                *entry(&mut family.ranges, place, 0..0) = 0..0;
                children.into_iter().for_each(|slot| family.join(slot, parent, false));
                // Only a compaction frees the nodes of the old list.
                self.note_waste(kind, old.joined as usize / 4);
            }
        }
    }
}
