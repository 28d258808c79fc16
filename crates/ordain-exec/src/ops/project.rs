//! Computes expressions for every row of a frame.

use std::ops::Range;

use ordain_builtins::{Cause, Limit};

use crate::frame::{Failures, Frame, Mask, Vector};
use crate::interp::Cx;
use crate::physical::{Eval, choose};
use crate::vector::{Machine, Program, run_all};

/// The values of some expressions in each row. The values of a faulted row are meaningless.
#[derive(Default)]
pub struct Projection {
    pub values: Vec<Vector>,
    pub failures: Failures,
    /// The rows that have not faulted, or `None` if no row has faulted.
    pub sound: Option<Mask>,
}

impl Projection {
    #[inline]
    pub fn is_sound(&self, row: usize) -> bool {
        self.sound.as_ref().is_none_or(|sound| sound.contains(row))
    }

    /// Drops the rows that have faulted.
    pub fn keep_sound(&self, frame: &mut Frame) {
        if let Some(sound) = &self.sound {
            frame.retain(|row| sound.contains(row.index));
        }
    }
}

pub fn project<'e>(
    cx: &mut Cx,
    frame: &Frame,
    evals: impl IntoIterator<Item = &'e Eval>,
) -> Result<Projection, Limit> {
    let mut projection = Projection::default();
    for eval in evals {
        cx.scratch.memo.start(&eval.expr);
        let (values, faulted) = if let Some(local) = eval.expr.local() {
            (std::sync::Arc::unwrap_or_clone(frame.values_of(local)), Vec::new())
        } else if let Some(value) = eval.expr.literal() {
            (Vector::repeated(&eval.expr.ty, value, frame.len()), Vec::new())
        } else if choose::projects_in_batches(cx, eval, frame) {
            vectorised(cx, eval, frame)?
        } else {
            by_rows(cx, eval, frame)?
        };
        projection.values.push(values);
        if let Some(&first) = faulted.first() {
            let sound = projection.sound.get_or_insert_with(|| Mask::all(frame.len()));
            let before = sound.count();
            faulted.iter().for_each(|&row| sound.remove(row as usize));
            let cause = cause_at(cx, eval, frame, first as usize);
            projection.failures.note(first as usize, (before - sound.count()) as u64, cause);
        }
    }
    Ok(projection)
}

/// Evaluates `eval` one row at a time. Returns its value in each row, and the rows that faulted.
pub fn by_rows(cx: &mut Cx, eval: &Eval, frame: &Frame) -> Result<(Vector, Vec<u32>), Limit> {
    let (mut values, mut faulted) = (Vector::new(&eval.expr.ty, frame.len()), Vec::new());
    let (homes, code) = (frame.homes(eval.free.iter().copied()), eval.code(cx.library));
    for row in frame.rows.all() {
        cx.scratch.load(&homes, row);
        let value = code.datum(cx);
        if let Some(value) = cx.survive(value)? {
            values.push(value);
        } else {
            values.push_poison();
            faulted.push(row.index as u32);
        }
    }
    Ok((values, faulted))
}

/// Evaluates `eval` in batches. Returns its value in each row, and the rows that faulted.
pub fn vectorised(cx: &mut Cx, eval: &Eval, frame: &Frame) -> Result<(Vector, Vec<u32>), Limit> {
    let program = eval.program(cx.library, frame.layout);
    // The first share reserves capacity for all rows, as the other shares are appended to it.
    let start = |rows: Range<usize>| {
        Vector::new(&eval.expr.ty, if rows.start == 0 { frame.len() } else { rows.len() })
    };
    let take =
        |machine: &Machine, values: &mut Vector| machine.append_output(program.outputs[0], values);
    let shares = even_shares(frame.len(), choose::shares(cx, program, frame));
    let (parts, faulted) = run_expression(cx, program, frame, shares, start, take)?;
    let values = parts.into_iter().reduce(|mut values, more| {
        values.append(more);
        values
    });
    Ok((values.unwrap_or_else(|| Vector::new(&eval.expr.ty, 0)), faulted))
}

/// Runs a program with one output. For each share, `start` creates a state and `take` updates it
/// after each batch. Returns those states, and the rows in which the output is poison.
pub fn run_expression<T: Send>(
    cx: &mut Cx,
    program: &Program,
    frame: &Frame,
    shares: impl Iterator<Item = Range<usize>>,
    start: impl Fn(Range<usize>) -> T + Sync,
    take: impl Fn(&Machine, &mut T) + Sync,
) -> Result<(Vec<T>, Vec<u32>), Limit> {
    let machines = Machine::start_reading(cx, program, frame, shares)?;
    let parts = run_all(cx, machines, |cx, machine| {
        let (mut made, mut faulted) = (start(machine.batch.share.clone()), Vec::new());
        while machine.advance(cx)? {
            if let Some(poisoned) = machine.poisoned(program.outputs[0], 0) {
                faulted
                    .extend(poisoned.lanes().map(|lane| (machine.batch.first_row + lane) as u32));
            }
            take(machine, &mut made);
        }
        Ok((made, faulted))
    })?;
    let (parts, faulted): (_, Vec<_>) = parts.into_iter().unzip();
    Ok((parts, faulted.concat()))
}

/// Splits `0..rows` into at most `shares` non-empty ranges of about equal size.
pub fn even_shares(rows: usize, shares: usize) -> impl Iterator<Item = Range<usize>> {
    // Large shares start at multiples of 64 rows, which keeps their SIMD loads cache-line aligned.
    let unit = if rows >= shares * 256 { 64 } else { 1 };
    let units = rows.div_ceil(unit) as u64;
    let cut = move |share: usize| rows.min(unit * (units * share as u64 / shares as u64) as usize);
    (0..shares).map(move |share| cut(share)..cut(share + 1)).filter(|rows| !rows.is_empty())
}

/// Summarises the `faulted` rows of an expression: their count, and the first one with its cause.
pub fn failures(cx: &mut Cx, eval: &Eval, frame: &Frame, faulted: &[u32]) -> Failures {
    let mut failures = Failures::default();
    if let Some(&first) = faulted.iter().min_by_key(|&&row| frame.rank(cx.state, row as usize)) {
        failures.note(
            first as usize,
            faulted.len() as u64,
            cause_at(cx, eval, frame, first as usize),
        );
    }
    failures
}

/// Finds why `eval` faults in `row` by rerunning it in the row evaluator.
fn cause_at(cx: &mut Cx, eval: &Eval, frame: &Frame, row: usize) -> Cause {
    cx.diagnose(eval.locals, |cx| {
        cx.scratch.load(&frame.homes(eval.free.iter().copied()), frame.rows.row(row));
        eval.datum(cx)
    })
}
