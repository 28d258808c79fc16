//! The commonest aggregate: a count, sum or average over each row's children.

use ordain_builtins::lanes::POISON;
use ordain_builtins::native::{RANGES_AHEAD, prefetch, prefetch_range};
use ordain_builtins::{Limit, NONE};
use ordain_check::KindId;
use ordain_world::{Run, Runs};

use super::fold::Swept;
use super::graph::Fallback;
use super::machine::Machine;
use super::program::{Operand, Place};
use super::terms::{Terms, is_worth_sweeping};
use crate::row::{AggregateCode, Cx};

/// Computes the aggregate for each lane whose guard is 1, into the machine's spare register. It
/// declines, with false, terms that are no fields and are not worth a sweep.
pub fn fold_children(
    cx: &mut Cx,
    machine: &mut Machine,
    aggregate: &AggregateCode,
    kind: KindId,
    fallback: &Fallback,
    args @ [_, parents]: [Operand; 2],
) -> Result<bool, Limit> {
    let (state, plan, fold) = (cx.state, aggregate.plan(cx.engine), aggregate.tree.fold);
    let of_fields = plan.fields.as_ref().map(|fields| Terms::of_fields(fold, state, fields));
    if machine.batch.is_first() && wants_all(cx, machine, aggregate, kind, fallback, args) {
        let computed = if of_fields.is_none() { plan.sweep(cx, kind)? } else { None };
        if let Some(terms) = of_fields.or(computed.as_ref().map(|computed| computed.terms(fold))) {
            let ends = &state.sibling_runs(kind).ends;
            let mut results = vec![0.0; ends.len()];
            terms.of_runs(machine.isa, 0, ends, &mut results);
            // The sweep has pushed them out of the cache, and they will be read out of order.
            prefetch(&results);
            machine.swept.keep(aggregate, Swept::Runs(results));
        }
    }
    let elements = match (machine.swept.of(aggregate), of_fields) {
        (Some(Swept::Runs(results)), _) => {
            let out = &mut machine.spare_numbers.lanes_mut()[..machine.batch.len];
            let runs = state.sibling_runs(kind).by_parent();
            let first = machine.batch.window.filter(|_| fallback.is_anchored_on_subject);
            match first.and_then(|first| runs.get(first..first + out.len())) {
                Some(runs) => copy_results(results, runs, out),
                None => look_up(results, runs, machine.words.slice(parents), out),
            }
        }
        (_, Some(terms)) => parent_by_parent(cx, machine, terms, kind, args),
        (_, None) => return Ok(false),
    };
    cx.scratch.meter.charge_each(elements, aggregate.steps).map(|()| true)
}

/// As [`look_up`], where each lane's run is beside it.
#[inline(never)]
fn copy_results(results: &[f64], runs: &[Run], out: &mut [f64]) -> usize {
    let result = |run: Run| {
        results.get(run.place as usize).copied().unwrap_or_else(|| {
            std::hint::cold_path();
            0.0
        })
    };
    let (fours, rest) = runs.as_chunks::<4>();
    let (out, last) = out.split_at_mut(4 * fours.len());
    out.as_chunks_mut().0.iter_mut().zip(fours).for_each(|(out, runs)| *out = runs.map(result));
    last.iter_mut().zip(rest).for_each(|(out, &run)| *out = result(run));
    runs.iter().map(|run| run.len).sum::<u32>() as usize
}

/// Gives each lane the result of its parent's run, and gives the number of elements.
#[inline(never)]
fn look_up(results: &[f64], runs: &[Run], parents: &[u32], out: &mut [f64]) -> usize {
    let mut elements = 0;
    for (out, &parent) in out.iter_mut().zip(parents) {
        if let Some(run) = runs.get(parent as usize) {
            *out = results.get(run.place as usize).copied().unwrap_or(0.0);
            elements += run.len as usize;
        } else {
            std::hint::cold_path();
            *out = if parent < POISON { 0.0 } else { f64::NAN };
        }
    }
    elements
}

/// Whether the machine will ask for so many parents that it is best to add up for all of them.
fn wants_all(
    cx: &Cx,
    machine: &Machine,
    aggregate: &AggregateCode,
    kind: KindId,
    fallback: &Fallback,
    [guard, parents]: [Operand; 2],
) -> bool {
    let (state, family) = (cx.state, cx.state.family(kind));
    let all_parents = state.schema().parent_kind(kind).map_or(0, |above| state.ids(above).len());
    let is_unguarded = guard.place == Place::Uniform && machine.words.lanes(guard).lane(0) == 1;
    let has_every_parent = machine.frame.distinct
        && machine.rows() == all_parents
        && fallback.is_anchored_on_subject
        && family.range(NONE).is_some_and(|orphans| orphans.is_empty());
    let elements = || {
        let parents = machine.words.slice(parents)[..machine.batch.len].iter();
        parents.filter_map(|&parent| family.range(parent)).map(|slots| slots.len()).sum()
    };
    is_unguarded
        && parents.place != Place::Uniform
        && state.is_tidy(kind)
        && machine.rows() * 4 >= all_parents
        && (has_every_parent
            || is_worth_sweeping(machine, state.count(kind), elements(), aggregate.steps))
}

/// Gives the number of elements.
fn parent_by_parent(
    cx: &Cx,
    machine: &mut Machine,
    terms: Terms,
    kind: KindId,
    [guard, parents]: [Operand; 2],
) -> usize {
    let (isa, family, mut runs) = (machine.isa, cx.state.family(kind), Runs::default());
    let (guard, parents) = (machine.words.lanes(guard), machine.words.lanes(parents));
    let mut elements = 0;
    for (lane, out) in machine.spare_numbers.lanes_mut()[..machine.batch.len].iter_mut().enumerate()
    {
        let parent = parents.lane(lane);
        let ahead = family.range(parents.lane(lane + RANGES_AHEAD)).unwrap_or_default();
        for column in terms.columns() {
            prefetch_range(column, ahead.start as usize, ahead.len());
        }
        match family.range(parent) {
            _ if guard.lane(lane) != 1 || parent >= POISON => *out = f64::NAN,
            Some(slots) => {
                terms.of_runs(isa, slots.start, &[slots.end], std::slice::from_mut(out));
                elements += slots.len();
            }
            None => {
                runs.clear();
                cx.state.children(kind, parent, &mut runs);
                *out =
                    terms.reduce(isa, runs.ranges().iter().cloned()).number().unwrap_or(f64::NAN);
                elements += runs.len();
            }
        }
    }
    elements
}
