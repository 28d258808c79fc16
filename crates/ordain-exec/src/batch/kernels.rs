//! The loops that do the work. Each is a lane function with no branch, over whole chunks, compiled
//! once for each instruction set.

use std::hint::select_unpredictable;

use ordain_builtins::lanes::{Chunk, Isa, LANES, Lanes, POISON, taint};
use ordain_builtins::native::Avx2;
use ordain_builtins::{Arith, Compare, whole_remainder};

use super::{CHUNKS, Mask, is_empty};
use crate::specialise;

/// What a lane holds.
pub trait Lane: Copy + PartialOrd + Default {
    const POISON: Self;
    fn is_poison(self) -> bool;
    /// Bits that can be joined with `|` for many lanes, and then tell whether any was poison.
    fn poison_mark(self) -> u64;
    fn marks_poison(marks: u64) -> bool {
        marks >> 63 == 1
    }

    /// `a` where all bits of `mask` are set, and `b` where none is.
    fn blend(mask: u64, a: Self, b: Self) -> Self;

    /// A bit for each lane for which the comparison with `value` holds.
    fn holding<const N: usize>(
        avx2: Option<Avx2>,
        op: Compare,
        lanes: &[Self; N],
        value: Self,
    ) -> u32;
}

impl Lane for f64 {
    const POISON: Self = f64::NAN;
    #[inline(always)]
    fn is_poison(self) -> bool {
        !self.is_finite()
    }

    #[inline(always)]
    fn blend(mask: u64, a: Self, b: Self) -> Self {
        Self::from_bits(a.to_bits() & mask | b.to_bits() & !mask)
    }

    /// Only an exponent of all ones carries into the sign.
    #[inline(always)]
    fn poison_mark(self) -> u64 {
        self.abs().to_bits() + (1 << 52)
    }

    #[inline(always)]
    fn holding<const N: usize>(
        avx2: Option<Avx2>,
        op: Compare,
        lanes: &[f64; N],
        value: f64,
    ) -> u32 {
        match avx2 {
            Some(avx2) => avx2.numbers_where(op, lanes, value),
            None => bits(lanes, |lane| op.holds(&lane, &value)),
        }
    }
}

impl Lane for u32 {
    const POISON: Self = POISON;
    #[inline(always)]
    fn is_poison(self) -> bool {
        self == POISON
    }

    #[inline(always)]
    fn blend(mask: u64, a: Self, b: Self) -> Self {
        a & mask as u32 | b & !mask as u32
    }

    #[inline(always)]
    fn poison_mark(self) -> u64 {
        u64::from(self == POISON) << 63
    }

    #[inline(always)]
    fn holding<const N: usize>(
        avx2: Option<Avx2>,
        op: Compare,
        lanes: &[u32; N],
        value: u32,
    ) -> u32 {
        match (avx2, op) {
            (Some(avx2), Compare::Eq) => avx2.words_equal(lanes, value),
            (Some(avx2), Compare::Ne) => avx2.words_equal(lanes, value) ^ u32::MAX >> (32 - N),
            _ => bits(lanes, |lane| op.holds(&lane, &value)),
        }
    }
}

/// Fills `$out` with an expression of one lane of each operand.
macro_rules! each_lane {
    ($isa:expr, $out:ident = |$($operand:ident),+| $lane:expr) => {
        $isa.run(
            #[inline(always)]
            move || {
                for (index, out) in $out.iter_mut().enumerate() {
                    $(let $operand = *$operand.chunk(index);)+
                    for (at, out) in out.iter_mut().enumerate() {
                        $(let $operand = $operand[at];)+
                        *out = $lane;
                    }
                }
            },
        )
    };
}

/// Adding, subtracting and multiplying hand poison on by themselves; the others could lose it.
#[inline(always)]
pub fn arith_lane(op: Arith, a: f64, b: f64) -> f64 {
    match op {
        Arith::Add | Arith::Sub | Arith::Mul => op.apply(a, b),
        Arith::Div => a / (b + taint(b)),
        _ => op.apply(a, b) + (taint(a) + taint(b)),
    }
}

/// For operands whose poison, if they can have any, the operation hands on by itself.
pub fn arith(isa: Isa, op: Arith, [a, b]: [Lanes<f64>; 2], out: &mut [Chunk<f64>]) {
    specialise!(op in Arith::{Add, Sub, Mul, Div, Min, Max} as OP => each_lane!(isa, out = |a, b| OP.apply(a, b)), else ());
}

/// For any operands.
pub fn guarded(isa: Isa, op: Arith, [a, b]: [Lanes<f64>; 2], out: &mut [Chunk<f64>]) {
    if op != Arith::Rem {
        return specialise!(op in Arith::{Div, Pow, Min, Max} as OP => each_lane!(isa, out = |a, b| arith_lane(OP, a, b)), else ());
    }
    isa.run(
        #[inline(always)]
        move || {
            for (index, out) in out.iter_mut().enumerate() {
                let (a, b, mut rest) = (a.chunk(index), b.chunk(index), [0.0; LANES]);
                for (at, rest) in rest.iter_mut().enumerate() {
                    *rest = whole_remainder(a[at], b[at]);
                }
                *out =
                    if f64::marks_poison(rest.iter().fold(0, |any, rest| any | rest.poison_mark()))
                    {
                        any_remainders(a, b)
                    } else {
                        rest
                    };
            }
        },
    );
}

#[inline(never)]
fn any_remainders(a: &Chunk<f64>, b: &Chunk<f64>) -> Chunk<f64> {
    std::array::from_fn(|at| arith_lane(Arith::Rem, a[at], b[at]))
}

pub fn pair(
    isa: Isa,
    first: Arith,
    second: Arith,
    flipped: bool,
    [a, b, c]: [Lanes<f64>; 3],
    out: &mut [Chunk<f64>],
) {
    specialise!(first in Arith::{Add, Sub, Mul, Div, Min, Max} as FIRST => match flipped {
        true => specialise!(second in Arith::{Sub, Div} as SECOND => {
            each_lane!(isa, out = |a, b, c| SECOND.apply(c, FIRST.apply(a, b)))
        }, else ()),
        false => specialise!(second in Arith::{Add, Sub, Mul, Div, Min, Max} as SECOND => {
            each_lane!(isa, out = |a, b, c| SECOND.apply(FIRST.apply(a, b), c))
        }, else ()),
    }, else ());
}

pub fn triple(
    isa: Isa,
    [left, middle, right]: [Arith; 3],
    [a, b, c, d]: [Lanes<f64>; 4],
    out: &mut [Chunk<f64>],
) {
    specialise!(left in Arith::{Add, Sub, Mul} as LEFT => specialise!(middle in Arith::{Add, Sub, Mul} as MIDDLE => {
        specialise!(right in Arith::{Add, Sub, Mul} as RIGHT => {
            each_lane!(isa, out = |a, b, c, d| MIDDLE.apply(LEFT.apply(a, b), RIGHT.apply(c, d)))
        }, else ())
    }, else ()), else ());
}

pub fn compare<T: Lane>(isa: Isa, op: Compare, [a, b]: [Lanes<T>; 2], out: &mut [Chunk<u32>]) {
    specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => {
        each_lane!(isa, out = |a, b| if a.is_poison() | b.is_poison() { POISON } else { OP.holds(&a, &b).into() })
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

/// For compared numbers that are never poison.
pub fn select_if(isa: Isa, op: Compare, [x, y, a, b]: [Lanes<f64>; 4], out: &mut [Chunk<f64>]) {
    specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => {
        each_lane!(isa, out = |x, y, a, b| select_unpredictable(OP.holds(&x, &y), a, b))
    });
}

pub fn select_if_scaled(
    isa: Isa,
    op: Compare,
    [x, y, scale, a, b]: [Lanes<f64>; 5],
    out: &mut [Chunk<f64>],
) {
    specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => {
        each_lane!(isa, out = |x, y, scale, a, b| select_unpredictable(OP.holds(&x, &(y * scale)), a, b))
    });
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
    let slots = slots.distinct(CHUNKS);
    let ((fours, rest), whole) = (out.as_chunks_mut::<4>(), slots.as_chunks::<4>().0);
    fours.iter_mut().zip(whole).for_each(|(out, slots)| *out = slots.map(read));
    rest.iter_mut().zip(&slots[4 * fours.len()..]).for_each(|(out, &slot)| *out = read(slot));
}

/// Repeats each group's value up to that group's end. `out` has a chunk of room after the last.
pub fn spread<T: Lane>(isa: Isa, values: &[T], ends: &[u32], out: &mut [T]) {
    isa.run(
        #[inline(always)]
        move || {
            let mut start = 0;
            for (&value, end) in values.iter().zip(ends.iter().map(|&end| end as usize)) {
                while start < end {
                    out[start..][..2 * LANES].fill(value);
                    start += 2 * LANES;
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
    const STEP: usize = 12;
    specialise!(op in Arith::{Add, Sub, Mul} as OP => isa.run(#[inline(always)] move || {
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
            }
            start = end;
        }
    }), else ());
}

/// A bit for each value that passes the test.
#[inline(always)]
fn bits<T: Copy, const N: usize>(values: &[T; N], test: impl Fn(T) -> bool) -> u32 {
    let mut bits = 0;
    for (at, &value) in values.iter().enumerate() {
        bits |= u32::from(test(value)) << at;
    }
    bits
}

/// The rows of `mask` that are poison. They are rare, so it first looks whether there is any.
pub fn poisoned<T: Lane>(isa: Isa, values: Lanes<T>, chunks: usize, mask: &Mask) -> Option<Mask> {
    let lanes = values.distinct(chunks);
    let any = isa.run(
        #[inline(always)]
        move || lanes.iter().fold(0, |any, lane| any | lane.poison_mark()),
    );
    T::marks_poison(any).then(|| poison_bits(values, mask)).filter(|rows| !is_empty(rows))
}

#[cold]
#[inline(never)]
fn poison_bits<T: Lane>(values: Lanes<T>, mask: &Mask) -> Mask {
    std::array::from_fn(|index| bits(values.chunk(index), T::is_poison) as u16 & mask[index])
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
