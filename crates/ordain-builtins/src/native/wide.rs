//! Strips of 32 lanes. These are only quick when inlined into a function that is compiled for AVX2.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Avx2, View};
use crate::lanes::WIDE;
use crate::relay::{Action, Baton, Leg, Relay, leg, leg_type};
use crate::strip::{Strip, Width};
use crate::{Compare, Vector};

/// Only an [`Avx2`] makes one, so it too is proof of that.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Quad(__m256d);

/// Methods that are each some instructions on the vectors of quads.
macro_rules! methods {
    ($($name:ident($own:ident $(, $arg:ident)*) => $result:expr),+ $(,)?) => {$(
        #[inline(always)]
        fn $name(self $(, Self($arg): Self)*) -> Self {
            let $own = self.0;
            // SAFETY: a quad proves AVX2.
            Self(unsafe { $result })
        }
    )+};
}

macro_rules! operators {
    ($($trait:ident::$name:ident => $instruction:ident),+ $(,)?) => {$(
        impl std::ops::$trait for Quad {
            type Output = Self;
            methods!($name(a, b) => $instruction(a, b));
        }
    )+};
}

operators!(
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
        // SAFETY: a quad proves AVX2.
        Self(unsafe { _mm256_set1_pd(number) })
    }

    #[inline(always)]
    fn holds(self, op: Compare, Self(other): Self) -> Self {
        // SAFETY: a quad proves AVX2.
        Self(unsafe {
            match op {
                Compare::Eq => _mm256_cmp_pd::<_CMP_EQ_OQ>(self.0, other),
                Compare::Ne => _mm256_cmp_pd::<_CMP_NEQ_UQ>(self.0, other),
                Compare::Lt => _mm256_cmp_pd::<_CMP_LT_OQ>(self.0, other),
                Compare::Le => _mm256_cmp_pd::<_CMP_LE_OQ>(self.0, other),
                Compare::Gt => _mm256_cmp_pd::<_CMP_GT_OQ>(self.0, other),
                Compare::Ge => _mm256_cmp_pd::<_CMP_GE_OQ>(self.0, other),
            }
        })
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        // SAFETY: a quad proves AVX2.
        unsafe { _mm256_movemask_pd(self.0) as u32 }
    }
}

impl Width<WIDE> for Avx2 {
    type Vector = Quad;

    #[inline(always)]
    fn splat(self, number: f64) -> Quad {
        // SAFETY: `self` proves AVX2.
        Quad(unsafe { _mm256_set1_pd(number) })
    }

    #[inline(always)]
    fn strip(self, numbers: [f64; WIDE]) -> Strip<Quad> {
        // SAFETY: any bits are a value of either type.
        unsafe { transmute(numbers) }
    }

    #[inline(always)]
    fn numbers(self, strip: Strip<Quad>) -> [f64; WIDE] {
        // SAFETY: any bits are a value of either type.
        unsafe { transmute(strip) }
    }

    #[inline(always)]
    fn mask(self, holding: Strip<Quad>) -> u32 {
        // SAFETY: `self` proves AVX2, and any bits are a vector.
        unsafe {
            let [a, b, c, d, e, f, g, h] = transmute::<Strip<Quad>, Strip<__m256i>>(holding);
            let bytes = _mm256_packs_epi16(
                _mm256_packs_epi32(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d)),
                _mm256_packs_epi32(_mm256_packs_epi32(e, f), _mm256_packs_epi32(g, h)),
            );
            // Packing leaves the first two lanes of every vector in the lower half.
            let pairs = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
            let halves = _mm256_permute4x64_epi64::<0b11_01_10_00>(bytes);
            _mm256_movemask_epi8(_mm256_shuffle_epi8(halves, _mm256_set_m128i(pairs, pairs))) as u32
        }
    }

    #[inline(always)]
    fn words_equal(self, a: [u32; WIDE], b: [u32; WIDE]) -> u32 {
        // SAFETY: `self` proves AVX2, and any bits are a vector.
        unsafe {
            let [mut equal, b] = transmute::<[[u32; WIDE]; 2], [[__m256i; 4]; 2]>([a, b]);
            for at in 0..4 {
                equal[at] = _mm256_cmpeq_epi32(equal[at], b[at]);
            }
            let [a, b, c, d] = equal;
            let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            let in_order =
                _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
            _mm256_movemask_epi8(in_order) as u32
        }
    }

    #[inline(always)]
    fn holding(self, mask: u32, vector: usize) -> Quad {
        // A pick looks at signs alone, so each lane's bit is shifted there.
        let first = 63 - 4 * vector as i64;
        // SAFETY: `self` proves AVX2.
        Quad(unsafe {
            let shifts = _mm256_setr_epi64x(first, first - 1, first - 2, first - 3);
            _mm256_castsi256_pd(_mm256_sllv_epi64(_mm256_set1_epi32(mask as i32), shifts))
        })
    }

    #[inline(always)]
    fn hand_over<R: Relay>(self, to: &Leg<R>, x: Strip<Quad>, baton: Baton<R>) -> usize {
        let Baton { steps, numbers, lane, state } = baton;
        // SAFETY: `self` proves AVX2.
        unsafe { call(&to.wide, x, steps, numbers, lane, state) }
    }
}

/// Unlike that of C, this way of calling passes eight vectors in registers on every system.
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
pub struct WideLeg<R: Relay>(leg_type!(unsafe extern "sysv64-unwind", Quad));

impl<R: Relay> WideLeg<R> {
    pub(crate) fn of<A: Action<R>>() -> Self {
        Self(wide::<R, A>)
    }
}

leg!(
    #[target_feature(enable = "avx2,popcnt")]
    #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
    extern "sysv64-unwind" fn wide(Avx2(()), Quad), WIDE
);

/// Only a function that is compiled for AVX may pass its vectors.
#[target_feature(enable = "avx2,popcnt")]
#[inline]
fn call<'a, R: Relay>(
    to: &WideLeg<R>,
    [a, b, c, d, e, f, g, h]: Strip<Quad>,
    steps: &[R::Step],
    numbers: &[View<'a, f64>],
    lane: usize,
    state: &mut R::State<'a>,
) -> usize {
    // SAFETY: the leg needs no more of the processor than this function does.
    unsafe { (to.0)(a, b, c, d, e, f, g, h, steps, numbers, lane, state) }
}
