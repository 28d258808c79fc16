//! Stands for `x86` on other processors.

use std::marker::PhantomData;

use crate::Arith;
use crate::lanes::{WIDE, WIDEST};
use crate::relay::{Action, Baton, Leg, Relay};
use crate::strip::{Strip, Width};

/// A width that this processor cannot have.
#[derive(Clone, Copy)]
pub enum Absent<const N: usize> {}

pub type Avx2 = Absent<WIDE>;
pub type Avx512 = Absent<WIDEST>;
pub(crate) type QuadLeg<R> = NoLeg<R>;
pub(crate) type OctLeg<R> = NoLeg<R>;

impl<const N: usize> Absent<N> {
    pub(crate) fn detect() -> Option<Self> {
        None
    }

    pub fn run<T>(self, _: impl FnOnce() -> T) -> T {
        match self {}
    }
}

impl Avx2 {
    pub(crate) fn sum_runs(self, _: &[f64], _: usize, _: &[u32], _: &mut [f64]) {
        match self {}
    }

    pub(crate) fn weigh_runs(self, _: [&[f64]; 2], _: usize, _: &[u32], _: [&mut [f64]; 2]) {
        match self {}
    }

    pub(crate) fn combine_runs(self, _: Arith, _: [&[f64]; 2], _: &[u32], _: [&mut [f64]; 2]) {
        match self {}
    }
}

impl<const N: usize> Width<N> for Absent<N> {
    type Vector = f64;

    fn splat(self, _: f64) -> f64 {
        match self {}
    }

    fn strip(self, _: [f64; N]) -> Strip<f64> {
        match self {}
    }

    fn numbers(self, _: Strip<f64>) -> [f64; N] {
        match self {}
    }

    fn mask(self, _: Strip<f64>) -> u64 {
        match self {}
    }

    fn holding(self, _: u64, _: usize) -> f64 {
        match self {}
    }

    fn words_equal(self, _: [u32; N], _: [u32; N]) -> u64 {
        match self {}
    }

    fn hand_over<R: Relay>(self, to: &Leg<R>, _: Strip<f64>, _: Baton<R>) -> usize {
        let (NoLeg(_), NoLeg(_)) = (&to.quad, &to.oct);
        match self {}
    }
}

pub struct NoLeg<R>(PhantomData<fn(R)>);

impl<R: Relay> NoLeg<R> {
    pub(crate) fn of<A: Action<R>>() -> Self {
        let _ = PhantomData::<A>;
        Self(PhantomData)
    }
}
