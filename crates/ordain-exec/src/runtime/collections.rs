//! `+=` and `-=` on sets and lists.

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::{Collection, FieldId, KindId};
use ordain_world::Runs;

use super::changes::Changes;
use super::{Runner, Stop};
use crate::frame::are_distinct;
use crate::logical::work;

impl Runner<'_> {
    /// Adds an element, or a list of elements, to a set or list field. If any element is invalid
    /// for the field, none is added.
    pub(super) fn insert(
        &mut self,
        field: FieldId,
        slot: u32,
        elements: &Datum,
    ) -> Result<(), Cause> {
        let constrained = |element: &Datum| self.state.constrained(field, element.clone());
        let elements = match elements {
            Datum::List(elements) => elements.iter().map(constrained).collect::<Result<_, _>>()?,
            element => constrained(element)?,
        };
        let meter = &mut self.session.scratch.meter;
        Ok(elements
            .elements()
            .iter()
            .try_for_each(|element| self.state.insert(field, slot, element, meter))?)
    }

    pub(super) fn remove(
        &mut self,
        field: FieldId,
        slot: u32,
        elements: &Datum,
    ) -> Result<(), Cause> {
        for element in elements.elements() {
            // Look for a number as the field would have stored it, unless rounding or clamping
            // changes it by more than the tolerance.
            let stored = self
                .state
                .constrained(field, element.clone())
                .ok()
                .filter(|stored| stored.is_near(element));
            self.state.remove(
                field,
                slot,
                stored.as_ref().unwrap_or(element),
                &mut self.session.scratch.meter,
            )?;
        }
        Ok(())
    }

    /// Sorts `rows` so that inserting or removing their `members` shifts the fewest elements. The
    /// order does not affect the result for a set, as it would for a list.
    pub(super) fn order_for_set(
        &mut self,
        field: FieldId,
        [owners, members]: [&[u32]; 2],
        is_removal: bool,
        rows: &mut [usize],
    ) {
        let slots = self.state.ids(self.state.schema()[field].kind).len();
        if rows.iter().all(|&row| owners[row] != NONE)
            && are_distinct(rows.iter().map(|&row| owners[row]), slots)
        {
            return;
        }
        let order = self.state.set_order(field);
        rows.sort_by_cached_key(|&row| order(members[row]));
        if is_removal {
            rows.reverse();
        }
    }

    /// Charges for closing the gaps that destroyed entities have left in sets and lists.
    pub(super) fn charge_for_removals(&mut self, emptied: &[(FieldId, Runs)]) -> Result<(), Limit> {
        for (field, holders) in emptied {
            let steps = match self.state.schema()[*field].collection {
                Some(Collection::List) => work::COPIED_ELEMENT / 4,
                Some(Collection::Set | Collection::MutualSet) => 0,
                None => continue,
            };
            let left: usize =
                holders.slots().filter_map(|slot| self.state.len_of(*field, slot)).sum();
            self.session.scratch.meter.charge(left as u64 * steps + left as u64 / 8)?;
        }
        Ok(())
    }

    /// Returns the watched mutual sets of older entities that the new entities, from slot
    /// `first_new` on, have joined, each with its value before they joined.
    #[inline]
    pub(super) fn other_sides_of_new(
        &mut self,
        kind: KindId,
        first_new: u32,
    ) -> Result<Changes, Stop> {
        let (schema, mut changes) = (&self.engine.program.schema, Changes::new());
        for &field in &schema[kind].collected_in {
            if schema[field].is_watched && schema[field].collection == Some(Collection::MutualSet) {
                let sets = self.state.column(field).word_lists();
                let joined = (first_new..self.next_slot(kind)).flat_map(|slot| sets.list(slot));
                let older: std::collections::BTreeSet<_> =
                    joined.copied().filter(|&other| other < first_new).collect();
                let mut before = self.values_in(field, older.into_iter().collect())?;
                for set in before.lists_mut() {
                    *set = set
                        .list()
                        .iter()
                        .filter(|member| member.word() < first_new)
                        .cloned()
                        .collect();
                }
                changes.push((field, before));
            }
        }
        Ok(changes)
    }
}
