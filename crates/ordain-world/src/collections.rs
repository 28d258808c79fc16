//! Reads and changes sets and lists, keeping sets in order and mutual sets symmetric.
//!
//! A set of entities is sorted by id, and a set of enum members by index. No set contains `NONE`,
//! and no set or list contains a destroyed entity.

use ordain_builtins::{Cause, Datum, Limit, Meter, NONE, NumericConstraint};
use ordain_check::{Collection, Field, FieldId, KindId, Repr, Type};

use crate::undo::Undo;
use crate::{Column, Runs, Shared, State, WordLists};

/// The work, in steps, that is charged for storing one element.
const ELEMENT_STEPS: u64 = 24;
/// One step of work is charged for shifting or comparing this many elements.
const MOVED_PER_STEP: usize = 8;
/// One step of work is charged for this many terms of the totals that a change makes out of date.
const TERMS_PER_STEP: usize = 4;
/// A column is searched this often for destroyed entities before it gets an index.
const SCANS_BEFORE_INDEX: u32 = 4;
/// The most elements in all the lists of one column. Offsets into the column's buffer are 32 bits
/// wide, and most of the buffer may be unused.
const MOST_ELEMENTS: usize = 1 << 28;

/// Returns the bytes that one element of a set or a list counts toward the memory limit.
pub(crate) fn element_bytes(field: &Field, element: &Datum) -> u64 {
    match field.element_type().repr() {
        Repr::Word => 8,
        Repr::Number | Repr::Other => size_of::<Datum>() as u64 + element.size(),
    }
}

/// Returns the bytes that a value counts toward the memory limit, beyond its row's fixed size.
pub(crate) fn heap_bytes(field: &Field, value: &Datum) -> u64 {
    match value {
        Datum::Text(text) => text.len() as u64,
        Datum::List(elements) if field.collection.is_some() && field.element_type().is_scalar() => {
            elements.len() as u64 * element_bytes(field, &Datum::default())
        }
        Datum::List(elements) if field.collection.is_some() => {
            elements.iter().map(|element| element_bytes(field, element)).sum()
        }
        Datum::List(_) | Datum::Number(_) | Datum::Word(_) | Datum::Object(_) => 0,
    }
}

/// Up to this many members, a scan of a set is quicker than a binary search by id.
const SHORT_SET: usize = 16;

impl State {
    /// Returns the length of a set or a list, or `None` if `slot` is `NONE` (an empty link).
    #[inline(always)]
    pub fn len_of(&self, field: FieldId, slot: u32) -> Option<usize> {
        if let Column::WordLists(lists) = self.column(field) {
            return lists.len_of(slot);
        }
        self.column(field).list(slot).map(<[_]>::len)
    }

    /// The element at an index that is known to be in the list.
    #[inline]
    pub fn element(&self, field: FieldId, slot: u32, index: usize) -> Datum {
        if let Column::WordLists(lists) = self.column(field) {
            return Datum::Word(lists.list(slot)[index]);
        }
        self.column(field).list(slot).unwrap_or_default()[index].clone()
    }

    /// Returns whether a set contains `member`, or `None` if `slot` is `NONE` (an empty link).
    #[inline(always)]
    pub fn contains(&self, field: FieldId, slot: u32, member: u32) -> Option<bool> {
        self.membership(field)(slot, member)
    }

    /// Returns a function that computes [`Self::contains`], with the column looked up only once.
    #[inline(always)]
    pub fn membership(&self, field: FieldId) -> impl Fn(u32, u32) -> Option<bool> {
        let lists = self.column(field).word_lists();
        let bits = lists.bits();
        move |slot, member| match bits {
            Some(bits) => ((slot as usize) < lists.rows()).then(|| bits.contains(slot, member)),
            None => lists.get(slot).map(|set| self.is_in(field, set, member)),
        }
    }

    #[inline(never)]
    fn is_in(&self, field: FieldId, set: &[u32], member: u32) -> bool {
        if set.len() <= SHORT_SET {
            set.contains(&member)
        } else {
            self.search(field, set, member).is_ok()
        }
    }

    /// Returns a function from a set member to its sort key: an entity's id, or an enum member's
    /// index. `NONE` sorts last.
    pub fn set_order(&self, field: FieldId) -> impl Fn(u32) -> u32 {
        let ids = self.schema[field].element_type().kind().map(|kind| self.ids(kind));
        move |member| ids.map_or(member, |ids| ids.get(member as usize).copied().unwrap_or(NONE))
    }

    /// Searches a set. Returns `Ok` with the member's index, or `Err` with its insertion point.
    fn search(&self, field: FieldId, set: &[u32], member: u32) -> Result<usize, usize> {
        let order = self.set_order(field);
        set.binary_search_by_key(&order(member), |&other| order(other))
    }

    /// Returns `list` as `field` would store it: with its numbers rounded and clamped or, for a
    /// set, sorted and without duplicates.
    pub(crate) fn constrained_list(
        &self,
        constraint: NumericConstraint,
        field: FieldId,
        list: Datum,
    ) -> Result<Datum, Cause> {
        let declared = &self.schema[field];
        if !declared.is_set() && *declared.element_type() != Type::Number {
            return Ok(list);
        }
        if !declared.is_set() {
            let Datum::List(mut numbers) = list else { return Ok(list) };
            for at in 0..numbers.len() {
                let (given, stored) =
                    (numbers[at].number(), constraint.checked(numbers[at].number())?);
                // The list may be shared, so it is copied only if an element changes.
                if given.to_bits() != stored.to_bits() {
                    numbers.make_mut()[at] = Datum::Number(stored);
                }
            }
            return Ok(Datum::List(numbers));
        }
        let members = self.as_set(field, list.list().iter().map(Datum::word).collect());
        Ok(members.into_iter().map(Datum::Word).collect())
    }

    fn as_set(&self, field: FieldId, mut members: Vec<u32>) -> Vec<u32> {
        let order = self.set_order(field);
        members.retain(|&member| order(member) != NONE);
        members.sort_unstable_by_key(|&member| order(member));
        members.dedup();
        members
    }

    /// Replaces a whole set or list with `list`, which must have passed `constrained_list`.
    pub(crate) fn replace_list(
        &mut self,
        field: FieldId,
        slot: u32,
        list: &Datum,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let declared = &self.schema[field];
        let old = self.get(field, slot).unwrap_or_default();
        meter.charge_each(old.list().len() + list.list().len(), ELEMENT_STEPS)?;
        let growth = heap_bytes(declared, list).saturating_sub(heap_bytes(declared, &old));
        self.allow_growth(field, list.list().len(), growth)?;
        if declared.collection != Some(Collection::MutualSet) {
            self.set(field, slot, list);
            return Ok(());
        }
        let kept: Vec<_> = list.list().iter().map(Datum::word).collect();
        for member in old.list().iter().rev() {
            if self.search(field, &kept, member.word()).is_err() {
                self.remove(field, slot, member, meter)?;
            }
        }
        list.list().iter().try_for_each(|member| self.insert(field, slot, member, meter))
    }

    pub(crate) fn allow_growth(
        &self,
        field: FieldId,
        elements: usize,
        bytes: u64,
    ) -> Result<(), Limit> {
        let is_full = matches!(self.column(field), Column::WordLists(lists) if lists.total().saturating_add(elements) > MOST_ELEMENTS);
        if is_full || bytes > self.spare_bytes() { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Appends a valid element to a list, or adds it to a set that lacks it.
    pub fn insert(
        &mut self,
        field: FieldId,
        slot: u32,
        element: &Datum,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        self.insert_on_one_side(field, slot, element, meter)?;
        if self.schema[field].collection == Some(Collection::MutualSet) && element.word() != NONE {
            self.insert_on_one_side(field, element.word(), &Datum::Word(slot), meter)?;
        }
        Ok(())
    }

    fn insert_on_one_side(
        &mut self,
        field: FieldId,
        slot: u32,
        element: &Datum,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let len = self.len_of(field, slot).unwrap_or(0);
        meter.charge(ELEMENT_STEPS)?;
        let index = if self.schema[field].is_set() {
            let found =
                self.search(field, self.column(field).word_lists().list(slot), element.word());
            let Some(index) = found.err().filter(|_| element.word() != NONE) else { return Ok(()) };
            index
        } else {
            len
        };
        let bytes = element_bytes(&self.schema[field], element);
        meter.allow(len as u64 + 1)?;
        meter.charge(((len - index) / MOVED_PER_STEP + self.steps_of_totals(field, len)) as u64)?;
        self.allow_growth(field, 1, bytes)?;
        self.bound_undo_log();
        self.undo.record(|| Undo::Inserted(field, slot, index as u32));
        self.journal.note_value(field, slot);
        self.columns[field.index()].insert(slot, index, element);
        self.bytes += bytes;
        Ok(())
    }

    /// Removes the first equal element, if there is one.
    pub fn remove(
        &mut self,
        field: FieldId,
        slot: u32,
        element: &Datum,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        meter.charge(ELEMENT_STEPS + self.remove_on_one_side(field, slot, element))?;
        if self.schema[field].collection == Some(Collection::MutualSet) && element.word() != NONE {
            meter.charge(
                ELEMENT_STEPS + self.remove_on_one_side(field, element.word(), &Datum::Word(slot)),
            )?;
        }
        Ok(())
    }

    /// Removes an element without updating the other side of a mutual set. Returns the work, in
    /// steps, of searching and shifting.
    fn remove_on_one_side(&mut self, field: FieldId, slot: u32, element: &Datum) -> u64 {
        let len = self.len_of(field, slot).unwrap_or(0);
        let (index, steps) = if let Column::WordLists(lists) = self.column(field) {
            let (list, word) = (lists.list(slot), element.word());
            if self.schema[field].is_set() {
                let index = self.search(field, list, word).ok();
                (
                    index,
                    index
                        .filter(|&index| index > 0)
                        .map_or(0, |index| (len - index) / MOVED_PER_STEP),
                )
            } else {
                let index = list.iter().position(|&own| own == word);
                (index, if index == Some(0) { 0 } else { len / MOVED_PER_STEP })
            }
        } else {
            let list = self.column(field).list(slot).unwrap_or_default();
            let is_exact = self.schema[field].constraint.places.is_some();
            let is_equal = |own: &Datum| own == element || !is_exact && own.is_near(element);
            (list.iter().position(is_equal), len * (2 + element.text().len() / MOVED_PER_STEP))
        };
        if let Some(index) = index {
            self.bound_undo_log();
            let removed = self.columns[field.index()].remove(slot, index);
            self.bytes -= element_bytes(&self.schema[field], &removed);
            self.undo.record(|| Undo::Removed(field, slot, index as u32, removed));
            self.journal.note_value(field, slot);
        }
        (steps + index.map_or(0, |_| self.steps_of_totals(field, len))) as u64
    }

    /// Returns the steps of computing the totals of a set again. A change pays for that, because
    /// the work of a read must not depend on what is cached.
    fn steps_of_totals(&self, field: FieldId, len: usize) -> usize {
        self.schema[field].item_totals.len() * len / TERMS_PER_STEP
    }

    /// Removes the just destroyed `victims`, of kind `target`, from every set or list in `field`.
    /// Returns the slots whose set or list changed.
    pub(crate) fn remove_dead(&mut self, field: FieldId, target: KindId, victims: &[u32]) -> Runs {
        let scans = &mut self.indexes[field.index()].scans;
        *scans = scans.saturating_add(1);
        let is_searched_often = *scans > SCANS_BEFORE_INDEX;
        let lists = self.column(field).word_lists();
        let mut holders: Vec<_> = match is_searched_often {
            true => victims.iter().flat_map(|&victim| lists.possible_holders(victim)).collect(),
            false => (0..lists.rows() as u32).collect(),
        };
        holders.sort_unstable();
        holders.dedup();
        let is_set = self.schema[field].is_set();
        let mut changed = Runs::default();
        let dead = self.table(target).dead.clone();
        for holder in holders {
            let list = self.column(field).word_lists().list(holder);
            // A single victim is found by binary search, so a large set is not scanned.
            if let (true, &[victim]) = (is_set, victims) {
                if self.search(field, list, victim).is_ok() {
                    self.remove_on_one_side(field, holder, &Datum::Word(victim));
                    changed.extend([holder]);
                }
            } else if list.iter().any(|&entity| dead.contains(entity)) {
                let living = list.iter().copied().filter(|&entity| !dead.contains(entity));
                self.set(field, holder, &living.map(Datum::Word).collect());
                changed.extend([holder]);
            }
        }
        changed
    }

    /// Sorts the sets of a `Draft`, and makes each mutual set symmetric.
    pub(crate) fn normalise_sets(&mut self) {
        let schema = self.schema.clone();
        for (field, declared) in
            (0..).map(FieldId).zip(&schema.fields).filter(|(_, field)| field.is_set())
        {
            let lists = self.column(field).word_lists();
            let mut mirrored = Vec::new();
            if declared.collection == Some(Collection::MutualSet) {
                let rows = 0..lists.rows() as u32;
                mirrored.extend(
                    rows.flat_map(|row| lists.list(row).iter().map(move |&other| (other, row))),
                );
                mirrored.sort_unstable();
            }
            let (mut sets, mut mirrored) = (WordLists::default(), mirrored.into_iter().peekable());
            for row in 0..lists.rows() as u32 {
                let others = std::iter::from_fn(|| mirrored.next_if(|&(own, _)| own == row));
                let members = lists.list(row).iter().copied().chain(others.map(|(_, other)| other));
                sets.push(self.as_set(field, members.collect()).into_iter());
            }
            self.columns[field.index()] = Column::WordLists(Shared::new(sets));
        }
    }
}
