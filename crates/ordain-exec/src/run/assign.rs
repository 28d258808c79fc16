//! Assignments over a frame.

use ordain_builtins::{Arith, Cause, Datum, Fit, Limit, NONE};
use ordain_world::Column;

use super::evaluate::Evaluated;
use super::tally::Places;
use super::{Runner, Tally};
use crate::batch::{store_in_order, store_scattered};
use crate::faults::Failures;
use crate::frame::Frame;
use crate::plan::Assign;

/// What a statement stores into each target, and who stands behind it.
#[derive(Default)]
struct Writes {
    values: Vec<(u32, Datum)>,
    /// For each value, the first row that faults if it is refused, and how many do.
    writers: Vec<(u32, u32)>,
}

impl Runner<'_> {
    pub(super) fn assign(&mut self, assign: &Assign, frame: &Frame) -> Result<Failures, Limit> {
        let is_own = assign.entity.expr.local().is_some_and(|local| frame.layout.is_subject(local));
        let is_number = matches!(self.state.column(assign.field), Column::Number(_));
        if is_own
            && frame.distinct
            && is_number
            && self.cx().may_write_in_bulk(assign.field, frame.len())
        {
            if let (Some(value), Some(slots)) = (assign.value.expr.number(), &frame.rows.slots) {
                return Ok(self.store_constant(assign, slots, value));
            }
            let evaluated = self.evaluate(frame, [&assign.value])?;
            return Ok(self.store_own(assign, frame, evaluated));
        }
        let evaluated = self.evaluate(frame, [&assign.entity, &assign.value])?;
        self.store_evaluated(assign, frame, evaluated)
    }

    /// Stores for a frame whose targets and values have been computed.
    pub(super) fn store_evaluated(
        &mut self,
        assign: &Assign,
        frame: &Frame,
        mut evaluated: Evaluated,
    ) -> Result<Failures, Limit> {
        let is_own = assign.entity.expr.local().is_some_and(|local| frame.layout.is_subject(local));
        let mut failures = std::mem::take(&mut evaluated.failures);
        let (targets, values) = (evaluated.values[0].words(), &evaluated.values[1]);
        let writers = (0..frame.len()).filter(|&row| {
            let cause = match targets[row] {
                _ if !evaluated.is_sound(row) => return false,
                NONE => Cause::WriteThroughNone,
                _ if assign.op == Some(Arith::Div) && values.numbers()[row] == 0.0 => {
                    Cause::DivisionByZero
                }
                _ => return true,
            };
            failures.note(row, 1, cause);
            false
        });
        let slots = self.state.ids(self.state.schema()[assign.field].kind).len();
        if let Some(op @ (Arith::Add | Arith::Sub)) = assign.op {
            let mut tally = Tally::new(slots, frame.len());
            tally.add_rows(writers.map(|row| (targets[row], row, values.numbers()[row])));
            self.store_tally(assign, op, tally, &mut failures)?;
            return Ok(failures);
        }
        let column = self.state.column(assign.field);
        let mut places = (!(is_own && frame.distinct)).then(|| Places::new(slots, frame.len()));
        let mut writes = Writes::default();
        for row in writers {
            let next = writes.values.len();
            let place = places.as_mut().map_or(next, |places| places.of(targets[row], next));
            if place == writes.values.len() {
                writes.values.push((targets[row], column.get(targets[row]).unwrap_or_default()));
                writes.writers.push((row as u32, 0));
            }
            let (so_far, value) = (&mut writes.values[place].1, values.get(row));
            *so_far = assign.op.map_or(value.clone(), |op| {
                Datum::Number(op.apply(so_far.number(), value.number()))
            });
            writes.writers[place].1 += 1;
        }
        self.store(assign, writes, &mut failures)?;
        Ok(failures)
    }

    /// Changes scattered rows where they lie, which is quicker than bringing them into lanes.
    fn store_constant(&mut self, assign: &Assign, slots: &[u32], value: f64) -> Failures {
        let (mut failures, fit) = (Failures::default(), assign.fit);
        let Column::Number(column) = self.state.column_mut(assign.field) else { return failures };
        let (isa, column, mut done) = (self.session.options.isa, column.make_mut(), 0);
        loop {
            done += store_scattered(isa, assign.op, fit, column, &slots[done..], value);
            let Some(&slot) = slots.get(done) else { return failures };
            if let Err(cause) = store_one(assign.op, fit, &mut column[slot as usize], value) {
                failures.note(done, 1, cause);
            }
            done += 1;
        }
    }

    /// Each row has a number of its own to change, so nothing needs combining.
    fn store_own(&mut self, assign: &Assign, frame: &Frame, mut evaluated: Evaluated) -> Failures {
        let (mut failures, fit) = (std::mem::take(&mut evaluated.failures), assign.fit);
        let Column::Number(column) = self.state.column_mut(assign.field) else { return failures };
        let column = column.make_mut();
        let (isa, values) = (self.session.options.isa, evaluated.values[0].numbers());
        let done = match (&frame.rows.groups[..], &frame.rows.slots) {
            ([all], None) => store_in_order(
                isa,
                assign.op,
                fit,
                &mut column[all.slot as usize..][..values.len()],
                values,
            ),
            _ => 0,
        };
        let rest = frame.rows.iter(done..values.len()).zip(&values[done..]);
        isa.run(
            #[inline(always)]
            || {
                for (row, &value) in rest.clone().filter(|(_, value)| value.is_finite()) {
                    if let Err(cause) =
                        store_one(assign.op, fit, &mut column[row.slot as usize], value)
                    {
                        failures.note(row.index, 1, cause);
                    }
                }
            },
        );
        failures
    }

    pub fn store_tally(
        &mut self,
        assign: &Assign,
        op: Arith,
        tally: Tally,
        failures: &mut Failures,
    ) -> Result<(), Limit> {
        let (mut shares, &Assign { field, fit, .. }) = (tally.finish(), assign);
        if self.state.schema().is_plain(field)
            && !self.state.is_indexed(field)
            && !self.state.prefers_single_writes(self.state.schema()[field].kind, shares.len())
            && let Column::Number(column) = self.state.column_mut(field)
        {
            let column = column.make_mut();
            for share in shares {
                let value = &mut column[share.target as usize];
                match fit.checked(op.apply(*value, share.total)) {
                    Ok(new) => *value = new,
                    Err(cause) => failures.note(share.first_row as usize, share.rows.into(), cause),
                }
            }
            return Ok(());
        }
        // Of two that claim one key, the first gets it.
        shares.sort_by_key(|share| share.first_row);
        let old = self.state.column(field).numbers();
        let (values, writers) = (shares.into_iter())
            .map(|share| {
                (
                    (
                        share.target,
                        Datum::Number(op.apply(old[share.target as usize], share.total)),
                    ),
                    (share.first_row, share.rows),
                )
            })
            .unzip();
        self.store(assign, Writes { values, writers }, failures)
    }

    fn store(
        &mut self,
        assign: &Assign,
        mut writes: Writes,
        failures: &mut Failures,
    ) -> Result<(), Limit> {
        for (place, cause) in self.state.store(
            assign.field,
            assign.fit,
            &mut writes.values,
            &mut self.session.scratch.meter,
        )? {
            let (first_row, rows) = writes.writers[place];
            failures.note(first_row as usize, rows.into(), cause);
        }
        Ok(())
    }
}

#[inline(always)]
fn store_one(op: Option<Arith>, fit: Fit, old: &mut f64, value: f64) -> Result<(), Cause> {
    *old = fit.checked(op.map_or(Ok(value), |op| op.checked(*old, value))?)?;
    Ok(())
}
