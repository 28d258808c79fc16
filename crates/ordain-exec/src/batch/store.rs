//! The kernels of a store. It writes every lane in place and keeps the old values aside; a row that
//! faults or is masked out then gets its old one back. Each is a flat loop, which is the form that
//! compilers turn into vector instructions most surely.

use ordain_builtins::lanes::{Chunk, Isa, taint};
use ordain_builtins::{Arith, Fit};

use super::kernels::{Lane, arith_lane};
use super::{BATCH, Mask};
use crate::specialise;

/// Stores `values` into `column`, whose old values go to `old`. Tells whether any may now be poison.
pub fn overwrite(
    isa: Isa,
    op: Option<Arith>,
    fit: Fit,
    old: &mut [f64],
    values: &[f64],
    column: &mut [f64],
) -> bool {
    match op {
        Some(op) => specialise!(op in Arith::{Add, Sub, Mul, Div} as OP => {
            fitted(isa, fit, old, values, column, |old, value| arith_lane(OP, old, value))
        }, else true),
        None => fitted(isa, fit, old, values, column, |_, value| value),
    }
}

#[inline(always)]
fn fitted(
    isa: Isa,
    fit: Fit,
    old: &mut [f64],
    values: &[f64],
    column: &mut [f64],
    combine: impl Fn(f64, f64) -> f64 + Copy,
) -> bool {
    let clamped = move |old, value| {
        let number = combine(old, value);
        fit.clamp(number) + taint(number)
    };
    match fit.scale() {
        None if fit == Fit::ANY => {
            fill(isa, old, values, column, move |old, value| combine(old, value) + 0.0)
        }
        None => fill(isa, old, values, column, clamped),
        Some(1.0) => fill(
            isa,
            old,
            values,
            column,
            #[inline(always)]
            move |old, value| Fit::whole(clamped(old, value)),
        ),
        Some(scale) => fill(
            isa,
            old,
            values,
            column,
            #[inline(always)]
            move |old, value| Fit::decimal(clamped(old, value), scale),
        ),
    }
}

#[inline(always)]
fn fill(
    isa: Isa,
    old: &mut [f64],
    values: &[f64],
    column: &mut [f64],
    lane: impl Fn(f64, f64) -> f64,
) -> bool {
    isa.run(
        #[inline(always)]
        move || {
            let mut marks = 0;
            for (new, (old, &value)) in column.iter_mut().zip(old.iter_mut().zip(values)) {
                *old = *new;
                *new = lane(*old, value);
                marks |= new.poison_mark();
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
                    *to = std::hint::select_unpredictable(
                        u64::from(rows) & (1 << at) != 0,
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
        if overwrite(isa, op, fit, &mut old, values, column) {
            column.copy_from_slice(&old[..column.len()]);
            break;
        }
        done += column.len();
    }
    done
}
