//! Computes aggregates in batches. The elements of many enclosing rows form one frame, so that
//! batches are full even where each row has few elements.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Datum, Fold, Limit, NONE};
use ordain_check::Type;
use ordain_check::tree::Aggregate;

use super::draw::weighted_place;
use super::filter::{estimate_holding, holding};
use super::reduce::{Reduction, Results};
use super::scan::{Probe, Scanner, counts_up};
use super::table_sums::{sum_columns, sum_members, sweep_table};
use crate::frame::{Frame, Rows, Slots, Variable, Vector};
use crate::interp::{AggregateCode, AggregateOperator, Cx, Enclosing, Reduced, draw_place};
use crate::logical::work::SCATTERED_READ;
use crate::physical::choose::{self, Reduce};
use crate::vector::{ElementProgram, Machine, run_all};

pub struct Aggregator {
    tree: Arc<Aggregate>,
    elements: OnceLock<ElementProgram>,
}

impl Aggregator {
    pub fn new(tree: &Arc<Aggregate>) -> Self {
        Self { tree: tree.clone(), elements: OnceLock::new() }
    }

    fn elements(&self, cx: &Cx) -> &ElementProgram {
        self.elements.get_or_init(|| ElementProgram::new(cx.library, &self.tree))
    }

    /// Creates a frame with no rows yet, in which the aggregate's free variables have `values`.
    fn frame(&self, cx: &Cx, values: impl Iterator<Item = Vector>, distinct: bool) -> Frame {
        let variables = self.tree.free.iter().zip(values);
        let variables = variables.map(|((&local, ty), values)| Variable {
            local,
            ty: ty.clone(),
            values: values.into(),
        });
        Frame {
            distinct,
            variables: variables.collect(),
            ..Frame::new(Rows::default(), self.elements(cx).layout, cx.state)
        }
    }

    /// Creates a frame with no rows yet, whose one enclosing row is the current row.
    fn frame_of_one(&self, cx: &Cx, distinct: bool) -> Frame {
        let value = |(&local, ty): (_, &Type)| {
            Vector::of(ty, [cx.scratch.local(local).clone()].into_iter())
        };
        self.frame(cx, self.tree.free.iter().map(value), distinct)
    }

    /// Returns the result of a frame that has one group.
    fn only(&self, results: Results) -> Reduced {
        match (results.numbers.first(), results.words.first()) {
            (_, Some(&POISON)) => Reduced::Faulted,
            (Some(number), _) if !number.is_finite() => Reduced::Faulted,
            _ if self.tree.fold == Fold::Draw || self.tree.fold.lists() => {
                Reduced::Weighed(results.drawn, results.weights)
            }
            (_, Some(&NONE)) if self.tree.default.is_some() => Reduced::Empty,
            (_, Some(&word)) if !matches!(self.tree.fold, Fold::Min | Fold::Max) => {
                Reduced::Value(Datum::Word(word))
            }
            (number, _) => Reduced::Value(Datum::Number(number.copied().unwrap_or(0.0))),
        }
    }

    /// Computes an aggregate over a list for each of `rows`. The row evaluator finds each row's list.
    fn for_lists(
        &self,
        cx: &mut Cx,
        code: &AggregateCode,
        rows: Enclosing,
    ) -> Result<Vector, Limit> {
        /// The elements are reduced in slices of about this many, while they are in the cache.
        const SLICE: usize = 1 << 15;
        let Some(list) = &code.list else { unreachable!("an aggregate has a list or candidates") };
        let frame = self.frame(cx, rows.variables.into_iter(), false);
        let (mut all, mut next) = (Results::of_nothing(self.tree.fold, rows.len), 0);
        while next < rows.len {
            let mut elements = Vector::new(&self.tree.selection.ty, 0);
            let (mut outers, mut ends) = (Vec::new(), Vec::new());
            while next < rows.len && elements.len() < SLICE {
                load(cx, &frame.variables, next);
                let listed = list.append(cx, code, &mut elements);
                if cx.survive(listed)?.is_none() {
                    all.poison(next);
                }
                outers.push(next as u32);
                ends.push(elements.len() as u32);
                next += 1;
            }
            let slice = Rows::grouped(Rows::plain(elements.len()).slots, outers, ends);
            if slice.len() > 0 {
                let outers = slice.outers.clone();
                all.place(&self.reduce_elements(cx, frame.clone(), slice, elements)?, &outers);
            }
        }
        with_defaults(cx, code, &frame.variables, all)
    }

    /// Reduces the elements of lists. The slot of each of `rows` is its index in `elements`, as an
    /// element may be `none`, which is no slot.
    fn reduce_elements(
        &self,
        cx: &mut Cx,
        mut frame: Frame,
        rows: Rows,
        elements: Vector,
    ) -> Result<Results, Limit> {
        let selection = &self.tree.selection;
        if self.elements(cx).reads_index {
            let indexes = rows.groups().flat_map(|(_, rows)| (0..rows.len()).map(|at| at as f64));
            frame.add(selection.index, &Type::Number, Vector::Number(indexes.collect()));
        }
        frame.rows = rows.into();
        frame.add(selection.element, &selection.ty, elements);
        let mut results = self.reduce(cx, &frame, &[])?;
        if matches!(self.tree.fold, Fold::Choose | Fold::Find) {
            let elements = frame.values_of(selection.element);
            for word in &mut results.words {
                *word = elements.words().get(*word as usize).copied().unwrap_or(*word);
            }
        }
        Ok(results)
    }

    /// Returns the result for each non-empty group of `frame`. For a random draw, `draw` holds the
    /// values of [`Enclosing::draw`]; if it is empty, the elements are only listed.
    fn reduce(&self, cx: &mut Cx, frame: &Frame, draw: &[Vector]) -> Result<Results, Limit> {
        let screen = choose::screen(cx, &self.tree, self.elements(cx), frame, estimate_holding);
        let Some(screen) = screen else { return self.reduce_all(cx, frame, draw) };
        let (mut holds, faulted) = holding(cx, screen, frame)?;
        faulted.into_iter().for_each(|row| holds.insert(row as usize));
        let mut kept = frame.clone();
        kept.restrict(cx.options.isa, holds);
        kept.compact(cx.options.isa);
        let mut results = Results::of_nothing(self.tree.fold, frame.rows.ends.len());
        if !kept.is_empty() {
            // The groups that are left are in the same order, so each is the next with its enclosing row.
            let mut groups = (0..).zip(&frame.rows.outers);
            let place = |outer| groups.find(|&(_, own)| own == outer).map_or(0, |(group, _)| group);
            let places: Vec<_> = kept.rows.outers.iter().map(place).collect();
            let own = self.reduce_all(cx, &kept, draw)?;
            results.place(&own, &places);
            (results.drawn, results.weights) = (own.drawn, own.weights);
        }
        Ok(results)
    }

    fn reduce_all(&self, cx: &mut Cx, frame: &Frame, draw: &[Vector]) -> Result<Results, Limit> {
        let elements = self.elements(cx);
        let (fold, shares) = (self.tree.fold, choose::shares(cx, &elements.program, frame));
        match choose::reduction(cx, &self.tree, elements, &frame.rows, shares) {
            Reduce::Columns => return Ok(sum_columns(cx, fold, elements, &frame.rows)),
            Reduce::Sweep(slots)
                if let Some(results) = sweep_table(cx, fold, elements, &frame.rows, slots)? =>
            {
                return Ok(results);
            }
            Reduce::Sweep(_) | Reduce::Batches => {}
        }
        let mut machines = Machine::start_reading(
            cx,
            &elements.program,
            frame,
            whole_groups(&frame.rows, shares),
        )?;
        machines.iter_mut().for_each(|machine| machine.finds_groups = true);
        // Stopping early must not change the charged work, so every element must have a fixed cost.
        let may_stop =
            frame.rows.ends.len() == 1 && self.tree.per_element().all(|part| part.cost.is_plain);
        let parts = run_all(cx, machines, |cx, machine| {
            let mut reduction = Reduction::new(fold, elements, machine);
            let mut totals = Vec::new();
            while machine.advance(cx)? {
                let mut draw_for = |group: usize, entities: &[u32], weights: &[f64]| {
                    let row = frame.rows.outers[group] as usize;
                    self.draw(cx, (draw, row), entities, weights, &mut totals)
                };
                reduction.take_batch(machine, (!draw.is_empty()).then_some(&mut draw_for));
                if may_stop && reduction.is_decided() {
                    break;
                }
            }
            Ok(reduction.finish(machine.isa))
        })?;
        Ok(parts.into_iter().reduce(Results::joined).unwrap_or_default())
    }

    /// Draws one of `entities` at random for the enclosing row `row`. `totals` is a scratch buffer.
    fn draw(
        &self,
        cx: &Cx,
        (draw, row): (&[Vector], usize),
        entities: &[u32],
        weights: &[f64],
        totals: &mut Vec<f64>,
    ) -> u32 {
        let key = draw[0].numbers()[row];
        let place = match self.tree.selection.ty.kind() {
            Some(kind) if self.tree.terms.is_empty() => {
                let except = draw.get(1).map_or(NONE, |except| except.words()[row]);
                Ok(draw_place(cx.state, kind, key, entities, |&slot| slot, except))
            }
            _ => {
                let are_whole = self.tree.terms.iter().all(|term| term.places == Some(0));
                weighted_place(cx.options.isa, key, (weights, are_whole), totals)
            }
        };
        place.map_or(POISON, |place| place.map_or(NONE, |place| entities[place]))
    }
}

impl AggregateOperator for Aggregator {
    fn for_rows(
        &self,
        cx: &mut Cx,
        code: &AggregateCode,
        rows: Enclosing,
    ) -> Result<Vector, Limit> {
        let Some(candidates) = &code.candidates else { return self.for_lists(cx, code, rows) };
        let fold = self.tree.fold;
        if let Some(fields) = choose::member_sum(&self.tree, candidates, self.elements(cx))
            && let Some(anchor) =
                self.tree.free.keys().position(|&local| Some(local) == candidates.anchor)
        {
            let (totals, elements) =
                sum_members(cx.state, fold, fields, rows.variables[anchor].words());
            cx.scratch.meter.charge_each(elements, code.steps + SCATTERED_READ)?;
            return Ok(Vector::Number(totals));
        }
        let mut frame = self.frame(cx, rows.variables.into_iter(), rows.are_disjoint);
        let variables = frame.variables.clone();
        let anchors = variables.iter().find(|it| Some(it.local) == candidates.anchor);
        let anchors = anchors.map_or(&[][..], |anchors| anchors.values.words());
        let mut probe = |cx: &mut Cx, row| {
            load(cx, &variables, row);
            code.probed(cx)
        };

        let mut all = None;
        let method =
            choose::aggregate_scan(cx, &self.tree, candidates, rows.len, rows.are_disjoint);
        let mut scanner = Scanner::new(candidates, anchors, rows.len, code.price(), method);
        while !scanner.is_done() {
            let (slice, _) =
                scanner.next_slice(cx, code.probes().then_some(&mut probe as Probe))?;
            frame.rows = slice;
            if !frame.is_empty() {
                let results = self.reduce(cx, &frame, &rows.draw)?;
                let outers = &frame.rows.outers;
                match counts_up(outers, rows.len) {
                    true => all = Some(results),
                    false => all
                        .get_or_insert_with(|| Results::of_nothing(fold, rows.len))
                        .place(&results, outers),
                }
            }
        }
        let all = all.unwrap_or_else(|| Results::of_nothing(fold, rows.len));
        with_defaults(cx, code, &variables, all)
    }

    fn for_candidates(&self, cx: &mut Cx, slots: Slots, len: usize) -> Result<Reduced, Limit> {
        // With free variables, the same candidates may come again for other inputs. The frame is
        // then not marked distinct, so that nested aggregates are memoised.
        let mut frame = self.frame_of_one(cx, self.tree.free.is_empty());
        frame.rows = Rows::one_group(slots, len).into();
        self.reduce(cx, &frame, &[]).map(|results| self.only(results))
    }

    fn for_elements(&self, cx: &mut Cx, elements: Vector) -> Result<Reduced, Limit> {
        let (frame, rows) = (self.frame_of_one(cx, false), Rows::plain(elements.len()));
        self.reduce_elements(cx, frame, rows, elements).map(|results| self.only(results))
    }
}

fn load(cx: &mut Cx, variables: &[Variable], row: usize) {
    variables.iter().for_each(|it| cx.scratch.set_from(it.local, &it.values, row));
}

/// Returns the value of each enclosing row, which is the default for a row that had no elements.
fn with_defaults(
    cx: &mut Cx,
    code: &AggregateCode,
    variables: &[Variable],
    mut all: Results,
) -> Result<Vector, Limit> {
    if let Some(default) = &code.default {
        for row in (0..all.words.len()).filter(|&row| all.words[row] == NONE) {
            load(cx, variables, row);
            let value = default.number(cx);
            all.numbers[row] = cx.survive(value)?.unwrap_or(f64::NAN);
        }
    }
    Ok(if code.ty == Type::Number { Vector::Number(all.numbers) } else { Vector::Word(all.words) })
}

/// Splits `rows` into at most `shares` ranges of about equal size, without splitting a group.
fn whole_groups(rows: &Rows, shares: usize) -> impl Iterator<Item = Range<usize>> {
    let cut = move |share: usize| match (rows.len() as u64 * share as u64 / shares as u64) as usize
    {
        row if row == rows.len() => row,
        row => rows.group_start(rows.group_at(row)),
    };
    (0..shares).map(move |share| cut(share)..cut(share + 1)).filter(|rows| !rows.is_empty())
}
