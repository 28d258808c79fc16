//! A formula over slices of inputs, on the batch path.

use std::sync::Arc;

use ordain_builtins::Limit;
use ordain_check::Type;
use ordain_check::tree::Local;

use crate::batch;
use crate::frame::{Frame, Layout, Rows};
use crate::plan::Eval;
use crate::row::Cx;
use crate::vector::Vector;

/// Inputs are copied this many rows at a time, which stay in the cache. Each such part has the
/// work limit to itself.
const PART: usize = 4096;

/// Fills `results`, and gives the rows that fault. An input has a value for each row, or one for
/// all; the variable after the inputs is the row's `key`.
pub fn run(
    cx: &mut Cx,
    eval: &Eval,
    inputs: &[&[f64]],
    key: &dyn Fn(usize) -> f64,
    results: &mut [f64],
) -> Result<Vec<usize>, Limit> {
    let mut frame = Frame::bare(Rows::default(), Layout { subject: None, first_own: Local(0) });
    eval.free.iter().for_each(|&local| frame.add(local, &Type::Number, Vector::Number(Vec::new())));
    let mut all_faulted = Vec::new();
    for (first, results) in (0..).step_by(PART).zip(results.chunks_mut(PART)) {
        let (rows, mut faulted) = (first..first + results.len(), Vec::new());
        for variable in &mut frame.variables {
            let Vector::Number(values) = Arc::make_mut(&mut variable.values) else { continue };
            values.clear();
            match inputs.get(variable.local.0 as usize) {
                Some([same]) => values.resize(rows.len(), *same),
                Some(each) => values.extend_from_slice(&each[rows.clone()]),
                None => values.extend(rows.clone().map(key)),
            }
            if cx.options.isa.run(
                #[inline(always)]
                || !values.iter().fold(true, |all, value| all & value.is_finite()),
            ) {
                for (row, value) in (0..).zip(values).filter(|(_, value)| !value.is_finite()) {
                    faulted.push(row);
                    *value = 0.0;
                }
            }
        }
        frame.rows = Rows::plain(rows.len()).into();
        cx.scratch.meter = cx.engine.meter();
        cx.scratch.memo.clear();
        let (values, more) = batch::evaluate(cx, eval, &frame)?;
        faulted.extend(more);
        faulted.sort_unstable();
        faulted.dedup();
        let kept: Vec<_> =
            faulted.iter().map(|&row| (row as usize, results[row as usize])).collect();
        results.iter_mut().zip(values.numbers()).for_each(|(result, value)| *result = value + 0.0);
        for (row, old) in kept {
            results[row] = old;
            all_faulted.push(first + row);
        }
    }
    Ok(all_faulted)
}
