//! The statements that run for one row after another, such as `attach` and `fire`.

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::Modifier;
use ordain_check::tree::Command;
use ordain_syntax::{Diagnostic, Span};

use super::changes::{Changes, Targets};
use super::{Runner, Stop, survivable};
use crate::frame::{Frame, Vector};
use crate::interp::{Compiler, Cx, Explanation};
use crate::logical::{Block, work};
use crate::physical::Eval;

/// The latest tick that a timer can end in. No game runs this long, and every tick up to it is
/// exact as an `f64`.
const LAST_TICK: f64 = (1_u64 << 53) as f64;

/// Why a test has failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// For an `expect`, an error with the code `test-failed` at the statement.
    pub diagnostic: Diagnostic,
    /// The explanation of the condition, from the first time that it failed.
    pub explanation: Option<Explanation>,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, explanation: None }
    }
}

impl Runner<'_> {
    pub(super) fn command(
        &mut self,
        block: &Block,
        span: Span,
        command: Command,
        args: &[Eval],
        frame: &Frame,
    ) -> Result<(), Stop> {
        let mut evaluated = self.evaluate(frame, args)?;
        if command == Command::Expect {
            let mut failing =
                frame.rows.all().filter(|row| evaluated.values[0].words()[row.index] != 1);
            if let Some(first) = failing.next() {
                self.session.scratch.load(&frame.all_homes(), first);
                self.fail_expectation(block, span, &args[0], 1 + failing.count());
            }
            self.report(block, span, frame, evaluated.failures);
            return Ok(());
        }
        // The first value is an entity for every command but `advance`, whose ticks are a number.
        if let Vector::Word(entities) = &evaluated.values[0] {
            self.note_command(command, entities)?;
        }
        let mut failures = std::mem::take(&mut evaluated.failures);
        let mut rows: Vec<_> = (0..frame.len()).filter(|&row| evaluated.is_sound(row)).collect();
        if let Command::Insert(field) | Command::Remove(field) = command
            && self.state.schema()[field].is_set()
            && let Vector::Word(members) = &evaluated.values[1]
        {
            let cells = [evaluated.values[0].words(), members];
            self.order_for_set(field, cells, command == Command::Remove(field), &mut rows);
        }
        let (mut targets, mut values) = (Targets::default(), Vec::new());
        let load = |values: &mut Vec<Datum>, row| {
            values.clear();
            values.extend(evaluated.values.iter().map(|values| values.get(row)));
        };
        let is_watched = self.is_command_watched(command);
        for &row in rows.iter().filter(|_| is_watched) {
            load(&mut values, row);
            self.add_targets_of(command, &values, &mut targets);
        }
        let before = self.before_stores(targets)?;
        for row in rows {
            load(&mut values, row);
            if let Err(cause) = self.carry_out(command, &values) {
                failures.note(row, 1, survivable(cause)?);
            }
        }
        self.report(block, span, frame, failures);
        self.after_command(block, span, command, before)
    }

    /// Whether a command changes a field that a reaction waits for, or that a bound involves.
    #[inline]
    pub(super) fn is_command_watched(&self, command: Command) -> bool {
        let schema = self.state.schema();
        let flag = if let Command::Attach { modifier, .. } | Command::Detach(modifier) = command {
            Some(schema.modifiers[modifier].flag)
        } else {
            None
        };
        command.fields().iter().chain(&flag).any(|&field| schema[field].is_watched)
    }

    /// Adds the cells that a command is going to change for one row.
    pub(super) fn add_targets_of(&self, command: Command, values: &[Datum], targets: &mut Targets) {
        match command {
            Command::Attach { modifier, .. } | Command::Detach(modifier) => {
                self.add_target(
                    targets,
                    self.state.schema().modifiers[modifier].flag,
                    values[0].word(),
                    &values[0],
                );
            }
            Command::Insert(field) | Command::Remove(field) => {
                self.add_target(targets, field, values[0].word(), &values[1])
            }
            Command::Fire(_)
            | Command::Roll(_)
            | Command::Advance
            | Command::Expect
            | Command::Transfer(_) => {}
        }
    }

    /// Enforces bounds and runs reactions for the cells that a command has changed.
    pub(super) fn after_command(
        &mut self,
        block: &Block,
        span: Span,
        command: Command,
        mut changes: Changes,
    ) -> Result<(), Stop> {
        // A new stack or parameter can move a bound even though the modifier's flag stays set.
        if let (Command::Attach { .. } | Command::Detach(_), [(flag, holders)]) =
            (command, &changes[..])
        {
            changes = self.cut_readers(*flag, &holders.slots)?;
        }
        self.after_stores(block, span, changes)
    }

    /// Carries out a command about an entity, for one row.
    pub(super) fn carry_out(&mut self, command: Command, values: &[Datum]) -> Result<(), Cause> {
        if let Command::Attach { .. } | Command::Fire(_) = command {
            let elements = values.iter().map(|value| value.list().len()).sum();
            self.session.scratch.meter.charge_each(elements, work::COPIED_ELEMENT)?;
            if (elements * size_of::<Datum>()) as u64 > self.state.spare_bytes() {
                return Err(Limit::Memory.into());
            }
        }
        let (program, slot, now) = (&self.engine.program, values[0].word(), self.state.tick as f64);
        let after = |ticks: f64| (now + ticks.ceil()).min(LAST_TICK);
        if slot == NONE {
            return Err(Cause::WriteThroughNone);
        }
        let (event, due, params) = match command {
            Command::Attach { modifier, is_timed } => {
                let (modifier, params) =
                    (&program.schema.modifiers[modifier], &values[1 + usize::from(is_timed)..]);
                let ticks = is_timed.then(|| values[1].number());
                let Some(rule) =
                    self.rule.as_ref().filter(|_| ticks.is_none_or(|ticks| ticks > 0.0))
                else {
                    return Ok(());
                };
                let stacks = modifier
                    .attachments
                    .as_ref()
                    .filter(|all| all.most > 1)
                    .map_or(0, |all| self.state.family(all.kind).count(slot));
                self.session.scratch.meter.charge_each(stacks, work::STACK)?;
                let rule = rule.clone();
                self.charge_for_held(modifier, slot)?;
                return self.state.attach(
                    modifier,
                    slot,
                    ticks.map_or(0.0, after),
                    &rule.title,
                    params,
                );
            }
            Command::Detach(modifier) => {
                self.charge_for_held(&program.schema.modifiers[modifier], slot)?;
                self.state.detach(&program.schema.modifiers[modifier], slot);
                return Ok(());
            }
            Command::Fire(event) if values[1].word() == 1 => {
                (event, after(values[2].number().max(self.in_events.into())), &values[3..])
            }
            Command::Roll(event) => (event, now, &[][..]),
            Command::Insert(field) => return self.insert(field, slot, &values[1]),
            Command::Remove(field) => return self.remove(field, slot, &values[1]),
            Command::Fire(_) | Command::Advance | Command::Expect | Command::Transfer(_) => {
                return Ok(());
            }
        };
        let queue = &program.schema.events[event];
        let fields = queue
            .params
            .iter()
            .copied()
            .zip(params.iter().cloned())
            .chain([(queue.due, Datum::Number(due))]);
        self.state.add_record(queue.pending, slot, fields).map(drop)
    }

    /// Charges for attaching or detaching a modifier, which rewrites the holder's list of modifiers
    /// and recomputes its totals.
    fn charge_for_held(&mut self, modifier: &Modifier, slot: u32) -> Result<(), Limit> {
        let held = self.state.held_modifiers(modifier.kind, slot).len();
        self.session
            .scratch
            .meter
            .charge_each(held * (1 + modifier.constant_lines.len()), work::HELD_MODIFIER)
    }

    /// Records that an `expect` fails in `rows` rows. The variables must be set for the first of
    /// them.
    #[cold]
    pub(super) fn fail_expectation(
        &mut self,
        block: &Block,
        span: Span,
        condition: &Eval,
        rows: usize,
    ) {
        let (file, tick) = (&block.owner.file, self.state.tick);
        if self.session.failures.iter().any(|known| known.diagnostic.range() == Some(span.range()))
        {
            return;
        }
        let witness =
            block.witness.map(|(local, kind)| (kind, self.session.scratch.local(local).word()));
        let who = match (witness.filter(|&(kind, slot)| self.state.is_alive(kind, slot)), rows) {
            (Some((kind, slot)), 1) => format!(" for {}", self.state.describe(kind, slot)),
            (Some((kind, slot)), _) => {
                format!(" for {} and {} more", self.state.describe(kind, slot), rows - 1)
            }
            (None, _) => String::new(),
        };
        let message = format!("in {}, this does not hold{who} in tick {tick}", block.owner.title);
        let code = Compiler::new(self.engine, Some(file)).code(&condition.expr);
        let meter = std::mem::replace(&mut self.session.scratch.meter, self.engine.meter());
        self.session.scratch.memo.clear();
        self.session.scratch.memo.forget_kept();
        let explanation = Explanation::of_run(&mut self.cx(), &code, |cx: &mut Cx, holds| {
            Ok(cx.library.export(cx.state, holds, &condition.expr.ty))
        })
        .ok();
        (self.session.scratch.meter, self.session.scratch.trace) = (meter, Default::default());
        self.session.failures.push(Failure {
            diagnostic: Diagnostic::error("test-failed", message).at(file, span.range()),
            explanation,
        });
    }
}
