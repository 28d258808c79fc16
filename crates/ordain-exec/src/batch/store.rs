//! The kernels of a store, which write a column where it lies. A row that faults keeps its value.

use ordain_builtins::lanes::{Chunk, Isa, LANES, end_chunk};
use ordain_builtins::{Arith, Fit, WHOLE_LIMIT};

use super::arithmetic::arith_lane;
use super::lane::{Lane, may_hold_poison};
use super::{CHUNKS, Faulted, Mask};
use crate::specialise;

/// Each of eight bits as a whole byte. Coming from memory, they keep the compiler from making masked
/// stores of a blend, which are very slow on some processors.
static WIDENED: [[i8; 8]; 256] = {
    let (mut bytes, mut at) = ([[0; 8]; 256], 0);
    while at < 8 * 256 {
        bytes[at / 8][at % 8] = -(((at / 8) >> (at % 8) & 1) as i8);
        at += 1;
    }
    bytes
};

/// For each of a chunk's rows, all bits if it is chosen and none if it is not.
#[inline(always)]
fn widened(rows: u16) -> impl Fn(usize) -> u64 {
    let halves = [&WIDENED[usize::from(rows & 255)], &WIDENED[usize::from(rows >> 8)]];
    #[inline(always)]
    move |at| i64::from(halves[at / 8][at % 8]) as u64
}

/// An assignment to a number field.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    op: Option<Arith>,
    fit: Fit,
    /// Stores up to the first chunk in which a row may fault, and gives the number of chunks before it.
    until_doubt: fn(Isa, &Fit, &mut Part) -> usize,
}

/// Some chunks of a column and of the values for them. One chunk of values stands for all.
struct Part<'a> {
    column: &'a mut [Chunk<f64>],
    values: &'a [Chunk<f64>],
    /// None if all rows store.
    rows: Option<&'a [u16]>,
}

/// The kernel for a lane function, which makes of the old value and the given one the new value, and
/// a number that is poison if the row faults.
macro_rules! kernel {
    (|$fit:ident, $old:ident, $value:ident| $lane:expr) => {
        |isa, $fit, part| {
            isa.run_wide(
                #[inline(always)]
                move || {
                    let $fit = *$fit;
                    part.fill(
                        #[inline(always)]
                        move |$old, $value| $lane,
                    )
                },
            )
        }
    };
}

/// The same for a number that is still to be fitted. Clamping loses poison, and rounding makes its own.
macro_rules! fitting {
    ($scale:expr, |$old:ident, $value:ident| $number:expr) => {
        match $scale {
            None => kernel!(|fit, $old, $value| [fit.clamp($number), $number]),
            Some(1.0) => kernel!(|fit, $old, $value| {
                let new = Fit::whole(fit.clamp($number));
                [new, $number + new]
            }),
            Some(_) => kernel!(|fit, $old, $value| {
                let new = Fit::decimal(fit.clamp($number), fit.scale().unwrap_or(1.0));
                [new, $number + new]
            }),
        }
    };
}

impl Store {
    pub fn new(op: Option<Arith>, fit: Fit) -> Self {
        let until_doubt: fn(Isa, &Fit, &mut Part) -> usize = match op {
            // No column holds -0, so these cannot give it.
            Some(Arith::Add) if fit == Fit::ANY => kernel!(|_fit, old, value| [old + value; 2]),
            Some(Arith::Sub) if fit == Fit::ANY => kernel!(|_fit, old, value| [old - value; 2]),
            Some(op) => specialise!(op in Arith::{Add, Sub, Mul, Div} as OP => {
                fitting!(fit.scale(), |old, value| arith_lane(OP, old, value))
            }, else |_, _, _| 0),
            None => fitting!(fit.scale(), |_old, value| value),
        };
        Self { op, fit, until_doubt }
    }

    /// Stores into the rows of a mask, and gives those that fault. In the first `whole` chunks it may
    /// store into the other rows too.
    #[inline(always)]
    pub(super) fn run(
        &self,
        isa: Isa,
        column: &mut [Chunk<f64>],
        values: &[Chunk<f64>],
        mask: &Mask,
        whole: usize,
    ) -> Faulted {
        let (mut done, mut faulted) = (0, None);
        while done < column.len() {
            let (end, rows) =
                if done < whole { (whole, None) } else { (column.len(), Some(&mask[done..])) };
            let rest = |done: usize| &values[done.min(values.len() - 1)..];
            let mut part = Part { column: &mut column[done..end], values: rest(done), rows };
            done += (self.until_doubt)(isa, &self.fit, &mut part);
            if done < end {
                let rows = self.row_by_row(&mut column[done], &rest(done)[0], mask[done]);
                if rows != 0 {
                    faulted.get_or_insert_with(|| Box::new([0; CHUNKS]))[done] = rows;
                }
                done += 1;
            }
        }
        faulted
    }

    /// Stores from the start as far as it can without a fault, or a little less, and gives how many rows.
    pub fn until_fault(&self, isa: Isa, column: &mut [f64], values: &[f64]) -> usize {
        let (column, values) = (column.as_chunks_mut().0, values.as_chunks().0);
        LANES * (self.until_doubt)(isa, &self.fit, &mut Part { column, values, rows: None })
    }

    #[cold]
    fn row_by_row(&self, column: &mut Chunk<f64>, values: &Chunk<f64>, rows: u16) -> u16 {
        let mut faulted = 0;
        for at in (0..LANES).filter(|at| rows >> at & 1 == 1) {
            let number = self.op.map_or(values[at], |op| arith_lane(op, column[at], values[at]));
            match self.fit.checked(number) {
                Ok(fitted) => column[at] = fitted,
                Err(_) => faulted |= 1 << at,
            }
        }
        faulted
    }
}

impl Part<'_> {
    #[inline(always)]
    fn fill(&mut self, lane: impl Fn(f64, f64) -> [f64; 2]) -> usize {
        match self.rows {
            Some(rows) => fill_chunks(
                self.column,
                self.values,
                lane,
                #[inline(always)]
                |index| widened(rows[index]),
            ),
            None => fill_chunks(self.column, self.values, lane, |_| |_| u64::MAX),
        }
    }
}

#[inline(always)]
fn fill_chunks<Chosen: Fn(usize) -> u64>(
    column: &mut [Chunk<f64>],
    values: &[Chunk<f64>],
    lane: impl Fn(f64, f64) -> [f64; 2],
    chosen: impl Fn(usize) -> Chosen,
) -> usize {
    let index_mask = if values.len() == 1 { 0 } else { usize::MAX };
    for (index, chunk) in column.iter_mut().enumerate() {
        let (old, values, chosen) = (*chunk, values[index & index_mask], chosen(index));
        let (mut new, mut tested) = ([0.0; LANES], [0.0; LANES]);
        for at in 0..LANES {
            let [value, test] = lane(old[at], values[at]);
            new[at] = f64::blend(chosen(at), value, old[at]);
            tested[at] = f64::blend(chosen(at), test, 0.0);
        }
        if may_hold_poison(&tested) {
            return index;
        }
        *chunk = new;
        end_chunk();
    }
    column.len()
}

/// Stores one value into these slots, up to the first that it leaves to a more careful store, and gives how many.
pub fn store_scattered(
    isa: Isa,
    op: Option<Arith>,
    fit: Fit,
    column: &mut [f64],
    slots: &[u32],
    value: f64,
) -> usize {
    let (is_any, is_int) = (fit == Fit::ANY, fit == Fit { places: Some(0), ..Fit::ANY });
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
                |old| fit.checked(op.map_or(value, |op| op.apply(old, value))).ok(),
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

/// Copies the rows of a mask into a column. One chunk of values stands for all.
pub fn copy_rows(isa: Isa, from: &[Chunk<u32>], mask: &Mask, column: &mut [Chunk<u32>]) {
    isa.run(
        #[inline(always)]
        move || {
            for ((to, from), &rows) in column.iter_mut().zip(from.iter().cycle()).zip(mask) {
                let (kept, from, chosen) = (*to, *from, widened(rows));
                for (at, to) in to.iter_mut().enumerate() {
                    *to = u32::blend(chosen(at), from[at], kept[at]);
                }
                end_chunk();
            }
        },
    );
}
