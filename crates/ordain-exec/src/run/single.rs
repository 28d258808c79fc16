//! Runs a block for a single row, whose variables are the row evaluator's locals. It means the
//! same as a frame of one row, without the cost of frames, and so makes `one by one` quick.

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::Type;
use ordain_check::tree::{Local, Order};
use ordain_syntax::{Span, with_stack};
use ordain_world::Compactor;

use super::block::FORGET_STEPS;
use super::{Runner, Stop, survivable};
use crate::plan::{Action, Block, Eval, Origin, Scope, Step};
use crate::vector::{Vector, forget_destroyed};

impl Runner<'_> {
    /// Runs a block that has been charged for.
    pub(super) fn block_one(
        &mut self,
        block: &Block,
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        let compactor = compactor.filter(|_| !block.keeps_slots);
        for (at, step) in block.steps.iter().enumerate() {
            self.session.scratch.memo.clear();
            let goes_on = self.as_statement(&block.owner, step.span, |runner| {
                let goes_on = runner.step_one(block, step, compactor);
                runner.observe_step(block, step.span);
                Ok(goes_on? && (!step.destroys || runner.survives(block, at + 1)?))
            })?;
            if !goes_on {
                break;
            }
            if let (Some(compactor), Action::Scope(_) | Action::Call(..)) =
                (compactor, &step.action)
            {
                compactor.maybe_compact(self.state);
            }
        }
        Ok(())
    }

    /// Makes the variables that hold destroyed entities none, once so many statements of the block
    /// have run. It gives whether the row lives on.
    pub(super) fn survives(&mut self, block: &Block, done: usize) -> Result<bool, Limit> {
        let scratch = &mut self.session.scratch;
        // A variable that is not yet bound holds whatever the evaluator last left in its place.
        let bound = block.held.iter().filter(|held| held.bound_after <= done);
        let looked_at: usize = bound
            .map(|held| 1 + forget_destroyed(scratch.local_mut(held.local), &held.ty, self.state))
            .sum();
        scratch.meter.charge_each(looked_at, FORGET_STEPS)?;
        Ok(block.enclosing.iter().all(|&(local, _)| scratch.local(local).word() != NONE))
    }

    /// Records a fault of the row, which becomes none.
    #[inline]
    fn attempt<T>(
        &mut self,
        block: &Block,
        span: Span,
        result: Result<T, Cause>,
    ) -> Result<Option<T>, Limit> {
        let cause = match result {
            Ok(value) => return Ok(Some(value)),
            Err(cause) => survivable(cause)?,
        };
        self.record(block, span, 1, |runner| {
            (
                cause,
                block
                    .witness
                    .map(|(local, _)| runner.session.scratch.local(local).clone())
                    .unwrap_or_default(),
            )
        });
        Ok(None)
    }

    #[inline]
    fn value(&mut self, block: &Block, span: Span, eval: &Eval) -> Result<Option<Datum>, Limit> {
        let mut cx = self.cx();
        let value = eval.datum(&mut cx).map_err(|failed| cx.cause(failed));
        self.attempt(block, span, value)
    }

    fn values(
        &mut self,
        block: &Block,
        span: Span,
        evals: &[Eval],
    ) -> Result<Option<Vec<Datum>>, Limit> {
        evals.iter().map(|eval| self.value(block, span, eval)).collect()
    }

    #[inline]
    fn set(&mut self, local: Local, value: Datum) {
        *self.session.scratch.local_mut(local) = value;
    }

    /// Gives false if the rest of the block is skipped.
    #[inline]
    fn step_one(
        &mut self,
        block: &Block,
        step: &Step,
        compactor: Option<Compactor>,
    ) -> Result<bool, Stop> {
        match &step.action {
            Action::Assign(assign) if self.engine.program.schema[assign.field].is_watched => {
                let mut cx = self.cx();
                let write = assign.resolve(&mut cx).map_err(|failed| cx.cause(failed));
                let Some((slot, value)) = self.attempt(block, step.span, write)? else {
                    return Ok(true);
                };
                let before = self.before_store(assign.field, vec![slot])?;
                let meter = &mut self.session.scratch.meter;
                let stored = self.state.put(assign.field, assign.fit, slot, value, meter);
                self.attempt(block, step.span, stored)?;
                self.changed(block, step.span, assign.field, before)?;
            }
            Action::Order(Order::Advance, args) => {
                let ticks = self
                    .value(block, step.span, &args[0])?
                    .map_or(0, |ticks| ticks.number() as u64);
                self.advance(ticks, compactor)?;
            }
            Action::Order(Order::Expect, args) => {
                if self.value(block, step.span, &args[0])?.is_none_or(|holds| holds.word() == 0) {
                    self.fail_expectation(block, step.span, &args[0], 1);
                }
            }
            Action::Order(order, args) => {
                if let Some(values) = self.values(block, step.span, args)? {
                    self.note_order(*order, &[values[0].word()])?;
                    let obeyed = self.obey(*order, &values);
                    self.attempt(block, step.span, obeyed)?;
                }
            }
            Action::Assign(assign) => {
                let mut cx = self.cx();
                let write = assign.resolve(&mut cx).map_err(|failed| cx.cause(failed));
                let stored = write.and_then(|(slot, value)| {
                    self.state.put(
                        assign.field,
                        assign.fit,
                        slot,
                        value,
                        &mut self.session.scratch.meter,
                    )
                });
                self.attempt(block, step.span, stored)?;
            }
            Action::Let(local, value) => {
                let Some(value) = self.value(block, step.span, value)? else { return Ok(false) };
                self.set(*local, value);
            }
            Action::Spawn(spawn, local) => {
                let first_new = self.next_slot(spawn.kind);
                let spawned = self
                    .values(block, step.span, &spawn.values)?
                    .map(|values| self.spawn_one(spawn, values, false));
                let slot = spawned
                    .map(|spawned| self.attempt(block, step.span, spawned))
                    .transpose()?
                    .flatten();
                local.iter().for_each(|&local| self.set(local, Datum::Word(slot.unwrap_or(NONE))));
                self.spawned(block, step.span, spawn.kind, first_new)?;
            }
            Action::Destroy(kind, entity) => {
                let victims =
                    self.value(block, step.span, entity)?.iter().map(Datum::word).collect();
                self.destroy(block, step.span, *kind, victims)?;
            }
            Action::Tell(name, args) => {
                if let Some(values) = self.values(block, step.span, args)? {
                    self.tell(name.as_deref(), args, values.into_iter())?;
                }
            }
            _ => with_stack(|| self.nested_one(block, step, compactor))?,
        }
        Ok(true)
    }

    /// The statements that have blocks.
    fn nested_one(
        &mut self,
        block: &Block,
        step: &Step,
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        match &step.action {
            Action::If { arms, otherwise } => {
                for (condition, body) in arms {
                    match self.value(block, condition.expr.span, condition)? {
                        Some(Datum::Word(0)) => {}
                        Some(_) => return self.block_one(body, compactor),
                        None => return Ok(()),
                    }
                }
                self.block_one(otherwise, compactor)
            }
            Action::Repeat { count, counter, body } => {
                let count =
                    self.value(block, step.span, count)?.map_or(0, |count| count.number() as u64);
                if !step.destroys {
                    self.session
                        .scratch
                        .meter
                        .clone()
                        .charge(count.saturating_mul(body.charge.for_rows(1)))?;
                }
                for done in 0..count {
                    self.set(*counter, Datum::Number(done as f64));
                    self.charge_block(body, 1)?;
                    self.block_one(body, compactor)?;
                    if step.destroys && !self.survives(body, 0)? {
                        break;
                    }
                }
                Ok(())
            }
            Action::Call(routine, args) => match self.values(block, step.span, args)? {
                Some(args) => self.call_one(routine, args, compactor, routine.is_inlined()),
                None => Ok(()),
            },
            Action::Scope(scope) => self.scope_one(block, step, scope),
            _ => Ok(()),
        }
    }

    fn scope_one(&mut self, block: &Block, step: &Step, scope: &Scope) -> Result<(), Stop> {
        if let (Origin::Link(link), None, None, None) =
            (&scope.from, &scope.filter, &scope.order, &scope.limit)
        {
            let Some(entity) =
                self.value(block, step.span, link)?.filter(|entity| entity.word() != NONE)
            else {
                return Ok(());
            };
            self.set(scope.element, entity);
            self.charge_block(&scope.body, 1)?;
            return self.block_one(&scope.body, None);
        }
        let mut frame = self.plain_frame(block, 1);
        let scratch = &self.session.scratch;
        if let Some((subject, _)) = block.layout.subject {
            Arc::make_mut(&mut frame.rows).groups[0].slot = scratch.local(subject).word();
        }
        let witness = block
            .witness
            .filter(|(local, _)| !step.uses.contains_key(local))
            .map(|(local, kind)| (local, Type::Entity(kind)));
        let wanted = step.uses.iter().chain(witness.iter().map(|(local, ty)| (local, ty)));
        for (&local, ty) in wanted.filter(|(local, _)| !block.layout.is_subject(**local)) {
            frame.add(local, ty, Vector::of(ty, [scratch.local(local).clone()].into_iter()));
        }
        self.scope(block, step.span, scope, &frame)
    }
}
