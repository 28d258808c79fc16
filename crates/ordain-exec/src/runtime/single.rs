//! Runs a block for a single row, whose variables are the row evaluator's locals. The result is
//! that of a frame of one row, without the cost of frames, which makes `one by one` quick.

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::Type;
use ordain_check::tree::{Command, Local};
use ordain_syntax::{Span, with_stack};
use ordain_world::Compactor;

use super::changes::Targets;
use super::scope::Opening;
use super::{Runner, Stop, survivable};
use crate::frame::{Frame, Rows, Vector, forget_destroyed};
use crate::interp::{Region, Retention};
use crate::logical::work;
use crate::physical::{Block, Eval, Op, Scope, Source, Spawn, Stmt, Store};

impl Runner<'_> {
    /// Runs a block for the current row. The caller must already have charged for the block's work.
    pub(super) fn block_one(
        &mut self,
        block: &Block,
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        let compactor = compactor.filter(|_| !block.keeps_slots);
        for (at, stmt) in block.stmts.iter().enumerate() {
            self.session.scratch.memo.clear();
            let goes_on = self.as_statement(&block.owner, stmt.span, |runner| {
                let goes_on = runner.stmt_one(block, stmt, compactor);
                runner.observe_stmt(block, stmt.span);
                Ok(goes_on? && (!stmt.destroys || runner.survives(block, at + 1)?))
            })?;
            if !goes_on {
                break;
            }
            if let (Some(compactor), Op::Scope(_) | Op::Call(..)) = (compactor, &stmt.op) {
                compactor.maybe_compact(self.state);
            }
        }
        Ok(())
    }

    /// Replaces destroyed entities with none in the variables that are bound after `done`
    /// statements. Returns whether the entities of all enclosing scopes are still alive.
    pub(super) fn survives(&mut self, block: &Block, done: usize) -> Result<bool, Limit> {
        let scratch = &mut self.session.scratch;
        // Skip variables that are not yet bound: they hold stale values from earlier evaluations.
        let bound = block.held.iter().filter(|held| held.bound_after <= done);
        let looked_at: usize = bound
            .map(|held| 1 + forget_destroyed(scratch.local_mut(held.local), &held.ty, self.state))
            .sum();
        scratch.meter.charge_each(looked_at, work::FORGET)?;
        Ok(block.enclosing.iter().all(|&(local, _)| scratch.local(local).word() != NONE))
    }

    /// Records a fault in `result` and returns `None` for it. Only a limit is an error.
    #[inline]
    pub(super) fn attempt<T>(
        &mut self,
        block: &Block,
        span: Span,
        result: Result<T, Cause>,
    ) -> Result<Option<T>, Limit> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(cause) => self.fault(block, span, cause).map(|()| None),
        }
    }

    #[cold]
    fn fault(&mut self, block: &Block, span: Span, cause: Cause) -> Result<(), Limit> {
        self.record_for_row(block, span, 1, survivable(cause)?);
        Ok(())
    }

    /// Records `count` faults, of which the first is the current row's.
    #[cold]
    pub(super) fn record_for_row(&mut self, block: &Block, span: Span, count: u64, cause: Cause) {
        self.record(block, span, count, |runner| {
            let witness =
                block.witness.map(|(local, _)| runner.session.scratch.local(local).clone());
            (cause, witness.unwrap_or_default())
        });
    }

    #[inline]
    pub(super) fn value(
        &mut self,
        block: &Block,
        span: Span,
        eval: &Eval,
    ) -> Result<Option<Datum>, Limit> {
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
        // `collect` is slower, as it would not know the length.
        let mut values = Vec::with_capacity(evals.len());
        for eval in evals {
            let Some(value) = self.value(block, span, eval)? else { return Ok(None) };
            values.push(value);
        }
        Ok(Some(values))
    }

    #[inline]
    fn set(&mut self, local: Local, value: Datum) {
        self.session.scratch.set(local, value);
    }

    /// Runs a statement for the current row. Returns false if a `let` has faulted, which skips the
    /// rest of the block.
    #[inline]
    fn stmt_one(
        &mut self,
        block: &Block,
        stmt: &Stmt,
        compactor: Option<Compactor>,
    ) -> Result<bool, Stop> {
        let span = stmt.span;
        match &stmt.op {
            Op::Store(store) => self.store_one(block, span, store)?,
            Op::Let(local, value) => {
                let Some(value) = self.value(block, span, value)? else { return Ok(false) };
                self.set(*local, value);
            }
            Op::If { arms, otherwise } => {
                with_stack(|| self.branch_one(block, arms, otherwise, compactor))?
            }
            Op::Repeat { count, counter, body } => {
                let count =
                    self.value(block, span, count)?.map_or(0, |count| count.number() as u64);
                with_stack(|| self.repeat_one(count, *counter, body, stmt.destroys, compactor))?;
            }
            Op::Scope(scope) => with_stack(|| self.scope_one(block, stmt, scope))?,
            Op::Call(routine, args) => {
                if let Some(args) = self.values(block, span, args)? {
                    with_stack(|| self.call_one(routine, &args, compactor, routine.is_inlined()))?;
                }
            }
            Op::Dispatch(dispatch, args) => {
                if let Some(values) = self.values(block, span, args)?
                    && let Some(cause) = self.dispatch_one(dispatch, args, values)?
                {
                    self.fault(block, span, cause)?;
                }
            }
            Op::Spawn(spawn, local) => self.spawn_alone(block, span, spawn, *local)?,
            Op::Destroy(kind, entity) => {
                let victims = self.value(block, span, entity)?.iter().map(Datum::word).collect();
                self.destroy(block, span, *kind, victims)?;
            }
            Op::Message(name, args) => {
                if let Some(values) = self.values(block, span, args)? {
                    self.send_message(name.as_deref(), args, values.into_iter())?;
                }
            }
            &Op::Command(Command::Transfer(fields), ref args) => {
                self.transfer_one(block, span, fields, args)?
            }
            Op::Command(command, args) => {
                self.command_one(block, span, *command, args, compactor)?
            }
        }
        Ok(true)
    }

    #[inline]
    fn store_one(&mut self, block: &Block, span: Span, store: &Store) -> Result<(), Stop> {
        match &store.key {
            _ if store.is_watched || !self.state.is_plain_number(store.field) => {
                self.store_any(block, span, store)
            }
            Some(key) => self.store_keyed_number(block, span, store, key),
            None => self.store_number(block, span, store),
        }
    }

    #[inline]
    fn store_number(&mut self, block: &Block, span: Span, store: &Store) -> Result<(), Stop> {
        let mut cx = self.cx();
        let (entity, value) = (store.entity.code(cx.library), store.value.code(cx.library));
        let cause = match cx.resolve_number(store, entity, value) {
            Ok((slot, number)) => {
                self.session.scratch.memo.note_written(store.field);
                match self.state.put_number(store.field, store.constraint, slot, number) {
                    Ok(()) => return Ok(()),
                    Err(cause) => cause,
                }
            }
            Err(failed) => cx.cause(failed),
        };
        Ok(self.fault(block, span, cause)?)
    }

    #[inline(never)]
    fn store_keyed_number(
        &mut self,
        block: &Block,
        span: Span,
        store: &Store,
        key: &Eval,
    ) -> Result<(), Stop> {
        let mut cx = self.cx();
        let [entity, value, key] =
            [&store.entity, &store.value, key].map(|eval| eval.code(cx.library));
        let mut operands =
            || Ok((entity.word(&mut cx)?, value.number(&mut cx)?, key.word(&mut cx)?));
        let cause = match operands() {
            Ok((slot, value, key)) => {
                let column = self.state.schema().column_at(store.field, key);
                column
                    .into_iter()
                    .for_each(|column| self.session.scratch.memo.note_written(column));
                match crate::ops::store_alone(self.state, store, column, slot, value) {
                    Ok(()) => return Ok(()),
                    Err(cause) => cause,
                }
            }
            Err(failed) => cx.cause(failed),
        };
        Ok(self.fault(block, span, cause)?)
    }

    #[inline(never)]
    fn store_any(&mut self, block: &Block, span: Span, store: &Store) -> Result<(), Stop> {
        let mut cx = self.cx();
        let write = store.resolve(&mut cx).map_err(|failed| cx.cause(failed));
        let Some((column, slot, value)) = self.attempt(block, span, write)? else { return Ok(()) };
        let mut targets = Targets::default();
        self.add_replaced(&mut targets, column, slot, &value);
        let before = self.before_stores(targets)?;
        self.session.scratch.memo.note_written(column);
        let stored =
            self.state.put(column, store.constraint, slot, value, &mut self.session.scratch.meter);
        self.attempt(block, span, stored)?;
        if store.is_watched { self.after_stores(block, span, before) } else { Ok(()) }
    }

    #[inline(never)]
    fn spawn_alone(
        &mut self,
        block: &Block,
        span: Span,
        spawn: &Spawn,
        local: Option<Local>,
    ) -> Result<(), Stop> {
        let (first_new, mut slot) = (self.next_slot(spawn.kind), None);
        if let Some(values) = self.values(block, span, &spawn.values)? {
            let spawned = self.spawn_one(spawn, values, false);
            slot = self.attempt(block, span, spawned)?;
        }
        local.into_iter().for_each(|local| self.set(local, Datum::Word(slot.unwrap_or(NONE))));
        self.spawned(block, span, spawn.kind, first_new)
    }

    #[inline(never)]
    fn command_one(
        &mut self,
        block: &Block,
        span: Span,
        command: Command,
        args: &[Eval],
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        let values = self.values(block, span, args)?;
        match (command, values) {
            (Command::Advance, ticks) => {
                let ticks = ticks.map_or(0, |ticks| ticks[0].number() as u64);
                self.remembering(Retention::Statement, |runner| runner.advance(ticks, compactor))?;
            }
            (Command::Expect, holds) => {
                if holds.is_none_or(|holds| holds[0].word() == 0) {
                    self.fail_expectation(block, span, &args[0], 1);
                }
            }
            (Command::Transfer(_), _) => unreachable!("a transfer is made by `transfer_one`"),
            (
                Command::Attach { .. }
                | Command::Detach(_)
                | Command::Fire(_)
                | Command::Roll(_)
                | Command::Insert(_)
                | Command::Remove(_),
                values,
            ) => {
                if let Some(values) = values {
                    self.note_command(command, &[values[0].word()])?;
                    let mut targets = Targets::default();
                    if self.is_command_watched(command) {
                        self.add_targets_of(command, &values, &mut targets);
                    }
                    let before = self.before_stores(targets)?;
                    let done = self.carry_out(command, &values);
                    self.attempt(block, span, done)?;
                    if !command.fields().is_empty() {
                        let (schema, memo) =
                            (&self.engine.program.schema, &mut self.session.scratch.memo);
                        command
                            .fields()
                            .iter()
                            .flat_map(|&field| schema.columns_of(field))
                            .for_each(|column| memo.note_written(column));
                        return self.after_command(block, span, command, before);
                    }
                    self.session.scratch.memo.forget_kept();
                    self.after_command(block, span, command, before)?;
                }
            }
        }
        self.session.scratch.memo.forget_kept();
        Ok(())
    }

    fn branch_one(
        &mut self,
        block: &Block,
        arms: &[(Eval, Block)],
        otherwise: &Block,
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        for (condition, body) in arms {
            match self.value(block, condition.expr.span, condition)? {
                Some(Datum::Word(0)) => {}
                Some(_) => return self.block_one(body, compactor),
                None => return Ok(()),
            }
        }
        self.block_one(otherwise, compactor)
    }

    fn repeat_one(
        &mut self,
        count: u64,
        counter: Local,
        body: &Block,
        destroys: bool,
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        if !destroys {
            self.session
                .scratch
                .meter
                .clone()
                .charge(count.saturating_mul(body.charge.for_rows(1)))?;
        }
        for done in 0..count {
            self.set(counter, Datum::Number(done as f64));
            self.charge_block(body, 1)?;
            self.block_one(body, compactor)?;
            if destroys && !self.survives(body, 0)? {
                break;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn scope_one(&mut self, block: &Block, stmt: &Stmt, scope: &Scope) -> Result<(), Stop> {
        if let (Source::Link(link), None, None) = (&scope.source, &scope.order, &scope.limit) {
            let Some(entity) =
                self.value(block, stmt.span, link)?.filter(|entity| entity.word() != NONE)
            else {
                return Ok(());
            };
            self.set(scope.element, entity);
            if let Some(filter) = &scope.filter {
                self.charge(filter.expr.row_steps())?;
                if self.value(&scope.body, stmt.span, filter)? != Some(true.into()) {
                    return Ok(());
                }
            }
            self.charge_block(&scope.body, 1)?;
            return self.block_one(&scope.body, None);
        }
        let outcome = self.remembering(Retention::Statement, |runner| {
            // The list is often empty, as when a rare event draws no entity, and then no frame is
            // needed.
            let list = if let (Source::List(list), None) = (&scope.source, &scope.limit) {
                match runner.value(block, stmt.span, list)? {
                    Some(list) if !list.list().is_empty() => Some(list),
                    _ => return Ok(()),
                }
            } else {
                None
            };
            if let Some(list) = &list
                && runner.short_list(stmt, scope, list.list())?
            {
                return Ok(());
            }
            let outer = &runner.frame_of_regions(block, stmt, &[runner.session.scratch.region()]);
            runner.scope(Opening { block, span: stmt.span, scope, outer, list: list.as_ref() })
        });
        self.session.scratch.memo.note_writes(&scope.writes);
        outcome
    }

    /// Builds a frame with a row for each of `regions`, with the variables that `stmt` needs.
    pub(super) fn frame_of_regions(&self, block: &Block, stmt: &Stmt, regions: &[Region]) -> Frame {
        let (scratch, len) = (&self.session.scratch, regions.len() as u32);
        let values = |local| regions.iter().map(move |&region| scratch.local_in(region, local));
        let slots = match block.layout.subject {
            Some((subject, _)) => values(subject).map(Datum::word).collect(),
            None => vec![0; regions.len()],
        };
        // Each row is a group of its own, so that it has its own values of the enclosing variables.
        let rows = Rows::one_each(slots, (0..len).collect());
        let mut frame = Frame::new(rows, block.layout, self.state);
        let witness = block.witness.filter(|(local, _)| !stmt.uses.contains_key(local));
        let witness = witness.map(|(local, kind)| (local, Type::Entity(kind)));
        let wanted = stmt.uses.iter().chain(witness.iter().map(|(local, ty)| (local, ty)));
        for (&local, ty) in wanted.filter(|(local, _)| !block.layout.is_subject(**local)) {
            frame.add(local, ty, Vector::of(ty, values(local).cloned()));
        }
        frame
    }
}
