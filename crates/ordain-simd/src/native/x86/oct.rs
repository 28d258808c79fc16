//! Strips of 64 lanes, with AVX-512. The compiler keeps the result of a comparison in a mask
//! register for as long as it stays within a handler.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{compare, feature_set, methods, operators};
use crate::native::View;
use crate::strip::WIDEST;
use crate::strip::{Strip, Width, each_vector};
use crate::threaded::{Action, Handler, HandlerArgs, InstrSet, handler, handler_type};
use ordain_builtins::lanes::{Chunk, Kernels, Lanes};
use ordain_builtins::{Compare, Vector};

feature_set!(
    /// Proof that this processor has AVX-512. Requiring VBMI2 excludes the early processors that
    /// AVX-512 slows down.
    Avx512("avx512f", "avx512vl", "avx512dq", "avx512bw", "avx512vbmi2", "bmi1", "bmi2", "lzcnt", "popcnt"):
        OctHandler of WIDEST lanes in Oct
);

/// A vector of eight `f64`s. Only an [`Avx512`] can create one, so it also proves AVX-512 support.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Oct(__m512d);

operators!(Oct:
    Add::add => _mm512_add_pd,
    Sub::sub => _mm512_sub_pd,
    Mul::mul => _mm512_mul_pd,
    Div::div => _mm512_div_pd,
);

impl Vector for Oct {
    methods!(
        pick(holding, a, b) => _mm512_mask_blend_pd(Self(holding).bits() as u8, b, a),
        abs(a) => _mm512_abs_pd(a),
        floor(a) => _mm512_roundscale_pd::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(a),
        ceil(a) => _mm512_roundscale_pd::<{ _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC }>(a),
        trunc(a) => _mm512_roundscale_pd::<{ _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC }>(a),
        sqrt(a) => _mm512_sqrt_pd(a),
        copysign(a, sign) => _mm512_or_pd(_mm512_abs_pd(a), _mm512_and_pd(_mm512_set1_pd(-0.0), sign)),
        least(a, b) => _mm512_min_pd(a, b),
        greatest(a, b) => _mm512_max_pd(a, b),
    );

    #[inline(always)]
    fn splat(self, number: f64) -> Self {
        Avx512(()).splat(number)
    }

    #[inline(always)]
    fn holds(self, op: Compare, Self(other): Self) -> Self {
        // SAFETY: an `Oct` exists only if the processor has AVX-512.
        Avx512(()).holding(unsafe { compare!(_mm512_cmp_pd_mask(op, self.0, other)) }.into(), 0)
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        // SAFETY: an `Oct` exists only if the processor has AVX-512.
        unsafe { _mm512_movepi64_mask(_mm512_castpd_si512(self.0)) }.into()
    }
}

impl Width<WIDEST> for Avx512 {
    type Vector = Oct;

    #[inline(always)]
    fn splat(self, number: f64) -> Oct {
        // SAFETY: `self` exists only if the processor has AVX-512.
        Oct(unsafe { _mm512_set1_pd(number) })
    }

    #[inline(always)]
    fn strip(self, numbers: [f64; WIDEST]) -> Strip<Oct> {
        // SAFETY: both types have the same size, and every bit pattern is valid for both.
        unsafe { transmute(numbers) }
    }

    #[inline(always)]
    fn numbers(self, strip: Strip<Oct>) -> [f64; WIDEST] {
        // SAFETY: both types have the same size, and every bit pattern is valid for both.
        unsafe { transmute(strip) }
    }

    #[inline(always)]
    fn mask(self, holding: Strip<Oct>) -> u64 {
        let [a, b, c, d, e, f, g, h] = each_vector(
            #[inline(always)]
            |at| holding[at].bits() as u16,
        );
        // SAFETY: `self` exists only if the processor has AVX-512.
        unsafe {
            let (first, second) = (_mm512_kunpackb(b, a), _mm512_kunpackb(d, c));
            self.join([first, second, _mm512_kunpackb(f, e), _mm512_kunpackb(h, g)])
        }
    }

    #[inline(always)]
    fn words_equal(self, a: [u32; WIDEST], b: [u32; WIDEST]) -> u64 {
        // SAFETY: `self` proves AVX-512 support, and every bit pattern is a valid vector.
        unsafe {
            let [a, b] = transmute::<[[u32; WIDEST]; 2], [[__m512i; 4]; 2]>([a, b]);
            let mut equal = [0; 4];
            for at in 0..4 {
                equal[at] = _mm512_cmpeq_epi32_mask(a[at], b[at]);
            }
            self.join(equal)
        }
    }

    #[inline(always)]
    fn holding(self, mask: u64, vector: usize) -> Oct {
        // SAFETY: `self` exists only if the processor has AVX-512.
        Oct(unsafe { _mm512_castsi512_pd(_mm512_movm_epi64((mask >> (8 * vector)) as u8)) })
    }

    #[inline(always)]
    fn dispatch<R: InstrSet>(self, to: &Handler<R>, x: Strip<Oct>, args: HandlerArgs<R>) -> usize {
        // SAFETY: `self` exists only if the processor has AVX-512.
        unsafe { to.oct.call(x, args) }
    }
}

impl Avx512 {
    /// Concatenates four 16-bit masks, with the first in the lowest bits.
    #[inline(always)]
    fn join(self, [a, b, c, d]: [u16; 4]) -> u64 {
        // SAFETY: `self` exists only if the processor has AVX-512.
        unsafe {
            let (low, high) =
                (_mm512_kunpackw(b.into(), a.into()), _mm512_kunpackw(d.into(), c.into()));
            _mm512_kunpackd(high.into(), low.into())
        }
    }
}

impl Avx512 {
    #[inline]
    pub(crate) fn map(self, kernels: &Kernels, args: &[Lanes<f64>], out: &mut [Chunk<f64>]) {
        // SAFETY: `self` proves the features that the kernel needs.
        unsafe { kernels.avx512()(args, out) }
    }
}
