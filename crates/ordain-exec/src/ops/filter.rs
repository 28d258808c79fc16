//! Finds the rows of a frame for which a condition holds.

use std::ops::Range;

use ordain_builtins::Limit;

use super::column_filter::column_filter;
use super::project::{by_rows, even_shares, failures, run_expression};
use crate::frame::{Failures, Frame, Mask, Rows};
use crate::interp::Cx;
use crate::physical::Eval;
use crate::physical::choose::{self, Filter};
use crate::vector::{Machine, Program};

pub struct Filtered {
    passed: Passed,
    pub failures: Failures,
    faulted: Vec<u32>,
}

enum Passed {
    Mask(Mask),
    /// The rows that passed, as one group under the first enclosing row.
    Rows(Rows),
}

/// Tests `condition` on every row of `frame`. `needs_groups` says that the rows must keep their
/// enclosing rows and their variables.
pub fn filter(
    cx: &mut Cx,
    condition: &Eval,
    frame: &Frame,
    needs_groups: bool,
) -> Result<Filtered, Limit> {
    cx.scratch.memo.start(&condition.expr);
    let method = choose::filter(cx, condition, frame, needs_groups);
    if method == Filter::Column
        && let Some(rows) = column_filter(cx, condition.program(cx.library, frame.layout), frame)?
    {
        return Ok(Filtered {
            passed: Passed::Rows(rows),
            failures: Failures::default(),
            faulted: Vec::new(),
        });
    }
    let (holds, faulted) = if method == Filter::ByRows {
        let (values, faulted) = by_rows(cx, condition, frame)?;
        (Mask::of_each(frame.len(), |row| values.words()[row] == 1), faulted)
    } else {
        holding(cx, condition.program(cx.library, frame.layout), frame)?
    };
    Ok(Filtered {
        passed: Passed::Mask(holds),
        failures: failures(cx, condition, frame, &faulted),
        faulted,
    })
}

/// Returns the rows for which the one output of `program` holds, and those for which it faults.
pub fn holding(cx: &mut Cx, program: &Program, frame: &Frame) -> Result<(Mask, Vec<u32>), Limit> {
    let start = |rows: Range<usize>| (rows.start, Mask::none(rows.len()));
    let take = |machine: &Machine, (first, holds): &mut (usize, Mask)| {
        let words = machine.batch.len.div_ceil(64);
        holds.insert_all(
            machine.batch.first_row - *first,
            &machine.holding(program.outputs[0])[..words],
        );
    };
    let shares = even_shares(frame.len(), choose::shares(cx, program, frame));
    let (parts, faulted) = run_expression(cx, program, frame, shares, start, take)?;
    let mut holds = Mask::none(frame.len());
    parts.iter().for_each(|(first, part)| holds.insert_all(*first, part));
    Ok((holds, faulted))
}

/// Estimates how many rows pass a fixed-cost condition, from a sample in the middle of the frame.
pub fn estimate_holding(cx: &mut Cx, program: &Program, frame: &Frame) -> usize {
    const SAMPLE: usize = 256;
    let sample = SAMPLE.min(frame.len());
    let first = (frame.len() - sample) / 2;
    let count = |machine: &Machine, passing: &mut usize| {
        *passing += machine.holding(program.outputs[0]).count()
    };
    let counted =
        run_expression(cx, program, frame, std::iter::once(first..first + sample), |_| 0, count);
    // A fixed-cost condition cannot exceed a limit, so the error case does not occur.
    counted
        .map_or(0, |(passing, _)| (passing[0] as u64 * frame.len() as u64 / sample as u64) as usize)
}

impl Filtered {
    /// Restricts `frame` to the rows that passed.
    pub fn keep_passed(self, cx: &Cx, frame: &mut Frame) {
        match self.passed {
            Passed::Mask(holds) => frame.restrict(cx.options.isa, holds),
            Passed::Rows(rows) => frame.rows = rows.into(),
        }
    }

    /// Returns the rows of `frame` that neither passed nor faulted. The filter must have run with
    /// `needs_groups`.
    pub fn others(&self, frame: &Frame) -> Mask {
        let Passed::Mask(holds) = &self.passed else {
            unreachable!("a filter that keeps groups gives a mask")
        };
        let mut others = frame.selected().without(holds);
        self.faulted.iter().for_each(|&row| others.remove(row as usize));
        others
    }
}
