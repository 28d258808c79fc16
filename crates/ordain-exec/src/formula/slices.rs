//! Evaluates a formula over slices of inputs with the batch evaluator.

use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::Limit;
use ordain_check::Type;
use ordain_check::tree::Local;
use ordain_simd::Isa;

use crate::frame::Vector;
use crate::frame::{Frame, Layout, Rows};
use crate::interp::{Cx, Retention};
use crate::ops;
use crate::physical::Eval;

/// Inputs are copied in chunks of this many rows, which stay in the cache. Each chunk has its own
/// budget of work.
const PART: usize = 4096;

/// Supplies the random key of each row. `append` makes many at once, so that its loop is inlined.
pub trait Keys {
    fn of(&self, row: usize) -> f64;
    fn append(&self, isa: Isa, rows: Range<usize>, keys: &mut Vec<f64>);
}

impl<F: Fn(usize) -> f64 + Clone> Keys for F {
    fn of(&self, row: usize) -> f64 {
        self(row)
    }

    fn append(&self, isa: Isa, rows: Range<usize>, keys: &mut Vec<f64>) {
        let first = keys.len();
        keys.resize(first + rows.len(), 0.0);
        isa.run_wide(
            #[inline(always)]
            || {
                // The stores cannot alias a local copy of the closure, so its captures are loaded
                // only once.
                let of = self.clone();
                for (key, row) in keys[first..].iter_mut().zip(rows) {
                    *key = of(row);
                }
            },
        );
    }
}

/// Fills `results`, and returns the rows that fault, whose results are left unchanged. An input has
/// a value for each row, or one for all. The variable after the inputs is the random key.
pub fn run(
    cx: &mut Cx,
    eval: &Eval,
    inputs: &[&[f64]],
    keys: &dyn Keys,
    results: &mut [f64],
) -> Result<Vec<usize>, Limit> {
    let mut frame =
        Frame::new(Rows::default(), Layout { subject: None, first_own: Local(0) }, cx.state);
    eval.free.iter().for_each(|&local| frame.add(local, &Type::Number, Vector::Number(Vec::new())));
    let mut all_faulted = Vec::new();
    cx.scratch.memo.retention = Retention::Statement;
    for (first, results) in (0..).step_by(PART).zip(results.chunks_mut(PART)) {
        let (rows, mut faulted) = (first..first + results.len(), Vec::new());
        for variable in &mut frame.variables {
            let Vector::Number(values) = Arc::make_mut(&mut variable.values) else { continue };
            values.clear();
            match inputs.get(variable.local.0 as usize) {
                Some([same]) => values.resize(rows.len(), *same),
                Some(each) => values.extend_from_slice(&each[rows.clone()]),
                None => keys.append(cx.options.isa, rows.clone(), values),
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
        cx.scratch.meter = cx.library.meter();
        cx.scratch.memo.clear();
        let (values, more) = ops::vectorised(cx, eval, &frame)?;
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
