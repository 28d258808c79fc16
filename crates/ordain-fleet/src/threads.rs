//! Runs independent battles on several threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ordain::Error;
use rayon::prelude::*;

/// More would only wait for each other.
const MOST_THREADS: usize = 256;

/// Does `job` for each number below `jobs`, and merges the results in the order of their numbers.
/// The error is that of the lowest number, so it too is the same at any count of threads.
pub fn gather<T: Default + Send>(
    jobs: u64,
    threads: usize,
    job: impl Fn(u64, &mut T) -> Result<(), Error> + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> Result<T, Error> {
    let first_failed = AtomicU64::new(u64::MAX);
    let step = |mut sum: T, number: u64| {
        if number < first_failed.load(Relaxed) {
            job(number, &mut sum).inspect_err(|_| _ = first_failed.fetch_min(number, Relaxed))?;
        }
        Ok(sum)
    };
    // Not `try_reduce`, which may give up on a lower number because a higher one has failed.
    let shared = || {
        let sums = (0..jobs).into_par_iter().try_fold(T::default, step);
        sums.reduce(|| Ok(T::default()), |left, right| Ok(merge(left?, right?)))
    };
    let alone = || (0..jobs).try_fold(T::default(), step);
    match threads {
        0 => shared(),
        1 => alone(),
        _ => match rayon::ThreadPoolBuilder::new().num_threads(threads.min(MOST_THREADS)).build() {
            Ok(pool) => pool.install(shared),
            Err(_) => alone(),
        },
    }
}

#[cfg(test)]
mod tests {
    use ordain::Diagnostic;

    use super::*;

    #[test]
    fn the_lowest_failure_is_the_error_at_any_count_of_threads() {
        for threads in [0, 1, 2, 7] {
            let job = |number, _: &mut ()| match number {
                ..4_000 => Ok(()),
                _ => Err(Diagnostic::error("limit", format!("job {number}")).into()),
            };
            let error = gather(10_000, threads, job, |(), ()| ()).unwrap_err();
            assert_eq!(error.diagnostics()[0].message(), "job 4000");
        }
    }
}
