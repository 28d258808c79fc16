//! Spawning, destroying and setting one value, with every index kept true.

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::{FieldId, KindId};

use crate::index::Index;
use crate::{Column, MOST_IDS, Runs, State};

/// Building an index costs about as much as this many searches of a link column.
const SCANS_BEFORE_INDEX: u32 = 32;

impl State {
    /// What storing `value` into `field` would store.
    #[inline]
    pub fn fitted(&self, field: FieldId, value: Datum) -> Result<Datum, Cause> {
        match value {
            Datum::Number(number) => self.schema[field].fit.checked(number).map(Datum::Number),
            Datum::Word(NONE) if self.schema[field].required => Err(Cause::MissingParent),
            other => Ok(other),
        }
    }

    /// Creates an entity. `row` holds a value for each field of the kind, in their order.
    pub fn spawn(&mut self, kind: KindId, row: &mut [Datum]) -> Result<u32, Cause> {
        let fields = &self.schema[kind].fields;
        for (&field, value) in fields.iter().zip(&mut *row) {
            *value = self.fitted(field, std::mem::take(value))?;
        }
        let part =
            |field| fields.binary_search(field).map(|at| row[at].clone()).unwrap_or_default();
        let key: Vec<_> = self.schema[kind].key.iter().map(part).collect();
        if !key.is_empty() && self.find(kind, &key).is_some() {
            return Err(Cause::DuplicateKey);
        }
        let bytes = self.table(kind).row_bytes + row.iter().map(Datum::size).sum::<u64>();
        if bytes > self.spare_bytes() {
            return Err(Limit::Memory.into());
        }
        if self.table(kind).last_id >= MOST_IDS {
            return Err(Limit::Ids.into());
        }
        self.bytes += bytes;
        Ok(self.append(kind, row))
    }

    /// Creates entities with default values, of a kind that has no key and no parent link.
    pub fn spawn_many(&mut self, kind: KindId, count: usize) -> Result<(), Limit> {
        let (fields, table) = (&self.schema[kind].fields, self.table(kind));
        let texts = fields.iter().map(|&field| self.schema[field].default.size()).sum::<u64>();
        let bytes = (table.row_bytes + texts).saturating_mul(count as u64);
        if bytes > self.spare_bytes() {
            return Err(Limit::Memory);
        }
        if count > MOST_IDS.saturating_sub(table.last_id) as usize {
            return Err(Limit::Ids);
        }
        self.bytes += bytes;
        let table = &mut self.tables[kind.index()];
        Arc::make_mut(&mut table.ids).extend(table.last_id + 1..table.last_id + 1 + count as u32);
        table.last_id += count as u32;
        table.live += count;
        (table.canonical, table.by_id) = Default::default();
        for &field in fields {
            self.columns[field.index()].resize(table.ids.len(), &self.schema[field].default);
            self.indexes[field.index()] = Index::default();
        }
        Ok(())
    }

    /// The id that the next entity of a kind will get.
    pub fn next_id(&self, kind: KindId) -> u64 {
        u64::from(self.table(kind).last_id) + 1
    }

    fn append(&mut self, kind: KindId, row: &[Datum]) -> u32 {
        let table = &mut self.tables[kind.index()];
        let slot = table.ids.len() as u32;
        table.last_id += 1;
        table.live += 1;
        table.canonical.take();
        Arc::make_mut(&mut table.ids).push(table.last_id);
        if let Some(by_id) = table.by_id.get_mut() {
            Arc::make_mut(by_id).push(slot);
        }
        for (at, value) in row.iter().enumerate() {
            let field = self.schema[kind].fields[at];
            self.columns[field.index()].push(value);
            self.join_index(field, slot, value);
        }
        self.add_key(kind, slot);
        if self.schema[kind].parent.is_some() {
            self.join_family(kind, slot, self.parent(kind, slot), true);
            if slot > 0 && self.rank(kind, slot - 1) > self.rank(kind, slot) {
                self.disturb(kind);
            }
        }
        slot
    }

    /// Stores a value that is known to be valid.
    pub fn set(&mut self, field: FieldId, slot: u32, value: &Datum) {
        let Some(old) = self.get(field, slot).filter(|old| old != value) else { return };
        let (kind, is_in_key) = (self.schema[field].kind, self.schema.is_in_key(field));
        if is_in_key {
            self.remove_key(kind, slot);
        }
        self.columns[field.index()].set(slot, value);
        self.bytes = self.bytes + value.size() - old.size();
        if is_in_key {
            self.add_key(kind, slot);
        }
        self.leave_index(field, &old);
        self.join_index(field, slot, value);
        if self.schema.is_parent_link(field) {
            self.leave_family(kind, old.word());
            self.join_family(kind, slot, value.word(), false);
            self.disturb(kind);
            for at in 0..self.schema[kind].fields.len() {
                self.reorder_index(self.schema[kind].fields[at]);
            }
        }
    }

    /// The column of a plain field, for a bulk write of valid values.
    pub fn column_mut(&mut self, field: FieldId) -> &mut Column {
        self.indexes[field.index()] = Index::default();
        &mut self.columns[field.index()]
    }

    /// Destroys entities and the children that need them, and empties every other link to them.
    pub fn destroy(&mut self, kind: KindId, slots: Vec<u32>) {
        if !slots.is_empty() {
            self.destroy_and_tell(kind, slots, &mut |_, _| {});
        }
    }

    /// As `destroy`. `emptied` is given each link, and the entities in which it has become none.
    pub fn destroy_and_tell(
        &mut self,
        kind: KindId,
        slots: Vec<u32>,
        emptied: &mut dyn FnMut(FieldId, &Runs),
    ) {
        let schema = self.schema.clone();
        let mut pending = vec![(kind, slots)];
        while let Some((kind, mut victims)) = pending.pop() {
            victims.retain(|&slot| self.bury(kind, slot));
            if victims.is_empty() {
                continue;
            }
            self.destructions += 1;
            self.disturb(kind);
            for &link in &schema[kind].incoming {
                let holders = self.holders(link, kind, &victims);
                if schema[link].required {
                    pending.push((schema[link].kind, holders.slots().collect()));
                } else {
                    holders.slots().for_each(|slot| self.set(link, slot, &Datum::Word(NONE)));
                    emptied(link, &holders);
                }
            }
        }
    }

    /// Marks a slot dead, and gives false if it already was.
    fn bury(&mut self, kind: KindId, slot: u32) -> bool {
        if !self.is_alive(kind, slot) {
            return false;
        }
        self.remove_key(kind, slot);
        let table = &mut self.tables[kind.index()];
        Arc::make_mut(&mut table.dead).insert(slot);
        table.live -= 1;
        self.bytes -= table.row_bytes;
        for at in 0..self.schema[kind].fields.len() {
            let field = self.schema[kind].fields[at];
            if self.is_indexed(field) {
                self.leave_index(field, &self.get(field, slot).unwrap_or_default());
            }
            if let Column::Text(texts) = &mut self.columns[field.index()] {
                self.bytes -= std::mem::take(&mut Arc::make_mut(texts)[slot as usize]).len() as u64;
            }
        }
        if self.schema[kind].parent.is_some() {
            self.leave_family(kind, self.parent(kind, slot));
        }
        true
    }

    /// The living entities whose `link` points to one of the `victims`, which have just died.
    fn holders(&mut self, link: FieldId, target: KindId, victims: &[u32]) -> Runs {
        let mut holders = Runs::default();
        let scans = &mut self.indexes[link.index()].scans;
        *scans = scans.saturating_add(1);
        if *scans > SCANS_BEFORE_INDEX || self.is_indexed(link) || self.schema.is_parent_link(link)
        {
            victims
                .iter()
                .for_each(|&victim| self.matching(link, &Datum::Word(victim), &mut holders));
        } else {
            let (dead, kind) = (&self.table(target).dead, self.schema[link].kind);
            let links = (0..).zip(self.column(link).words());
            holders.extend(
                links
                    .filter(|&(slot, &to)| dead.contains(to) && self.is_alive(kind, slot))
                    .map(|(slot, _)| slot),
            );
        }
        holders
    }
}
