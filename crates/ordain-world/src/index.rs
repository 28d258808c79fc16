//! Finds the entities whose field has a given value, for `by link` and for joins.

use std::sync::{Arc, OnceLock};

use ordain_builtins::Datum;
use ordain_check::FieldId;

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
    /// Adds the entities whose `field` equals `value`, in canonical order.
    pub fn matching(&self, field: FieldId, value: &Datum, runs: &mut Runs) {
        let kind = self.schema[field].kind;
        if self.schema.is_parent_link(field) {
            return self.children(kind, value.word(), runs);
        }
        // A key with an empty link is not in the index of keys.
        if self.schema[kind].key == [field] && self.schema[field].ty.kind().is_none() {
            return runs.extend(self.find(kind, std::slice::from_ref(value)));
        }
        let buckets = self.buckets(field);
        match buckets.by_value.get(value) {
            Some(bucket) if bucket.left == 0 && !bucket.joined && !buckets.reordered => {
                runs.extend(bucket.slots.iter().copied())
            }
            Some(bucket) => runs.extend(self.sifted(field, value, bucket)),
            None => {}
        }
    }

    /// How many entities [`Self::matching`] would give.
    pub fn count_matching(&self, field: FieldId, value: &Datum) -> usize {
        if self.schema.is_parent_link(field) || self.schema[self.schema[field].kind].key == [field]
        {
            let mut runs = Runs::default();
            self.matching(field, value, &mut runs);
            return runs.len();
        }
        self.buckets(field).by_value.get(value).map_or(0, |bucket| bucket.slots.len() - bucket.left)
    }

    fn buckets(&self, field: FieldId) -> &Buckets {
        self.indexes[field.index()].built.get_or_init(|| {
            let (mut buckets, column) = (Buckets::default(), self.column(field));
            for slot in self.all(self.schema[field].kind).slots() {
                buckets
                    .by_value
                    .entry(column.get(slot).unwrap_or_default())
                    .or_default()
                    .slots
                    .push(slot);
            }
            buckets.into()
        })
    }

    fn sifted(&self, field: FieldId, value: &Datum, bucket: &Bucket) -> Vec<u32> {
        let (kind, column) = (self.schema[field].kind, self.column(field));
        let mut slots = bucket.slots.clone();
        slots.retain(|&slot| self.is_alive(kind, slot) && column.holds(slot, value));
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
        if let Some(buckets) = self.buckets_mut(field) {
            let bucket = buckets.by_value.entry(value.clone()).or_default();
            bucket.joined |= !bucket.slots.is_empty();
            bucket.slots.push(slot);
        }
    }

    /// Records that an entity with this value has died, or has been given another.
    pub(crate) fn leave_index(&mut self, field: FieldId, value: &Datum) {
        let Some((value, mut bucket)) =
            self.buckets_mut(field).and_then(|buckets| buckets.by_value.remove_entry(value))
        else {
            return;
        };
        bucket.left += 1;
        if bucket.left * 2 > bucket.slots.len() {
            bucket = Bucket { slots: self.sifted(field, &value, &bucket), ..Bucket::default() };
        }
        if let Some(buckets) = self.buckets_mut(field).filter(|_| !bucket.slots.is_empty()) {
            buckets.by_value.insert(value, bucket);
        }
    }

    /// Records that an entity has changed its place in canonical order.
    pub(crate) fn reorder_index(&mut self, field: FieldId) {
        if let Some(buckets) = self.buckets_mut(field) {
            buckets.reordered = true;
        }
    }
}
