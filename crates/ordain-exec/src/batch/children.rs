//! The commonest aggregate: a count, sum or average of fields over each row's children, which are
//! added up where they lie.

use std::ops::Range;

use ordain_builtins::lanes::{Isa, POISON};
use ordain_builtins::{Fold, Limit, Reducer};
use ordain_check::{FieldId, KindId};
use ordain_world::{Runs, State};

use super::machine::Machine;
use super::prefetch::{RANGES_AHEAD, prefetch_range};
use super::program::Operand;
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

    #[inline(always)]
    fn of_range(self, slots: Range<u32>) -> f64 {
        Reducer::of_range(
            self.fold,
            self.terms,
            self.weights,
            slots.start as usize..slots.end as usize,
        )
    }

    /// The result for every parent, from one sweep over a tidy table of children.
    fn for_all(self, isa: Isa, state: &State, kind: KindId, parents: usize) -> Vec<f64> {
        let (mut results, runs) = (vec![0.0; parents], state.sibling_runs(kind));
        // Each kind of aggregate gets a loop of its own.
        match (self.fold, self.weights) {
            (Fold::Sum, _) => self.sweep(isa, runs, &mut results, |of| Self {
                fold: Fold::Sum,
                weights: None,
                ..of
            }),
            (_, Some(weights)) => self.sweep(isa, runs, &mut results, |of| Self {
                fold: Fold::Avg,
                weights: Some(weights),
                ..of
            }),
            _ => self.sweep(isa, runs, &mut results, |of| of),
        }
        results
    }

    /// `known` gives `self` again, with whatever is known of it as constants.
    #[inline(always)]
    fn sweep(
        self,
        isa: Isa,
        runs: &[(u32, u32)],
        results: &mut [f64],
        known: impl Fn(Self) -> Self,
    ) {
        isa.run(
            #[inline(always)]
            move || {
                let (of, mut start) = (known(self), 0);
                for &(parent, end) in runs {
                    if let Some(result) = results.get_mut(parent as usize) {
                        *result = of.of_range(start..end);
                    }
                    start = end;
                }
            },
        );
    }
}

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
    if machine.batch.is_first() && machine.rows() * 2 >= all_parents && state.is_tidy(kind) {
        machine.swept.push((address, of.for_all(isa, state, kind, all_parents)));
    }
    let swept =
        machine.swept.iter().find(|(known, _)| *known == address).map(|(_, results)| &results[..]);
    let (guard, parents) = (machine.words.lanes(guard), machine.words.lanes(parents));
    let (out, mut runs) =
        (&mut machine.spare_numbers.lanes_mut()[..machine.batch.len], Runs::default());
    let elements = isa.run(
        #[inline(always)]
        move || {
            let mut elements = 0;
            for (lane, out) in out.iter_mut().enumerate() {
                let parent = parents.lane(lane);
                let (result, count) = match (family.range(parent), swept) {
                    _ if guard.lane(lane) != 1 || parent >= POISON => (f64::NAN, 0),
                    (Some(slots), Some(results)) => (results[parent as usize], slots.len()),
                    (Some(slots), None) => {
                        let ahead =
                            family.range(parents.lane(lane + RANGES_AHEAD)).unwrap_or_default();
                        for column in [of.terms, of.weights.unwrap_or_default()] {
                            prefetch_range(column, ahead.start as usize, ahead.len());
                        }
                        (of.of_range(slots.clone()), slots.len())
                    }
                    (None, _) => {
                        runs.clear();
                        state.children(kind, parent, &mut runs);
                        (of.reduce(&runs).number().unwrap_or(f64::NAN), runs.len())
                    }
                };
                (*out, elements) = (result, elements + count);
            }
            elements
        },
    );
    cx.scratch.meter.charge_each(elements, aggregate.steps)
}
