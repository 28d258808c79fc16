//! The loops that compare, choose and move values. Each has no branch, works on whole chunks, and is
//! compiled once for each instruction set.

use std::hint::select_unpredictable;
use std::ops::Range;

use ordain_builtins::lanes::{Chunk, Isa, LANES, Lanes, POISON, end_chunk};
use ordain_builtins::{Arith, Compare};

use super::lane::{Lane, bits};
use super::{CHUNKS, Faulted, Mask, is_empty};
use crate::specialise;

/// Fills `$out` with an expression of one lane of each operand.
macro_rules! each_lane {
    ($isa:expr, $out:ident = |$($operand:ident),+| $lane:expr $(, fetching $ahead:ident)?) => {
        $isa.run_wide(
            #[inline(always)]
            move || {
                // Copies stay in registers, where `end_chunk` would have the originals read again.
                $(let $operand = $operand.to_owned();)+
                $(let $ahead = *$ahead;)?
                for (index, out) in $out.iter_mut().enumerate() {
                    $(ordain_builtins::native::prefetch($ahead.chunk(index));)?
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

pub(super) use each_lane;

pub fn compare<T: Lane>(
    isa: Isa,
    op: Compare,
    may_fault: bool,
    [a, b]: [Lanes<T>; 2],
    out: &mut [Chunk<u32>],
) {
    specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => match may_fault {
        true => each_lane!(isa, out = |a, b| if a.is_poison() | b.is_poison() { POISON } else { OP.holds(&a, &b).into() }),
        false => each_lane!(isa, out = |a, b| OP.holds(&a, &b).into()),
    });
}

pub fn not(isa: Isa, a: Lanes<u32>, out: &mut [Chunk<u32>]) {
    each_lane!(isa, out = |a| if a == POISON { a } else { a ^ 1 });
}

pub fn copy<T: Lane>(isa: Isa, a: Lanes<T>, out: &mut [Chunk<T>]) {
    each_lane!(isa, out = |a| a);
}

pub fn select<T: Lane>(
    isa: Isa,
    condition: Lanes<u32>,
    [a, b]: [Lanes<T>; 2],
    out: &mut [Chunk<T>],
) {
    each_lane!(
        isa,
        out = |condition, a, b| {
            select_unpredictable(
                condition == POISON,
                T::POISON,
                select_unpredictable(condition == 1, a, b),
            )
        }
    );
}

pub fn tainted<T: Lane, U: Lane>(isa: Isa, value: Lanes<T>, other: Lanes<U>, out: &mut [Chunk<T>]) {
    each_lane!(isa, out = |value, other| select_unpredictable(other.is_poison(), T::POISON, value));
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
    let slots = &slots.distinct(CHUNKS)[..out.len()];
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

/// Repeats each group's value up to that group's end. `out` has a chunk of room after the last.
pub fn spread<T: Lane>(isa: Isa, values: &[T], ends: &[u32], out: &mut [T]) {
    isa.run_wide(
        #[inline(always)]
        move || {
            let mut start = 0;
            for (&value, end) in values.iter().zip(ends.iter().map(|&end| end as usize)) {
                while start < end {
                    out[start..][..2 * LANES].fill(value);
                    start += 2 * LANES;
                    end_chunk();
                }
                start = end;
            }
        },
    );
}

/// `op` of each row's value and its group's. Like `spread`, it writes past the end of a group.
pub fn by_group(
    isa: Isa,
    op: Arith,
    own: &[f64],
    of_groups: &[f64],
    ends: &[u32],
    out: &mut [f64],
) {
    const STEP: usize = 16;
    specialise!(op in Arith::{Add, Sub, Mul} as OP => isa.run_wide(#[inline(always)] move || {
        let mut start = 0;
        for (&value, end) in of_groups.iter().zip(ends.iter().map(|&end| end as usize)) {
            while start < end {
                let (Some(&own), Some(out)) = (own[start..].first_chunk::<STEP>(), out[start..].first_chunk_mut::<STEP>()) else {
                    out[start..end].iter_mut().zip(&own[start..]).for_each(|(out, &own)| *out = OP.apply(own, value));
                    break;
                };
                for (at, out) in out.iter_mut().enumerate() {
                    *out = OP.apply(own[at], value);
                }
                start += STEP;
                end_chunk();
            }
            start = end;
        }
    }), else ());
}

/// The rows of `mask` that are poison. They are rare, so it first looks whether there is any.
pub fn poisoned<T: Lane>(isa: Isa, values: Lanes<T>, chunks: usize, mask: &Mask) -> Faulted {
    holds_poison(isa, values.distinct(chunks)).then(|| poison_bits(values, mask))?
}

pub fn holds_poison<T: Lane>(isa: Isa, values: &[T]) -> bool {
    isa.run_wide(
        #[inline(always)]
        move || T::any_poison(values),
    )
}

#[cold]
#[inline(never)]
fn poison_bits<T: Lane>(values: Lanes<T>, mask: &Mask) -> Faulted {
    let rows =
        std::array::from_fn(|index| bits(values.chunk(index), T::is_poison) as u16 & mask[index]);
    (!is_empty(&rows)).then(|| rows.into())
}

pub fn equal(isa: Isa, values: Lanes<u32>, word: u32, chunks: usize, mask: &Mask) -> Mask {
    isa.run(
        #[inline(always)]
        move || {
            let (mut found, avx2) = ([0; CHUNKS], isa.avx2());
            for (index, found) in found.iter_mut().enumerate().take(chunks) {
                *found =
                    u32::holding(avx2, Compare::Eq, values.chunk(index), word) as u16 & mask[index];
            }
            found
        },
    )
}
