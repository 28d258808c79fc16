//! Sets of entities in canonical order: by the parent's id, with parentless entities first, and
//! then by their own id.

use std::ops::Range;

use ordain_builtins::NONE;
use ordain_check::KindId;
use smallvec::SmallVec;

use crate::{Bits, State};

/// A sequence of slots, stored as ranges of consecutive slots.
#[derive(Clone, Debug, Default)]
pub struct Runs {
    ranges: SmallVec<[Range<u32>; 6]>,
    len: usize,
}

impl Runs {
    #[inline]
    pub fn push(&mut self, range: Range<u32>) {
        self.len += range.len();
        match self.ranges.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ if range.is_empty() => {}
            _ => self.ranges.push(range),
        }
    }

    /// Pushes each of `ranges`. Most start where the previous one ends, so that is tested for 16
    /// ranges at a time.
    fn push_all(&mut self, ranges: &[Range<u32>]) {
        for ranges in ranges.chunks(16) {
            let pairs = ranges.iter().zip(&ranges[1..]);
            if pairs.fold(0, |gaps, (a, b)| gaps | (a.end ^ b.start)) == 0 {
                self.push(ranges[0].start..ranges[ranges.len() - 1].end);
            } else {
                ranges.iter().for_each(|range| self.push(range.clone()));
            }
        }
    }

    #[inline]
    pub fn ranges(&self) -> &[Range<u32>] {
        &self.ranges
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn clear(&mut self) {
        self.ranges.clear();
        self.len = 0;
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.ranges.iter().cloned().flatten()
    }

    pub fn nth(&self, mut index: usize) -> Option<u32> {
        for range in &self.ranges {
            match index.checked_sub(range.len()) {
                Some(later) => index = later,
                None => return Some(range.start + index as u32),
            }
        }
        None
    }

    pub fn gather<T: Clone>(&self, values: &[T]) -> Vec<T> {
        let mut gathered = Vec::with_capacity(self.len);
        for range in &self.ranges {
            gathered.extend_from_slice(&values[range.start as usize..range.end as usize]);
        }
        gathered
    }
}

impl Extend<u32> for Runs {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, slots: I) {
        slots.into_iter().for_each(|slot| self.push(slot..slot + 1));
    }
}

impl State {
    /// Returns every living entity of a kind, in canonical order.
    pub fn all(&self, kind: KindId) -> &Runs {
        /// The overhead of reading one range is about the cost of moving this many rows.
        const ROWS_PER_RANGE: usize = 1;
        let table = self.table(kind);
        let runs = table.canonical.get_or_init(|| {
            let mut runs = Runs::default();
            self.each_canonical_range(kind, |slots| runs.push(slots));
            runs.into()
        });
        if table.is_fragmented {
            self.note_waste(kind, runs.ranges().len() * ROWS_PER_RANGE);
        }
        runs
    }

    /// Visits the slots of a kind in canonical order. A range may be empty.
    pub(crate) fn each_canonical_range(&self, kind: KindId, mut visit: impl FnMut(Range<u32>)) {
        /// Sorting one entity costs about as much as visiting this many childless parents.
        const PARENTS_PER_SORTED: usize = 8;
        let table = self.table(kind);
        // The families of a hidden kind are hashed, and its rows are a few ordered runs, which sort quickly.
        let per_sorted = if self.schema[kind].is_hidden { 0 } else { PARENTS_PER_SORTED };
        match self.schema.parent_kind(kind).filter(|_| table.is_fragmented) {
            Some(parents) if table.ids.len() * per_sorted < self.count(parents) => {
                let slots = 0..table.ids.len() as u32;
                let slots: Vec<_> = slots.filter(|&slot| !table.dead.contains(slot)).collect();
                self.note_waste(kind, slots.len());
                let order = self.sorted_by_rank(kind, &slots).into_iter();
                order.map(|at| slots[at as usize]).for_each(|slot| visit(slot..slot + 1));
            }
            Some(parents) => {
                self.note_waste(kind, self.count(parents) / 4);
                for parent in std::iter::once(NONE).chain(self.slots_by_id(parents)) {
                    self.each_child_range(kind, parent, &mut visit);
                }
            }
            None => {
                let mut start = 0;
                for gap in table.dead.iter().chain([table.ids.len() as u32]) {
                    visit(start..gap);
                    start = gap + 1;
                }
            }
        }
    }

    /// Returns whether a kind's table is in canonical order and has no dead slots.
    pub fn is_compact(&self, kind: KindId) -> bool {
        !self.table(kind).is_fragmented
    }

    /// The slots of destroyed entities.
    #[inline]
    pub fn gaps(&self, kind: KindId) -> &Bits {
        &self.table(kind).dead
    }

    /// Returns the indexes into `slots` that put its entities in canonical order. The slots must be
    /// distinct.
    pub fn canonical_order(&self, kind: KindId, slots: &[u32]) -> Vec<u32> {
        /// Sorting one slot costs as much as passing this many rows in the order of the whole table.
        const ROWS_PER_SORTED: usize = 4;
        // Sorting a slot costs about as much as moving a row.
        self.note_waste(kind, slots.len());
        if slots.len() * ROWS_PER_SORTED < self.ids(kind).len() {
            return self.sorted_by_rank(kind, slots);
        }
        let mut places = vec![NONE; self.ids(kind).len()];
        slots.iter().zip(0..).for_each(|(&slot, place)| places[slot as usize] = place);
        let mut order = self.all(kind).gather(&places);
        order.retain(|&place| place != NONE);
        // The table's order leaves out the dead.
        if order.len() == slots.len() { order } else { self.sorted_by_rank(kind, slots) }
    }

    fn sorted_by_rank(&self, kind: KindId, slots: &[u32]) -> Vec<u32> {
        let mut ranked: Vec<_> = slots.iter().copied().map(self.ranks(kind)).zip(0..).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, place)| place).collect()
    }

    /// Returns whether the entities in `slots` are in canonical order.
    pub fn is_canonical(&self, kind: KindId, slots: &[u32]) -> bool {
        match self.is_compact(kind) {
            true => slots.is_sorted(),
            false => slots.iter().copied().is_sorted_by_key(self.ranks(kind)),
        }
    }

    /// Returns the key that sorts the entities of a kind into canonical order.
    #[inline]
    pub fn rank(&self, kind: KindId, slot: u32) -> u64 {
        self.ranks(kind)(slot)
    }

    /// Returns a function that computes [`Self::rank`], with the columns looked up only once.
    #[inline]
    pub(crate) fn ranks(&self, kind: KindId) -> impl Fn(u32) -> u64 {
        let (ids, parents) = (self.ids(kind), self.parents(kind));
        let parent_ids = self.schema.parent_kind(kind).map_or(&[][..], |above| self.ids(above));
        move |slot| {
            let parent = parents.get(slot as usize).and_then(|&at| parent_ids.get(at as usize));
            u64::from(parent.copied().unwrap_or(0)) << 32 | u64::from(ids[slot as usize])
        }
    }

    /// Appends to `runs` the descendants of `ancestor`, an entity of kind `top`, that are reached
    /// through the kinds in `path`. Returns the number of intermediate entities visited.
    #[inline]
    pub fn descendants(
        &self,
        top: KindId,
        ancestor: u32,
        path: &[KindId],
        runs: &mut Runs,
    ) -> usize {
        match path {
            [kind] if !self.schema.is_tree(top) => {
                self.children(*kind, ancestor, runs);
                0
            }
            &[middle, last] if !self.schema.is_tree(top) && ancestor != NONE => {
                let mut passed = 1;
                self.each_child_range(middle, ancestor, |parents| {
                    passed += parents.len();
                    match self.family(last).ranges_of(parents.clone()) {
                        Some(ranges) => runs.push_all(ranges),
                        None => parents.for_each(|parent| self.children(last, parent, runs)),
                    }
                });
                passed
            }
            _ => self.distant_descendants(top, ancestor, path, runs),
        }
    }

    fn distant_descendants(
        &self,
        top: KindId,
        ancestor: u32,
        path: &[KindId],
        runs: &mut Runs,
    ) -> usize {
        let Some((&last, between)) = path.split_last() else { return 0 };
        let (mut kind, mut level, mut passed) = (top, vec![ancestor], 0);
        for &next in between {
            self.add_subtrees(kind, &mut level);
            passed += level.len();
            (kind, level) = (next, self.children_of_all(next, &level));
        }
        self.add_subtrees(kind, &mut level);
        let ids = self.ids(kind);
        level.sort_by_key(|&slot| ids[slot as usize]);
        level.iter().for_each(|&parent| self.children(last, parent, runs));
        passed + level.len()
    }

    /// Appends to `runs` an entity's ancestors of kind `wanted`, nearest first. Returns the number
    /// of ancestors visited, of any kind.
    pub fn ancestors(
        &self,
        mut kind: KindId,
        mut slot: u32,
        wanted: KindId,
        runs: &mut Runs,
    ) -> usize {
        let mut passed = 0;
        while let Some(above) = self.schema.parent_kind(kind)
            && self.parent(kind, slot) != NONE
        {
            (kind, slot, passed) = (above, self.parent(kind, slot), passed + 1);
            runs.extend((kind == wanted).then_some(slot));
        }
        passed
    }

    /// Appends to `slots` all the descendants of its entities, if `kind` is its own parent kind.
    fn add_subtrees(&self, kind: KindId, slots: &mut Vec<u32>) {
        let mut done = 0;
        while self.schema.is_tree(kind) && done < slots.len() {
            let below = self.children_of_all(kind, &slots[done..]);
            done = slots.len();
            slots.extend(below);
        }
    }

    fn children_of_all(&self, kind: KindId, parents: &[u32]) -> Vec<u32> {
        let mut runs = Runs::default();
        parents.iter().for_each(|&parent| self.children(kind, parent, &mut runs));
        runs.slots().collect()
    }
}
