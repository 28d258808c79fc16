//! Stubs that replace the `x86` module on other architectures.

use std::marker::PhantomData;

use ordain_builtins::Arith;
use ordain_builtins::lanes::{Chunk, Kernels, Lanes};

use crate::strip::{Strip, WIDE, WIDEST, Width};
use crate::threaded::{Action, Handler, HandlerArgs, InstrSet};

/// An uninhabited stand-in for an x86 instruction set, which this architecture never has.
#[derive(Clone, Copy)]
pub enum Absent<const N: usize> {}

pub type Avx2 = Absent<WIDE>;
pub type Avx512 = Absent<WIDEST>;
pub(crate) type QuadHandler<R> = NoHandler<R>;
pub(crate) type OctHandler<R> = NoHandler<R>;

impl<const N: usize> Absent<N> {
    pub(crate) fn detect() -> Option<Self> {
        None
    }

    pub(crate) fn map(self, _: &Kernels, _: &[Lanes<f64>], _: &mut [Chunk<f64>]) {
        match self {}
    }

    pub fn run<T>(self, _: impl FnOnce() -> T) -> T {
        match self {}
    }
}

impl Avx2 {
    pub(crate) fn sums(self, _: &[f64], _: usize, _: &[u32], _: &mut [f64]) {
        match self {}
    }

    pub(crate) fn weighted_sums(self, _: [&[f64]; 2], _: usize, _: &[u32], _: [&mut [f64]; 2]) {
        match self {}
    }

    pub(crate) fn compress(self, _: u64, _: &[f64; 64], _: &mut [f64; 64]) {
        match self {}
    }

    pub(crate) fn look_up(
        self,
        _: &[u64; crate::permute::SMALL_TABLE],
        _: &[[u32; 8]],
        _: &mut [[f64; 8]],
    ) {
        match self {}
    }

    pub(crate) fn argmax(self, _: &[f64], _: f64, _: &[u32], _: &mut [u32]) {
        match self {}
    }

    pub(crate) fn combined_sums(self, _: Arith, _: [&[f64]; 2], _: &[u32], _: [&mut [f64]; 2]) {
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

    fn dispatch<R: InstrSet>(self, to: &Handler<R>, _: Strip<f64>, _: HandlerArgs<R>) -> usize {
        let (NoHandler(_), NoHandler(_)) = (&to.quad, &to.oct);
        match self {}
    }
}

pub struct NoHandler<R>(PhantomData<fn(R)>);

impl<R: InstrSet> NoHandler<R> {
    pub(crate) fn of<A: Action<R>>() -> Self {
        let _ = PhantomData::<A>;
        Self(PhantomData)
    }
}
