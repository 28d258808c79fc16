//! The only `unsafe` in the engine: two things that safe code cannot ask of the processor, each worth
//! a factor of about two in the benchmark.
#![allow(unsafe_code)]

/// Hints that these values will soon be read. Kernels read memory in short bursts, which the
/// processor does not see coming, so over tables larger than its caches they would mostly wait.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    const LINE_BYTES: usize = 64;
    for value in values.iter().step_by(LINE_BYTES / size_of::<T>()) {
        // SAFETY: the instruction needs SSE, which every x86-64 processor has. It changes nothing.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = value;
    }
}

/// Children lie in the order of their parents' ids, but parents are visited in an order of their
/// own, so the ranges of this many parents ahead are fetched early.
pub const RANGES_AHEAD: usize = 6;

/// Hints that a range of a column will soon be read. Once it is begun, the processor follows a long one.
#[inline(always)]
pub fn prefetch_range<T>(column: &[T], start: usize, length: usize) {
    const MOST_BYTES: usize = 1024;
    const FEWEST_BYTES: usize = 256;
    let rest = column.get(start..).unwrap_or_default();
    match rest.get(..FEWEST_BYTES / size_of::<T>()) {
        // Most ranges are short, and a fixed length needs no loop.
        Some(short) if length <= short.len() => prefetch(short),
        _ => prefetch(&rest[..rest.len().min(length).min(MOST_BYTES / size_of::<T>())]),
    }
}

/// [`Sum::of_runs`](crate::Sum::of_runs) with AVX, and false if this processor has none. Compilers do
/// not find these vectors by themselves.
pub(crate) fn sum_runs(
    terms: &[f64],
    weights: Option<&[f64]>,
    start: usize,
    ends: &[u32],
    totals: &mut [f64],
) -> bool {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // SAFETY: the processor has AVX, which is all that these functions ask.
        unsafe {
            match weights {
                Some(weights) => avx::sum_runs::<true>(terms, weights, start, ends, totals),
                None => avx::sum_runs::<false>(terms, terms, start, ends, totals),
            }
        }
        return true;
    }
    let _ = (terms, weights, start, ends, totals);
    false
}

#[cfg(target_arch = "x86_64")]
mod avx {
    use std::arch::x86_64::*;

    use crate::sum::{BLOCK, Sum};

    /// The terms read at a time. Most runs are no longer, and so take no branch that depends on their length.
    const STRIDE: usize = 32;

    /// The stride of it that starts at `STRIDE - n` keeps the first `n` terms and zeroes the rest.
    static KEEP: [[f64; STRIDE]; 2] = [[f64::from_bits(u64::MAX); STRIDE], [0.0; STRIDE]];

    #[inline]
    #[target_feature(enable = "avx")]
    fn quad(stride: &[f64; STRIDE], at: usize) -> __m256d {
        _mm256_setr_pd(stride[4 * at], stride[4 * at + 1], stride[4 * at + 2], stride[4 * at + 3])
    }

    #[target_feature(enable = "avx")]
    pub fn sum_runs<const WEIGHTED: bool>(
        terms: &[f64],
        weights: &[f64],
        mut start: usize,
        ends: &[u32],
        totals: &mut [f64],
    ) {
        let readable = terms.len().min(weights.len());
        for (total, end) in totals.iter_mut().zip(ends.iter().map(|&end| end as usize)) {
            if end - start > BLOCK || end + STRIDE > readable {
                *total = Sum::of(&terms[start..end], WEIGHTED.then(|| &weights[start..end]));
                start = end;
                continue;
            }
            let mut lanes = _mm256_setzero_pd();
            while let (Some(terms), Some(weights)) =
                (terms[start..].first_chunk(), weights[start..].first_chunk())
            {
                let term = |at| {
                    if WEIGHTED {
                        _mm256_mul_pd(quad(terms, at), quad(weights, at))
                    } else {
                        quad(terms, at)
                    }
                };
                if let Some(keep) = STRIDE
                    .checked_sub(end - start)
                    .and_then(|surplus| KEEP.as_flattened()[surplus..].first_chunk())
                {
                    for at in 0..STRIDE / 4 {
                        lanes = _mm256_add_pd(lanes, _mm256_and_pd(term(at), quad(keep, at)));
                    }
                    break;
                }
                for at in 0..STRIDE / 4 {
                    lanes = _mm256_add_pd(lanes, term(at));
                }
                start += STRIDE;
            }
            let pairs =
                _mm_hadd_pd(_mm256_castpd256_pd128(lanes), _mm256_extractf128_pd::<1>(lanes));
            (*total, start) =
                (_mm_cvtsd_f64(pairs) + _mm_cvtsd_f64(_mm_unpackhi_pd(pairs, pairs)), end);
        }
    }
}
