//! Creates entities, keeping every index up to date.

use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::{Collection, FieldId, KindId};

use crate::collections::heap_bytes;
use crate::undo::Undo;
use crate::{Column, MOST_IDS, Shared, State};

/// The values of one field, for entities that are spawned or looked up together.
#[derive(Clone, Copy)]
pub enum Given<'a> {
    Numbers(&'a [f64]),
    Words(&'a [u32]),
}

impl State {
    /// Creates an entity. `row` holds a value for each field of the kind, in their order.
    pub fn spawn(&mut self, kind: KindId, row: &mut [Datum]) -> Result<u32, Cause> {
        let fields = &self.schema[kind].fields;
        for (&field, value) in fields.iter().zip(&mut *row) {
            *value = self.constrained(field, std::mem::take(value))?;
        }
        let part =
            |field| fields.binary_search(field).map(|at| row[at].clone()).unwrap_or_default();
        let key: Vec<_> = self.schema[kind].key.iter().map(part).collect();
        if !key.is_empty() && self.find(kind, &key).is_some() {
            return Err(Cause::DuplicateKey);
        }
        let schema = self.schema.clone();
        let values = || schema[kind].fields.iter().copied().zip(&*row);
        let is_mutual = |field: FieldId| schema[field].collection == Some(Collection::MutualSet);
        // A mutual set counts twice, as each member's own set gains an element.
        let bytes = values().map(|(field, value)| {
            heap_bytes(&schema[field], value) * (1 + u64::from(is_mutual(field)))
        });
        for (field, list) in values().filter(|(_, value)| !value.list().is_empty()) {
            self.allow_growth(field, list.list().len() * (1 + usize::from(is_mutual(field))), 0)?;
        }
        let slots = self.add_slots(kind, 1, bytes.sum())?;
        for (field, value) in values() {
            let column = &mut self.columns[field.index()];
            column.push(value);
            if let Column::SparseLists(_) = column {
                column.set(slots.start, value);
            }
        }
        for (field, others) in values().filter(|&(field, _)| is_mutual(field)) {
            for other in others.list().iter().map(Datum::word) {
                // Sets are sorted by id, and the new entity has the highest, so it goes last.
                let index = self.column(field).word_lists().list(other).len();
                self.undo.record(|| Undo::Inserted(field, other, index as u32));
                self.journal.note_value(field, other);
                self.columns[field.index()].insert(other, index, &Datum::Word(slots.start));
            }
        }
        self.add_key(kind, slots.start);
        self.enrol(kind, slots.clone());
        Ok(slots.start)
    }

    /// Returns whether [`Self::spawn_many`] may be used, which requires that none of the new
    /// entities could be refused for its key, its parent or its values.
    pub fn may_spawn_together(&self, kind: KindId, given: &[(FieldId, Given)]) -> bool {
        let is_valid = |&(field, values): &(FieldId, Given)| match values {
            Given::Numbers(numbers) => {
                numbers.iter().all(|&number| self.schema[field].constraint.checked(number).is_ok())
            }
            Given::Words(words) => !(self.schema[field].required && words.contains(&NONE)),
        };
        let needed = self.schema[kind].parent.filter(|&link| self.schema[link].required);
        self.schema[kind].key.is_empty()
            && needed.is_none_or(|link| given.iter().any(|&(field, _)| field == link))
            && given.iter().all(is_valid)
    }

    /// Creates `count` entities with the `given` values and defaults in all other fields, and
    /// returns their slots. Creates none if they would exceed the memory or id limit.
    pub fn spawn_many(
        &mut self,
        kind: KindId,
        count: usize,
        given: &[(FieldId, Given)],
    ) -> Result<Range<u32>, Limit> {
        for &field in &self.schema[kind].fields {
            if let elements @ 1.. = self.schema[field].default.list().len() {
                self.allow_growth(field, elements.saturating_mul(count), 0)?;
            }
        }
        let defaults = self.schema[kind]
            .fields
            .iter()
            .map(|&field| heap_bytes(&self.schema[field], &self.schema[field].default));
        let slots = self.add_slots(kind, count, defaults.sum())?;
        for &field in &self.schema[kind].fields {
            self.columns[field.index()].resize(slots.end as usize, &self.schema[field].default);
        }
        let first = slots.start as usize;
        for &(field, values) in given {
            match (&mut self.columns[field.index()], values) {
                (Column::Number(column), Given::Numbers(numbers)) => {
                    let (new, constraint) =
                        (column.make_mut()[first..].iter_mut(), self.schema[field].constraint);
                    new.zip(numbers).for_each(|(new, &number)| *new = constraint.apply(number));
                }
                (Column::Word(column), Given::Words(words)) => {
                    Shared::make_mut(column)[first..].copy_from_slice(words)
                }
                (Column::Bool(column), Given::Words(words)) => {
                    let new = Shared::make_mut(column)[first..].iter_mut();
                    new.zip(words).for_each(|(new, &word)| *new = word == 1);
                }
                (
                    Column::Number(_)
                    | Column::Word(_)
                    | Column::Bool(_)
                    | Column::Text(_)
                    | Column::Flags(_)
                    | Column::SparseNumbers(_)
                    | Column::SparseLists(_)
                    | Column::WordLists(_),
                    _,
                ) => {}
            }
        }
        self.enrol(kind, slots.clone());
        Ok(slots)
    }

    /// The id that the next entity of a kind will get.
    pub fn next_id(&self, kind: KindId) -> u64 {
        u64::from(self.table(kind).last_id) + 1
    }

    /// Allocates slots and ids for `count` entities, each with `heap_bytes` of texts and lists. The
    /// caller must then append their values to the columns.
    fn add_slots(
        &mut self,
        kind: KindId,
        count: usize,
        heap_bytes: u64,
    ) -> Result<Range<u32>, Limit> {
        self.bound_undo_log();
        let bytes = (self.table(kind).row_bytes + heap_bytes).saturating_mul(count as u64);
        if bytes > self.spare_bytes() {
            return Err(Limit::Memory);
        }
        let table = &mut self.tables[kind.index()];
        if count > MOST_IDS.saturating_sub(table.last_id) as usize {
            return Err(Limit::Ids);
        }
        let slots = table.ids.len() as u32..(table.ids.len() + count) as u32;
        Shared::make_mut(&mut table.ids)
            .extend(table.last_id + 1..table.last_id + 1 + count as u32);
        if let Some(by_id) = table.by_id.get_mut() {
            Arc::make_mut(by_id).extend(slots.clone());
        }
        table.canonical.take();
        table.last_id += count as u32;
        table.live += count;
        self.bytes += bytes;
        self.undo.record(|| Undo::Spawned(kind, count as u32));
        self.journal.note_rows(kind, slots.clone());
        Ok(slots)
    }

    /// Enters new entities into the indexes of their fields and into their parents' families.
    fn enrol(&mut self, kind: KindId, slots: Range<u32>) {
        for at in 0..self.schema[kind].fields.len() {
            self.put_into_index(self.schema[kind].fields[at], slots.clone());
        }
        let Some(link) = self.schema[kind].parent else { return };
        let (table, parents) = (&mut self.tables[kind.index()], self.columns[link.index()].words());
        table.sibling_runs.take();
        let family = Arc::make_mut(&mut table.family);
        for slot in slots.clone() {
            let parent = parents[slot as usize];
            if slot == slots.start || parent != parents[slot as usize - 1] {
                self.undo.record(|| Undo::Family(kind, parent, family.children(parent)));
            }
            family.join(slot, parent, true);
        }
        if !(slots.start.saturating_sub(1)..slots.end).is_sorted_by_key(self.ranks(kind)) {
            self.disturb(kind, 1);
        }
    }
}
