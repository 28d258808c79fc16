//! Runs blocks, branches, repeats and calls for all rows of a frame.

use std::sync::Arc;

use ordain_builtins::{Arith, Datum, Limit};
use ordain_check::Type;
use ordain_check::tree::{Command, Local};
use ordain_syntax::with_stack;
use ordain_world::Compactor;

use super::scope::Opening;
use super::{Runner, Stop, lockstep, witness};
use crate::frame::{Frame, Rows, Vector};
use crate::interp::Retention;
use crate::logical::work;
use crate::ops::{self, PassFault, Projection};
use crate::physical::{Block, Eval, Op, Routine, Stage, Stmt, choose};
use crate::settings::FEW_ROWS;
use crate::vector::Pass;

/// The variable for each row's count during a `repeat`. No declared local has an index this high.
const COUNT: Local = Local(u32::MAX);

impl Runner<'_> {
    /// Runs a block for a frame. The caller must already have charged for the block's work.
    pub(super) fn block(&mut self, block: &Block, mut frame: Frame) -> Result<(), Stop> {
        self.drop_destroyed(block, &mut frame)?;
        if frame.selection.is_some()
            && !choose::keeps_selection(&self.cx(), block, &frame, frame.count())
        {
            frame.compact(self.session.options.isa);
        }
        if frame.count() == 1 && self.session.options.direct {
            self.normalise(&mut frame);
            self.session.scratch.load(&frame.all_homes(), frame.rows.row(0));
            return self.block_one(block, None);
        }
        if frame.count() < FEW_ROWS && self.session.options.direct && lockstep::is_possible(block) {
            self.normalise(&mut frame);
            return self.frame_in_lockstep(block, &frame);
        }
        if !self.session.options.batches(frame.len()) || self.is_watching() {
            return self.stmts(block, &block.stmts, &mut frame);
        }
        for Stage { stmts, pass } in block.stages(self.engine, frame.distinct) {
            match pass {
                _ if frame.is_empty() => break,
                Some(pass) if self.prepare_for(pass, &mut frame) => {
                    self.pass(block, pass, &mut frame)?;
                }
                _ => self.stmts(block, &block.stmts[stmts.clone()], &mut frame)?,
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn normalise(&self, frame: &mut Frame) {
        frame.normalise(self.session.options.isa, self.state);
    }

    /// Puts the rows into an order that `pass` accepts. Returns whether to run the pass, rather
    /// than its statements one at a time.
    fn prepare_for(&mut self, pass: &Pass, frame: &mut Frame) -> bool {
        if !choose::accepts_order(pass, frame) {
            self.normalise(frame);
        }
        choose::fuses(&self.cx(), pass, frame)
    }

    /// Runs a pass and records its faults. Returns how many rows passed its leading `where`.
    pub(super) fn pass(
        &mut self,
        block: &Block,
        pass: &Pass,
        frame: &mut Frame,
    ) -> Result<usize, Stop> {
        let outcome = ops::run_pass(&mut self.writer(), pass, block.owner.locals, frame)?;
        self.record_faults(block, frame, outcome.faults);
        Ok(outcome.chosen)
    }

    pub(super) fn record_faults(&mut self, block: &Block, frame: &Frame, faults: Vec<PassFault>) {
        for fault in faults {
            let Some((row, cause)) = fault.failures.first else { continue };
            let block = fault.stmt.callee.as_ref().map_or(&**block, |callee| &callee.body);
            let who = fault.witness.unwrap_or_else(|| witness(block, frame, row));
            self.record(block, fault.stmt.span, fault.failures.count, |_| (cause, who));
        }
    }

    /// Runs statements one after another.
    fn stmts(&mut self, block: &Block, stmts: &[Stmt], frame: &mut Frame) -> Result<(), Stop> {
        self.normalise(frame);
        for stmt in stmts {
            if frame.is_empty() {
                break;
            }
            self.session.scratch.memo.clear();
            self.as_statement(&block.owner, stmt.span, |runner| {
                let outcome = with_stack(|| runner.stmt(block, stmt, frame));
                runner.observe_stmt(block, stmt.span);
                outcome?;
                if block.stmts.last().is_some_and(|last| !std::ptr::eq(last, stmt)) {
                    runner.drop_destroyed(block, frame)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Drops the rows of destroyed entities, and replaces those entities with none in all
    /// variables.
    fn drop_destroyed(&mut self, block: &Block, frame: &mut Frame) -> Result<(), Limit> {
        if std::mem::replace(&mut frame.destructions, self.state.destructions())
            == self.state.destructions()
        {
            return Ok(());
        }
        self.normalise(frame);
        // Charge by `block.held`, because the entity variables in the frame depend on the
        // evaluator.
        let mut looked_at = frame.len() * block.held.len();
        for &(local, kind) in &block.enclosing {
            let (entities, is_alive) = (frame.values_of(local), self.state.living(kind));
            let entities = entities.words();
            frame.retain_by_index(self.session.options.isa, |row| is_alive(entities[row]));
        }
        for variable in
            frame.variables.iter_mut().filter(|variable| variable.ty.held_kind().is_some())
        {
            looked_at +=
                Arc::make_mut(&mut variable.values).forget_destroyed(&variable.ty, self.state);
        }
        self.charge(looked_at as u64 * work::FORGET)
    }

    pub(super) fn stmt(
        &mut self,
        block: &Block,
        stmt: &Stmt,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        let failures = match &stmt.op {
            Op::Store(store) if store.is_watched => {
                return self.store_watched(block, stmt.span, store, frame);
            }
            Op::Store(store) => ops::store(&mut self.writer(), store, block, frame)?,
            &Op::Command(Command::Transfer(fields), ref args) => {
                return self.transfer(block, stmt.span, fields, args, frame);
            }
            Op::Command(command, args) => {
                return self.command(block, stmt.span, *command, args, frame);
            }
            Op::Dispatch(dispatch, args) => {
                return self.dispatch(block, stmt.span, dispatch, args, frame);
            }
            Op::Let(local, value) => {
                let mut evaluated = self.evaluate(frame, [value])?;
                self.report(block, stmt.span, frame, std::mem::take(&mut evaluated.failures));
                frame.add(*local, &value.expr.ty, evaluated.values.swap_remove(0));
                evaluated.keep_sound(frame);
                return Ok(());
            }
            Op::If { arms, otherwise } => return self.branch(block, arms, otherwise, frame),
            Op::Repeat { count, counter, body } => {
                let mut counts = self.evaluate(frame, [count])?;
                self.report(block, stmt.span, frame, counts.failures);
                return self.repeat(
                    frame,
                    counts.values.swap_remove(0),
                    *counter,
                    body,
                    stmt.destroys,
                );
            }
            Op::Scope(scope) => {
                return self.scope(Opening {
                    block,
                    span: stmt.span,
                    scope,
                    outer: frame,
                    list: None,
                });
            }
            Op::Call(routine, args) => return self.call(block, stmt, routine, args, frame),
            Op::Spawn(spawn, local) => {
                let first_new = self.next_slot(spawn.kind);
                let (slots, failures) = self.spawn(spawn, frame, false)?;
                if let Some(local) = local {
                    frame.add(*local, &Type::Entity(spawn.kind), Vector::Word(slots));
                }
                self.report(block, stmt.span, frame, failures);
                return self.spawned(block, stmt.span, spawn.kind, first_new);
            }
            Op::Destroy(kind, entity) => {
                let victims = self.evaluate(frame, [entity])?;
                return self.destroy(block, stmt.span, *kind, victims.values[0].words().to_vec());
            }
            Op::Message(name, args) => {
                let evaluated = self.evaluate(frame, args)?;
                for row in (0..frame.len()).filter(|&row| evaluated.is_sound(row)) {
                    self.send_message(
                        name.as_deref(),
                        args,
                        evaluated.values.iter().map(|values| values.get(row)),
                    )?;
                }
                evaluated.failures
            }
        };
        self.report(block, stmt.span, frame, failures);
        Ok(())
    }

    /// Runs an `if`. All rows are assigned to their branches before any branch runs.
    fn branch(
        &mut self,
        block: &Block,
        arms: &[(Eval, Block)],
        otherwise: &Block,
        frame: &Frame,
    ) -> Result<(), Stop> {
        let (isa, mut rest, mut chosen) = (self.session.options.isa, frame.clone(), Vec::new());
        for (condition, body) in arms {
            rest.compact(isa);
            if rest.is_empty() {
                break;
            }
            let mut filtered = ops::filter(&mut self.cx(), condition, &rest, true)?;
            self.report(block, condition.expr.span, &rest, std::mem::take(&mut filtered.failures));
            let (mut passed, others) = (rest.clone(), filtered.others(&rest));
            passed.variables.retain(|it| {
                it.local < block.layout.first_own || body.uses.contains_key(&it.local)
            });
            filtered.keep_passed(&self.cx(), &mut passed);
            chosen.push((body, passed));
            rest.restrict(isa, others);
        }
        chosen.extend((!otherwise.stmts.is_empty()).then_some((otherwise, rest)));
        chosen
            .into_iter()
            .filter(|(_, rows)| !rows.is_empty())
            .try_for_each(|(body, rows)| self.block(body, rows))
    }

    /// Runs a `repeat`. Each iteration runs for all rows whose count is not yet reached. A count
    /// that has faulted is treated as 0.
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
                let counts = active.values_of(COUNT);
                let (counts, goes_on) = (counts.numbers(), |count: f64| count >= done + 1.0);
                active.retain_by_index(self.session.options.isa, |row| {
                    counts[row].is_finite() && goes_on(counts[row])
                });
                let left = counts.iter().copied().filter(|&count| goes_on(count));
                fewest = left.fold(f64::MAX, |a, b| Arith::Min.apply(a, b)).floor();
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
        stmt: &Stmt,
        routine: &Routine,
        args: &[Eval],
        frame: &Frame,
    ) -> Result<(), Stop> {
        let mut evaluated = self.evaluate(frame, args)?;
        self.report(block, stmt.span, frame, std::mem::take(&mut evaluated.failures));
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

    /// Builds a frame for calling `routine`, with a row for each random key. Its variables are
    /// `args`, followed by `keys` if the routine draws.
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

    /// Builds a frame of `rows` rows with no variables, for a block that is not the body of a
    /// scope.
    pub(super) fn plain_frame(&self, block: &Block, rows: usize) -> Frame {
        Frame::new(Rows::plain(rows), block.layout, self.state)
    }

    /// Computes a function that has been prepared as a routine, and charges for it.
    pub(super) fn evaluate_function(
        &mut self,
        function: &Routine,
        frame: &Frame,
    ) -> Result<Projection, Stop> {
        self.in_function(function, frame.len(), |runner, value| runner.evaluate(frame, [value]))
    }

    /// Like [`Self::evaluate_function`], for a single row. A fault is recorded, and gives `None`.
    pub(super) fn evaluate_function_once(
        &mut self,
        function: &Routine,
        args: Vec<Datum>,
    ) -> Result<Option<Datum>, Stop> {
        self.in_function(function, 1, |runner, value| {
            (0..)
                .map(Local)
                .zip(args)
                .for_each(|(local, arg)| runner.session.scratch.set(local, arg));
            runner.value(&function.body, function.body.stmts[0].span, value)
        })
    }

    fn in_function<T>(
        &mut self,
        function: &Routine,
        rows: usize,
        evaluate: impl FnOnce(&mut Self, &Eval) -> Result<T, Limit>,
    ) -> Result<T, Stop> {
        let Op::Let(_, value) = &function.body.stmts[0].op else {
            unreachable!("a function is a routine of one `let`")
        };
        self.session.scratch.memo.clear();
        let evaluated = self.within(function, rows, |runner| {
            Ok(runner.remembering(Retention::Statement, |runner| evaluate(runner, value))?)
        })?;
        self.session.scratch.memo.clear();
        Ok(evaluated)
    }

    /// Charges for a routine, and runs `body` with room for its variables.
    pub(super) fn within<T>(
        &mut self,
        routine: &Routine,
        rows: usize,
        body: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let owner = &routine.body.owner;
        let before = self.session.scratch.enter(owner.locals);
        let outcome = self.charge_block(&routine.body, rows).and_then(|()| body(self));
        self.session.scratch.leave(before);
        outcome.map_err(|stop| self.stopped_in(stop, owner, owner.span))
    }

    /// Runs a routine for one row. Tables may be compacted between its statements if `compactor` is
    /// given and no argument holds an entity.
    pub(super) fn call_one(
        &mut self,
        routine: &Routine,
        args: &[Datum],
        compactor: Option<Compactor>,
        is_charged: bool,
    ) -> Result<(), Stop> {
        let holds_slots = || routine.params.iter().any(|(_, ty)| ty.held_kind().is_some());
        let compactor = compactor.filter(|_| !holds_slots());
        self.within(routine, usize::from(!is_charged), |runner| {
            let args = (0..).map(Local).zip(args);
            if runner.session.options.direct {
                args.for_each(|(local, arg)| runner.session.scratch.set_copy(local, arg));
                return runner.block_one(&routine.body, compactor);
            }
            let mut frame = runner.plain_frame(&routine.body, 1);
            let types = routine.params.iter().map(|(_, ty)| ty).chain([&Type::Number]);
            args.zip(types)
                .for_each(|((local, arg), ty)| frame.add(local, ty, Vector::repeated(ty, arg, 1)));
            runner.remembering(Retention::Statement, |runner| runner.block(&routine.body, frame))
        })
    }
}
