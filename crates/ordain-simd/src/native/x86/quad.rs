//! Strips of 32 lanes, with AVX2.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{compare, feature_set, methods, operators};
use crate::native::View;
use crate::strip::WIDE;
use crate::strip::{Strip, Width};
use crate::threaded::{Action, Handler, HandlerArgs, InstrSet, handler, handler_type};
use ordain_builtins::lanes::{Chunk, Kernels, Lanes};
use ordain_builtins::{Compare, Vector};

feature_set!(
    /// Proof that this processor has AVX2, and the bit-manipulation instructions of that
    /// generation.
    Avx2("avx2", "bmi1", "bmi2", "lzcnt", "popcnt"): QuadHandler of WIDE lanes in Quad
);

/// A vector of four `f64`s. Only an [`Avx2`] can create one, so it also proves AVX2 support.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Quad(__m256d);

operators!(Quad:
    Add::add => _mm256_add_pd,
    Sub::sub => _mm256_sub_pd,
    Mul::mul => _mm256_mul_pd,
    Div::div => _mm256_div_pd,
);

impl Vector for Quad {
    methods!(
        pick(holding, a, b) => _mm256_blendv_pd(b, a, holding),
        abs(a) => _mm256_andnot_pd(_mm256_set1_pd(-0.0), a),
        floor(a) => _mm256_floor_pd(a),
        ceil(a) => _mm256_ceil_pd(a),
        trunc(a) => _mm256_round_pd::<{ _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC }>(a),
        sqrt(a) => _mm256_sqrt_pd(a),
        copysign(a, sign) => _mm256_or_pd(Self(a).abs().0, _mm256_and_pd(_mm256_set1_pd(-0.0), sign)),
        least(a, b) => _mm256_min_pd(a, b),
        greatest(a, b) => _mm256_max_pd(a, b),
    );

    #[inline(always)]
    fn splat(self, number: f64) -> Self {
        Avx2(()).splat(number)
    }

    #[inline(always)]
    fn holds(self, op: Compare, Self(other): Self) -> Self {
        // SAFETY: a `Quad` exists only if the processor has AVX2.
        Self(unsafe { compare!(_mm256_cmp_pd(op, self.0, other)) })
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        // SAFETY: a `Quad` exists only if the processor has AVX2.
        unsafe { _mm256_movemask_pd(self.0) as u32 }
    }
}

impl Width<WIDE> for Avx2 {
    type Vector = Quad;

    #[inline(always)]
    fn splat(self, number: f64) -> Quad {
        // SAFETY: `self` exists only if the processor has AVX2.
        Quad(unsafe { _mm256_set1_pd(number) })
    }

    #[inline(always)]
    fn strip(self, numbers: [f64; WIDE]) -> Strip<Quad> {
        // SAFETY: both types have the same size, and every bit pattern is valid for both.
        unsafe { transmute(numbers) }
    }

    #[inline(always)]
    fn numbers(self, strip: Strip<Quad>) -> [f64; WIDE] {
        // SAFETY: both types have the same size, and every bit pattern is valid for both.
        unsafe { transmute(strip) }
    }

    #[inline(always)]
    fn mask(self, holding: Strip<Quad>) -> u64 {
        // SAFETY: `self` proves AVX2 support, and every bit pattern is a valid vector.
        unsafe {
            let [a, b, c, d, e, f, g, h] = transmute::<Strip<Quad>, Strip<__m256i>>(holding);
            let bytes = _mm256_packs_epi16(
                _mm256_packs_epi32(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d)),
                _mm256_packs_epi32(_mm256_packs_epi32(e, f), _mm256_packs_epi32(g, h)),
            );
            // Packing leaves the first two lanes of every vector in the lower 128 bits, so the
            // bytes must be shuffled back into lane order.
            let pairs = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
            let halves = _mm256_permute4x64_epi64::<0b11_01_10_00>(bytes);
            let in_order = _mm256_shuffle_epi8(halves, _mm256_set_m128i(pairs, pairs));
            (_mm256_movemask_epi8(in_order) as u32).into()
        }
    }

    #[inline(always)]
    fn words_equal(self, a: [u32; WIDE], b: [u32; WIDE]) -> u64 {
        // SAFETY: `self` proves AVX2 support, and every bit pattern is a valid vector.
        unsafe {
            let [mut equal, b] = transmute::<[[u32; WIDE]; 2], [[__m256i; 4]; 2]>([a, b]);
            for at in 0..4 {
                equal[at] = _mm256_cmpeq_epi32(equal[at], b[at]);
            }
            let [a, b, c, d] = equal;
            let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            let in_order =
                _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
            (_mm256_movemask_epi8(in_order) as u32).into()
        }
    }

    #[inline(always)]
    fn holding(self, mask: u64, vector: usize) -> Quad {
        // `pick` reads only the sign bit of each lane, so shift the lane's mask bit into that
        // position.
        let first = 63 - 4 * vector as i64;
        // SAFETY: `self` exists only if the processor has AVX2.
        Quad(unsafe {
            let shifts = _mm256_setr_epi64x(first, first - 1, first - 2, first - 3);
            _mm256_castsi256_pd(_mm256_sllv_epi64(_mm256_set1_epi32(mask as i32), shifts))
        })
    }

    #[inline(always)]
    fn dispatch<R: InstrSet>(self, to: &Handler<R>, x: Strip<Quad>, args: HandlerArgs<R>) -> usize {
        // SAFETY: `self` exists only if the processor has AVX2.
        unsafe { to.quad.call(x, args) }
    }
}

impl Avx2 {
    #[inline]
    pub(crate) fn map(self, kernels: &Kernels, args: &[Lanes<f64>], out: &mut [Chunk<f64>]) {
        // SAFETY: `self` proves the features that the kernel needs.
        unsafe { kernels.avx2()(args, out) }
    }
}
