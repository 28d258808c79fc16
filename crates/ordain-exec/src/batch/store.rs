//! The kernels of a store. It writes every lane in place and keeps the old values aside; a row that
//! faults then gets its old one back. Each is a flat loop, which is the form that compilers turn
//! into vector instructions most surely.

use ordain_builtins::lanes::{Chunk, Isa, taint};
use ordain_builtins::{Arith, Fit};

use super::kernels::{Lane, arith_lane};
use super::{BATCH, Mask};
use crate::specialise;

/// Each of four bits as a whole lane. Coming from memory, they keep the compiler from making masked
/// stores of a blend, which are very slow on some processors.
static WIDENED: [[u64; 4]; 16] = {
    let (mut lanes, mut at) = ([[0; 4]; 16], 0);
    while at < 64 {
        lanes[at / 4][at % 4] = ((at as u64 / 4) >> (at % 4) & 1).wrapping_neg();
        at += 1;
    }
    lanes
};

/// The lanes of one store.
pub struct Lanes<'a> {
    pub column: &'a mut [f64],
    /// It gets what the column held.
    pub old: &'a mut [f64],
    pub values: &'a [f64],
    /// From [`widen`], unless all rows store.
    pub chosen: Option<&'a [f64]>,
}

/// Gives each row of a mask a lane with all bits set, and each other a lane with none.
pub fn widen(isa: Isa, mask: &Mask, lanes: &mut [Chunk<f64>]) {
    isa.run(
        #[inline(always)]
        move || {
            for (chunk, &rows) in lanes.iter_mut().zip(mask) {
                for (at, four) in chunk.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                    *four = WIDENED[usize::from(rows >> (4 * at) & 15)].map(f64::from_bits);
                }
            }
        },
    );
}

/// Stores the values, and tells whether the column may now hold poison.
pub fn overwrite(isa: Isa, op: Option<Arith>, fit: Fit, lanes: Lanes) -> bool {
    match op {
        // No column holds -0, so these cannot give it.
        Some(Arith::Add) if fit == Fit::ANY => fill(isa, lanes, |old, value| old + value),
        Some(Arith::Sub) if fit == Fit::ANY => fill(isa, lanes, |old, value| old - value),
        Some(op) => specialise!(op in Arith::{Add, Sub, Mul, Div} as OP => {
            fitted(isa, fit, lanes, |old, value| arith_lane(OP, old, value))
        }, else true),
        None => fitted(isa, fit, lanes, |_, value| value),
    }
}

#[inline(always)]
fn fitted(isa: Isa, fit: Fit, lanes: Lanes, combine: impl Fn(f64, f64) -> f64 + Copy) -> bool {
    let clamped = move |old, value| {
        let number = combine(old, value);
        fit.clamp(number) + taint(number)
    };
    match fit.scale() {
        None if fit == Fit::ANY => fill(isa, lanes, move |old, value| combine(old, value) + 0.0),
        None => fill(isa, lanes, clamped),
        Some(1.0) => fill(
            isa,
            lanes,
            #[inline(always)]
            move |old, value| Fit::whole(clamped(old, value)),
        ),
        Some(scale) => fill(
            isa,
            lanes,
            #[inline(always)]
            move |old, value| Fit::decimal(clamped(old, value), scale),
        ),
    }
}

#[inline(always)]
fn fill(
    isa: Isa,
    Lanes { column, old, values, chosen }: Lanes,
    lane: impl Fn(f64, f64) -> f64,
) -> bool {
    isa.run(
        #[inline(always)]
        move || {
            let (rows, mut marks) = (column.iter_mut().zip(old.iter_mut().zip(values)), 0);
            if let Some(chosen) = chosen {
                for ((new, (old, &value)), is_chosen) in rows.zip(chosen) {
                    let (before, mask) = (*new, is_chosen.to_bits());
                    let after = f64::blend(mask, lane(before, value), before);
                    (*old, *new, marks) = (before, after, marks | after.poison_mark());
                }
            } else {
                for (new, (old, &value)) in rows {
                    *old = *new;
                    *new = lane(*old, value);
                    marks |= new.poison_mark();
                }
            }
            f64::marks_poison(marks)
        },
    )
}

/// As [`overwrite`], where nothing can fault and no old value is wanted. It declines a field with a
/// precision, for which a value may still be too large.
pub fn overwrite_surely(
    isa: Isa,
    op: Option<Arith>,
    fit: Fit,
    values: &[f64],
    column: &mut [f64],
) -> bool {
    if fit.places.is_some() {
        return false;
    }
    match op {
        Some(op) => {
            specialise!(op in Arith::{Add, Sub, Mul} as OP => clamp_into(isa, fit, values, column, |old, value| OP.apply(old, value)), else return false)
        }
        None => clamp_into(isa, fit, values, column, |_, value| value),
    }
    true
}

#[inline(always)]
fn clamp_into(
    isa: Isa,
    fit: Fit,
    values: &[f64],
    column: &mut [f64],
    combine: impl Fn(f64, f64) -> f64,
) {
    isa.run(
        #[inline(always)]
        move || {
            for (old, &value) in column.iter_mut().zip(values) {
                *old = fit.clamp(combine(*old, value));
            }
        },
    );
}

/// Copies the rows of a mask into a column.
pub fn copy_rows<T: Lane>(isa: Isa, from: &[Chunk<T>], mask: &Mask, column: &mut [Chunk<T>]) {
    isa.run(
        #[inline(always)]
        move || {
            for ((to, from), &rows) in
                column.iter_mut().zip(from).zip(mask).filter(|(_, rows)| **rows != 0)
            {
                let (kept, from) = (*to, *from);
                for (at, to) in to.iter_mut().enumerate() {
                    *to = T::blend(
                        WIDENED[usize::from(rows >> (at & !3) & 15)][at % 4],
                        from[at],
                        kept[at],
                    );
                }
            }
        },
    );
}

/// Stores as many of `values` into `column` as it can without a fault, from the start, and gives how many.
pub fn store_until_fault(
    isa: Isa,
    op: Option<Arith>,
    fit: Fit,
    values: &[f64],
    column: &mut [f64],
) -> usize {
    let (mut old, mut done) = ([0.0; BATCH], 0);
    for (column, values) in column.chunks_mut(BATCH).zip(values.chunks(BATCH)) {
        if overwrite(isa, op, fit, Lanes { column, old: &mut old, values, chosen: None }) {
            column.copy_from_slice(&old[..column.len()]);
            break;
        }
        done += column.len();
    }
    done
}
