//! The commonest aggregate: a count, sum or average of fields over each row's children, which are
//! added up where they lie.

use std::ops::Range;

use ordain_builtins::lanes::{CHUNKS, Isa, POISON};
use ordain_builtins::native::{RANGES_AHEAD, prefetch_range};
use ordain_builtins::{Fold, Limit, Reducer};
use ordain_check::{FieldId, KindId};
use ordain_world::{Runs, State};

use super::machine::Machine;
use super::program::{Operand, Place};
use crate::row::{AggregateCode, Cx};

/// An aggregate of columns: the terms, and perhaps their weights.
#[derive(Clone, Copy)]
pub struct OfColumns<'a> {
    fold: Fold,
    terms: &'a [f64],
    weights: Option<&'a [f64]>,
}

impl<'a> OfColumns<'a> {
    pub fn new(fold: Fold, state: &'a State, fields: &[FieldId]) -> Self {
        let column = |at: usize| fields.get(at).map(|&field| state.column(field).numbers());
        Self { fold, terms: column(0).unwrap_or_default(), weights: column(1) }
    }

    pub fn reduce(self, runs: &Runs) -> Reducer {
        let mut reducer = Reducer::new(self.fold);
        for slots in runs.ranges().iter().map(|range| range.start as usize..range.end as usize) {
            let weights = self.weights.map(|weights| &weights[slots.clone()]);
            reducer.extend(slots.len(), self.terms.get(slots).unwrap_or_default(), weights);
        }
        reducer
    }

    #[inline]
    fn of_range(self, isa: Isa, slots: Range<u32>) -> f64 {
        let mut result = [0.0];
        Reducer::of_runs(
            isa,
            self.fold,
            (self.terms, self.weights),
            slots.start,
            &[slots.end],
            &mut result,
        );
        result[0]
    }

    /// The result and the number of children of every parent, from one sweep over a tidy table.
    fn for_all(self, isa: Isa, state: &State, kind: KindId, parents: usize) -> Swept {
        let runs = state.sibling_runs(kind);
        let (mut results, mut by_parent, mut start) = ([0.0; 256], vec![(0.0, 0); parents], 0);
        for (parents, ends) in
            runs.parents.chunks(results.len()).zip(runs.ends.chunks(results.len()))
        {
            Reducer::of_runs(isa, self.fold, (self.terms, self.weights), start, ends, &mut results);
            for ((&parent, &end), &result) in parents.iter().zip(ends).zip(&results) {
                if let Some(known) = by_parent.get_mut(parent as usize) {
                    *known = (result, end - start);
                }
                start = end;
            }
        }
        by_parent
    }
}

pub type Swept = Vec<(f64, u32)>;

/// Computes the aggregate for each lane whose guard is 1, into the machine's spare register.
pub fn fold_children(
    cx: &mut Cx,
    machine: &mut Machine,
    aggregate: &AggregateCode,
    of: OfColumns,
    kind: KindId,
    [guard, parents]: [Operand; 2],
) -> Result<(), Limit> {
    let (state, isa, family) = (cx.state, machine.isa, cx.state.family(kind));
    // Visiting parents in their own order jumps about among the children, and is some times slower.
    let all_parents =
        state.schema().parent_kind(kind).map_or(0, |parents| state.ids(parents).len());
    let address = std::ptr::from_ref(aggregate).addr();
    let is_for_all = guard.place == Place::Uniform
        && machine.words.lanes(guard).lane(0) == 1
        && parents.place != Place::Uniform;
    if is_for_all
        && machine.batch.is_first()
        && machine.rows() * 2 >= all_parents
        && state.is_tidy(kind)
    {
        machine.swept.push((address, of.for_all(isa, state, kind, all_parents)));
    }
    let swept =
        machine.swept.iter().find(|(known, _)| *known == address).map(|(_, results)| &results[..]);
    let (guard, parents) = (machine.words.lanes(guard), machine.words.lanes(parents));
    let (out, mut runs) =
        (&mut machine.spare_numbers.lanes_mut()[..machine.batch.len], Runs::default());
    let mut elements = 0;
    if let Some(swept) = swept {
        for (out, &parent) in out.iter_mut().zip(parents.distinct(CHUNKS)) {
            let (result, count) = swept.get(parent as usize).copied().unwrap_or((f64::NAN, 0));
            (*out, elements) = (result, elements + count as usize);
        }
        return cx.scratch.meter.charge_each(elements, aggregate.steps);
    }
    for (lane, out) in out.iter_mut().enumerate() {
        let parent = parents.lane(lane);
        let ahead = family.range(parents.lane(lane + RANGES_AHEAD)).unwrap_or_default();
        for column in [of.terms, of.weights.unwrap_or_default()] {
            prefetch_range(column, ahead.start as usize, ahead.len());
        }
        let (result, count) = match family.range(parent) {
            _ if guard.lane(lane) != 1 || parent >= POISON => (f64::NAN, 0),
            Some(slots) => (of.of_range(isa, slots.clone()), slots.len()),
            None => {
                runs.clear();
                state.children(kind, parent, &mut runs);
                (of.reduce(&runs).number().unwrap_or(f64::NAN), runs.len())
            }
        };
        (*out, elements) = (result, elements + count);
    }
    cx.scratch.meter.charge_each(elements, aggregate.steps)
}
