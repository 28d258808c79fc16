//! Finds the entities whose field has a given value, for `by link` and for joins.

use std::sync::{Arc, OnceLock};

use ordain_builtins::tolerance::{above, below};
use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId, Type};

use crate::compact::Moves;
use crate::{Column, Map, Runs, State};

/// Built when first needed, then patched by single stores and dropped by bulk ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub built: OnceLock<Arc<Buckets>>,
    /// How often a link column was searched for destroyed targets, for want of the index.
    pub scans: u32,
}

type Buckets = Map<Datum, Bucket>;

/// A bucket of up to this many entities is kept in order as they come and go.
const MOST_KEPT_SORTED: usize = 2048;

/// The entities with one value, in canonical order unless any has left or joined.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bucket {
    slots: Vec<u32>,
    /// Those who left are only counted: a read sifts them out.
    left: usize,
    joined: bool,
    /// If it is not in order: what a read has made of it since it last changed.
    sifted: OnceLock<Vec<u32>>,
}

impl Bucket {
    fn is_sorted(&self) -> bool {
        self.left == 0 && !self.joined
    }

    /// Takes over what the last read has sifted. Every change must do this first, or that goes stale.
    fn adopt_sifted(&mut self) {
        if let Some(slots) = self.sifted.take() {
            *self = Self { slots, ..Self::default() };
        }
    }
}

impl Index {
    /// Follows the entities to their new slots, or drops the index if that is not simple.
    pub fn follow(&mut self, moves: &Moves) {
        let is_in_order = |bucket: &Bucket| bucket.is_sorted() || bucket.sifted.get().is_some();
        match self.built.get_mut() {
            Some(buckets) if buckets.values().all(is_in_order) => {
                let buckets = Arc::make_mut(buckets);
                buckets.values_mut().for_each(Bucket::adopt_sifted);
                let slots = buckets.values_mut().flat_map(|bucket| &mut bucket.slots);
                slots.for_each(|slot| *slot = moves.new_slot(*slot).unwrap_or(NONE));
            }
            _ => *self = Self::default(),
        }
    }
}

impl State {
    /// Adds the entities whose `field` equals `value`, in canonical order. For a number that is not
    /// rounded, they are all that count as equal and perhaps some more.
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

    /// The entities whose link points to `target`, in canonical order. None if it is their parent link.
    #[inline]
    pub fn linking_to(&self, link: FieldId, target: u32) -> Option<&[u32]> {
        if self.schema.is_parent_link(link) {
            return None;
        }
        let key = Datum::Word(target);
        Some(self.buckets(link).get(&key).map_or(&[], |bucket| self.in_order(link, &key, bucket)))
    }

    #[inline]
    fn in_order<'b>(&self, field: FieldId, key: &Datum, bucket: &'b Bucket) -> &'b [u32] {
        if bucket.is_sorted() {
            return &bucket.slots;
        }
        bucket.sifted.get_or_init(|| self.sifted(field, [(key, bucket)]))
    }

    /// How many entities [`Self::matching`] would give.
    pub fn count_matching(&self, field: FieldId, value: &Datum) -> usize {
        if self.schema.is_parent_link(field) || self.is_found_by_key(field) {
            let mut runs = Runs::default();
            self.matching(field, value, &mut runs);
            return runs.len();
        }
        let (buckets, keys) = (self.buckets(field), self.keys_near(field, value));
        let found = keys.iter().flatten().filter_map(|key| buckets.get(key));
        found.map(|bucket| bucket.slots.len() - bucket.left).sum()
    }

    /// The index of keys has no key with an empty link, and finds no number that is only near.
    fn is_found_by_key(&self, field: FieldId) -> bool {
        self.schema[self.schema[field].kind].key == [field]
            && self.schema[field].ty.kind().is_none()
            && !self.is_inexact(field)
    }

    fn is_inexact(&self, field: FieldId) -> bool {
        self.schema[field].ty == Type::Number && self.schema[field].constraint.places.is_none()
    }

    /// The key of the bucket for a value. Neighbouring numbers that are not rounded share one.
    fn bucket_key(&self, field: FieldId, value: Datum) -> Datum {
        /// A bucket spans more doubles than count as equal to any one, and has a round number in its middle.
        const DOUBLES: u64 = 512;
        if !self.is_inexact(field) {
            return value;
        }
        let bits = (value.number() + 0.0).to_bits();
        Datum::Number(f64::from_bits((bits + DOUBLES / 2) / DOUBLES * DOUBLES))
    }

    /// The keys of the one or two buckets that hold all values which count as equal to this one.
    fn keys_near(&self, field: FieldId, value: &Datum) -> [Option<Datum>; 2] {
        if !self.is_inexact(field) {
            return [Some(value.clone()), None];
        }
        // Twice the slack also covers a comparison that takes it from the other side.
        let ends = [below(below(value.number())), above(above(value.number()))];
        let [low, high] = ends.map(|end| self.bucket_key(field, Datum::Number(end)));
        let second = (high != low).then_some(high);
        [Some(low), second]
    }

    fn buckets(&self, field: FieldId) -> &Buckets {
        self.indexes[field.index()].built.get_or_init(|| {
            let (mut buckets, column) = (Buckets::default(), self.column(field));
            let slots = self.all(self.schema[field].kind);
            if let Column::Word(words) = column
                && let Some(most) = words.iter().map(|word| word.wrapping_add(1) as usize).max()
                && most < slots.len()
            {
                // Links and members are sorted into their buckets without hashing each.
                let mut lists = vec![Vec::new(); most + 1];
                slots.slots().for_each(|slot| {
                    lists[words[slot as usize].wrapping_add(1) as usize].push(slot)
                });
                for (slots, value) in
                    lists.into_iter().zip(0_u32..).filter(|(slots, _)| !slots.is_empty())
                {
                    buckets.insert(
                        Datum::Word(value.wrapping_sub(1)),
                        Bucket { slots, ..Bucket::default() },
                    );
                }
                return buckets.into();
            }
            for slot in slots.slots() {
                buckets
                    .entry(self.bucket_key(field, column.get(slot).unwrap_or_default()))
                    .or_default()
                    .slots
                    .push(slot);
            }
            buckets.into()
        })
    }

    /// The entities that are still in some buckets, each given with its key.
    fn sifted<'b>(
        &self,
        field: FieldId,
        buckets: impl IntoIterator<Item = (&'b Datum, &'b Bucket)>,
    ) -> Vec<u32> {
        let (kind, column, mut slots) = (self.schema[field].kind, self.column(field), Vec::new());
        for (key, bucket) in buckets {
            let belongs =
                |slot| column.get(slot).is_some_and(|own| self.bucket_key(field, own) == *key);
            slots.extend(
                bucket.slots.iter().filter(|&&slot| {
                    bucket.left == 0 || self.is_alive(kind, slot) && belongs(slot)
                }),
            );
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
        self.indexes[field.index()].built.get_mut().map(Arc::make_mut)
    }

    /// Where an entity is, or would be, in a bucket that is small enough to be kept in order.
    fn place_in_bucket(&self, field: FieldId, key: &Datum, slot: u32) -> Option<usize> {
        let Some(bucket) = self.buckets(field).get(key) else { return Some(0) };
        let rank = self.ranks(self.schema[field].kind);
        let is_kept = bucket.is_sorted() && bucket.slots.len() <= MOST_KEPT_SORTED;
        is_kept.then(|| bucket.slots.partition_point(|&other| rank(other) < rank(slot)))
    }

    /// Records the value that an entity now has.
    pub(crate) fn join_index(&mut self, field: FieldId, slot: u32, value: &Datum) {
        if !self.is_indexed(field) {
            return;
        }
        let key = self.bucket_key(field, value.clone());
        let place = self.place_in_bucket(field, &key, slot);
        if let Some(buckets) = self.buckets_mut(field) {
            let bucket = buckets.entry(key).or_default();
            bucket.adopt_sifted();
            bucket.joined |= place.is_none();
            bucket.slots.insert(place.unwrap_or(bucket.slots.len()), slot);
        }
    }

    /// Records that an entity with this value has died, has been given another, or is about to move.
    pub(crate) fn leave_index(&mut self, field: FieldId, slot: u32, value: &Datum) {
        if !self.is_indexed(field) {
            return;
        }
        let key = self.bucket_key(field, value.clone());
        let place = self.place_in_bucket(field, &key, slot);
        let Some(mut bucket) = self.buckets_mut(field).and_then(|buckets| buckets.remove(&key))
        else {
            return;
        };
        bucket.adopt_sifted();
        match place {
            Some(place) => _ = bucket.slots.remove(place),
            None => bucket.left += 1,
        }
        if bucket.left * 2 > bucket.slots.len() {
            let mut slots = self.sifted(field, [(&key, &bucket)]);
            slots.retain(|&other| other != slot);
            bucket = Bucket { slots, ..Bucket::default() };
        }
        if let Some(buckets) = self.buckets_mut(field).filter(|_| !bucket.slots.is_empty()) {
            buckets.insert(key, bucket);
        }
    }

    /// Takes entities out of their kind's indexes, and gives the fields of those that are kept.
    pub(crate) fn take_out_of_indexes(
        &mut self,
        kind: KindId,
        slots: impl ExactSizeIterator<Item = u32> + Clone,
    ) -> Vec<FieldId> {
        let mut fields = self.schema[kind].fields.clone();
        fields.retain(|&field| self.is_indexed(field));
        for &field in &fields {
            // Sifting a large bucket would put back those who are taken out before.
            let is_simple = |slot| {
                let key = self.bucket_key(field, self.get(field, slot).unwrap_or_default());
                self.place_in_bucket(field, &key, slot).is_some()
            };
            if slots.len() > 1 && !slots.clone().all(is_simple) {
                self.indexes[field.index()] = Index::default();
            }
            for slot in slots.clone() {
                self.leave_index(field, slot, &self.get(field, slot).unwrap_or_default());
            }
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
