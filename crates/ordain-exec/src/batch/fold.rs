//! Aggregates in lanes. The elements of many enclosing rows are one frame, so that batches are full
//! even where each row has few.

use ordain_builtins::lanes::{Isa, POISON};
use ordain_builtins::{Datum, Limit, NONE, Reducer};
use ordain_check::tree::ExprKind;
use ordain_check::{FieldId, KindId, Type};
use ordain_world::Runs;

use super::children::fold_children;
use super::graph::{Class, Fallback};
use super::lower::Lower;
use super::machine::Machine;
use super::program::Operand;
use super::terms::{Computed, Terms, compress, is_worth_sweeping};
use super::{BATCH, Program};
use crate::Engine;
use crate::candidates::Probed;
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
    pub(super) fields: Option<Vec<FieldId>>,
    filters: bool,
    /// Whether it counts or adds terms that depend on nothing but their elements.
    may_sweep: bool,
}

/// What a machine has worked out for a whole table.
pub(super) enum Swept {
    /// The result for each run of siblings.
    Runs(Vec<f64>),
    Terms(Computed),
}

/// Each beside the address of its aggregate.
#[derive(Default)]
pub(super) struct Sweeps(Vec<(usize, Swept)>);

impl Sweeps {
    pub fn of(&self, aggregate: &AggregateCode) -> Option<&Swept> {
        let address = std::ptr::from_ref(aggregate).addr();
        self.0.iter().find(|(known, _)| *known == address).map(|(_, swept)| swept)
    }

    pub fn keep(&mut self, aggregate: &AggregateCode, swept: Swept) {
        self.0.push((std::ptr::from_ref(aggregate).addr(), swept));
    }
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
        let fields = tree.terms.iter().map(|term| match &term.kind {
            ExprKind::Field(owner, field) if owner.local() == Some(selection.element) => {
                Some(*field)
            }
            _ => None,
        });
        let (filters, adds) = (selection.filter.is_some(), Reducer::takes_slices(tree.fold));
        let fields = fields.collect::<Option<_>>().filter(|_| adds && !filters);
        let may_sweep = adds
            && tree.per_element().all(|part| {
                part.cost.is_plain && part.free().keys().all(|&local| local == selection.element)
            });
        let program = Program::new(lower.graph, &outputs, aggregate.steps);
        Self { layout, program, fields, filters, may_sweep }
    }

    /// The terms of every slot, if they can be had so.
    pub(super) fn sweep(&self, cx: &mut Cx, kind: KindId) -> Result<Option<Computed>, Limit> {
        if !self.may_sweep {
            return Ok(None);
        }
        Computed::new(cx, &self.program, self.filters, self.layout, cx.state.ids(kind).len())
    }
}

impl AggregateCode {
    pub(super) fn plan(&self, engine: &Engine) -> &FoldPlan {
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
    let fixed_probe = aggregate.fixed_probe();
    if let (Some(parents), Some(Probed::Nothing)) = (anchor, &fixed_probe)
        && plan.may_sweep
        && candidates.are_children(cx.state)
        && fold_children(cx, machine, aggregate, candidates.kind, fallback, [args[0], parents])?
    {
        return Ok(());
    }
    let (mut gathered, mut lanes) = (Gathered::new(aggregate, plan), Vec::with_capacity(count));
    let (mut values, mut runs) = (Vec::new(), Runs::default());
    let mut load = |machine: &Machine, cx: &mut Cx, lane| {
        machine.read_all(&args[1..], lane, &mut values);
        variables.iter().zip(values.drain(..)).for_each(|(&local, value)| cx.set(local, value));
    };
    // The children of distinct subjects are distinct, which saves remembering aggregates within.
    let is_distinct = machine.frame.distinct
        && fallback.is_anchored_on_subject
        && candidates.are_disjoint(cx.state);
    let is_bare_number = class == Class::Number && aggregate.default.is_none();
    let mut is_first = machine.batch.is_first();
    gathered.reducers.reserve(count);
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
            let (slots, elements) = (cx.state.ids(candidates.kind).len(), gathered.rows.len());
            if std::mem::take(&mut is_first)
                && elements > 0
                && is_worth_sweeping(machine, slots, elements, aggregate.steps)
                && let Some(computed) = plan.sweep(cx, candidates.kind)?
            {
                machine.swept.keep(aggregate, Swept::Terms(computed));
            }
            if let Some(Swept::Terms(computed)) = machine.swept.of(aggregate) {
                gathered.add_up(machine.isa, computed.terms(aggregate.tree.fold));
            } else {
                gathered.variables =
                    args[1..].iter().map(|&arg| machine.pick(arg, &lanes)).collect();
                gathered.reduce(cx, is_distinct)?;
            }
            for (lane, reducer) in lanes.drain(..).zip(&gathered.reducers) {
                match reducer {
                    None => {}
                    Some(reducer) if is_bare_number => {
                        machine.spare_numbers.lanes_mut()[lane] =
                            reducer.number().unwrap_or(f64::NAN)
                    }
                    Some(reducer) => {
                        if aggregate.default.is_some() {
                            load(machine, cx, lane);
                        }
                        let value = aggregate.finish(cx, reducer, || Datum::Word(reducer.word()));
                        machine.put(class, lane, cx.survive(value)?.as_ref());
                    }
                }
            }
            gathered.reducers.clear();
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
        if let Some(fields) = &self.plan.fields {
            let (terms, ranges) = (Terms::of_fields(fold, cx.state, fields), candidates.ranges());
            return self.reducers.push(Some(terms.reduce(cx.options.isa, ranges.iter().cloned())));
        }
        self.rows.push_runs(self.reducers.len() as u32, candidates);
        self.reducers.push(Some(Reducer::new(fold)));
    }

    /// Reduces them from the terms of their whole table.
    fn add_up(&mut self, isa: Isa, terms: Terms) {
        let mut start = 0;
        for groups in std::mem::take(&mut self.rows).groups.chunk_by(|a, b| a.outer == b.outer) {
            let ranges = groups.iter().map(|group| {
                group.slot..group.slot + group.end - std::mem::replace(&mut start, group.end)
            });
            self.reducers[groups[0].outer as usize] = Some(terms.reduce(isa, ranges));
        }
    }

    fn reduce(&mut self, cx: &mut Cx, distinct: bool) -> Result<(), Limit> {
        if self.rows.len() == 0 {
            return Ok(());
        }
        let (rows, state) = (std::mem::take(&mut self.rows), cx.state);
        let mut frame = Frame { distinct, ..Frame::bare(rows, self.plan.layout) };
        for ((&local, ty), values) in self.aggregate.tree.free.iter().zip(self.variables.drain(..))
        {
            frame.add(local, ty, values);
        }
        let mut machine = Machine::alone(cx, &self.plan.program, &frame)?;
        machine.bind(state, &mut std::iter::empty());
        // Stopping early must not change the work, which only a plain formula guarantees.
        let may_stop = self.reducers.len() == 1
            && self.aggregate.tree.per_element().all(|part| part.cost.is_plain);
        while machine.advance(cx)? {
            self.take_batch(&machine);
            if may_stop && self.reducers[0].is_none_or(|reducer| reducer.is_decided()) {
                break;
            }
        }
        machine.retire();
        Ok(())
    }

    fn take_batch(&mut self, machine: &Machine) {
        let tree = &self.aggregate.tree;
        let (filter, terms) =
            machine.program.outputs.split_at(usize::from(tree.selection.filter.is_some()));
        let holds = filter.first().copied();
        let numbers = |at: usize| {
            terms
                .get(at)
                .filter(|term| term.class == Class::Number)
                .map(|&term| machine.numbers.slice(term))
        };
        let (values, weights) = (numbers(0), numbers(1));
        let condition = terms.first().copied().filter(|_| tree.terms[0].ty == Type::Bool);
        if Reducer::takes_slices(tree.fold) {
            return self.add_slices(machine, filter.first().copied(), [values, weights]);
        }
        for piece in &machine.batch.pieces {
            let place = &mut self.reducers[piece.outer as usize];
            let Some(reducer) = place else { continue };
            let is_sound = (piece.start..piece.end).all(|lane| {
                match holds.map_or(1, |holds| machine.word_at(holds, lane)) {
                    _ if reducer.is_decided() => true,
                    1 => {
                        let condition = condition.map(|it| match machine.word_at(it, lane) {
                            POISON => f64::NAN,
                            word => word.into(),
                        });
                        let term = values.map(|values| values[lane]).or(condition).unwrap_or(0.0);
                        reducer.push(machine.batch.slot(piece, lane), term, None);
                        term.is_finite()
                    }
                    other => other == 0,
                }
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
        let chosen = filter.map(|holds| machine.holding(holds));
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
                        if let Some(terms) = terms {
                            kept.clear();
                            compress(terms, chosen, kept);
                            *terms = kept;
                        }
                    }
                }
                let mut start = 0;
                for pieces in machine.batch.pieces.chunk_by(|a, b| a.outer == b.outer) {
                    let lanes = pieces[pieces.len() - 1].end;
                    let end = match &chosen {
                        Some(chosen) => {
                            before[lanes / 64]
                                + chosen[..].get(lanes / 64).map_or(0, |word| {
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
        for lane in faulted.iter().flat_map(|rows| rows.lanes()) {
            let pieces = &machine.batch.pieces;
            self.reducers
                [pieces[pieces.partition_point(|piece| piece.end <= lane)].outer as usize] = None;
        }
    }
}
