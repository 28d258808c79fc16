//! Stands for `avx2.rs` and `wide.rs` on other processors.

use std::marker::PhantomData;

use crate::Arith;
use crate::lanes::WIDE;
use crate::relay::{Action, Baton, Leg, Relay};
use crate::strip::{Strip, Width};

#[derive(Clone, Copy)]
pub enum Avx2 {}

impl Avx2 {
    pub(crate) fn detect() -> Option<Self> {
        None
    }

    pub fn run<T>(self, _: impl FnOnce() -> T) -> T {
        match self {}
    }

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

impl Width<WIDE> for Avx2 {
    type Vector = f64;

    fn splat(self, _: f64) -> f64 {
        match self {}
    }

    fn strip(self, _: [f64; WIDE]) -> Strip<f64> {
        match self {}
    }

    fn numbers(self, _: Strip<f64>) -> [f64; WIDE] {
        match self {}
    }

    fn mask(self, _: Strip<f64>) -> u32 {
        match self {}
    }

    fn holding(self, _: u32, _: usize) -> f64 {
        match self {}
    }

    fn words_equal(self, _: [u32; WIDE], _: [u32; WIDE]) -> u32 {
        match self {}
    }

    fn hand_over<R: Relay>(self, to: &Leg<R>, _: Strip<f64>, _: Baton<R>) -> usize {
        let WideLeg(_) = to.wide;
        match self {}
    }
}

pub struct WideLeg<R>(PhantomData<fn(R)>);

impl<R: Relay> WideLeg<R> {
    pub(crate) fn of<A: Action<R>>() -> Self {
        let _ = PhantomData::<A>;
        Self(PhantomData)
    }
}
