//! Stands for `avx2.rs` on other processors.

use crate::{Arith, Compare};

#[derive(Clone, Copy)]
pub enum Avx2 {}

impl Avx2 {
    pub(crate) fn detect() -> Option<Self> {
        None
    }

    pub fn numbers_where<const N: usize>(self, _: Compare, _: &[f64; N], _: f64) -> u32 {
        match self {}
    }

    pub fn words_equal<const N: usize>(self, _: &[u32; N], _: u32) -> u32 {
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
