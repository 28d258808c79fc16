//! Blocks, branches, repeats and calls, over a frame.

use std::sync::Arc;

use ordain_builtins::{Datum, Limit};
use ordain_check::Type;
use ordain_check::tree::Local;
use ordain_syntax::with_stack;
use ordain_world::Compactor;

use super::{Runner, Stop};
use crate::Routine;
use crate::batch::{Pass, Stage};
use crate::frame::{Frame, Rows};
use crate::plan::{Action, Block, Eval, Step};
use crate::vector::Vector;

/// Holds each row's count during a `repeat`. No declaration has so many locals.
const COUNT: Local = Local(u32::MAX);

/// The steps of looking at one value again after something was destroyed.
pub(super) const FORGET_STEPS: u64 = 4;

impl Runner<'_> {
    /// Runs a block that has been charged for.
    pub(super) fn block(&mut self, block: &Block, mut frame: Frame) -> Result<(), Stop> {
        self.drop_destroyed(block, &mut frame)?;
        if frame.len() == 1 && self.session.options.direct {
            self.session.scratch.load(&frame.all_homes(), frame.rows.row(0));
            return self.block_one(block, None);
        }
        if !self.session.options.batches(frame.len()) || self.is_watching() {
            return self.steps(block, &block.steps, &mut frame);
        }
        for Stage { steps, pass } in block.stages(self.engine) {
            let is_last = steps.end == block.steps.len();
            if pass
                .as_ref()
                .map(|pass| self.sweep(pass, block, &mut frame, is_last))
                .transpose()?
                .flatten()
                .is_none()
            {
                self.steps(block, &block.steps[steps.clone()], &mut frame)?;
            }
        }
        Ok(())
    }

    /// Runs a pass if it suits. `is_last` says that the frame is of no further use if it does.
    pub(super) fn sweep(
        &mut self,
        pass: &Pass,
        block: &Block,
        frame: &mut Frame,
        is_last: bool,
    ) -> Result<Option<usize>, Stop> {
        let mut sorted =
            (is_last && pass.is_orderless()).then(|| frame.in_slot_order(self.state)).flatten();
        let frame = sorted.as_mut().unwrap_or(frame);
        pass.suits(&self.cx(), frame).then(|| pass.run(self, block, frame)).transpose()
    }

    fn steps(&mut self, block: &Block, steps: &[Step], frame: &mut Frame) -> Result<(), Stop> {
        for step in steps {
            if frame.is_empty() {
                break;
            }
            self.session.scratch.memo.clear();
            self.as_statement(&block.owner, step.span, |runner| {
                let outcome = with_stack(|| runner.step(block, step, frame));
                runner.observe_step(block, step.span);
                outcome?;
                if block.steps.last().is_some_and(|last| !std::ptr::eq(last, step)) {
                    runner.drop_destroyed(block, frame)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Drops the rows of destroyed entities, and makes the variables that held any none.
    fn drop_destroyed(&mut self, block: &Block, frame: &mut Frame) -> Result<(), Limit> {
        if std::mem::replace(&mut frame.destructions, self.state.destructions())
            == self.state.destructions()
        {
            return Ok(());
        }
        // Which single entities a frame holds depends on the evaluator, so they are not counted.
        let mut looked_at = frame.len() * block.held.len();
        for &(local, kind) in &block.enclosing {
            let before = frame.clone();
            frame.retain(|row| self.state.is_alive(kind, before.home(local).get(row).word()));
        }
        for variable in
            frame.variables.iter_mut().filter(|variable| variable.ty.held_kind().is_some())
        {
            looked_at +=
                Arc::make_mut(&mut variable.values).forget_destroyed(&variable.ty, self.state);
        }
        self.charge(looked_at as u64 * FORGET_STEPS)
    }

    fn step(&mut self, block: &Block, step: &Step, frame: &mut Frame) -> Result<(), Stop> {
        let failures = match &step.action {
            Action::Assign(assign) if self.engine.program.schema[assign.field].is_watched => {
                return self.assign_watched(block, step.span, assign, frame);
            }
            Action::Assign(assign) => self.assign(assign, frame)?,
            Action::Order(order, args) => self.order(block, step.span, *order, args, frame)?,
            Action::Let(local, value) => {
                let mut evaluated = self.evaluate(frame, [&**value])?;
                self.report(block, step.span, frame, std::mem::take(&mut evaluated.failures));
                frame.add(*local, &value.expr.ty, evaluated.values.swap_remove(0));
                evaluated.keep_sound(frame);
                return Ok(());
            }
            Action::If { arms, otherwise } => return self.branch(block, arms, otherwise, frame),
            Action::Repeat { count, counter, body } => {
                let mut counts = self.evaluate(frame, [count])?;
                self.report(block, step.span, frame, counts.failures);
                return self.repeat(
                    frame,
                    counts.values.swap_remove(0),
                    *counter,
                    body,
                    step.destroys,
                );
            }
            Action::Scope(scope) => return self.scope(block, step.span, scope, frame),
            Action::Call(routine, args) => return self.call(block, step, routine, args, frame),
            Action::Spawn(spawn, local) => {
                let (first_new, (slots, failures)) =
                    (self.next_slot(spawn.kind), self.spawn(spawn, frame, false)?);
                if let Some(local) = local {
                    frame.add(*local, &Type::Entity(spawn.kind), Vector::Word(slots));
                }
                self.report(block, step.span, frame, failures);
                return self.spawned(block, step.span, spawn.kind, first_new);
            }
            Action::Destroy(kind, entity) => {
                let victims = self.evaluate(frame, [entity])?;
                return self.destroy(block, step.span, *kind, victims.values[0].words().to_vec());
            }
            Action::Tell(name, args) => {
                let evaluated = self.evaluate(frame, args)?;
                for row in (0..frame.len()).filter(|&row| evaluated.is_sound(row)) {
                    self.tell(
                        name.as_deref(),
                        args,
                        evaluated.values.iter().map(|values| values.get(row)),
                    )?;
                }
                evaluated.failures
            }
        };
        self.report(block, step.span, frame, failures);
        Ok(())
    }

    /// Every row is given to its branch before any branch runs.
    fn branch(
        &mut self,
        block: &Block,
        arms: &[(Arc<Eval>, Block)],
        otherwise: &Block,
        frame: &Frame,
    ) -> Result<(), Stop> {
        let (mut rest, mut chosen) = (frame.clone(), Vec::new());
        for (at, (condition, body)) in arms.iter().enumerate() {
            let evaluated = self.evaluate(&rest, [&**condition])?;
            let with = |truth| -> Vec<u32> {
                (0..)
                    .zip(evaluated.values[0].words())
                    .filter(|(_, word)| **word == truth)
                    .map(|(row, _)| row)
                    .collect()
            };
            chosen.push((body, rest.select_for(&with(1), |local| body.uses.contains_key(&local))));
            let is_needed = at + 1 < arms.len() || !otherwise.steps.is_empty();
            let failing = if is_needed { with(0) } else { Vec::new() };
            self.report(block, condition.expr.span, &rest, evaluated.failures);
            rest = rest.select(&failing);
        }
        chosen.push((otherwise, rest));
        chosen
            .into_iter()
            .filter(|(_, rows)| !rows.is_empty())
            .try_for_each(|(body, rows)| self.block(body, rows))
    }

    /// Each repetition runs for all the rows that have that many. A faulted count is none.
    fn repeat(
        &mut self,
        frame: &Frame,
        counts: Vector,
        counter: Local,
        body: &Block,
        destroys: bool,
    ) -> Result<(), Stop> {
        if !destroys {
            let total = counts
                .numbers()
                .iter()
                .filter(|count| count.is_finite())
                .fold(0_u64, |total, &count| total.saturating_add(count as u64));
            self.session
                .scratch
                .meter
                .clone()
                .charge(total.saturating_mul(body.charge.per_row + 1))?;
        }
        let mut active = frame.clone();
        active.variables.retain(|variable| body.uses.contains_key(&variable.local));
        active.add(COUNT, &Type::Number, counts);
        let (mut done, mut fewest) = (0.0, 0.0);
        loop {
            self.drop_destroyed(body, &mut active)?;
            if done >= fewest {
                let counted = active.clone();
                let count = |row| counted.home(COUNT).get(row).number().floor();
                active.retain(|row| count(row).is_finite() && count(row) > done);
                fewest = counted
                    .rows
                    .all()
                    .map(count)
                    .filter(|&count| count > done)
                    .fold(f64::MAX, f64::min);
            }
            if active.is_empty() {
                return Ok(());
            }
            let mut turn = active.clone();
            turn.variables.pop_if(|variable| variable.local == COUNT);
            if body.uses.contains_key(&counter) {
                turn.add(counter, &Type::Number, Vector::Number(vec![done; turn.len()]));
            }
            self.charge_block(body, turn.len())?;
            self.block(body, turn)?;
            done += 1.0;
        }
    }

    fn call(
        &mut self,
        block: &Block,
        step: &Step,
        routine: &Routine,
        args: &[Eval],
        frame: &Frame,
    ) -> Result<(), Stop> {
        let mut evaluated = self.evaluate(frame, args)?;
        self.report(block, step.span, frame, std::mem::take(&mut evaluated.failures));
        let mut callee = self.plain_frame(&routine.body, frame.len());
        for ((local, arg), values) in
            (0..).map(Local).zip(args).zip(std::mem::take(&mut evaluated.values))
        {
            callee.add(local, &arg.expr.ty, values);
        }
        evaluated.keep_sound(&mut callee);
        let uncharged = if routine.is_inlined() { 0 } else { callee.len() };
        self.within(routine, uncharged, |runner| runner.block(&routine.body, callee))
    }

    /// A frame for a routine, whose rows have these arguments and then, if it draws, these keys.
    pub(super) fn frame_of(&self, routine: &Routine, args: Vec<Vector>, keys: Vec<f64>) -> Frame {
        let mut frame = self.plain_frame(&routine.body, keys.len());
        let types =
            routine.params.iter().map(|(_, ty)| ty).chain(routine.draws.then_some(&Type::Number));
        for ((local, ty), values) in
            (0..).map(Local).zip(types).zip(args.into_iter().chain([Vector::Number(keys)]))
        {
            frame.add(local, ty, values);
        }
        frame
    }

    /// A frame for a block that is no scope's body.
    pub(super) fn plain_frame(&self, block: &Block, rows: usize) -> Frame {
        let (rows, destructions) = (Rows::plain(rows).into(), self.state.destructions());
        Frame {
            rows,
            layout: block.layout,
            distinct: false,
            is_loose: false,
            variables: Vec::new(),
            destructions,
        }
    }

    /// Charges for a routine, and runs `body` with room for its variables.
    pub(super) fn within(
        &mut self,
        routine: &Routine,
        rows: usize,
        body: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let owner = &routine.body.owner;
        let before = self.session.scratch.enter(owner.locals);
        let outcome = self.charge_block(&routine.body, rows).and_then(|()| body(self));
        self.session.scratch.leave(before);
        outcome.map_err(|stop| stop.within(&owner.title, &owner.file, owner.span))
    }

    /// Runs a routine for one row. Given a compactor, and no entity as an argument, it compacts
    /// between its statements.
    pub(super) fn call_one(
        &mut self,
        routine: &Routine,
        args: Vec<Datum>,
        compactor: Option<Compactor>,
        is_charged: bool,
    ) -> Result<(), Stop> {
        let holds_slots = || routine.params.iter().any(|(_, ty)| ty.held_kind().is_some());
        let compactor = compactor.filter(|_| !holds_slots());
        self.within(routine, usize::from(!is_charged), |runner| {
            let args = (0..).map(Local).zip(args);
            if runner.session.options.direct {
                args.for_each(|(local, arg)| *runner.session.scratch.local_mut(local) = arg);
                return runner.block_one(&routine.body, compactor);
            }
            let mut frame = runner.plain_frame(&routine.body, 1);
            let types = routine.params.iter().map(|(_, ty)| ty).chain([&Type::Number]);
            args.zip(types).for_each(|((local, arg), ty)| {
                frame.add(local, ty, Vector::of(ty, [arg].into_iter()))
            });
            runner.block(&routine.body, frame)
        })
    }
}
