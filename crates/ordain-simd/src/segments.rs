//! Segmented reductions: one result for each *segment* of neighbouring values.
//!
//! The first segment begins at `start`, and each later one begins where the previous one ends. A
//! typical segment holds the few children of one entity, so the kernels avoid branching on its
//! length. They are faster if the slice of values extends a little past the last segment.

use std::ops::Range;

use ordain_builtins::lanes::{LANES, end_chunk};
use ordain_builtins::{Arith, Sum};

use crate::Isa;
use crate::strip::bits;

/// Writes the sum of each segment to `totals`, adding in the order that the language specifies.
pub fn sums(isa: Isa, terms: &[f64], start: usize, ends: &[u32], totals: &mut [f64]) {
    if let Some(avx2) = isa.avx2() {
        return avx2.sums(terms, start, ends, totals);
    }
    for (total, segment) in totals.iter_mut().zip(ranges(start, ends)) {
        *total = Sum::of(&terms[segment], None);
    }
}

/// Writes each segment's weighted sum of terms to `totals`, and its sum of weights to
/// `total_weights`.
pub fn weighted_sums(
    isa: Isa,
    [terms, weights]: [&[f64]; 2],
    start: usize,
    ends: &[u32],
    [totals, total_weights]: [&mut [f64]; 2],
) {
    if let Some(avx2) = isa.avx2() {
        return avx2.weighted_sums([terms, weights], start, ends, [totals, total_weights]);
    }
    for (total, segment) in totals.iter_mut().zip(ranges(start, ends)) {
        *total = Sum::of(&terms[segment.clone()], Some(&weights[segment]));
    }
    sums(isa, weights, start, ends, total_weights);
}

/// Computes each term as `op` (add, subtract or multiply) of the row's value in `own` and its
/// segment's value in `of_segments`, and writes each segment's sum to `totals`. Elements of `terms`
/// past the last segment may be overwritten.
pub fn combined_sums(
    isa: Isa,
    op: Arith,
    [own, of_segments]: [&[f64]; 2],
    ends: &[u32],
    [terms, totals]: [&mut [f64]; 2],
) {
    if let Some(avx2) = isa.avx2() {
        return avx2.combined_sums(op, [own, of_segments], ends, [terms, totals]);
    }
    for ((total, &value), segment) in totals.iter_mut().zip(of_segments).zip(ranges(0, ends)) {
        *total = combined_sum(op, &own[segment.clone()], value, &mut terms[segment]);
    }
}

#[inline(never)]
pub(crate) fn combined_sum(op: Arith, own: &[f64], value: f64, terms: &mut [f64]) -> f64 {
    terms.iter_mut().zip(own).for_each(|(term, &own)| *term = op.apply(own, value));
    Sum::of(terms, None)
}

/// Writes the index of each segment's first maximum to `places`, or of its first minimum if `sign`
/// is -1 instead of 1. For a segment that is empty or holds NaN, the index is unspecified, but at
/// most the segment's end.
pub fn argmax(isa: Isa, terms: &[f64], sign: f64, ends: &[u32], places: &mut [u32]) {
    if let Some(avx2) = isa.avx2() {
        return avx2.argmax(terms, sign, ends, places);
    }
    for (place, segment) in places.iter_mut().zip(ranges(0, ends)) {
        *place = (segment.start + argmax_of(&terms[segment], sign)) as u32;
    }
}

/// Computes [`argmax`] for one segment of any length, by finding the maximum and then its index.
#[inline(always)]
pub(crate) fn argmax_of(terms: &[f64], sign: f64) -> usize {
    let greater = |a: f64, b: f64| Arith::Max.apply(a, b);
    let (chunks, rest) = terms.as_chunks::<LANES>();
    let mut greatest = rest.iter().fold(f64::NEG_INFINITY, |best, term| greater(term * sign, best));
    if !chunks.is_empty() {
        let mut lanes = [greatest; LANES];
        for chunk in chunks {
            for at in 0..LANES {
                lanes[at] = greater(chunk[at] * sign, lanes[at]);
            }
            end_chunk();
        }
        greatest = lanes.into_iter().fold(greatest, greater);
    }
    let wanted = greatest * sign;
    for (index, chunk) in chunks.iter().enumerate() {
        let found = bits::<LANES>(|at| chunk[at] == wanted);
        if found != 0 {
            return index * LANES + found.trailing_zeros() as usize;
        }
    }
    rest.iter().position(|&term| term == wanted).map_or(0, |at| chunks.len() * LANES + at)
}

/// Returns the index range of each segment, given the start of the first and the end of each.
#[inline(always)]
pub fn ranges(mut start: usize, ends: &[u32]) -> impl Iterator<Item = Range<usize>> {
    ends.iter().map(move |&end| std::mem::replace(&mut start, end as usize)..end as usize)
}

#[cfg(test)]
mod tests {
    use ordain_builtins::random;

    use super::*;

    const ENDS: [u32; 14] = [4, 4, 12, 15, 16, 24, 36, 39, 68, 101, 1125, 2990, 2997, 3000];

    fn terms() -> Vec<f64> {
        (0..3000).map(|at| random::unit(random::mix(1.0, f64::from(at))) - 0.4).collect()
    }

    #[test]
    fn sums_follow_the_stated_order() {
        let (terms, weights) = (terms(), vec![1.0; 3000]);
        let stated = |start| ranges(start, &ENDS).map(|at| Sum::of(&terms[at], None));
        for isa in [Isa::Avx2, Isa::Portable] {
            let (mut totals, mut counts, mut made) = ([0.0; 14], [0.0; 14], vec![0.0; 3000]);
            sums(isa, &terms, 1, &ENDS, &mut totals);
            assert_eq!(totals[..], stated(1).collect::<Vec<_>>());
            weighted_sums(isa, [&terms, &weights], 2, &ENDS, [&mut totals, &mut counts]);
            assert_eq!(totals[..], stated(2).collect::<Vec<_>>());
            assert_eq!(counts[..3], [2.0, 0.0, 8.0]);
            combined_sums(isa, Arith::Mul, [&terms, &weights], &ENDS, [&mut made, &mut totals]);
            assert_eq!(totals[..], stated(0).collect::<Vec<_>>());
            assert_eq!(made, terms);
        }
    }

    #[test]
    fn short_sums_have_the_stated_bits() {
        let mut terms = terms();
        terms[..40].fill(-0.0);
        let lens = (0..700).map(|at| if at % 97 == 96 { 20 } else { at * at % 11 % 9 });
        let ends: Vec<u32> = lens
            .scan(0, |end, len| {
                *end += len;
                Some(*end)
            })
            .collect();
        terms.truncate(ends[699] as usize);
        let mut totals = vec![0.0; 700];
        sums(Isa::Avx2, &terms, 0, &ends, &mut totals);
        for (total, segment) in totals.into_iter().zip(ranges(0, &ends)) {
            assert_eq!(total.to_bits(), Sum::of(&terms[segment], None).to_bits());
        }
    }

    #[test]
    fn the_first_of_the_greatest_wins() {
        let terms: Vec<_> = terms().iter().map(|term| (term * 6.0).floor()).collect();
        for (isa, sign) in [(Isa::Avx2, 1.0), (Isa::Avx2, -1.0), (Isa::Portable, -1.0)] {
            let mut places = [0; 14];
            argmax(isa, &terms, sign, &ENDS, &mut places);
            for (segment, place) in ranges(0, &ENDS).zip(places).filter(|(at, _)| !at.is_empty()) {
                let wanted = segment.min_by_key(|&at| (-sign * terms[at]) as i64);
                assert_eq!(Some(place as usize), wanted);
            }
        }
    }
}
