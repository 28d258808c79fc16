//! Runs numbered jobs on several threads, with results that do not depend on the thread count.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ordain_exec::Pool;
use ordain_simd::FloatMode;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::Error;

/// A cap on the thread count. More threads than any machine has cores would only waste memory.
const MOST_THREADS: usize = 256;

/// A thread pool for the host's own work, such as playing many games to estimate the odds.
///
/// Results come in job order, whatever the number of threads. Jobs on worker threads run in the
/// default floating-point mode; use a [`FloatGuard`](crate::FloatGuard) to set that mode on the
/// calling thread too. In a forked process the caller does all the work. Clones share the threads.
///
/// ```
/// let rules = ordain::Rules::compile("global turns: int\nrule r { turns += 1 }")?;
/// let play = |seed: u64, hashes: &mut Vec<_>| {
///     let mut world = ordain::World::builder(&rules).seed(seed).threads(1).start()?;
///     world.tick()?;
///     hashes.push(world.hash());
///     Ok(())
/// };
/// let hashes = |count| ordain::Threads::new(count).sum(0..8, Vec::new, play, Extend::extend);
/// assert_eq!(hashes(1)?, hashes(4)?);
/// # Ok::<(), ordain::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Threads(Workers);

#[derive(Clone, Debug)]
enum Workers {
    /// The caller's thread does all the work.
    Caller,
    /// The work goes to the rayon pool that the caller is in, or else to the global one.
    Ambient,
    Pool(Pool),
}

impl Threads {
    /// Starts `count` threads, up to 256. With 1, or if threads cannot be started, the caller does
    /// the work. With 0, the work goes to the rayon pool that the caller is in, or else to the
    /// global pool.
    pub fn new(count: usize) -> Self {
        Self(match count.min(MOST_THREADS) {
            0 => Workers::Ambient,
            1 => Workers::Caller,
            count => {
                let pool = ThreadPoolBuilder::new().num_threads(count).build();
                pool.map_or(Workers::Caller, |pool| Workers::Pool(pool.into()))
            }
        })
    }

    /// Returns how many threads share the work. It is 1 in a process that was forked after the
    /// threads were started.
    pub fn count(&self) -> usize {
        match &self.0 {
            Workers::Ambient if Pool::has_threads(None) => rayon::current_num_threads(),
            Workers::Pool(pool) if let Some(threads) = pool.threads() => {
                threads.current_num_threads()
            }
            Workers::Caller | Workers::Ambient | Workers::Pool(_) => 1,
        }
    }

    /// Runs `work` inside the pool, which avoids waking the threads again for each parallel call
    /// that `work` makes.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Workers::Pool(pool) if let Some(threads) = pool.threads() => {
                threads.install(|| FloatMode::compute(work))
            }
            Workers::Caller | Workers::Ambient | Workers::Pool(_) => work(),
        }
    }

    /// Runs `job` for each number in `0..jobs`, and passes the results to `take` in that order.
    pub fn each<T: Send>(
        &self,
        jobs: usize,
        job: impl Fn(usize) -> T + Sync,
        take: impl FnMut(T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if jobs < 2 || self.count() == 1 {
            return (0..jobs).map(job).try_for_each(take);
        }
        let job = |number| FloatMode::compute(|| job(number));
        let results: Vec<_> = self.install(|| (0..jobs).into_par_iter().map(job).collect());
        results.into_iter().try_for_each(take)
    }

    /// Runs `job` for each number in `jobs`, and returns the combined result. Each job adds to a
    /// partial sum that `empty` creates, and `merge` folds later sums into earlier ones. If jobs
    /// fail, the error is that of the lowest-numbered one.
    ///
    /// Jobs are grouped in no fixed way, so `merge` must be associative. Integer addition is
    /// associative, but floating-point addition is not.
    pub fn sum<T: Send>(
        &self,
        jobs: Range<u64>,
        empty: impl Fn() -> T + Sync,
        job: impl Fn(u64, &mut T) -> Result<(), Error> + Sync,
        merge: impl Fn(&mut T, T) + Sync,
    ) -> Result<T, Error> {
        let first_failed = AtomicU64::new(u64::MAX);
        let step = |mut sum: T, number: u64| {
            let _mode = FloatMode::enter();
            if number < first_failed.load(Relaxed) {
                let note_failure = |_: &Error| _ = first_failed.fetch_min(number, Relaxed);
                job(number, &mut sum).inspect_err(note_failure)?;
            }
            Ok(sum)
        };
        if self.count() == 1 {
            return jobs.into_iter().try_fold(empty(), step);
        }
        let merged = |earlier: Result<T, Error>, later: Result<T, Error>| {
            let _mode = FloatMode::enter();
            let mut sum = earlier?;
            merge(&mut sum, later?);
            Ok(sum)
        };
        let empty = || FloatMode::compute(&empty);
        // `try_reduce` is avoided because it may skip a lower-numbered job once a higher one fails.
        let sum = self.install(|| jobs.into_par_iter().try_fold(empty, step).reduce_with(merged));
        sum.unwrap_or_else(|| Ok(empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Diagnostic;

    #[test]
    fn jobs_have_the_default_mode_on_threads_that_have_another() {
        let default = FloatMode::current();
        for (name, mode) in FloatMode::unusual() {
            let set_mode = move |_| std::mem::forget(mode.set());
            let pool = ThreadPoolBuilder::new().num_threads(2).start_handler(set_mode);
            let threads = Threads(Workers::Pool(pool.build().unwrap().into()));
            let check = || assert_eq!(FloatMode::current(), default, "{name}");
            let slow_check = || {
                std::thread::sleep(std::time::Duration::from_millis(1));
                check();
            };
            threads.each(20, |_| slow_check(), Ok).unwrap();
            let job = |_, _: &mut ()| {
                slow_check();
                Ok(())
            };
            threads.sum(0..20, check, job, |_, ()| check()).unwrap();
        }
    }

    #[test]
    fn results_come_in_order_and_the_lowest_failure_is_the_error() {
        for threads in [0, 1, 2, 7].map(Threads::new) {
            let job = |number, done: &mut Vec<u64>| {
                done.push(number);
                match number {
                    ..4000 => Ok(()),
                    _ => Err(Diagnostic::error("limit", format!("job {number}")).into()),
                }
            };
            let sum = |jobs| threads.sum(0..jobs, Vec::new, job, Extend::extend);
            assert!(sum(4000).unwrap().into_iter().eq(0..4000));
            assert_eq!(sum(10_000).unwrap_err().diagnostics()[0].message(), "job 4000");

            let mut taken = Vec::new();
            threads.each(100, |number| number as u64, |number| job(number, &mut taken)).unwrap();
            assert!(taken.into_iter().eq(0..100));
        }
    }
}
