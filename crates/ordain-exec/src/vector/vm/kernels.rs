//! The kernels: loops over a batch for the operations that cannot be in a chain. Most work on whole
//! chunks without branching, and are compiled once for each instruction set.

use std::hint::select_unpredictable;

use ordain_builtins::lanes::{Chunk, LANES, Lanes, POISON, end_chunk, taint};
use ordain_builtins::{Arith, Compare, whole_remainder, whole_remainder_by};
use ordain_simd::Isa;
use ordain_simd::selection::unbroken;
use ordain_simd::strip::bits;
use ordain_world::{Bits, MOST_IDS};

use super::Lane;
use crate::frame::{Faulted, Mask};
use crate::specialise;

/// Fills each lane of `$out` by evaluating `$lane` on the corresponding lane of each operand.
macro_rules! each_lane {
    ($isa:expr, $out:ident = |$($operand:ident),+| $lane:expr) => {
        $isa.run_wide(
            #[inline(always)]
            move || {
                // Local copies stay in registers, whereas `end_chunk` would force the captured
                // originals to be reloaded.
                $(let $operand = $operand.to_owned();)+
                for (index, out) in $out.iter_mut().enumerate() {
                    $(let $operand = *$operand.chunk(index);)+
                    for (at, out) in out.iter_mut().enumerate() {
                        $(let $operand = $operand[at];)+
                        *out = $lane;
                    }
                    end_chunk();
                }
            },
        )
    };
}

/// Compares enum members by `<`, `<=`, `>` or `>=`. Each lane gets 1, 0 or poison.
pub fn order(isa: Isa, op: Compare, [a, b]: [Lanes<u32>; 2], out: &mut [Chunk<u32>]) {
    specialise!(op in Compare::{Lt, Le, Gt, Ge} as OP => each_lane!(isa, out = |a, b| {
        if a.is_poison() | b.is_poison() { POISON } else { OP.holds(&a, &b).into() }
    }), else ());
}

pub fn powers(isa: Isa, [a, b]: [Lanes<f64>; 2], out: &mut [Chunk<f64>]) {
    each_lane!(isa, out = |a, b| guarded(Arith::Pow, a, b));
}

pub fn remainders(isa: Isa, [a, b]: [Lanes<f64>; 2], is_b_uniform: bool, out: &mut [Chunk<f64>]) {
    let quick = &mut *out;
    match whole_remainder_by(b.lane(0)).filter(|_| is_b_uniform) {
        Some(remainder) => each_lane!(isa, quick = |a| remainder(a)),
        None => each_lane!(isa, quick = |a, b| whole_remainder(a, b)),
    }
    if holds_poison(isa, out.as_flattened()) {
        for (index, out) in out.iter_mut().enumerate().filter(|(_, out)| f64::any_poison(*out)) {
            *out = any_remainders(a.chunk(index), b.chunk(index));
        }
    }
}

#[inline(never)]
fn any_remainders(a: &Chunk<f64>, b: &Chunk<f64>) -> Chunk<f64> {
    std::array::from_fn(|at| guarded(Arith::Rem, a[at], b[at]))
}

/// Computes `a op b`, but returns NaN if either operand is poison, which `op` alone might lose.
#[inline(always)]
fn guarded(op: Arith, a: f64, b: f64) -> f64 {
    op.apply(a, b) + (taint(a) + taint(b))
}

pub fn copy(isa: Isa, a: Lanes<u32>, out: &mut [Chunk<u32>]) {
    each_lane!(isa, out = |a| a);
}

pub fn select(isa: Isa, [condition, a, b]: [Lanes<u32>; 3], out: &mut [Chunk<u32>]) {
    each_lane!(
        isa,
        out = |condition, a, b| {
            select_unpredictable(
                condition == POISON,
                POISON,
                select_unpredictable(condition == 1, a, b),
            )
        }
    );
}

pub fn tainted<T: Lane>(isa: Isa, value: Lanes<u32>, other: Lanes<T>, out: &mut [Chunk<u32>]) {
    each_lane!(isa, out = |value, other| select_unpredictable(other.is_poison(), POISON, value));
}

/// Reads `column[slot]` for each lane. An empty or poisoned link is out of range for every column,
/// so it reads as poison.
#[inline(never)]
pub fn gather<S: Copy, T: Lane>(
    column: &[S],
    slots: Lanes<u32>,
    out: &mut [T],
    convert: impl Fn(S) -> T,
) {
    let read = |slot: u32| {
        column.get(slot as usize).map_or_else(
            || {
                std::hint::cold_path();
                T::POISON
            },
            |&value| convert(value),
        )
    };
    let slots = slots.first(out.len());
    if let Some(values) = unbroken(slots).and_then(|range| column.get(range)) {
        return out.iter_mut().zip(values).for_each(|(out, &value)| *out = convert(value));
    }
    let ((fours, rest), whole) = (out.as_chunks_mut::<4>(), slots.as_chunks::<4>().0);
    fours.iter_mut().zip(whole).for_each(|(out, slots)| *out = slots.map(read));
    rest.iter_mut().zip(&slots[4 * fours.len()..]).for_each(|(out, &slot)| *out = read(slot));
}

/// Broadcasts each group's value to that group's lanes. `out` needs two spare chunks after the last
/// lane.
pub fn spread<T: Lane>(isa: Isa, values: &[T], ends: &[u32], out: &mut [T]) {
    let rows = ends.last().map_or(0, |&rows| rows as usize);
    match rows {
        _ if rows == ends.len() => out[..rows].copy_from_slice(&values[..rows]),
        _ if rows <= 2 * ends.len() => spread_by::<T, 4>(isa, values, ends, out),
        _ if rows <= 6 * ends.len() => spread_by::<T, 8>(isa, values, ends, out),
        _ if rows <= 12 * ends.len() => spread_by::<T, LANES>(isa, values, ends, out),
        _ => spread_by::<T, { 2 * LANES }>(isa, values, ends, out),
    }
}

/// Fills each group `N` lanes at a time, as a fixed-length fill needs no inner loop. The next group
/// overwrites any excess.
fn spread_by<T: Lane, const N: usize>(isa: Isa, values: &[T], ends: &[u32], out: &mut [T]) {
    isa.run_wide(
        #[inline(always)]
        move || {
            let mut start = 0;
            for (&value, end) in values.iter().zip(ends.iter().map(|&end| end as usize)) {
                loop {
                    out[start..start + N].fill(value);
                    start += N;
                    end_chunk();
                    if start >= end {
                        break;
                    }
                }
                start = end;
            }
        },
    );
}

/// Returns the rows of `mask` whose values are poison, or `None` if there are none. Poison is rare,
/// so a quick test of the whole batch comes first.
pub fn poisoned<T: Lane>(isa: Isa, values: Lanes<T>, chunks: usize, mask: &Mask) -> Faulted {
    holds_poison(isa, values.distinct(chunks)).then(|| poison_bits(values, chunks, mask))?
}

pub fn holds_poison<T: Lane>(isa: Isa, values: &[T]) -> bool {
    isa.run_wide(
        #[inline(always)]
        move || T::any_poison(values),
    )
}

#[cold]
#[inline(never)]
fn poison_bits<T: Lane>(values: Lanes<T>, chunks: usize, mask: &Mask) -> Faulted {
    mask.filtered(chunks, |index| bits::<LANES>(|at| values.chunk(index)[at].is_poison()))
        .into_faulted()
}

/// Returns the rows of `mask` in which `bools` is true.
pub fn holding(isa: Isa, bools: Lanes<u32>, chunks: usize, mask: &Mask) -> Mask {
    isa.run(
        #[inline(always)]
        move || {
            mask.filtered(
                chunks,
                #[inline(always)]
                |index| {
                    end_chunk();
                    bits::<LANES>(|at| bools.chunk(index)[at] == 1)
                },
            )
        },
    )
}

/// Gathers from a sparse column. Valid slots may lie past the column's end, so an empty or poisoned
/// link is detected by comparing with `MOST_IDS`.
#[inline(never)]
pub fn gather_sparse<T: Lane>(slots: &[u32], out: &mut [T], read: impl Fn(u32) -> T) {
    for (out, &slot) in out.iter_mut().zip(slots) {
        *out = select_unpredictable(slot < MOST_IDS, read(slot), T::POISON);
    }
}

/// Gathers from a sparse column of flags. Most are empty or are read in slot order, so consecutive
/// slots are expanded straight from the bitmap.
pub fn gather_flags(isa: Isa, flags: &Bits, slots: &[u32], out: &mut [Chunk<u32>]) {
    match isa
        .run(
            #[inline(always)]
            || unbroken(slots),
        )
        .filter(|range| range.end <= MOST_IDS as usize)
    {
        Some(range) => expand(isa, |lane| flags.window(range.start + lane), out),
        None => gather_sparse(slots, out.as_flattened_mut(), |slot| flags.contains(slot).into()),
    }
}

/// Expands a bitmap to 1 or 0 in each lane. `window(lane)` returns the 64 bits from `lane` on.
pub fn expand(isa: Isa, window: impl Fn(usize) -> u64, out: &mut [Chunk<u32>]) {
    isa.run(
        #[inline(always)]
        move || {
            for (index, chunks) in out.chunks_mut(64 / LANES).enumerate() {
                let mut bits = window(64 * index);
                for chunk in chunks {
                    for (at, out) in chunk.iter_mut().enumerate() {
                        *out = (bits as u32) >> at & 1;
                    }
                    bits >>= LANES;
                    end_chunk();
                }
            }
        },
    );
}

/// Converts each number to a table index, or to poison if it is negative or not a whole number.
pub fn as_places(isa: Isa, numbers: Lanes<f64>, out: &mut [Chunk<u32>]) {
    /// Adding 2^52 to a small whole number leaves that integer in the low bits of the mantissa.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    each_lane!(
        isa,
        out = |numbers| {
            let place = (numbers + SHIFT).to_bits() as u32;
            select_unpredictable(f64::from(place as i32) == numbers, place, POISON)
        }
    );
}

/// Writes `arms[starts[member] + group]` for each lane: the value, in the lane's group, of the arm
/// that the lane's enum member selects.
#[inline(never)]
pub fn switch(arms: &[f64], starts: &[u32], members: &[u32], groups: &[u32], out: &mut [f64]) {
    for (out, (&member, &group)) in out.iter_mut().zip(members.iter().zip(groups)) {
        *out =
            starts.get(member as usize).map_or(f64::NAN, |&start| arms[(start + group) as usize]);
    }
}

/// Maps eight mask bits to eight bytes of 0 or -1. Loading these from memory keeps the compiler
/// from turning a blend into a masked store, which is very slow on some processors.
static WIDENED: [[i8; 8]; 256] = {
    let (mut bytes, mut at) = ([[0; 8]; 256], 0);
    while at < 8 * 256 {
        bytes[at / 8][at % 8] = -(((at / 8) >> (at % 8) & 1) as i8);
        at += 1;
    }
    bytes
};

/// Copies `from` into `column` in the rows of `mask`. If `from` is a single chunk, it is repeated.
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
