//! Attaches, detaches and expires modifiers. Each attached instance, or *stack*, is an entity of a
//! hidden kind. The columns that stats read are derived from the stacks.

use ecow::EcoString;
use ordain_builtins::{Arith, Cause, Datum};
use ordain_check::{Attachments, FieldId, KindId, Modifier};
use smallvec::SmallVec;

use crate::{Column, Runs, State};

/// Returns a sort key for a stack's expiry tick. 0 means "never expires", so it sorts last.
fn lateness(until: f64) -> u64 {
    (until as u64).wrapping_sub(1)
}

impl State {
    /// Creates an entity of a hidden kind and returns its slot. If the kind has a parent link, the
    /// entity becomes a child of `owner`.
    pub fn add_record(
        &mut self,
        kind: KindId,
        owner: u32,
        values: impl IntoIterator<Item = (FieldId, Datum)>,
    ) -> Result<u32, Cause> {
        let fields = &self.schema[kind].fields;
        let mut row: Vec<_> =
            fields.iter().map(|&field| self.schema[field].default.clone()).collect();
        for (field, value) in self.schema[kind]
            .parent
            .map(|link| (link, Datum::Word(owner)))
            .into_iter()
            .chain(values)
        {
            row[fields.binary_search(&field).unwrap_or(0)] = value;
        }
        self.spawn(kind, &mut row)
    }

    /// Returns the stacks (attached instances) of a modifier on the entity in `slot`, oldest first.
    pub fn stacks(&self, attachments: &Attachments, slot: u32) -> Runs {
        let mut stacks = Runs::default();
        self.children(attachments.kind, slot, &mut stacks);
        stacks
    }

    /// Adds a stack of a modifier to an entity. At the modifier's stack limit, the new stack
    /// replaces the one that would expire first, and takes the later of their two expiry ticks.
    pub fn attach(
        &mut self,
        modifier: &Modifier,
        slot: u32,
        until: f64,
        source: &EcoString,
        params: &[Datum],
    ) -> Result<(), Cause> {
        let Some(attachments) = &modifier.attachments else { return Ok(()) };
        let stacks = self.stacks(attachments, slot);
        let replaced = self
            .ending_first(attachments, &stacks)
            .filter(|_| stacks.len() >= attachments.most as usize);
        let earlier =
            replaced.map(|stack| self.column(attachments.until).numbers()[stack as usize]);
        let until = earlier.filter(|&earlier| lateness(earlier) > lateness(until)).unwrap_or(until);
        let mut values = SmallVec::<[_; 4]>::new();
        values.push((attachments.until, Datum::Number(until)));
        values.push((attachments.source, Datum::Text(source.clone())));
        for (&field, value) in attachments.params.iter().zip(params) {
            values.push((field, self.constrained(field, value.clone())?));
        }
        match replaced {
            Some(stack) => values.iter().for_each(|(field, value)| self.set(*field, stack, value)),
            None => drop(self.add_record(attachments.kind, slot, values)?),
        }
        if until != 0.0 {
            self.next_expiry = self.next_expiry.min(until as u64);
        }
        self.refresh(modifier, slot);
        Ok(())
    }

    fn ending_first(&self, attachments: &Attachments, stacks: &Runs) -> Option<u32> {
        let until = self.column(attachments.until).numbers();
        stacks.slots().min_by_key(|&stack| lateness(until[stack as usize]))
    }

    pub fn detach(&mut self, modifier: &Modifier, slot: u32) {
        if let Some(attachments) = &modifier.attachments
            && self.get(modifier.flag, slot) == Some(true.into())
        {
            self.remove_stacks(
                modifier,
                attachments.kind,
                self.stacks(attachments, slot).slots().collect(),
            );
        }
    }

    /// Returns whether a timed modifier may expire in this tick. If so, the caller must call
    /// [`expire`](Self::expire) for every modifier, which also recomputes the next expiry tick.
    pub fn begin_expiry(&mut self) -> bool {
        let is_due = self.next_expiry <= self.tick;
        if is_due {
            self.next_expiry = u64::MAX;
        }
        is_due
    }

    /// Removes the stacks of a modifier that have expired, and updates `next_expiry`.
    pub fn expire(&mut self, modifier: &Modifier) {
        let Some(attachments) = &modifier.attachments else { return };
        let (tick, until) = (self.tick as f64, self.column(attachments.until).numbers());
        let (mut ended, mut next) = (Vec::new(), f64::INFINITY);
        for (stack, &until) in (0..).zip(until) {
            if until > tick {
                next = Arith::Min.apply(next, until);
            } else if until != 0.0 && self.is_alive(attachments.kind, stack) {
                ended.push(stack);
            }
        }
        self.next_expiry = self.next_expiry.min(next as u64);
        if !ended.is_empty() {
            self.remove_stacks(modifier, attachments.kind, ended);
        }
    }

    fn remove_stacks(&mut self, modifier: &Modifier, kind: KindId, stacks: Vec<u32>) {
        let mut holders: Vec<_> = stacks.iter().map(|&stack| self.parent(kind, stack)).collect();
        holders.dedup();
        self.destroy(kind, stacks);
        holders.into_iter().for_each(|slot| self.refresh(modifier, slot));
    }

    fn refresh(&mut self, modifier: &Modifier, slot: u32) {
        let Some(attachments) = &modifier.attachments else { return };
        self.set(modifier.flag, slot, &(self.family(attachments.kind).count(slot) > 0).into());
        if attachments.params.is_empty() {
            return;
        }
        let stacks = self.stacks(attachments, slot);
        for (&param, &copy) in attachments.params.iter().zip(&attachments.copies) {
            let value = stacks.slots().next().and_then(|stack| self.get(param, stack));
            self.set(copy, slot, &value.unwrap_or_else(|| self.schema[copy].default.clone()));
        }
    }

    /// Returns the indexes of the modifiers on an entity, in ascending order. The list is kept only
    /// if a stat needs it, and is empty otherwise.
    #[inline]
    pub fn held_modifiers(&self, kind: KindId, slot: u32) -> &[Datum] {
        let Some(field) = self.schema[kind].held_modifiers else { return &[] };
        self.column(field).list(slot).unwrap_or_default()
    }

    /// Records that an entity has gained or lost a modifier. Updates the entity's list of
    /// modifiers, and the cached totals of the constant amounts that they apply to its stats.
    pub(crate) fn note_held(&mut self, modifier: u32, slot: u32, is_held: bool) {
        let kind = self.schema.modifiers[modifier as usize].kind;
        let Some(field) = self.schema[kind].held_modifiers else { return };
        let schema = self.schema.clone();
        let mut held = self.held_modifiers(kind, slot).to_vec();
        match (held.binary_search_by_key(&modifier, Datum::word), is_held) {
            (Err(place), true) => held.insert(place, Datum::Word(modifier)),
            (Ok(place), false) => drop(held.remove(place)),
            (Ok(_), true) | (Err(_), false) => return,
        }
        // Each total is recomputed in full, so that its rounding does not depend on the order in
        // which the modifiers were attached.
        for changed in &schema.modifiers[modifier as usize].constant_lines {
            let lines =
                held.iter().flat_map(|it| &schema.modifiers[it.word() as usize].constant_lines);
            let amounts = lines.filter(|line| line.total == changed.total).map(|line| line.amount);
            let total = amounts.fold(schema[changed.total].default.number(), |total, amount| {
                changed.op.apply(total, amount).clamp(f64::MIN, f64::MAX)
            });
            self.set(changed.total, slot, &Datum::Number(total));
        }
        self.set(field, slot, &held.into_iter().collect());
    }

    /// Recomputes the columns that are derived from modifiers, after a load. If a modifier's stack
    /// limit has been lowered, only the newest stacks are kept.
    pub(crate) fn rebuild_modifiers(&mut self) {
        let schema = self.schema.clone();
        for (at, modifier) in (0..).zip(&schema.modifiers) {
            if let Column::Flags(holders) = self.column(modifier.flag).clone() {
                holders.iter().for_each(|slot| self.note_held(at, slot, true));
            }
        }
        for (modifier, attachments) in schema
            .modifiers
            .iter()
            .filter_map(|modifier| Some((modifier, modifier.attachments.as_ref()?)))
        {
            let holders = self.sibling_runs(attachments.kind).parents.clone();
            for slot in holders {
                let stacks = self.stacks(attachments, slot);
                let surplus =
                    stacks.slots().take(stacks.len().saturating_sub(attachments.most as usize));
                self.destroy(attachments.kind, surplus.collect());
                self.refresh(modifier, slot);
            }
        }
    }
}
