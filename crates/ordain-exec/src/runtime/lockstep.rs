//! Runs a block for a few rows, each of which has its variables in a region of the row evaluator's
//! stack. Each statement runs for all of them before the next starts, so the result and the work are
//! those of a frame, which takes longer to build than a few rows take to run.

use ordain_builtins::{Datum, Limit, Meter, NONE};
use ordain_check::FieldId;
use ordain_check::tree::Command;
use ordain_syntax::{Span, with_stack};
use smallvec::SmallVec;

use super::transfer::Transfer;
use super::{Runner, Stop, operand};
use crate::frame::{Failures, Frame, Vector};
use crate::interp::{Regions, Scratch, overwrite};
use crate::ops::{self, Projection};
use crate::physical::{Block, Eval, Op, Scope, Stmt, Store};
use crate::settings::FEW_ROWS;

/// The most rows that can run in lockstep.
const MOST_ROWS: usize = u32::BITS as usize;
/// Each row takes room for all the variables of its declaration, so there may be only this many.
const MOST_LOCALS: u32 = 512;

#[derive(Clone, Copy)]
struct Few {
    regions: Regions,
    /// A bit for each row that is running.
    running: u32,
}

/// A row, with the entity, the value and the key of a store.
type Operands = (usize, [Datum; 3]);

struct NumberStore {
    row: usize,
    /// The slot of the target, and the key or 0.
    cell: (u32, u32),
    value: f64,
}

impl Few {
    fn rows(self) -> impl Iterator<Item = usize> + Clone {
        let rest = |&bits: &u32| Some(bits & bits.wrapping_sub(1));
        let bits = std::iter::successors(Some(self.running), rest).take_while(|&bits| bits != 0);
        bits.map(|bits| bits.trailing_zeros() as usize)
    }
}

/// Returns whether a block can run in lockstep. Only a frame follows what is destroyed and spawned.
pub fn is_possible(block: &Block) -> bool {
    let is_simple = |stmt: &Stmt| !stmt.destroys && !matches!(stmt.op, Op::Spawn(_, Some(_)));
    block.owner.locals <= MOST_LOCALS
        && block.enclosing.is_empty()
        && block.held.is_empty()
        && block.stmts.iter().all(is_simple)
}

impl Runner<'_> {
    /// Runs a block for a frame of few rows in the defined order.
    pub(super) fn frame_in_lockstep(&mut self, block: &Block, frame: &Frame) -> Result<(), Stop> {
        let homes = frame.all_homes();
        self.in_lockstep(block, frame.rows.all(), |scratch, row| scratch.load(&homes, row))
    }

    /// Runs a scope over a short list for the current row, unless that needs a frame. Returns whether it has.
    pub(super) fn short_list(
        &mut self,
        stmt: &Stmt,
        scope: &Scope,
        list: &[Datum],
    ) -> Result<bool, Stop> {
        let is_possible = if scope.one_by_one { !stmt.destroys } else { is_possible(&scope.body) };
        if list.len() > MOST_ROWS || scope.order.is_some() || scope.limit.is_some() || !is_possible
        {
            return Ok(false);
        }
        self.session.scratch.meter.charge_each(list.len(), Meter::ELEMENT)?;
        let bind = |scratch: &mut Scratch, index: usize| {
            scratch.set(scope.index, Datum::Number(index as f64));
            scratch.set_copy(scope.element, &list[index]);
        };
        let is_there = |&index: &usize| scope.ty.kind().is_none() || list[index].word() != NONE;
        let mut chosen = SmallVec::<[usize; MOST_ROWS]>::new();
        for index in (0..list.len()).filter(is_there) {
            if let Some(filter) = &scope.filter {
                self.charge(filter.expr.cost.steps.into())?;
                bind(&mut self.session.scratch, index);
                if !matches!(self.value(&scope.body, stmt.span, filter)?, Some(Datum::Word(1))) {
                    continue;
                }
            }
            chosen.push(index);
        }
        if scope.one_by_one {
            self.one_by_one_from(&scope.body, self.state.destructions(), chosen.into_iter(), bind)?;
            return Ok(true);
        }
        self.charge_block(&scope.body, chosen.len())?;
        let outer = self.session.scratch.region();
        self.in_lockstep(&scope.body, chosen.into_iter(), |scratch, index| {
            scope.captures.keys().for_each(|&local| scratch.copy_from(outer, local));
            bind(scratch, index);
        })?;
        Ok(true)
    }

    /// `load` sets the variables of one of `rows`.
    #[inline]
    fn in_lockstep<T>(
        &mut self,
        block: &Block,
        rows: impl ExactSizeIterator<Item = T>,
        load: impl Fn(&mut Scratch, T),
    ) -> Result<(), Stop> {
        let scratch = &mut self.session.scratch;
        let running = ((1_u64 << rows.len()) - 1) as u32;
        let (before, regions) = scratch.enter_rows(block.owner.locals, rows.len());
        for (at, row) in rows.enumerate() {
            scratch.select(regions, Some(at));
            load(scratch, row);
        }
        let outcome = self.block_few(block, Few { regions, running });
        self.session.scratch.leave(before);
        outcome
    }

    fn block_few(&mut self, block: &Block, mut few: Few) -> Result<(), Stop> {
        if few.running.is_power_of_two() {
            self.select(few, few.running.trailing_zeros() as usize);
            return self.block_one(block, None);
        }
        for stmt in &block.stmts {
            if few.running == 0 {
                break;
            }
            self.session.scratch.memo.clear();
            self.as_statement(&block.owner, stmt.span, |runner| {
                let outcome = with_stack(|| runner.stmt_few(block, stmt, &mut few));
                runner.observe_stmt(block, stmt.span);
                outcome
            })?;
        }
        Ok(())
    }

    #[inline]
    fn select(&mut self, few: Few, row: usize) {
        self.session.scratch.select(few.regions, Some(row));
    }

    fn stmt_few(&mut self, block: &Block, stmt: &Stmt, few: &mut Few) -> Result<(), Stop> {
        match &stmt.op {
            Op::Let(local, value) => {
                for row in few.rows() {
                    self.select(*few, row);
                    match self.value(block, stmt.span, value)? {
                        Some(value) => self.session.scratch.set(*local, value),
                        None => few.running &= !(1 << row),
                    }
                }
                Ok(())
            }
            Op::Store(store) if !store.is_watched && self.state.is_plain_number(store.field) => {
                self.store_few_numbers(block, stmt.span, store, *few)
            }
            Op::Store(store) if !store.is_watched => self.store_few(block, stmt.span, store, *few),
            &Op::Command(command @ Command::Transfer(fields), ref args)
                if !self.is_command_watched(command) =>
            {
                self.transfer_few(block, stmt.span, fields, args, *few)
            }
            Op::If { arms, otherwise }
                if is_possible(otherwise) && arms.iter().all(|(_, body)| is_possible(body)) =>
            {
                self.branch_few(block, arms, otherwise, *few)
            }
            Op::Store(_)
            | Op::If { .. }
            | Op::Repeat { .. }
            | Op::Scope(_)
            | Op::Call(..)
            | Op::Spawn(..)
            | Op::Destroy(..)
            | Op::Message(..)
            | Op::Command(..)
            | Op::Dispatch(..) => {
                let regions = few.rows().map(|row| few.regions.of(row));
                let mut frame =
                    self.frame_of_regions(block, stmt, &SmallVec::<[_; 8]>::from_iter(regions));
                // A frame loads its rows into the current region, so it needs one of its own.
                self.session.scratch.select(few.regions, None);
                self.stmt(block, stmt, &mut frame)
            }
        }
    }

    fn branch_few(
        &mut self,
        block: &Block,
        arms: &[(Eval, Block)],
        otherwise: &Block,
        mut rest: Few,
    ) -> Result<(), Stop> {
        let mut chosen = SmallVec::<[u32; 8]>::new();
        for (condition, _) in arms {
            let (mut passed, mut failed) = (0, 0);
            for row in rest.rows() {
                self.select(rest, row);
                match self.value(block, condition.expr.span, condition)? {
                    Some(Datum::Word(0)) => failed |= 1 << row,
                    Some(_) => passed |= 1 << row,
                    None => {}
                }
            }
            chosen.push(passed);
            rest.running = failed;
        }
        for ((_, body), running) in arms.iter().zip(chosen) {
            self.block_few(body, Few { running, ..rest })?;
        }
        self.block_few(otherwise, rest)
    }

    fn store_few(
        &mut self,
        block: &Block,
        span: Span,
        store: &Store,
        few: Few,
    ) -> Result<(), Stop> {
        let (sound, mut failures) = self.operands_of(few, store)?;
        let values = store.evals().enumerate().map(|(at, eval)| {
            Vector::of(&eval.expr.ty, sound.iter().map(|(_, operands)| operands[at].clone()))
        });
        self.store_together(store, values.collect(), |at| sound[at].0, &mut failures)?;
        self.report_few(block, span, few, failures);
        Ok(())
    }

    /// A fast path of [`Self::store_few`] for plain numbers, which avoids the copying of `Datum`s.
    fn store_few_numbers(
        &mut self,
        block: &Block,
        span: Span,
        store: &Store,
        few: Few,
    ) -> Result<(), Stop> {
        let (mut cx, mut failures) = (self.cx(), Failures::default());
        let mut sound = SmallVec::<[NumberStore; MOST_ROWS]>::new();
        for row in few.rows() {
            cx.scratch.select(few.regions, Some(row));
            let mut fault = None;
            let slot = operand(&mut cx, &store.entity, &mut fault)?;
            let value = operand(&mut cx, &store.value, &mut fault)?;
            let key = store.key.as_ref().map_or(Ok(0), |key| operand(&mut cx, key, &mut fault))?;
            match fault {
                Some(cause) => failures.note(row, 1, cause),
                None => sound.push(NumberStore { row, cell: (slot, key), value }),
            }
        }
        let are_apart = sound.is_sorted_by(|a, b| a.cell < b.cell)
            || (1..sound.len()).all(|at| sound[..at].iter().all(|it| it.cell != sound[at].cell));
        if are_apart {
            for &NumberStore { row, cell: (slot, key), value } in &sound {
                let column = self.state.schema().column_at(store.field, key);
                if let Err(cause) = ops::store_alone(self.state, store, column, slot, value) {
                    failures.note(row, 1, cause);
                }
            }
        } else {
            let (slots, keys) = sound.iter().map(|it| it.cell).unzip();
            let numbers = Vector::Number(sound.iter().map(|it| it.value).collect());
            let mut values = vec![Vector::Word(slots), numbers];
            values.extend(store.key.as_ref().map(|_| Vector::Word(keys)));
            self.store_together(store, values, |at| sound[at].row, &mut failures)?;
        }
        self.report_few(block, span, few, failures);
        Ok(())
    }

    /// Stores for rows that may share targets. `row_of` gives the row of an index into `values`.
    fn store_together(
        &mut self,
        store: &Store,
        values: Vec<Vector>,
        row_of: impl Fn(usize) -> usize,
        failures: &mut Failures,
    ) -> Result<(), Limit> {
        let operands = Projection { values, ..Projection::default() };
        let refused = ops::store_by_rows(&mut self.writer(), store, false, operands)?;
        if let Some((at, cause)) = refused.first {
            failures.note(row_of(at), refused.count, cause);
        }
        Ok(())
    }

    fn transfer_few(
        &mut self,
        block: &Block,
        span: Span,
        fields: [FieldId; 2],
        args: &[Eval],
        few: Few,
    ) -> Result<(), Stop> {
        let (mut cx, mut failures) = (self.cx(), Failures::default());
        let mut sound = SmallVec::<[_; FEW_ROWS]>::new();
        for row in few.rows() {
            cx.scratch.select(few.regions, Some(row));
            match Transfer::evaluate(&mut cx, args)? {
                Ok(transfer) => sound.push((row, transfer)),
                Err(cause) => failures.note(row, 1, cause),
            }
        }
        for &(row, transfer) in &sound {
            if let Err(cause) = self.pay(fields, transfer) {
                failures.note(row, 1, cause);
            }
        }
        self.report_few(block, span, few, failures);
        Ok(())
    }

    /// Computes a store's operands for each row. Returns the rows in which none faults, and the faults.
    #[inline(always)]
    fn operands_of(&mut self, few: Few, store: &Store) -> Result<(Vec<Operands>, Failures), Stop> {
        let (mut sound, mut failures) =
            (Vec::with_capacity(few.running.count_ones() as usize), Failures::default());
        for row in few.rows() {
            self.select(few, row);
            sound.push((row, [const { Datum::Word(0) }; 3]));
            let (mut cx, mut fault, last) = (self.cx(), None, sound.len() - 1);
            for (place, eval) in sound[last].1.iter_mut().zip(store.evals()) {
                overwrite(place, operand(&mut cx, eval, &mut fault)?);
            }
            if let Some(cause) = fault {
                sound.pop();
                failures.note(row, 1, cause);
            }
        }
        Ok((sound, failures))
    }

    #[inline]
    fn report_few(&mut self, block: &Block, span: Span, few: Few, failures: Failures) {
        if let Some((row, cause)) = failures.first {
            self.select(few, row);
            self.record_for_row(block, span, failures.count, cause);
        }
    }
}
