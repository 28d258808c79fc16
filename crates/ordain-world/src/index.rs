//! Finds the entities whose field has a given value, for `by link` and for joins.

use std::sync::{Arc, OnceLock};

use ordain_builtins::Datum;
use ordain_builtins::tolerance::{above, below};
use ordain_check::{FieldId, Type};

use crate::{Map, Runs, State};

/// Built when first needed, then patched by single stores and dropped by bulk ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub built: OnceLock<Arc<Buckets>>,
    /// How often a link column was searched for destroyed targets, for want of the index.
    pub scans: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Buckets {
    by_value: Map<Datum, Bucket>,
    /// Set once an entity changes its parent, and with that its place in canonical order.
    reordered: bool,
}

#[derive(Clone, Debug, Default)]
struct Bucket {
    slots: Vec<u32>,
    /// Those who left are only counted: a read sifts them out.
    left: usize,
    joined: bool,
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
        let found = keys.iter().flatten().filter_map(|key| Some((key, buckets.by_value.get(key)?)));
        match found.clone().next() {
            Some((_, bucket))
                if keys[1].is_none()
                    && bucket.left == 0
                    && !bucket.joined
                    && !buckets.reordered =>
            {
                runs.extend(bucket.slots.iter().copied())
            }
            _ => runs.extend(self.sifted(field, found)),
        }
    }

    /// How many entities [`Self::matching`] would give.
    pub fn count_matching(&self, field: FieldId, value: &Datum) -> usize {
        if self.schema.is_parent_link(field) || self.is_found_by_key(field) {
            let mut runs = Runs::default();
            self.matching(field, value, &mut runs);
            return runs.len();
        }
        let (buckets, keys) = (self.buckets(field), self.keys_near(field, value));
        let found = keys.iter().flatten().filter_map(|key| buckets.by_value.get(key));
        found.map(|bucket| bucket.slots.len() - bucket.left).sum()
    }

    /// The index of keys has no key with an empty link, and finds no number that is only near.
    fn is_found_by_key(&self, field: FieldId) -> bool {
        self.schema[self.schema[field].kind].key == [field]
            && self.schema[field].ty.kind().is_none()
            && !self.is_inexact(field)
    }

    fn is_inexact(&self, field: FieldId) -> bool {
        self.schema[field].ty == Type::Number && self.schema[field].fit.places.is_none()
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
            for slot in self.all(self.schema[field].kind).slots() {
                buckets
                    .by_value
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
                bucket.slots.iter().filter(|&&slot| self.is_alive(kind, slot) && belongs(slot)),
            );
        }
        slots.sort_by_key(|&slot| self.rank(kind, slot));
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

    /// Records the value that an entity now has.
    pub(crate) fn join_index(&mut self, field: FieldId, slot: u32, value: &Datum) {
        let key = self.bucket_key(field, value.clone());
        if let Some(buckets) = self.buckets_mut(field) {
            let bucket = buckets.by_value.entry(key).or_default();
            bucket.joined |= !bucket.slots.is_empty();
            bucket.slots.push(slot);
        }
    }

    /// Records that an entity with this value has died, or has been given another.
    pub(crate) fn leave_index(&mut self, field: FieldId, value: &Datum) {
        let key = self.bucket_key(field, value.clone());
        let Some(mut bucket) =
            self.buckets_mut(field).and_then(|buckets| buckets.by_value.remove(&key))
        else {
            return;
        };
        bucket.left += 1;
        if bucket.left * 2 > bucket.slots.len() {
            bucket = Bucket { slots: self.sifted(field, [(&key, &bucket)]), ..Bucket::default() };
        }
        if let Some(buckets) = self.buckets_mut(field).filter(|_| !bucket.slots.is_empty()) {
            buckets.by_value.insert(key, bucket);
        }
    }

    /// Records that an entity has changed its place in canonical order.
    pub(crate) fn reorder_index(&mut self, field: FieldId) {
        if let Some(buckets) = self.buckets_mut(field) {
            buckets.reordered = true;
        }
    }
}
