//! Kernels that move numbers between the lanes of a register, with AVX2.

use std::arch::x86_64::*;

use super::Avx2;
use crate::permute::SMALL_TABLE;

/// For each 4-bit mask, the permutation that moves the selected `f64` lanes to the front. Each lane
/// takes two entries, because the instruction permutes 32-bit halves.
static FRONT: [[u32; 8]; 16] = {
    let (mut front, mut at) = ([[0; 8]; 16], 0_usize);
    while at < 4 * 16 {
        let (set, lane) = (at / 4, at % 4);
        if set >> lane & 1 == 1 {
            let place = (set & ((1 << lane) - 1)).count_ones() as usize;
            (front[set][2 * place], front[set][2 * place + 1]) =
                (2 * lane as u32, 2 * lane as u32 + 1);
        }
        at += 1;
    }
    front
};

impl Avx2 {
    /// Runs [`crate::permute::compress`] on the 64 values that one word of the bitmap covers.
    #[inline(always)]
    pub(crate) fn compress(self, mut bits: u64, values: &[f64; 64], out: &mut [f64; 64]) {
        let mut count = 0;
        for quad in values.as_chunks::<4>().0 {
            let set = bits as usize % 16;
            // SAFETY: `self` proves AVX2 support. `count` is at most the index of `quad` in
            // `values`, so the store of four values stays within `out`.
            unsafe {
                let order = _mm256_loadu_si256(FRONT[set].as_ptr().cast());
                let kept =
                    _mm256_permutevar8x32_epi32(_mm256_loadu_si256(quad.as_ptr().cast()), order);
                _mm256_storeu_si256(out.as_mut_ptr().add(count).cast(), kept);
            }
            (count, bits) = (count + set.count_ones() as usize, bits >> 4);
        }
    }

    /// The AVX2 form of [`crate::permute::look_up`]. It looks up the low and high 32 bits of the
    /// entries separately, for eight indices at a time.
    pub(crate) fn look_up(
        self,
        table: &[u64; SMALL_TABLE],
        places: &[[u32; 8]],
        out: &mut [[f64; 8]],
    ) {
        let halves = [table.map(|entry| entry as u32), table.map(|entry| (entry >> 32) as u32)];
        // SAFETY: `self` proves AVX2 support, and each load or store covers an array or half of
        // one.
        self.run(
            #[inline(always)]
            move || unsafe {
                let last = _mm256_set1_epi32(SMALL_TABLE as i32 - 1);
                for (places, out) in places.iter().zip(out) {
                    let places = _mm256_min_epu32(_mm256_loadu_si256(places.as_ptr().cast()), last);
                    // The unpacks below work within 128-bit halves, so reorder the indices to
                    // compensate.
                    let places = _mm256_permute4x64_epi64::<0b11_01_10_00>(places);
                    let (low, high) = (among_16(&halves[0], places), among_16(&halves[1], places));
                    _mm256_storeu_ps(out.as_mut_ptr().cast(), _mm256_unpacklo_ps(low, high));
                    _mm256_storeu_ps(out[4..].as_mut_ptr().cast(), _mm256_unpackhi_ps(low, high));
                }
            },
        );
    }
}

/// # Safety
/// The processor must support AVX2.
#[inline(always)]
unsafe fn among_16(words: &[u32; SMALL_TABLE], places: __m256i) -> __m256 {
    // SAFETY: the caller guarantees AVX2, and both loads lie within `words`.
    unsafe {
        let first = _mm256_permutevar8x32_ps(_mm256_loadu_ps(words.as_ptr().cast()), places);
        let second = _mm256_permutevar8x32_ps(_mm256_loadu_ps(words[8..].as_ptr().cast()), places);
        _mm256_blendv_ps(first, second, _mm256_castsi256_ps(_mm256_slli_epi32::<28>(places)))
    }
}
