//! Stores values into one field, and refuses those that would break an invariant such as unique
//! keys.

use ordain_builtins::{Cause, Datum, Limit, Meter, NONE, NumericConstraint};
use ordain_check::FieldId;

use crate::undo::Undo;
use crate::{Column, Map, State};

/// The work, in steps, that is charged for following one parent link in search of a cycle.
const HOP_STEPS: u64 = 32;
/// The work, in steps, that is charged for checking one key for duplicates.
const KEY_STEPS: u64 = 300;

impl State {
    /// Returns whether a field holds numbers and is neither sparse nor part of a key, so that a
    /// store into it affects no other value.
    #[inline]
    pub fn is_plain_number(&self, field: FieldId) -> bool {
        self.plain_numbers[field.index()]
    }

    /// A fast path of [`put`](Self::put), for a field for which `is_plain_number` is true.
    #[inline(always)]
    pub fn put_number(
        &mut self,
        field: FieldId,
        constraint: NumericConstraint,
        slot: u32,
        number: f64,
    ) -> Result<(), Cause> {
        self.set_number(field, slot, constraint.checked(number)?);
        Ok(())
    }

    /// A fast path of [`set`](Self::set), for a number that is known to be valid.
    #[inline(always)]
    pub fn set_number(&mut self, field: FieldId, slot: u32, number: f64) {
        self.bound_undo_log();
        if self.is_plain_number(field)
            && !self.is_indexed(field)
            && let Column::Number(column) = &mut self.columns[field.index()]
        {
            let old = std::mem::replace(&mut column.make_mut()[slot as usize], number);
            self.undo.record_number(field, slot, old);
            self.journal.note_value(field, slot);
        } else {
            self.set(field, slot, &Datum::Number(number));
        }
    }

    /// Stores one value into a living slot.
    #[inline]
    pub fn put(
        &mut self,
        field: FieldId,
        constraint: NumericConstraint,
        slot: u32,
        value: Datum,
        meter: &mut Meter,
    ) -> Result<(), Cause> {
        self.bound_undo_log();
        if self.schema.is_plain(field) {
            let value = self.constrained_by(constraint, field, value)?;
            if self.is_indexed(field) {
                self.set(field, slot, &value)
            } else {
                let column = &mut self.columns[field.index()];
                self.undo.record(|| Undo::Value(field, slot, column.get(slot).unwrap_or_default()));
                self.journal.note_value(field, slot);
                column.set(slot, &value)
            }
            return Ok(());
        }
        self.store(field, constraint, &mut [(slot, value)], meter)?
            .pop()
            .map_or(Ok(()), |(_, cause)| Err(cause))
    }

    /// Stores into distinct living slots as if at the same instant, so that two entities can swap
    /// their keys. Returns the index in `writes` and the cause of each write that was refused.
    pub fn store(
        &mut self,
        field: FieldId,
        constraint: NumericConstraint,
        writes: &mut [(u32, Datum)],
        meter: &mut Meter,
    ) -> Result<Vec<(usize, Cause)>, Limit> {
        self.bound_undo_log();
        let is_free = self.schema.is_plain(field) && !self.is_indexed(field);
        if let (true, Column::Number(column)) = (is_free, &mut self.columns[field.index()]) {
            let column = column.make_mut();
            let stored = writes.iter().map(|(slot, value)| {
                let number = constraint.checked(value.number())?;
                let old = std::mem::replace(&mut column[*slot as usize], number);
                self.undo.record_number(field, *slot, old);
                self.journal.note_value(field, *slot);
                Ok(())
            });
            return Ok(stored
                .enumerate()
                .filter_map(|(at, stored)| Some((at, stored.err()?)))
                .collect());
        }
        if self.schema[field].collection.is_some() {
            let mut refused = Vec::new();
            for (at, (slot, list)) in writes.iter_mut().enumerate() {
                match self.constrained_list(constraint, field, std::mem::take(list)) {
                    Ok(list) => self.replace_list(field, *slot, &list, meter)?,
                    Err(cause) => refused.push((at, cause)),
                }
            }
            return Ok(refused);
        }
        let mut refused = vec![None; writes.len()];
        for ((_, value), refusal) in writes.iter_mut().zip(&mut refused) {
            match self.constrained_by(constraint, field, std::mem::take(value)) {
                Ok(constrained) => *value = constrained,
                Err(cause) => *refusal = Some(cause),
            }
        }
        let makes_trees =
            self.schema.is_parent_link(field) && self.schema.is_tree(self.schema[field].kind);
        // A refused write leaves the old value, which may conflict with another write, so the
        // checks repeat until they refuse nothing more.
        loop {
            if self.schema.is_in_key(field) {
                meter.charge_each(writes.len(), KEY_STEPS)?;
                self.refuse_duplicates(field, writes, &mut refused);
            }
            if !(makes_trees && self.refuse_cycles(field, writes, &mut refused, meter)?) {
                break;
            }
        }
        let accepted = || {
            writes
                .iter()
                .zip(&refused)
                .filter(|(_, refusal)| refusal.is_none())
                .map(|(write, _)| write)
        };
        if let Column::Text(texts) = self.column(field) {
            let growth: i64 = accepted()
                .map(|(slot, text)| text.size() as i64 - texts[*slot as usize].len() as i64)
                .sum();
            if growth > self.spare_bytes() as i64 {
                return Err(Limit::Memory);
            }
        }
        if self.schema.is_parent_link(field) && !self.schema.is_in_key(field) {
            self.reparent(field, accepted().map(|(slot, parent)| (*slot, parent.word())));
        } else {
            accepted().for_each(|(slot, value)| self.set(field, *slot, value));
        }
        Ok(refused.into_iter().enumerate().filter_map(|(at, cause)| Some((at, cause?))).collect())
    }

    /// Refuses the writes that would create duplicate keys. An entity whose key does not change
    /// keeps it. If several writes claim the same free key, the first wins.
    fn refuse_duplicates(
        &self,
        field: FieldId,
        writes: &[(u32, Datum)],
        refused: &mut [Option<Cause>],
    ) {
        let kind = self.schema[field].kind;
        let part = self.schema[kind].key.iter().position(|&part| part == field).unwrap_or(0);
        let is_moving = |at: &usize| {
            refused[*at].is_none() && !self.column(field).holds(writes[*at].0, &writes[*at].1)
        };
        let moving: Vec<usize> = (0..writes.len()).filter(is_moving).collect();
        let leaving: foldhash::HashSet<u32> = moving.iter().map(|&at| writes[at].0).collect();
        let (mut claims, mut losers) = (Map::default(), Vec::new());
        for at in moving {
            let mut key = self.key_of(kind, writes[at].0);
            key[part] = writes[at].1.clone();
            let is_kept = self.find(kind, &key).is_some_and(|holder| !leaving.contains(&holder));
            if !Self::is_incomplete(&key) && (is_kept || *claims.entry(key).or_insert(at) != at) {
                losers.push(at);
            }
        }
        while let Some(at) = losers.pop() {
            refused[at] = Some(Cause::DuplicateKey);
            losers.extend(claims.remove(&self.key_of(kind, writes[at].0)));
        }
    }

    /// Refuses the last write in each cycle of parent links. Returns whether it refused any.
    fn refuse_cycles(
        &self,
        link: FieldId,
        writes: &[(u32, Datum)],
        refused: &mut [Option<Cause>],
        meter: &mut Meter,
    ) -> Result<bool, Limit> {
        let parents = self.column(link).words();
        let pending: Map<u32, usize> = (0..writes.len())
            .filter(|&at| refused[at].is_none())
            .map(|at| (writes[at].0, at))
            .collect();
        let parent = |slot: u32| {
            pending.get(&slot).map_or(parents[slot as usize], |&at| writes[at].1.word())
        };
        let (mut reached_by, mut found) = (Map::default(), false);
        for (walk, &(start, _)) in writes.iter().enumerate() {
            let mut slot = start;
            while slot != NONE && !reached_by.contains_key(&slot) {
                meter.charge(HOP_STEPS)?;
                reached_by.insert(slot, walk);
                slot = parent(slot);
            }
            if reached_by.get(&slot) == Some(&walk) {
                let cycle = std::iter::successors(Some(slot), |&on| {
                    Some(parent(on)).filter(|&next| next != slot)
                });
                let changed = cycle.filter(|&on| parent(on) != parents[on as usize]);
                if let Some(&last) = changed.filter_map(|on| pending.get(&on)).max() {
                    (refused[last], found) = (Some(Cause::ParentCycle), true);
                }
            }
        }
        Ok(found)
    }
}
