//! Computes the modifier lines of a stat for many entities. The rows are grouped by line, so that
//! each line of a held modifier runs once, for all the entities that it applies to.

use ordain_builtins::Limit;

use crate::frame::{Vector, sorted_by_key};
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
    let pairs = sorted_by_key(&pairs, |&(line, _)| line as usize, index.lines.len());
    for pairs in pairs.chunk_by(|a, b| a.0 == b.0) {
        let line = &index.lines[pairs[0].0 as usize];
        let own = Vector::Word(pairs.iter().map(|&(_, row)| entities[row as usize]).collect());
        let amounts = cx.inside(&[NodeId::of(&line.body)], |cx| {
            cx.services.call_for_rows(cx, line, vec![own], pairs.len())
        })?;
        for (&(_, row), &amount) in pairs.iter().zip(amounts.numbers()) {
            totals[row as usize] = index.op.apply(totals[row as usize], amount);
        }
    }
    Ok(totals)
}
