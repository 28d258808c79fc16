//! Fast paths for an assignment with a computed key, in which no two rows have the same cell.

use ordain_builtins::{Arith, Cause, NONE};
use ordain_simd::selection;
use ordain_world::Column;

use super::store::{cause_of, combined};
use super::{Projection, Writer, with_cells};
use crate::frame::{Failures, Vector, are_distinct};
use crate::logical::Assign;
use crate::physical::choose;

/// Stores plain numbers if the keys are in order and each has one span of targets, as in
/// `every Good as g { Town { stock[g] += 1 } }`. Otherwise stores nothing and returns false.
pub fn store_spans(
    writer: &mut Writer,
    assign: &Assign,
    operands: &Projection,
    failures: &mut Failures,
) -> bool {
    let [targets, values, keys] = &operands.values[..] else { return false };
    let (targets, keys, isa) = (targets.words(), keys.words(), writer.options.isa);
    let (mut spans, mut start) = (Vec::new(), 0);
    while let Some(&key) = keys.get(start) {
        let rows = start..start + keys[start..].partition_point(|&other| other == key);
        let column = writer.state.schema().column_at(assign.field, key).filter(|&column| {
            spans.last().is_none_or(|&(before, _, _)| before < column)
                && choose::writes_cells(&writer.cx(), column, rows.len())
        });
        let slots = column.and_then(|_| {
            let is_one_key = selection::are_equal(&keys[rows.clone()]);
            selection::unbroken(&targets[rows.clone()]).filter(|_| is_one_key)
        });
        let (Some(column), Some(slots)) = (column, slots) else { return false };
        start = rows.end;
        spans.push((column, slots, rows));
    }
    for (column, slots, rows) in spans {
        let Column::Number(column) = writer.state.column_mut(column) else { continue };
        let (cells, first_row) = (&mut column.make_mut()[slots], rows.start);
        let values = &values.numbers()[rows];
        isa.run(
            #[inline(always)]
            || store_span(assign, cells, values, first_row, failures),
        );
    }
    true
}

/// Like [`store_spans`], if each target's keys are in order, as in `Town { every Good as g { … } }`.
pub fn store_cells(
    writer: &mut Writer,
    assign: &Assign,
    operands: &Projection,
    failures: &mut Failures,
) -> bool {
    let [targets, Vector::Number(values), keys] = &operands.values[..] else { return false };
    let (targets, keys, &Assign { field, op, constraint, .. }) =
        (targets.words(), keys.words(), assign);
    let slots = writer.state.ids(writer.state.schema()[field].kind).len();
    let mut firsts = Vec::new();
    for (row, &target) in targets.iter().enumerate() {
        if row == 0 || target != targets[row - 1] {
            firsts.push(target);
        } else if keys[row] <= keys[row - 1] {
            return false;
        }
    }
    if firsts.contains(&NONE) || !are_distinct(firsts.into_iter(), slots) {
        return false;
    }
    with_cells(writer, [(field, keys)], keys.len(), |[cells]| {
        for (row, ((&slot, &key), &value)) in targets.iter().zip(keys).zip(values).enumerate() {
            let Some(cell) = cells.get(key, slot) else {
                failures.note(row, 1, Cause::WriteThroughNone);
                continue;
            };
            match constraint.checked(combined(op, cell.get(), value)) {
                Ok(new) => cell.set(new),
                Err(cause) => failures.note(row, 1, cause_of(op, cell.get(), value, cause)),
            }
        }
    })
}

#[inline(always)]
fn store_span(
    &Assign { op, constraint, .. }: &Assign,
    cells: &mut [f64],
    values: &[f64],
    first_row: usize,
    failures: &mut Failures,
) {
    const CHUNK: usize = 256;
    let mut new = [0.0; CHUNK];
    for (index, (cells, values)) in cells.chunks_mut(CHUNK).zip(values.chunks(CHUNK)).enumerate() {
        let new = &mut new[..cells.len()];
        let lanes = new.iter_mut().zip(cells.iter().zip(values));
        match op {
            Some(op) => crate::specialise!(op in Arith::{Add, Sub, Mul} as OP => {
                lanes.for_each(|(new, (&old, &value))| *new = OP.apply(old, value))
            }, else lanes.for_each(|(new, (&old, &value))| *new = op.apply(old, value))),
            None => new.copy_from_slice(values),
        }
        if new.iter().fold(true, |all, &new| all & constraint.fast_round(new).1) {
            cells
                .iter_mut()
                .zip(&*new)
                .for_each(|(cell, &new)| *cell = constraint.fast_round(new).0);
            continue;
        }
        for (at, (cell, &value)) in cells.iter_mut().zip(values).enumerate() {
            match constraint.checked(new[at]) {
                Ok(new) => *cell = new,
                Err(cause) => {
                    let cause = cause_of(op, *cell, value, cause);
                    failures.note(first_row + index * CHUNK + at, 1, cause)
                }
            }
        }
    }
}
