//! Runs several statements in one pass over the rows, storing into the columns where they lie.

use std::sync::Arc;

use ordain_builtins::{Arith, Cause, Datum, Limit};
use ordain_check::FieldId;
use ordain_check::tree::Local;
use ordain_syntax::Span;
use ordain_world::Column;

use super::Program;
use super::machine::{Loan, Machine, run_all};
use super::writes::{Scene, Site};
use crate::Routine;
use crate::faults::Failures;
use crate::frame::Frame;
use crate::plan::{Assign, Block, Eval};
use crate::row::Cx;
use crate::run::{Runner, Stop, Tally, witness};

/// From this many steps a row, threads gain more than a pass does.
const HEAVY_STEPS: u64 = 100;

/// What it costs to list a row, or to fetch and put back one of its values.
const LISTING_STEPS: u64 = 12;

/// What it costs to bring one value of a row from memory in passing.
const READING_STEPS: u64 = 3;

/// What a thread has gathered at the sites, and the rows that it has dropped.
type Gathered = (Vec<Site>, Vec<u32>);

pub struct Pass {
    pub(super) program: Program,
    /// One for each site of the program.
    pub(super) statements: Vec<Statement>,
}

pub(super) struct Statement {
    pub work: Work,
    pub span: Span,
    /// The effect that it is written in, unless that is the block's own declaration.
    pub callee: Option<Arc<Routine>>,
    /// The variables of the pass that it reads: those that hold the subject, and the others.
    pub subjects: Vec<Local>,
    pub lets: Vec<Local>,
}

pub(super) enum Work {
    Store(Arc<Assign>),
    Share(Arc<Assign>, Arith),
    /// The value of a `let`, or a condition.
    Compute(Arc<Eval>),
    Arguments(Arc<[Eval]>),
}

impl Pass {
    fn written(&self) -> impl Iterator<Item = FieldId> {
        self.program.columns.iter().filter(|used| used.is_written).map(|used| used.field)
    }

    /// Whether the pass can and should stand for its statements in this frame.
    pub fn suits(&self, cx: &Cx, frame: &Frame) -> bool {
        let steps = self.program.steps_per_row;
        // Statement by statement, threads can share rows in any order.
        let forgoes_threads = steps >= HEAVY_STEPS
            && self.shares(cx, frame) < cx.options.threads_for(frame.len(), steps);
        let stores_constant = |statement: &Statement| matches!(&statement.work, Work::Store(assign) if statement.callee.is_none() && assign.value.expr.number().is_some());
        let is_quicker_in_place =
            frame.rows.slots.is_some() && self.statements.iter().all(stores_constant);
        !forgoes_threads
            && !is_quicker_in_place
            && self
                .written()
                .all(|field| frame.distinct && cx.may_write_in_bulk(field, frame.len()))
    }

    /// Whether the order of the rows makes no difference to it.
    pub fn is_orderless(&self) -> bool {
        !self.statements.iter().any(|statement| matches!(statement.work, Work::Share(..)))
    }

    /// Whether running it for all candidates is quicker than listing the chosen, which are so many in 256.
    pub fn beats_listing(&self, chosen: u8) -> bool {
        let (steps, columns) = (self.program.steps_per_row, self.program.columns.len() as u64);
        256 * (steps + READING_STEPS * columns)
            <= u64::from(chosen) * (steps + LISTING_STEPS * (2 + columns))
    }

    fn shares(&self, cx: &Cx, frame: &Frame) -> usize {
        match cx.options.threads_for(frame.len(), self.program.steps_per_row) {
            shares if shares > 1 && (self.written().next().is_none() || frame.rows.is_rising()) => {
                shares
            }
            _ => 1,
        }
    }

    /// If it starts with a condition, it gives the number of rows in which that holds.
    pub fn run(
        &self,
        runner: &mut Runner,
        block: &Block,
        frame: &mut Frame,
    ) -> Result<usize, Stop> {
        let shares = self.shares(&runner.cx(), frame);
        let mut columns: Vec<_> =
            self.written().map(|field| std::mem::take(runner.state.column_mut(field))).collect();
        let parts = self.sweep(&mut runner.cx(), frame, &mut columns, shares);
        self.written()
            .zip(columns)
            .for_each(|(field, column)| *runner.state.column_mut(field) = column);

        let mut parts = parts?.into_iter();
        let (mut sites, mut dropped) = parts.next().unwrap_or_default();
        for (more_sites, more_dropped) in parts {
            dropped.extend(more_dropped);
            for (site, more) in sites.iter_mut().zip(more_sites) {
                (site.faults, site.chosen) = (site.faults + more.faults, site.chosen + more.chosen);
                site.first_fault = site
                    .first_fault
                    .take()
                    .into_iter()
                    .chain(more.first_fault)
                    .min_by_key(|scene| scene.rank);
                site.tally.append(more.tally);
            }
        }
        let chosen = sites.first().map_or(0, |site| site.chosen);
        for (statement, site) in self.statements.iter().zip(sites) {
            self.conclude(runner, block, frame, statement, site)?;
        }
        if !dropped.is_empty() {
            dropped.sort_unstable();
            frame.retain(|row| dropped.binary_search(&(row.index as u32)).is_err());
        }
        Ok(chosen)
    }

    fn sweep(
        &self,
        cx: &mut Cx,
        frame: &Frame,
        columns: &mut [Column],
        shares: usize,
    ) -> Result<Vec<Gathered>, Limit> {
        let mut machines = Machine::start(cx, &self.program, frame, shares)?;
        for (site, statement) in machines[0].sites.iter_mut().zip(&self.statements) {
            if let Work::Share(assign, _) = &statement.work {
                let targets = cx.state.ids(cx.state.schema()[assign.field].kind).len();
                site.tally = Tally::new(targets, frame.len());
            }
        }
        let mut rest: Vec<_> = columns.iter_mut().filter_map(Loan::of).collect();
        for machine in machines.iter_mut().rev() {
            let first_row = machine.batch.share().start;
            let first_slot =
                if first_row == 0 { 0 } else { frame.rows.row(first_row).slot as usize };
            machine.bind(cx.state, &mut rest.iter_mut().map(|loan| loan.split_off(first_slot)));
        }
        run_all(cx, machines, |cx, machine| {
            while machine.advance(cx)? {}
            Ok((std::mem::take(&mut machine.sites), std::mem::take(&mut machine.dropped)))
        })
    }

    /// Stores what a statement has added up, and records its faults.
    fn conclude(
        &self,
        runner: &mut Runner,
        block: &Block,
        frame: &Frame,
        statement: &Statement,
        site: Site,
    ) -> Result<(), Limit> {
        let (mut failures, mut lets) = (Failures::default(), Vec::new());
        let block = statement.callee.as_ref().map_or(block, |callee| &callee.body);
        if let Some(scene) = site.first_fault {
            lets.clone_from(&scene.lets);
            failures.note(
                scene.row,
                site.faults,
                self.cause(runner, block, frame, statement, scene),
            );
        }
        if let Work::Share(assign, op) = &statement.work {
            runner.store_tally(assign, *op, site.tally, &mut failures)?;
        }
        if let Some((row, cause)) = failures.first {
            let who = match (&statement.callee, block.witness) {
                (Some(_), Some((local, _))) => {
                    match statement.lets.iter().position(|&own| own == local) {
                        Some(at) => lets.swap_remove(at),
                        None => Datum::Word(frame.rows.row(row).slot),
                    }
                }
                _ => witness(block, frame, row),
            };
            runner.record(block, statement.span, failures.count, |_| (cause, who));
        }
        Ok(())
    }

    /// Puts a row back as it was when it faulted, for just as long as the row evaluator needs.
    fn cause(
        &self,
        runner: &mut Runner,
        block: &Block,
        frame: &Frame,
        statement: &Statement,
        mut scene: Scene,
    ) -> Cause {
        let row = frame.rows.row(scene.row);
        let mut swap_columns = |runner: &mut Runner| {
            for (field, value) in self.written().zip(&mut scene.columns) {
                let column = runner.state.column_mut(field);
                let now = column.get(row.slot).unwrap_or_default();
                column.set(row.slot, &std::mem::replace(value, now));
            }
        };
        swap_columns(runner);
        let cause = runner.cx().diagnose(block.owner.locals, |cx| {
            if statement.callee.is_none() {
                cx.scratch.load(&frame.all_homes(), row);
            }
            statement.subjects.iter().for_each(|&local| cx.set(local, Datum::Word(row.slot)));
            statement.lets.iter().zip(scene.lets).for_each(|(&local, value)| cx.set(local, value));
            match &statement.work {
                Work::Compute(eval) => eval.datum(cx),
                Work::Arguments(args) => {
                    args.iter().try_fold(Datum::default(), |_, arg| arg.datum(cx))
                }
                Work::Store(assign) | Work::Share(assign, _) => {
                    let (_, value): (u32, Datum) = assign.resolve(cx)?;
                    cx.check(cx.state.fitted_by(assign.fit, assign.field, value))
                }
            }
        });
        swap_columns(runner);
        cause
    }
}

impl<'a> Loan<'a> {
    fn of(column: &'a mut Column) -> Option<Self> {
        match column {
            Column::Number(values) => Some(Self::Numbers(values.make_mut(), 0)),
            Column::Word(values) => Some(Self::Words(&mut Arc::make_mut(values)[..], 0)),
            Column::Bool(values) => Some(Self::Bools(&mut Arc::make_mut(values)[..], 0)),
            Column::Text(_) => None,
        }
    }

    /// Takes the part from this slot on, out of a loan that starts at slot 0.
    fn split_off(&mut self, slot: usize) -> Self {
        match self {
            Self::Numbers(values, _) => {
                Self::Numbers(values.split_off_mut(slot..).unwrap_or_default(), slot)
            }
            Self::Words(values, _) => {
                Self::Words(values.split_off_mut(slot..).unwrap_or_default(), slot)
            }
            Self::Bools(values, _) => {
                Self::Bools(values.split_off_mut(slot..).unwrap_or_default(), slot)
            }
        }
    }
}
