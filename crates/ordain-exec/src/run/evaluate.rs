//! Computes expressions for every row of a frame, with whichever evaluator suits them.

use ordain_builtins::Limit;

use super::{Runner, Stop};
use crate::faults::Failures;
use crate::frame::{Frame, Rows};
use crate::options::FEW_ROWS;
use crate::plan::{Action, Eval};
use crate::vector::Vector;
use crate::{Routine, batch};

/// In nodes.
const LONG_FORMULA: u32 = 32;

/// The values of some expressions. Those of a row that has faulted mean nothing.
#[derive(Default)]
pub struct Evaluated {
    pub values: Vec<Vector>,
    pub failures: Failures,
    /// Empty while no row has faulted.
    faulted: Vec<bool>,
}

impl Evaluated {
    #[inline]
    pub fn is_sound(&self, row: usize) -> bool {
        self.faulted.get(row) != Some(&true)
    }

    /// Drops the rows that have faulted.
    pub fn keep_sound(&self, frame: &mut Frame) {
        if !self.faulted.is_empty() {
            frame.retain(|row| self.is_sound(row.index));
        }
    }
}

impl Runner<'_> {
    pub(super) fn evaluate<'e>(
        &mut self,
        frame: &Frame,
        evals: impl IntoIterator<Item = &'e Eval>,
    ) -> Result<Evaluated, Limit> {
        let mut evaluated = Evaluated::default();
        for eval in evals {
            self.session.scratch.memo.start(&eval.expr);
            let (values, faulted) = match self.is_batched(frame, eval) {
                true => batch::evaluate(&mut self.cx(), eval, frame)?,
                false => self.evaluate_by_rows(frame, eval)?,
            };
            evaluated.values.push(values);
            if let Some(&first) = faulted.first() {
                evaluated.faulted.resize(frame.len(), false);
                let new = faulted
                    .iter()
                    .filter(|&&row| !std::mem::replace(&mut evaluated.faulted[row as usize], true))
                    .count();
                evaluated.failures.note(
                    first as usize,
                    new as u64,
                    self.cause_at(frame, eval, first as usize),
                );
            }
        }
        Ok(evaluated)
    }

    /// Computes a function that has been prepared as a routine, and charges for it.
    pub(super) fn evaluate_function(
        &mut self,
        function: &Routine,
        frame: &Frame,
    ) -> Result<Evaluated, Stop> {
        let Action::Let(_, value) = &function.body.steps[0].action else {
            unreachable!("a function is a routine of one `let`")
        };
        let mut evaluated = Evaluated::default();
        self.session.scratch.memo.clear();
        self.within(function, frame.len(), |runner| {
            evaluated = runner.evaluate(frame, [&**value])?;
            Ok(())
        })?;
        self.session.scratch.memo.clear();
        Ok(evaluated)
    }

    fn is_batched(&self, frame: &Frame, eval: &Eval) -> bool {
        // A long formula is quicker in lanes even for a few rows, which have been charged as lanes.
        let (cost, options) = (eval.expr.cost, &self.session.options);
        let is_long = cost.is_plain && cost.size >= LONG_FORMULA && frame.len() >= FEW_ROWS / 4;
        cost.in_lanes && (options.batches(frame.len()) || options.batch && is_long)
    }

    fn evaluate_by_rows(
        &mut self,
        frame: &Frame,
        eval: &Eval,
    ) -> Result<(Vector, Vec<u32>), Limit> {
        let (mut values, mut faulted) = (Vector::new(&eval.expr.ty, frame.len()), Vec::new());
        let (homes, code) = (frame.homes(eval.free.iter().copied()), eval.code(self.engine));
        let mut cx = self.cx();
        for row in frame.rows.all() {
            cx.scratch.load(&homes, row);
            let value = code.datum(&mut cx);
            if let Some(value) = cx.survive(value)? {
                values.push(value);
            } else {
                values.push_poison();
                faulted.push(row.index as u32);
            }
        }
        Ok((values, faulted))
    }

    /// Why an expression faults in a row.
    fn cause_at(&mut self, frame: &Frame, eval: &Eval, row: usize) -> ordain_builtins::Cause {
        self.cx().diagnose(eval.locals, |cx| {
            cx.scratch.load(&frame.homes(eval.free.iter().copied()), frame.rows.row(row));
            eval.datum(cx)
        })
    }

    /// The rows for which a condition holds, in a frame that has no variables of its own.
    pub(super) fn filter(
        &mut self,
        frame: &Frame,
        condition: &Eval,
        keeps_groups: bool,
    ) -> Result<(Rows, Failures), Limit> {
        let mut failures = Failures::default();
        if self.is_batched(frame, condition) {
            self.session.scratch.memo.start(&condition.expr);
            let (rows, faulted) = batch::filter(&mut self.cx(), condition, frame, keeps_groups)?;
            if let Some(&first) =
                faulted.iter().min_by_key(|&&row| frame.rank(self.state, row as usize))
            {
                failures.note(
                    first as usize,
                    faulted.len() as u64,
                    self.cause_at(frame, condition, first as usize),
                );
            }
            return Ok((rows, failures));
        }
        let (evaluated, mut rows) = (self.evaluate(frame, [condition])?, Rows::listed());
        let holds = evaluated.values[0].words();
        frame
            .rows
            .all()
            .filter(|row| holds[row.index] == 1)
            .for_each(|row| rows.push(row.outer as u32, row.slot));
        Ok((rows, evaluated.failures))
    }
}
