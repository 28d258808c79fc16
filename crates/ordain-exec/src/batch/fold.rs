//! Aggregates in lanes. The elements of many enclosing rows are one frame, so that batches are full
//! even where each row has few.

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Datum, Limit, NONE, Reducer};
use ordain_check::tree::ExprKind;
use ordain_check::{FieldId, Type};
use ordain_world::Runs;

use super::children::{OfColumns, fold_children};
use super::graph::{Class, Fallback};
use super::lower::Lower;
use super::machine::Machine;
use super::program::Operand;
use super::{BATCH, Program, lanes_of, words_of};
use crate::Engine;
use crate::frame::{Frame, Layout, Rows};
use crate::row::{AggregateCode, Cx};
use crate::vector::Vector;

/// The elements that are gathered before they are reduced, which bounds the memory.
const MOST_GATHERED: usize = 1 << 20;

pub struct FoldPlan {
    layout: Layout,
    /// Gives the `where`, if there is one, and then the terms.
    program: Program,
    /// Set if there is no `where` and the terms are fields, which are then added up where they lie.
    columns: Option<Vec<FieldId>>,
}

impl FoldPlan {
    fn new(engine: &Engine, aggregate: &AggregateCode) -> Self {
        let (tree, selection) = (&aggregate.tree, &aggregate.tree.selection);
        let layout = Layout {
            subject: selection.ty.kind().map(|kind| (selection.element, kind)),
            first_own: selection.index,
        };
        let mut locals = selection.element.0 + 1;
        tree.per_element().for_each(|part| locals = locals.max(part.locals()));
        let mut lower = Lower::new(engine, layout, locals);
        let mut outputs =
            Vec::from_iter(selection.filter.as_ref().map(|filter| lower.value(filter)));
        lower.guards.extend(outputs.first().map(|&holds| (holds, true)));
        outputs.extend(tree.terms.iter().map(|term| lower.value(term)));
        let outputs: Vec<_> =
            outputs.into_iter().map(|output| lower.graph.in_rows(output)).collect();
        let columns = tree.terms.iter().map(|term| match &term.kind {
            ExprKind::Field(owner, field) if owner.local() == Some(selection.element) => {
                Some(*field)
            }
            _ => None,
        });
        let is_direct = selection.filter.is_none() && Reducer::takes_slices(tree.fold);
        let columns = columns.collect::<Option<_>>().filter(|_| is_direct);
        Self { layout, program: Program::new(lower.graph, &outputs, aggregate.steps), columns }
    }
}

impl AggregateCode {
    fn plan(&self, engine: &Engine) -> &FoldPlan {
        self.in_lanes.get_or_init(|| FoldPlan::new(engine, self))
    }
}

/// Reduces the candidates of the row whose variables are set. None if an element faults.
pub fn fold_one(
    cx: &mut Cx,
    aggregate: &AggregateCode,
    candidates: &Runs,
) -> Result<Option<Reducer>, Limit> {
    let mut gathered = Gathered::new(aggregate, aggregate.plan(cx.engine));
    gathered.add(cx, candidates);
    let variables = aggregate
        .tree
        .free
        .iter()
        .map(|(&local, ty)| Vector::of(ty, [cx.scratch.local(local).clone()].into_iter()));
    gathered.variables = variables.collect();
    // The same candidates may come again for other inputs, and aggregates within must be remembered.
    gathered.reduce(cx, aggregate.tree.free.is_empty())?;
    Ok(gathered.reducers.pop().flatten())
}

/// Computes an aggregate for each lane whose guard is 1, into the machine's spare register.
pub fn fold_lanes(
    cx: &mut Cx,
    machine: &mut Machine,
    aggregate: &AggregateCode,
    fallback: &Fallback,
    args: &[Operand],
    count: usize,
) -> Result<(), Limit> {
    let variables = &fallback.variables;
    let (plan, class) = (aggregate.plan(cx.engine), Class::of(&aggregate.ty));
    let Some(candidates) = &aggregate.candidates else { return Ok(()) };
    let anchor =
        variables.iter().position(|&local| Some(local) == candidates.anchor).map(|at| args[1 + at]);
    if let (Some(fields), Some(parents)) =
        (&plan.columns, anchor.filter(|_| candidates.are_children(cx.state)))
    {
        let of = OfColumns::new(aggregate.tree.fold, cx.state, fields);
        return fold_children(cx, machine, aggregate, of, candidates.kind, [args[0], parents]);
    }
    let (mut gathered, mut lanes) = (Gathered::new(aggregate, plan), Vec::new());
    let (mut values, mut runs) = (Vec::new(), Runs::default());
    let mut load = |machine: &Machine, cx: &mut Cx, lane| {
        machine.read_all(&args[1..], lane, &mut values);
        variables.iter().zip(values.drain(..)).for_each(|(&local, value)| cx.set(local, value));
    };
    let fixed_probe = aggregate.fixed_probe();
    // The children of distinct subjects are distinct, which saves remembering aggregates within.
    let is_distinct = machine.frame.distinct
        && fallback.is_anchored_on_subject
        && candidates.are_disjoint(cx.state);
    for lane in 0..count {
        machine.put(class, lane, None);
        if machine.words.lanes(args[0]).lane(lane) == 1
            && args[1..].iter().all(|&arg| !machine.is_poison(arg, lane))
        {
            if let Some(probed) = &fixed_probe {
                let anchor = anchor.map_or(NONE, |anchor| machine.words.lanes(anchor).lane(lane));
                candidates.find(
                    cx.state,
                    anchor,
                    probed.clone(),
                    &mut runs,
                    &mut cx.scratch.meter,
                    aggregate.steps,
                )?;
            } else {
                load(machine, cx, lane);
                aggregate.find(cx, candidates, &mut runs)?;
            }
            gathered.add(cx, &runs);
            lanes.push(lane);
        }
        if gathered.rows.len() >= MOST_GATHERED || lane + 1 == count {
            gathered.variables = args[1..].iter().map(|&arg| machine.pick(arg, &lanes)).collect();
            gathered.reduce(cx, is_distinct)?;
            for (lane, reducer) in lanes
                .drain(..)
                .zip(std::mem::replace(&mut gathered, Gathered::new(aggregate, plan)).reducers)
            {
                let Some(reducer) = reducer else { continue };
                if aggregate.default.is_some() {
                    load(machine, cx, lane);
                }
                let value = aggregate.finish(cx, &reducer, || Datum::Word(reducer.word()));
                machine.put(class, lane, cx.survive(value)?.as_ref());
            }
        }
    }
    Ok(())
}

/// The candidates of some enclosing rows, waiting to be reduced.
struct Gathered<'a> {
    aggregate: &'a AggregateCode,
    plan: &'a FoldPlan,
    rows: Rows,
    /// For each enclosing row: its free variables, and its reducer, which a fault makes none.
    variables: Vec<Vector>,
    reducers: Vec<Option<Reducer>>,
    /// The terms and the weights of a batch for which the `where` holds.
    kept: [Vec<f64>; 2],
}

impl<'a> Gathered<'a> {
    fn new(aggregate: &'a AggregateCode, plan: &'a FoldPlan) -> Self {
        let (rows, variables, reducers, kept) = Default::default();
        Self { aggregate, plan, rows, variables, reducers, kept }
    }

    /// Adds an enclosing row, but not its variables.
    fn add(&mut self, cx: &Cx, candidates: &Runs) {
        let fold = self.aggregate.tree.fold;
        if let Some(fields) = &self.plan.columns {
            return self
                .reducers
                .push(Some(OfColumns::new(fold, cx.state, fields).reduce(candidates)));
        }
        self.rows.push_runs(self.reducers.len() as u32, candidates);
        self.reducers.push(Some(Reducer::new(fold)));
    }

    fn reduce(&mut self, cx: &mut Cx, distinct: bool) -> Result<(), Limit> {
        if self.rows.len() == 0 {
            return Ok(());
        }
        let (rows, state) = (std::mem::take(&mut self.rows).into(), cx.state);
        let mut frame = Frame {
            rows,
            layout: self.plan.layout,
            distinct,
            is_loose: false,
            variables: Vec::new(),
            destructions: 0,
        };
        for ((&local, ty), values) in self.aggregate.tree.free.iter().zip(self.variables.drain(..))
        {
            frame.add(local, ty, values);
        }
        let mut machines = Machine::start(cx, &self.plan.program, &frame, 1)?;
        let machine = &mut machines[0];
        machine.bind(state, &mut std::iter::empty());
        // Stopping early must not change the work, which only a plain formula guarantees.
        let may_stop = self.reducers.len() == 1
            && self.aggregate.tree.per_element().all(|part| part.cost.is_plain);
        while machine.advance(cx)? {
            self.take_batch(machine);
            if may_stop && self.reducers[0].is_none_or(|reducer| reducer.is_decided()) {
                break;
            }
        }
        machines.into_iter().for_each(|machine| machine.retire(&mut cx.scratch.pool));
        Ok(())
    }

    fn take_batch(&mut self, machine: &Machine) {
        let tree = &self.aggregate.tree;
        let (filter, terms) =
            machine.program.outputs.split_at(usize::from(tree.selection.filter.is_some()));
        let holds = filter.first().map(|&holds| machine.words.slice(holds));
        let numbers = |at: usize| {
            terms
                .get(at)
                .filter(|term| term.class == Class::Number)
                .map(|&term| machine.numbers.slice(term))
        };
        let (values, weights) = (numbers(0), numbers(1));
        let conditions = terms
            .first()
            .filter(|_| tree.terms[0].ty == Type::Bool)
            .map(|&term| machine.words.slice(term));
        if Reducer::takes_slices(tree.fold) {
            return self.add_slices(machine, filter.first().copied(), [values, weights]);
        }
        for piece in &machine.batch.pieces {
            let place = &mut self.reducers[piece.outer as usize];
            let Some(reducer) = place else { continue };
            let is_sound =
                (piece.start..piece.end).all(|lane| match holds.map_or(1, |holds| holds[lane]) {
                    _ if reducer.is_decided() => true,
                    1 => {
                        let condition = conditions.map(|conditions| {
                            if conditions[lane] == POISON {
                                f64::NAN
                            } else {
                                conditions[lane].into()
                            }
                        });
                        let term = values.map(|values| values[lane]).or(condition).unwrap_or(0.0);
                        reducer.push(machine.batch.slot(piece, lane), term, None);
                        term.is_finite()
                    }
                    other => other == 0,
                });
            if !is_sound {
                *place = None;
            }
        }
    }

    /// Adds the terms and weights for which the `where` holds.
    fn add_slices(
        &mut self,
        machine: &Machine,
        filter: Option<Operand>,
        terms: [Option<&[f64]>; 2],
    ) {
        let chosen = filter.map(|holds| words_of(&machine.lanes_equal(holds, 1, 0)));
        let faulted = filter.and_then(|holds| machine.poisoned(holds, 0));
        machine.isa.run(
            #[inline(always)]
            || {
                let (mut terms, mut before) = (terms, [0; BATCH / 64 + 1]);
                if let Some(chosen) = &chosen {
                    for (at, word) in chosen.iter().enumerate() {
                        before[at + 1] = before[at] + word.count_ones() as usize;
                    }
                    for (terms, kept) in terms.iter_mut().zip(&mut self.kept) {
                        *terms = terms.map(
                            #[inline(always)]
                            |terms| compress(terms, chosen, kept),
                        );
                    }
                }
                let mut start = 0;
                for pieces in machine.batch.pieces.chunk_by(|a, b| a.outer == b.outer) {
                    let lanes = pieces[pieces.len() - 1].end;
                    let end = match &chosen {
                        Some(chosen) => {
                            before[lanes / 64]
                                + chosen.get(lanes / 64).map_or(0, |word| {
                                    (word & !(u64::MAX << (lanes % 64))).count_ones() as usize
                                })
                        }
                        None => lanes,
                    };
                    if let Some(reducer) = &mut self.reducers[pieces[0].outer as usize] {
                        let [terms, weights] = terms.map(|terms| Some(&terms?[start..end]));
                        reducer.extend(end - start, terms.unwrap_or_default(), weights);
                    }
                    start = end;
                }
            },
        );
        for lane in faulted.iter().flat_map(lanes_of) {
            let pieces = &machine.batch.pieces;
            self.reducers
                [pieces[pieces.partition_point(|piece| piece.end <= lane)].outer as usize] = None;
        }
    }
}

/// The values whose bits are set.
#[inline(always)]
fn compress<'a>(values: &[f64], chosen: &[u64], kept: &'a mut Vec<f64>) -> &'a [f64] {
    kept.clear();
    for (&(mut bits), values) in chosen.iter().zip(values.chunks(64)) {
        kept.extend((0..bits.count_ones()).map(|_| {
            let value = values[bits.trailing_zeros() as usize];
            bits &= bits - 1;
            value
        }));
    }
    kept
}
