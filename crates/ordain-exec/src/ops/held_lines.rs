//! Computes the modifier lines of a stat for many entities. The rows are grouped by line, so that
//! each line of a held modifier runs once, for all the entities that it applies to.

use std::sync::{Arc, OnceLock};

use ordain_builtins::Limit;
use ordain_check::tree::{LineIndex, Local};

use super::project::vectorised;
use crate::frame::{Frame, Layout, Rows, Slots};
use crate::interp::{Cx, HeldLinesCode, LinesOperator, NodeId};
use crate::physical::{Eval, choose};

pub struct LinesReader {
    /// The body of each line, compiled when the line first applies to enough entities to run in
    /// batches.
    lines: Vec<OnceLock<Box<Eval>>>,
}

impl LinesReader {
    pub fn new(index: &Arc<LineIndex>) -> Self {
        Self { lines: index.lines.iter().map(|_| OnceLock::new()).collect() }
    }

    /// Returns the amount that modifier line `line` contributes for each of `entities`.
    fn amounts(
        &self,
        cx: &mut Cx,
        code: &HeldLinesCode,
        line: usize,
        entities: Vec<u32>,
    ) -> Result<Vec<f64>, Limit> {
        let function = &code.index.lines[line];
        // The memo identifies aggregates by address, and the batch path runs a copy of the body. So
        // a line with memoised aggregates runs row by row.
        if function.body.cost.remembered > 0
            || !choose::is_vectorised(cx.options, function.body.cost, entities.len())
        {
            let amounts = entities.into_iter().map(|entity| {
                let amount = code.line(cx, line, entity);
                Ok(cx.survive(amount)?.unwrap_or(f64::NAN))
            });
            return amounts.collect();
        }
        let eval = self.lines[line]
            .get_or_init(|| Eval::new(function.body.clone(), function.header.locals).into());
        let subject = function.header.params[0].1.kind().map(|kind| (Local(0), kind));
        let count = entities.len();
        let rows = Rows::one_group(Slots::List(entities), count);
        let frame = Frame::new(rows, Layout { subject, first_own: Local(0) }, cx.state);
        let (amounts, _) =
            cx.inside(&[NodeId::of(&function.body)], |cx| vectorised(cx, eval, &frame))?;
        Ok(amounts.numbers().to_vec())
    }
}

impl LinesOperator for LinesReader {
    fn run(
        &self,
        cx: &mut Cx,
        code: &HeldLinesCode,
        holders: &[u32],
        entities: &[u32],
    ) -> Result<Vec<f64>, Limit> {
        let (index, mut pairs) = (&code.index, Vec::new());
        let mut totals = vec![index.neutral(); holders.len()];
        let kind = cx.state.schema()[index.held].kind;
        for (row, &holder) in (0_u32..).zip(holders) {
            if cx.state.is_alive(kind, holder) {
                code.find(cx.state, holder, &mut cx.scratch.meter, |line| {
                    pairs.push((line as u32, row))
                })?;
            } else {
                totals[row as usize] = f64::NAN;
            }
        }
        let (rows, ends) = group_by_line(&pairs, index.lines.len());
        for (line, places) in ordain_simd::segments::ranges(0, &ends)
            .enumerate()
            .filter(|(_, places)| !places.is_empty())
        {
            let rows = &rows[places];
            let amounts = self.amounts(
                cx,
                code,
                line,
                rows.iter().map(|&row| entities[row as usize]).collect(),
            )?;
            for (&row, amount) in rows.iter().zip(amounts) {
                totals[row as usize] = index.op.apply(totals[row as usize], amount);
            }
        }
        Ok(totals)
    }
}

/// Sorts `(line, row)` pairs by line with a counting sort. Returns the sorted rows, and the end
/// index of each line's rows.
fn group_by_line(pairs: &[(u32, u32)], lines: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut rows, mut next, mut total) = (vec![0; pairs.len()], vec![0; lines], 0);
    pairs.iter().for_each(|&(line, _)| next[line as usize] += 1);
    next.iter_mut().for_each(|count| total += std::mem::replace(count, total));
    for &(line, row) in pairs {
        rows[next[line as usize] as usize] = row;
        next[line as usize] += 1;
    }
    (rows, next)
}
