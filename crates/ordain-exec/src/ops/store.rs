//! Runs the assignments that are not part of a pass.

use ordain_builtins::{Arith, Cause, Datum, Limit, NONE, NumericConstraint, WHOLE_LIMIT};
use ordain_check::FieldId;
use ordain_simd::Isa;
use ordain_world::{Column, State};

use super::keyed_store::{store_cells, store_spans};
use super::{Projection, Writer, project, run_pass};
use crate::frame::{Failures, Frame, Places, Tally, Vector, are_distinct, sorted_by_key};
use crate::logical::Assign;
use crate::physical::choose::{self, StoreMethod};
use crate::physical::{Block, Store};
use crate::vector::Pass;

/// The value that a statement stores into each target slot, and the rows that produced it.
#[derive(Default)]
struct Writes {
    values: Vec<(u32, Datum)>,
    /// For each value, the first row that wrote it and the number of such rows. They all fault if
    /// the world refuses the value.
    writers: Vec<(u32, u32)>,
}

pub fn store(
    writer: &mut Writer,
    store: &Store,
    block: &Block,
    frame: &Frame,
) -> Result<Failures, Limit> {
    if store.key.is_some() {
        let operands = project(&mut writer.cx(), frame, store.evals())?;
        return store_by_rows(writer, store, store.is_own_in(frame), operands);
    }
    match choose::store(&writer.cx(), store, block, frame) {
        StoreMethod::ScatterConstant => Ok(scatter_constant(writer, store, &frame.rows.slots())),
        StoreMethod::Projected(pass) => store_projected(writer, store, pass, frame),
        StoreMethod::ByRows => {
            let operands = project(&mut writer.cx(), frame, [&store.entity, &store.value])?;
            store_by_rows(writer, store, store.is_own_in(frame), operands)
        }
    }
}

fn store_projected(
    writer: &mut Writer,
    store: &Store,
    pass: &Pass,
    frame: &Frame,
) -> Result<Failures, Limit> {
    let skipped = usize::from(store.has_simple_entity());
    let operands = &[&store.entity, &store.value][skipped..];
    let Projection { values, mut failures, sound } =
        project(&mut writer.cx(), frame, operands.iter().copied())?;
    let (mut frame, temporaries) = (frame.clone(), store.temporaries());
    for ((&local, operand), values) in temporaries[skipped..].iter().zip(operands).zip(values) {
        frame.add(local, &operand.expr.ty, values);
    }
    sound.into_iter().for_each(|sound| frame.restrict(writer.options.isa, sound));
    for fault in run_pass(writer, pass, temporaries[1].0 + 1, &mut frame)?.faults {
        failures.merge(fault.failures);
    }
    Ok(failures)
}

/// Runs an assignment row by row. `operands` holds each row's target, value and key, if any.
/// `is_own` says that each row has a target of its own.
pub fn store_by_rows(
    writer: &mut Writer,
    assign: &Assign,
    is_own: bool,
    mut operands: Projection,
) -> Result<Failures, Limit> {
    let mut failures = std::mem::take(&mut operands.failures);
    let len = operands.values[0].len();
    let sound = (0..len).filter(|&row| operands.is_sound(row));
    let Some(keys) = operands.values.get(2).map(Vector::words) else {
        let rows: Vec<_> = sound.collect();
        store_rows(writer, (assign, assign.field), is_own, &operands, &rows, &mut failures)?;
        return Ok(failures);
    };
    let count = writer.state.schema().columns_of(assign.field).count();
    if operands.sound.is_none()
        && (store_spans(writer, assign, &operands, &mut failures)
            || store_cells(writer, assign, &operands, &mut failures))
    {
        return Ok(failures);
    }
    let mut rows: Vec<_> = sound.collect();
    if !rows.is_sorted_by_key(|&row| keys[row]) {
        rows = sorted_by_key(&rows, |&row| (keys[row] as usize).min(count), count + 1);
    }
    for rows in rows.chunk_by(|&a, &b| keys[a] == keys[b]) {
        match writer.state.schema().column_at(assign.field, keys[rows[0]]) {
            Some(column) => {
                store_rows(writer, (assign, column), is_own, &operands, rows, &mut failures)?
            }
            None => failures.note(rows[0], rows.len() as u64, Cause::WriteThroughNone),
        }
    }
    Ok(failures)
}

/// Stores into a cell of plain numbers that no other row stores into. `column` is `None` for an empty key.
#[inline]
pub fn store_alone(
    state: &mut State,
    assign: &Assign,
    column: Option<FieldId>,
    slot: u32,
    value: f64,
) -> Result<(), Cause> {
    let column = column.filter(|_| slot != NONE).ok_or(Cause::WriteThroughNone)?;
    let old = state.column(column).numbers()[slot as usize];
    let stored = state.put_number(column, assign.constraint, slot, combined(assign.op, old, value));
    stored.map_err(|cause| cause_of(assign.op, old, value, cause))
}

/// Returns the new value of a cell, which is not finite if the operator faults. A `Result` for each
/// row would pass through memory, and take several times as long.
#[inline(always)]
pub(super) fn combined(op: Option<Arith>, old: f64, value: f64) -> f64 {
    op.map_or(value, |op| op.apply(old, value))
}

/// Returns why a [`combined`] value was refused: the operator's fault, or else the field's.
#[cold]
pub(super) fn cause_of(op: Option<Arith>, old: f64, value: f64, refusal: Cause) -> Cause {
    op.and_then(|op| op.checked(old, value).err()).unwrap_or(refusal)
}

/// Stores into one column of the assignment's field for some rows.
fn store_rows(
    writer: &mut Writer,
    (assign, field): (&Assign, FieldId),
    is_own: bool,
    operands: &Projection,
    rows: &[usize],
    failures: &mut Failures,
) -> Result<(), Limit> {
    let (targets, values) = (operands.values[0].words(), &operands.values[1]);
    let (count, slots) = (rows.len(), writer.state.ids(writer.state.schema()[field].kind).len());
    let are_apart = || {
        let targets = rows.iter().map(|&row| targets[row]);
        count == 1 || targets.clone().all(|target| target != NONE) && are_distinct(targets, slots)
    };
    // A store of many rows drops an index, where single ones would patch it.
    let is_quick =
        writer.state.is_plain_number(field) && (count == 1 || !writer.state.is_indexed(field));
    if is_quick && writer.options.batch && (is_own || are_apart()) {
        if count > 1
            && choose::may_write_in_bulk(&writer.cx(), field, count)
            && let Column::Number(column) = writer.state.column_mut(field)
        {
            let (column, values) = (column.make_mut(), values.numbers());
            for &row in rows {
                let cell = &mut column[targets[row] as usize];
                match assign.constraint.checked(combined(assign.op, *cell, values[row])) {
                    Ok(new) => *cell = new,
                    Err(cause) => {
                        failures.note(row, 1, cause_of(assign.op, *cell, values[row], cause))
                    }
                }
            }
            return Ok(());
        }
        for &row in rows {
            if let Err(cause) =
                store_alone(writer.state, assign, Some(field), targets[row], values.numbers()[row])
            {
                failures.note(row, 1, cause);
            }
        }
        return Ok(());
    }
    let assign = &Assign { field, key: None, ..assign.clone() };
    let writers = rows.iter().copied().filter(|&row| {
        let cause = match targets[row] {
            NONE => Cause::WriteThroughNone,
            _ if assign.op == Some(Arith::Div) && values.numbers()[row] == 0.0 => {
                Cause::DivisionByZero
            }
            _ => return true,
        };
        failures.note(row, 1, cause);
        false
    });
    if let Some(op @ (Arith::Add | Arith::Sub)) = assign.op.filter(|_| !is_own) {
        let mut tally = Tally::new(slots, count);
        tally.add_rows(writers.map(|row| (targets[row], row, values.numbers()[row])));
        return store_tally(writer, assign, op, tally, failures);
    }
    let column = writer.state.column(assign.field);
    let mut places = (!is_own).then(|| Places::new(slots, count));
    let mut writes = Writes::default();
    for row in writers {
        let next = writes.values.len();
        let place = places.as_mut().map_or(next, |places| places.of(targets[row], next));
        if place == next {
            // Only a compound assignment reads the old value, as reading a list would copy it.
            writes.values.push((
                targets[row],
                assign.op.and_then(|_| column.get(targets[row])).unwrap_or_default(),
            ));
            writes.writers.push((row as u32, 0));
        }
        let (so_far, value) = (&mut writes.values[place].1, values.get(row));
        *so_far = match assign.op {
            Some(op) => Datum::Number(op.apply(so_far.number(), value.number())),
            None => value,
        };
        writes.writers[place].1 += 1;
    }
    write(writer, assign, writes, failures)
}

/// Adds each target's total in `tally` to the target's field, or subtracts it if `op` is `Sub`.
pub fn store_tally(
    writer: &mut Writer,
    assign: &Assign,
    op: Arith,
    tally: Tally,
    failures: &mut Failures,
) -> Result<(), Limit> {
    let (mut totals, &Assign { field, constraint, .. }) = (tally.finish(), assign);
    if totals.is_empty() {
        return Ok(());
    }
    if choose::may_write_in_bulk(&writer.cx(), field, totals.len())
        && let Column::Number(column) = writer.state.column_mut(field)
    {
        let (column, sign) = (column.make_mut(), if op == Arith::Sub { -1.0 } else { 1.0 });
        writer.options.isa.run(
            #[inline(always)]
            || {
                for total in &totals {
                    let value = &mut column[total.target as usize];
                    let sum = *value + sign * total.total;
                    // Unlike `checked`, this is inlined, and so rounds with one instruction.
                    let new = constraint.apply(sum);
                    if sum.is_finite() && !new.is_nan() {
                        *value = new;
                    } else if let Err(cause) = constraint.checked(sum) {
                        failures.note(total.first_row as usize, total.rows.into(), cause)
                    }
                }
            },
        );
        return Ok(());
    }
    // Store in row order, so that if two targets claim the same key, the earlier row's target gets
    // it.
    totals.sort_by_key(|total| total.first_row);
    let old = writer.state.column(field).numbers();
    let writes = totals.into_iter().map(|total| {
        let new = Datum::Number(op.apply(old[total.target as usize], total.total));
        ((total.target, new), (total.first_row, total.rows))
    });
    let (values, writers) = writes.unzip();
    write(writer, assign, Writes { values, writers }, failures)
}

fn write(
    writer: &mut Writer,
    assign: &Assign,
    mut writes: Writes,
    failures: &mut Failures,
) -> Result<(), Limit> {
    let refused = writer.state.store(
        assign.field,
        assign.constraint,
        &mut writes.values,
        &mut writer.scratch.meter,
    )?;
    for (place, cause) in refused {
        let (first_row, rows) = writes.writers[place];
        failures.note(first_row as usize, rows.into(), cause);
    }
    Ok(())
}

/// Applies a constant assignment to the column at each of `slots`, which is quicker than gathering
/// the values into lanes and scattering them back.
fn scatter_constant(writer: &mut Writer, assign: &Assign, slots: &[u32]) -> Failures {
    let (mut failures, &Assign { op, constraint, .. }) = (Failures::default(), assign);
    let (Some(value), Column::Number(column)) =
        (assign.value.number(), writer.state.column_mut(assign.field))
    else {
        unreachable!("only a number is scattered")
    };
    let (column, mut done) = (column.make_mut(), 0);
    loop {
        done += store_scattered(writer.options.isa, op, constraint, column, &slots[done..], value);
        let Some(&slot) = slots.get(done) else { return failures };
        let old = &mut column[slot as usize];
        match constraint.checked(combined(op, *old, value)) {
            Ok(new) => *old = new,
            Err(cause) => failures.note(done, 1, cause_of(op, *old, value, cause)),
        }
        done += 1;
    }
}

/// Applies `op value` to the column at each of `slots`. Stops at the first slot whose result needs
/// the caller's fully checked store, and returns the number of slots done.
fn store_scattered(
    isa: Isa,
    op: Option<Arith>,
    constraint: NumericConstraint,
    column: &mut [f64],
    slots: &[u32],
    value: f64,
) -> usize {
    let (is_any, is_int) = (
        !constraint.is_bounded() && constraint.places.is_none(),
        !constraint.is_bounded() && constraint.places == Some(0),
    );
    let step = if op == Some(Arith::Sub) { -value } else { value };
    // The sum of whole numbers needs no rounding.
    let adds_whole = is_int && value.floor() == value;
    isa.run(
        #[inline(always)]
        || match op {
            Some(Arith::Add | Arith::Sub) if is_any || adds_whole => {
                let limit = if is_any { f64::INFINITY } else { WHOLE_LIMIT };
                scatter(
                    column,
                    slots,
                    #[inline(always)]
                    |old| Some(old + step).filter(|new| new.abs() < limit),
                )
            }
            _ => scatter(
                column,
                slots,
                #[inline(always)]
                |old| constraint.checked(combined(op, old, value)).ok(),
            ),
        },
    )
}

#[inline(always)]
fn scatter(column: &mut [f64], slots: &[u32], change: impl Fn(f64) -> Option<f64>) -> usize {
    for (done, &slot) in slots.iter().enumerate() {
        let value = &mut column[slot as usize];
        let Some(new) = change(*value) else { return done };
        *value = new;
    }
    slots.len()
}
