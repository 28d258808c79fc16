//! The context that all formulas of a turn share: the turn number, the random stream and threads.

use std::ops::Range;

use ordain::{Error, Random, Threads};

use crate::faults::Faults;

/// The rows in a batch: few enough that gathered inputs are still in the CPU cache when read.
pub(crate) const BATCH_ROWS: usize = 2048;

pub(crate) struct Clock<'a> {
    pub turn: u64,
    pub random: Random,
    threads: &'a Threads,
}

impl<'a> Clock<'a> {
    pub fn new(seed: u64, turn: u64, threads: &'a Threads) -> Self {
        Self { turn, random: Random::new(seed).fork(turn), threads }
    }

    /// Runs `work` in parallel over `count` rows, in chunks of `size`, and concatenates the
    /// results. Results and faults are collected in row order.
    pub fn share<T: Send>(
        &self,
        count: usize,
        size: usize,
        faults: &mut Faults,
        work: impl Fn(Range<usize>, &mut Faults) -> Result<Vec<T>, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut results = Vec::with_capacity(count);
        self.each(count, size, faults, work, |mut part| results.append(&mut part))?;
        Ok(results)
    }

    /// Runs `work` in parallel chunks like [`share`](Self::share), but passes each chunk's result
    /// to `take`, in row order.
    pub fn each<T: Send>(
        &self,
        count: usize,
        size: usize,
        faults: &mut Faults,
        work: impl Fn(Range<usize>, &mut Faults) -> Result<T, Error> + Sync,
        mut take: impl FnMut(T),
    ) -> Result<(), Error> {
        let part = |index: usize| {
            let mut faults = Faults::default();
            (work(index * size..count.min((index + 1) * size), &mut faults), faults)
        };
        self.threads.each(count.div_ceil(size), part, |(part, later)| {
            faults.append(later);
            part.map(&mut take)
        })
    }
}
