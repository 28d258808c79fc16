//! Segmented reductions with AVX2, written by hand because compilers do not vectorise them.

use std::arch::x86_64::*;
use std::ops::Range;

use ordain_builtins::{Arith, BLOCK, Sum};

use super::Avx2;
use crate::segments::{argmax_of, combined_sum};
use crate::strip::each;

/// The number of terms that are read from a segment at a time. The last stride is read in full, and
/// the terms past the segment's end are masked out.
const STRIDE: usize = 4 * QUADS;
const QUADS: usize = 3;

#[repr(align(32))]
struct Stride([f64; STRIDE]);

/// `KEEP[n]` is a bit mask that keeps the first `n` terms of a stride and zeroes the rest.
static KEEP: [Stride; STRIDE + 1] = {
    let (mut keep, mut at) = ([const { Stride([0.0; STRIDE]) }; STRIDE + 1], 0);
    while at < STRIDE * (STRIDE + 1) {
        if at % STRIDE < at / STRIDE {
            keep[at / STRIDE].0[at % STRIDE] = f64::from_bits(u64::MAX);
        }
        at += 1;
    }
    keep
};

impl Avx2 {
    /// The AVX2 form of [`crate::segments::sums`].
    pub(crate) fn sums(self, terms: &[f64], mut start: usize, ends: &[u32], totals: &mut [f64]) {
        let are_short = ends.last().is_some_and(|&end| end as usize <= start + 6 * ends.len());
        let together = if are_short { ends.len() / 4 * 4 } else { 0 };
        let ((fours, rest), (of_fours, of_rest)) =
            (ends.split_at(together), totals.split_at_mut(together));
        let (fours, of_fours) = (fours.as_chunks::<4>().0, of_fours.as_chunks_mut::<4>().0);
        // SAFETY: `self` exists only if the processor has AVX2.
        self.run(
            #[inline(always)]
            move || unsafe {
                for (totals, ends) in of_fours.iter_mut().zip(fours) {
                    if !four_short_sums(terms, start, ends, totals) {
                        each_sum(terms, start, ends, totals);
                    }
                    start = ends[3] as usize;
                }
                each_sum(terms, start, rest, of_rest);
            },
        );
    }

    /// The AVX2 form of [`crate::segments::weighted_sums`].
    pub(crate) fn weighted_sums(
        self,
        [terms, weights]: [&[f64]; 2],
        mut start: usize,
        ends: &[u32],
        [totals, total_weights]: [&mut [f64]; 2],
    ) {
        let readable = terms.len().min(weights.len());
        let results = totals.iter_mut().zip(total_weights);
        // SAFETY: `self` proves AVX2, and `sum_segment` reads no further than `readable`.
        self.run(
            #[inline(always)]
            move || unsafe {
                for ((total, weight), end) in results.zip(ends.iter().map(|&end| end as usize)) {
                    let sums = sum_segment(
                        start..end,
                        readable,
                        #[inline(always)]
                        |at| {
                            let weights = quad(weights, at);
                            [_mm256_mul_pd(quad(terms, at), weights), weights]
                        },
                    );
                    [*total, *weight] = sums.unwrap_or_else(|| {
                        let weights = &weights[start..end];
                        [Sum::of(&terms[start..end], Some(weights)), Sum::of(weights, None)]
                    });
                    start = end;
                }
            },
        );
    }

    /// The AVX2 form of [`crate::segments::argmax`].
    pub(crate) fn argmax(self, terms: &[f64], sign: f64, ends: &[u32], places: &mut [u32]) {
        // SAFETY: `self` proves AVX2 support, and eight terms are loaded only if all are within
        // `terms`.
        self.run(
            #[inline(always)]
            move || unsafe {
                let (signs, lowest) = (_mm256_set1_pd(sign), _mm256_set1_pd(f64::NEG_INFINITY));
                let mut start = 0;
                for (place, end) in places.iter_mut().zip(ends.iter().map(|&end| end as usize)) {
                    let len = end.wrapping_sub(start);
                    let found = if len <= 8 && start + 8 <= terms.len() {
                        let (a, b) = (quad(terms, start), quad(terms, start + 4));
                        let (a, b) = (_mm256_mul_pd(a, signs), _mm256_mul_pd(b, signs));
                        let a = _mm256_blendv_pd(lowest, a, quad(&KEEP[len].0, 0));
                        let b = _mm256_blendv_pd(lowest, b, quad(&KEEP[len].0, 4));
                        let four = _mm256_max_pd(a, b);
                        let two = _mm256_max_pd(four, _mm256_permute2f128_pd::<1>(four, four));
                        let one = _mm256_max_pd(two, _mm256_permute_pd::<0b0101>(two));
                        let low = _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_EQ_OQ>(a, one));
                        let high = _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_EQ_OQ>(b, one));
                        (low | high << 4 | 1 << len).trailing_zeros() as usize
                    } else {
                        argmax_of(&terms[start..end], sign)
                    };
                    *place = (start + found) as u32;
                    start = end;
                }
            },
        );
    }

    /// The AVX2 form of [`crate::segments::combined_sums`].
    pub(crate) fn combined_sums(
        self,
        op: Arith,
        from: [&[f64]; 2],
        ends: &[u32],
        to: [&mut [f64]; 2],
    ) {
        // SAFETY: `self` exists only if the processor has AVX2.
        self.run(
            #[inline(always)]
            move || unsafe {
                match op {
                    Arith::Add => combine(
                        op,
                        from,
                        ends,
                        to,
                        #[inline(always)]
                        |a, b| _mm256_add_pd(a, b),
                    ),
                    Arith::Sub => combine(
                        op,
                        from,
                        ends,
                        to,
                        #[inline(always)]
                        |a, b| _mm256_sub_pd(a, b),
                    ),
                    _ => combine(
                        op,
                        from,
                        ends,
                        to,
                        #[inline(always)]
                        |a, b| _mm256_mul_pd(a, b),
                    ),
                }
            },
        );
    }
}

/// # Safety
/// The processor must support AVX2.
#[inline(always)]
unsafe fn each_sum(terms: &[f64], mut start: usize, ends: &[u32], totals: &mut [f64]) {
    for (total, end) in totals.iter_mut().zip(ends.iter().map(|&end| end as usize)) {
        // SAFETY: `sum_segment` reads no further than `terms.len()`.
        let sum = unsafe {
            sum_segment(
                start..end,
                terms.len(),
                #[inline(always)]
                |at| [quad(terms, at)],
            )
        };
        [*total] = sum.unwrap_or_else(|| [Sum::of(&terms[start..end], None)]);
        start = end;
    }
}

/// Sums four segments at once. Returns `false` and writes nothing if a segment has more than eight
/// terms, or ends within eight terms of the end of `terms`.
///
/// # Safety
/// The processor must support AVX2.
#[inline(always)]
unsafe fn four_short_sums(
    terms: &[f64],
    start: usize,
    ends: &[u32; 4],
    totals: &mut [f64; 4],
) -> bool {
    let starts = [start, ends[0] as usize, ends[1] as usize, ends[2] as usize];
    let lens: [usize; 4] = each(|at| (ends[at] as usize).wrapping_sub(starts[at]));
    if lens.iter().any(|&len| len > 8) || start > terms.len() || ends[3] as usize + 8 > terms.len()
    {
        return false;
    }
    // SAFETY: the caller guarantees AVX2. No start is past the last segment's end, and `terms` has
    // at least eight more elements from that end.
    unsafe {
        let mut lanes = [_mm256_setzero_pd(); 4];
        for at in 0..4 {
            let keep = &KEEP[lens[at]].0;
            let low = _mm256_and_pd(quad(terms, starts[at]), quad(keep, 0));
            lanes[at] =
                _mm256_add_pd(low, _mm256_and_pd(quad(terms, starts[at] + 4), quad(keep, 4)));
        }
        let (ab, cd) = (_mm256_hadd_pd(lanes[0], lanes[1]), _mm256_hadd_pd(lanes[2], lanes[3]));
        let sums = _mm256_add_pd(
            _mm256_blend_pd::<0b1100>(ab, cd),
            _mm256_permute2f128_pd::<0x21>(ab, cd),
        );
        // Adding 0 turns -0 into 0, to match the scalar sum, which starts from 0.
        _mm256_storeu_pd(totals.as_mut_ptr(), _mm256_add_pd(sums, _mm256_setzero_pd()));
    }
    true
}

/// # Safety
/// The processor must support AVX2.
#[inline(always)]
unsafe fn combine(
    op: Arith,
    [own, of_segments]: [&[f64]; 2],
    ends: &[u32],
    [terms, totals]: [&mut [f64]; 2],
    apply: impl Fn(__m256d, __m256d) -> __m256d,
) {
    let (mut start, readable) = (0, own.len().min(terms.len()));
    let ends = ends.iter().map(|&end| end as usize);
    for ((total, &value), end) in totals.iter_mut().zip(of_segments).zip(ends) {
        // SAFETY: `sum_segment` stays below `readable`, which is within both `own` and `terms`.
        let sum = unsafe {
            sum_segment(
                start..end,
                readable,
                #[inline(always)]
                |at| {
                    let combined = apply(quad(own, at), _mm256_set1_pd(value));
                    _mm256_storeu_pd(terms.as_mut_ptr().add(at), combined);
                    [combined]
                },
            )
        };
        [*total] = sum
            .unwrap_or_else(|| [combined_sum(op, &own[start..end], value, &mut terms[start..end])]);
        start = end;
    }
}

/// # Safety
/// The processor must support AVX2, and `at + 4` must be at most `values.len()`.
#[inline(always)]
unsafe fn quad(values: &[f64], at: usize) -> __m256d {
    // SAFETY: the caller guarantees AVX2, and that the four values are in bounds.
    unsafe { _mm256_loadu_pd(values.as_ptr().add(at)) }
}

/// Computes `N` sums (one or two) over a segment. `terms(at)` returns four terms of each sum from
/// index `at`, and is called only where `at + 4 <= readable`. Returns `None` if the segment is
/// longer than `BLOCK` or ends too near `readable`.
///
/// # Safety
/// The processor must support AVX2.
#[inline(always)]
unsafe fn sum_segment<const N: usize>(
    Range { mut start, end }: Range<usize>,
    readable: usize,
    mut terms: impl FnMut(usize) -> [__m256d; N],
) -> Option<[f64; N]> {
    let mut left = end.wrapping_sub(start);
    if left > BLOCK || end >= readable.saturating_sub(STRIDE) {
        return None;
    }
    // SAFETY: the caller guarantees AVX2. Every index read is below `end + STRIDE`, which the check
    // above keeps below `readable`.
    unsafe {
        let mut lanes = [_mm256_setzero_pd(); N];
        while left > STRIDE {
            for at in 0..QUADS {
                for (lanes, terms) in lanes.iter_mut().zip(terms(start + 4 * at)) {
                    *lanes = _mm256_add_pd(*lanes, terms);
                }
            }
            (start, left) = (start + STRIDE, left - STRIDE);
        }
        for at in 0..QUADS {
            let keep = quad(&KEEP[left].0, 4 * at);
            for (lanes, terms) in lanes.iter_mut().zip(terms(start + 4 * at)) {
                *lanes = _mm256_add_pd(*lanes, _mm256_and_pd(terms, keep));
            }
        }
        // Add up the lanes of each sum. Reducing two sums together costs no more than reducing one.
        let (a, b) = (lanes[0], lanes[N - 1]);
        let pairs = match N {
            1 => _mm256_add_pd(a, _mm256_permute_pd::<0b0101>(a)),
            _ => _mm256_add_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b)),
        };
        let both = _mm_add_pd(_mm256_castpd256_pd128(pairs), _mm256_extractf128_pd::<1>(pairs));
        let totals = [_mm_cvtsd_f64(both), _mm_cvtsd_f64(_mm_unpackhi_pd(both, both))];
        Some(std::array::from_fn(|at| totals[at]))
    }
}
