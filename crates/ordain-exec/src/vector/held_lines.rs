//! Computes the modifier lines of a stat for many entities. The rows are grouped by line, so that
//! each line of a held modifier runs once, for all the entities that it applies to.

use ordain_builtins::Limit;

use crate::frame::Vector;
use crate::interp::{Cx, HeldLinesCode, NodeId};

/// Returns the total for each pair of holder and entity. A total that faults is not finite.
pub fn totals(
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
    for (line, places) in index
        .lines
        .iter()
        .zip(ordain_simd::segments::ranges(0, &ends))
        .filter(|(_, places)| !places.is_empty())
    {
        let rows = &rows[places];
        let own = Vector::Word(rows.iter().map(|&row| entities[row as usize]).collect());
        let amounts = cx.inside(&[NodeId::of(&line.body)], |cx| {
            cx.services.call_for_rows(cx, line, vec![own], rows.len())
        })?;
        for (&row, &amount) in rows.iter().zip(amounts.numbers()) {
            totals[row as usize] = index.op.apply(totals[row as usize], amount);
        }
    }
    Ok(totals)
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
