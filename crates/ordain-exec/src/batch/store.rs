//! The stores that are no part of a chain. A row that faults keeps its value.

use ordain_builtins::lanes::{Chunk, Isa, LANES, end_chunk};
use ordain_builtins::strip::each;
use ordain_builtins::{Arith, Cleanup, Fit, WHOLE_LIMIT};

use super::lane::Lane;
use super::mask::Mask;
use crate::specialise;

/// Stores a value into each row from the start, as far as it can without a fault or a little less,
/// and gives how many.
pub fn store_in_order(
    isa: Isa,
    op: Option<Arith>,
    fit: Fit,
    column: &mut [f64],
    values: &[f64],
) -> usize {
    let (column, values) = (column.as_chunks_mut().0, values.as_chunks::<LANES>().0);
    isa.run_wide(
        #[inline(always)]
        move || {
            let mut done = 0;
            for (old, &values) in column.iter_mut().zip(values) {
                let old: &mut Chunk<f64> = old;
                let numbers = match op {
                    Some(op) => specialise!(op in Arith::{Add, Sub, Mul, Div} as OP => {
                        each(#[inline(always)] |at| OP.apply(old[at], values[at]))
                    }, else break),
                    None => values,
                };
                let clamped: Chunk<f64> = each(
                    #[inline(always)]
                    |at| fit.clamp(numbers[at]),
                );
                // The cleanup is chosen outside the loops over lanes, so that those stay vectors.
                let cleaned = match (fit.scale(), fit.cleanup) {
                    (None, _) | (_, Cleanup::None) => clamped,
                    (Some(scale), Cleanup::Relative(share)) => each(
                        #[inline(always)]
                        |at| Cleanup::Relative(share).apply(clamped[at], scale),
                    ),
                    (Some(scale), Cleanup::ToPlaces(places)) => each(
                        #[inline(always)]
                        |at| Cleanup::ToPlaces(places).apply(clamped[at], scale),
                    ),
                };
                let new = match fit.scale() {
                    None => cleaned,
                    Some(1.0) => each(
                        #[inline(always)]
                        |at| Fit::whole(cleaned[at]),
                    ),
                    Some(scale) => each(
                        #[inline(always)]
                        |at| Fit::decimal(cleaned[at], scale),
                    ),
                };
                // Dividing and clamping lose poison, and rounding makes its own.
                if f64::any_poison(&each::<_, LANES>(
                    #[inline(always)]
                    |at| values[at] + numbers[at] + new[at],
                )) {
                    break;
                }
                (*old, done) = (new, done + LANES);
                end_chunk();
            }
            done
        },
    )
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
    let (is_any, is_int) =
        (!fit.is_bounded() && fit.places.is_none(), !fit.is_bounded() && fit.places == Some(0));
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

/// Copies the rows of a mask into a column. One chunk of values stands for all.
pub fn copy_rows(isa: Isa, from: &[Chunk<u32>], mask: &Mask, column: &mut [Chunk<u32>]) {
    isa.run(
        #[inline(always)]
        move || {
            for (chunk, (to, from)) in column.iter_mut().zip(from.iter().cycle()).enumerate() {
                let rows = mask.get(chunk * LANES, LANES) as usize;
                let halves = [&WIDENED[rows & 255], &WIDENED[rows >> 8]];
                let (kept, from) = (*to, *from);
                for (at, to) in to.iter_mut().enumerate() {
                    let chosen = i32::from(halves[at / 8][at % 8]) as u32;
                    *to = from[at] & chosen | kept[at] & !chosen;
                }
                end_chunk();
            }
        },
    );
}
