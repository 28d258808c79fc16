//! Finds the entities whose field has a given value, for `by link` and for joins.

use std::sync::OnceLock;

use ordain_builtins::tolerance::{above, below};
use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId, Type};

use smallvec::SmallVec;

use crate::buckets::{Bucket, Buckets};
use crate::compact::Moves;
use crate::{Column, Runs, Shared, State};

/// Some slots, which are usually few enough to need no allocation.
pub type SlotList = SmallVec<[u32; 64]>;

/// An index on one field. It is built on first use, updated by single stores, and dropped by
/// bulk stores.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub built: OnceLock<Shared<Buckets>>,
    /// How often destroying entities has searched the column for references to them. Frequent
    /// searches make an index worth building.
    pub scans: u32,
}

impl Index {
    /// Updates the slots in the index after a compaction. Drops the index if that is not
    /// possible.
    pub fn follow(&mut self, moves: &Moves) {
        if !self.built.get_mut().is_some_and(|it| Shared::make_mut(it).follow(moves)) {
            *self = Self::default();
        }
    }

    /// Updates the index of a link after a compaction of the entities that it points to.
    pub fn follow_targets(&mut self, moves: &Moves) {
        if !self.built.get_mut().is_some_and(|it| Shared::make_mut(it).follow_targets(moves)) {
            *self = Self::default();
        }
    }
}

impl State {
    /// Appends to `runs` the entities whose `field` equals `value`, in canonical order. For an
    /// unrounded number, these are all that are equal within the tolerance, and perhaps a few more.
    pub fn matching(&self, field: FieldId, value: &Datum, runs: &mut Runs) {
        let kind = self.schema[field].kind;
        if self.schema.is_parent_link(field) {
            return self.children(kind, value.word(), runs);
        }
        if self.is_found_by_key(field) {
            return runs.extend(self.find(kind, std::slice::from_ref(value)));
        }
        let buckets = self.buckets(field);
        let keys = self.keys_near(field, value);
        let found = keys.iter().flatten().filter_map(|key| Some((key, buckets.get(key)?)));
        match found.clone().next() {
            Some((key, bucket)) if keys[1].is_none() => {
                runs.extend(self.in_order(field, key, bucket).iter().copied())
            }
            _ => runs.extend(self.sifted(field, found)),
        }
    }

    /// Returns the entities whose `link` points to `target`, in canonical order. Returns `None` if
    /// `link` is a parent link, which has no index.
    #[inline]
    pub fn linking_to(&self, link: FieldId, target: u32) -> Option<&[u32]> {
        (!self.schema.is_parent_link(link)).then(|| self.linking(link)(target))
    }

    /// Returns a function that computes [`Self::linking_to`], with the index looked up only once. `link`
    /// must not be a parent link.
    #[inline(always)]
    pub fn linking<'s>(&'s self, link: FieldId) -> impl Fn(u32) -> &'s [u32] {
        let buckets = self.buckets(link);
        move |target| {
            let key = Datum::Word(target);
            buckets.get(&key).map_or(&[], |bucket| self.in_order(link, &key, bucket))
        }
    }

    /// Puts the entities whose `link` points to one of `targets` into the empty `slots`, in canonical
    /// order. The targets must be distinct, and `link` must not be a parent link. Gives up, with `None`, if
    /// there are more than `most` of either.
    pub fn linking_to_any(
        &self,
        link: FieldId,
        targets: &[u32],
        most: usize,
        slots: &mut SlotList,
    ) -> Option<()> {
        /// Up to this many slots are sorted by counting, which has no branch to mispredict.
        const FEW: usize = 16;
        let linking = self.linking(link);
        for linking in targets.iter().map(|&target| linking(target)) {
            if targets.len().max(slots.len() + linking.len()) > most {
                return None;
            }
            slots.extend(linking.iter().copied());
        }
        let rank = self.ranks(self.schema[link].kind);
        match slots.len() {
            ..=1 => {}
            len @ ..=FEW => {
                let (mut ranks, mut found) = ([u64::MAX; FEW], [0; FEW]);
                for (at, &slot) in slots.iter().enumerate() {
                    (ranks[at], found[at]) = (rank(slot), slot);
                }
                for (own, slot) in ranks[..len].iter().zip(found) {
                    slots[ranks[..len].iter().filter(|&other| other < own).count()] = slot;
                }
            }
            _ => slots.sort_by_cached_key(|&slot| rank(slot)),
        }
        Some(())
    }

    #[inline]
    fn in_order<'b>(&self, field: FieldId, key: &Datum, bucket: &'b Bucket) -> &'b [u32] {
        bucket.in_order(|| self.sifted(field, [(key, bucket)]))
    }

    /// Returns a function that counts the entities whose `link` points to a target. Once the index
    /// is built, each count takes constant time.
    #[inline(always)]
    pub fn count_linking(&self, link: FieldId) -> impl Fn(u32) -> usize {
        let family = self.family(self.schema[link].kind);
        let buckets = (!self.schema.is_parent_link(link)).then(|| self.buckets(link));
        move |target| match buckets {
            Some(buckets) => buckets.get(&Datum::Word(target)).map_or(0, Bucket::count),
            None => family.count(target),
        }
    }

    /// Returns the number of entities that [`Self::matching`] would find.
    pub fn count_matching(&self, field: FieldId, value: &Datum) -> usize {
        if self.schema[field].ty.kind().is_some() {
            return self.count_linking(field)(value.word());
        }
        if self.is_found_by_key(field) {
            let mut runs = Runs::default();
            self.matching(field, value, &mut runs);
            return runs.len();
        }
        let (buckets, keys) = (self.buckets(field), self.keys_near(field, value));
        let found = keys.iter().flatten().filter_map(|key| buckets.get(key));
        found.map(Bucket::count).sum()
    }

    /// Returns whether the key index can answer a lookup on `field`. It cannot for links, as it
    /// omits empty ones, or for unrounded numbers, as it finds only exact matches.
    fn is_found_by_key(&self, field: FieldId) -> bool {
        self.schema[self.schema[field].kind].key == [field]
            && self.schema[field].ty.kind().is_none()
            && !self.is_inexact(field)
    }

    fn is_inexact(&self, field: FieldId) -> bool {
        self.schema[field].ty == Type::Number && self.schema[field].constraint.places.is_none()
    }

    /// Returns the key of the bucket for `value`. Unrounded numbers that are very close share a
    /// bucket.
    fn bucket_key(&self, field: FieldId, value: Datum) -> Datum {
        /// The number of consecutive doubles in a bucket. A bucket is wider than the tolerance of
        /// equality, and is centred on a round number.
        const DOUBLES: u64 = 512;
        if !self.is_inexact(field) {
            return value;
        }
        let bits = (value.number() + 0.0).to_bits();
        Datum::Number(f64::from_bits((bits + DOUBLES / 2) / DOUBLES * DOUBLES))
    }

    /// Returns the keys of the one or two buckets that hold every value within tolerance of
    /// `value`.
    fn keys_near(&self, field: FieldId, value: &Datum) -> [Option<Datum>; 2] {
        if !self.is_inexact(field) {
            return [Some(value.clone()), None];
        }
        // The tolerance is applied twice, as a comparison may derive it from the other operand.
        let ends = [below(below(value.number())), above(above(value.number()))];
        let [low, high] = ends.map(|end| self.bucket_key(field, Datum::Number(end)));
        let second = (high != low).then_some(high);
        [Some(low), second]
    }

    #[inline]
    fn buckets(&self, field: FieldId) -> &Buckets {
        self.indexes[field.index()].built.get_or_init(|| {
            let (slots, column) = (self.all(self.schema[field].kind), self.column(field));
            let mut buckets = Buckets::new(slots.len());
            if let Column::Word(words) = column {
                let add = |slot| buckets.entry(Datum::Word(words[slot as usize])).slots.push(slot);
                slots.slots().for_each(add);
            } else {
                for slot in slots.slots() {
                    let key = self.bucket_key(field, column.get(slot).unwrap_or_default());
                    buckets.entry(key).slots.push(slot);
                }
            }
            buckets.into()
        })
    }

    /// Returns the entities of `buckets` in canonical order, without stale entries. Each bucket is
    /// paired with its key.
    fn sifted<'b>(
        &self,
        field: FieldId,
        buckets: impl IntoIterator<Item = (&'b Datum, &'b Bucket)>,
    ) -> Vec<u32> {
        let (kind, column, mut slots) = (self.schema[field].kind, self.column(field), Vec::new());
        for (key, bucket) in buckets {
            let belongs =
                |slot| column.get(slot).is_some_and(|own| self.bucket_key(field, own) == *key);
            slots.extend(bucket.slots.iter().filter(|&&slot| {
                bucket.stale() == 0 || self.is_alive(kind, slot) && belongs(slot)
            }));
        }
        let rank = self.ranks(kind);
        slots.sort_by_key(|&slot| rank(slot));
        slots.dedup();
        slots
    }

    #[inline]
    pub fn is_indexed(&self, field: FieldId) -> bool {
        self.indexes[field.index()].built.get().is_some()
    }

    fn buckets_mut(&mut self, field: FieldId) -> Option<&mut Buckets> {
        self.indexes[field.index()].built.get_mut().map(Shared::make_mut)
    }

    /// Returns the index at which `slot` is, or would be inserted, in the bucket for `key`. Returns
    /// `None` if the bucket is unsorted or too large to keep sorted.
    fn place_in_bucket(&self, field: FieldId, key: &Datum, slot: u32) -> Option<usize> {
        let Some(bucket) = self.buckets(field).get(key) else { return Some(0) };
        let rank = self.ranks(self.schema[field].kind);
        let (slots, own) = (bucket.sorted_for(1)?, rank(slot));
        Some(slots.partition_point(|&other| rank(other) < own))
    }

    /// Adds an entity to the index of `field` under its new `value`, if the index has been built.
    pub(crate) fn join_index(&mut self, field: FieldId, slot: u32, value: &Datum) {
        if !self.is_indexed(field) {
            return;
        }
        let key = self.bucket_key(field, value.clone());
        let place = self.place_in_bucket(field, &key, slot);
        if let Some(buckets) = self.buckets_mut(field) {
            buckets.entry(key).insert(place, slot);
        }
    }

    /// Removes an entity from the bucket for `value`, because it was destroyed, has a new value, or
    /// is about to change its parent.
    pub(crate) fn leave_index(&mut self, field: FieldId, slot: u32, value: &Datum) {
        if self.is_indexed(field) {
            let key = self.bucket_key(field, value.clone());
            self.leave_bucket(field, slot, &key);
            self.tidy_bucket(field, &key, slot);
        }
    }

    fn leave_bucket(&mut self, field: FieldId, slot: u32, key: &Datum) {
        let place = self.place_in_bucket(field, key, slot);
        let Some(buckets) = self.buckets_mut(field) else { return };
        buckets.entry(key.clone()).remove(place);
        buckets.drop_if_empty(key);
    }

    /// Rebuilds a bucket if most of its entries are stale. `leaving` has left the bucket, although
    /// its field may not show that yet.
    fn tidy_bucket(&mut self, field: FieldId, key: &Datum, leaving: u32) {
        let bucket = self.buckets(field).get(key);
        let Some(stale) = bucket.filter(|bucket| bucket.stale() * 2 > bucket.slots.len()) else {
            return;
        };
        let mut slots = self.sifted(field, [(key, stale)]);
        slots.retain(|&other| other != leaving);
        if let Some(buckets) = self.buckets_mut(field) {
            *buckets.entry(key.clone()) = Bucket::sorted(slots);
            buckets.drop_if_empty(key);
        }
    }

    /// Removes entities from every index of their kind. Returns the fields that had an index, so
    /// that the caller can insert the entities again.
    pub(crate) fn take_out_of_indexes(
        &mut self,
        kind: KindId,
        slots: impl Iterator<Item = u32> + Clone,
    ) -> Vec<FieldId> {
        let mut fields = self.schema[kind].fields.clone();
        fields.retain(|&field| self.is_indexed(field));
        for &field in &fields {
            let key_of = |state: &Self, slot| {
                state.bucket_key(field, state.get(field, slot).unwrap_or_default())
            };
            // Rebuilding a bucket during the removals would restore the entities that were already
            // removed, so that comes first.
            slots.clone().for_each(|slot| self.tidy_bucket(field, &key_of(self, slot), NONE));
            slots.clone().for_each(|slot| self.leave_bucket(field, slot, &key_of(self, slot)));
        }
        fields
    }

    /// Enters entities into the index of a field, if it has one.
    pub(crate) fn put_into_index(&mut self, field: FieldId, slots: impl Iterator<Item = u32>) {
        if self.is_indexed(field) {
            for slot in slots {
                self.join_index(field, slot, &self.get(field, slot).unwrap_or_default());
            }
        }
    }
}
