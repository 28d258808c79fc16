//! The loops of the operations that are no part of a chain. Most work on whole chunks with no branch,
//! and are compiled once for each instruction set.

use std::hint::select_unpredictable;
use std::ops::Range;

use ordain_builtins::lanes::{Chunk, LANES, Lanes, POISON, end_chunk, taint};
use ordain_builtins::{Arith, Compare, whole_remainder, whole_remainder_by};
use ordain_simd::Isa;
use ordain_simd::strip::bits;
use ordain_world::{Bits, MOST_IDS};

use super::Lane;
use crate::frame::{Faulted, Mask};
use crate::specialise;

/// Fills `$out` with an expression of one lane of each operand.
macro_rules! each_lane {
    ($isa:expr, $out:ident = |$($operand:ident),+| $lane:expr) => {
        $isa.run_wide(
            #[inline(always)]
            move || {
                // Copies stay in registers, where `end_chunk` would have the originals read again.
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

/// Of the members of an enum.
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

/// For an operation that could lose the poison of an operand.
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

/// An empty or poisoned link is beyond any column, so it reads as poison.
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

/// The range of slots that each follow the one before, as the parents of sorted rows mostly do.
#[inline(always)]
fn unbroken(slots: &[u32]) -> Option<Range<usize>> {
    let range = *slots.first()? as usize..slots.last()?.checked_add(1)? as usize;
    let steps = slots.iter().zip(&slots[1..]).map(|(slot, next)| next.wrapping_sub(*slot));
    (range.len() == slots.len() && steps.fold(0, |odd, step| odd | (step ^ 1)) == 0)
        .then_some(range)
}

/// Repeats each group's value up to that group's end. `out` has two chunks of room after the last.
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

/// A fixed number of lanes needs no loop. What it fills too much, the next group overwrites.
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

/// The rows of `mask` that are poison. They are rare, so it first looks whether there is any.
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

/// The rows of `mask` in which a bool holds.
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

/// Reads a sparse column, whose end says nothing about which links are empty.
#[inline(never)]
pub fn gather_sparse<T: Lane>(slots: &[u32], out: &mut [T], read: impl Fn(u32) -> T) {
    for (out, &slot) in out.iter_mut().zip(slots) {
        *out = select_unpredictable(slot < MOST_IDS, read(slot), T::POISON);
    }
}

/// The same for a set of slots. Most such sets are empty or are read in order.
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

/// Writes 1 or 0 for each lane. `window` gives the bits of the 64 lanes from one on.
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

/// The place in a table that each number stands for; poison unless it is a whole number from 0 on.
pub fn as_places(isa: Isa, numbers: Lanes<f64>, out: &mut [Chunk<u32>]) {
    /// Adding this leaves a whole number in the low bits.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    each_lane!(
        isa,
        out = |numbers| {
            let place = (numbers + SHIFT).to_bits() as u32;
            select_unpredictable(f64::from(place as i32) == numbers, place, POISON)
        }
    );
}

/// For each lane, the value that its group has for the arm that its member chooses. `starts` gives
/// the place in `arms` of each member's first value.
#[inline(never)]
pub fn switch(arms: &[f64], starts: &[u32], members: &[u32], groups: &[u32], out: &mut [f64]) {
    for (out, (&member, &group)) in out.iter_mut().zip(members.iter().zip(groups)) {
        *out =
            starts.get(member as usize).map_or(f64::NAN, |&start| arms[(start + group) as usize]);
    }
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
