//! Lends a borrowed job to threads that are already spinning.
//!
//! A tick has dozens of parallel steps that each take some microseconds, and waking a thread takes
//! longer than that. So helpers stay for a short while after each job, and the caller never waits
//! for a helper that has not begun.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

/// A helper leaves after this many turns of its loop with no job: a few hundred microseconds.
const IDLE_SPINS: u32 = 6000;

type Job<'a> = &'a (dyn Fn() + Sync);

#[derive(Default)]
pub struct Crew {
    job: Mutex<Option<Job<'static>>>,
    /// Counts the jobs, so that helpers can watch for one without taking the lock.
    posted: AtomicU32,
    /// The helpers that are inside a job.
    working: AtomicUsize,
    /// The helpers that have been started and have not left.
    helpers: AtomicUsize,
    /// Held by the caller whose job is posted.
    turn: Mutex<()>,
}

impl std::fmt::Debug for Crew {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Crew").field("helpers", &self.helpers).finish_non_exhaustive()
    }
}

impl Crew {
    /// Runs `own`, and meanwhile lets each helper run `job` once. `start` is called for each helper
    /// that is missing from the `wanted` number, and must have another thread call [`Self::help`].
    /// If the crew is busy for another caller, only `own` runs.
    pub fn run(&self, wanted: usize, start: impl Fn(), job: Job, own: impl FnOnce()) {
        let _turn = match self.turn.try_lock() {
            Ok(turn) => turn,
            Err(TryLockError::Poisoned(turn)) => turn.into_inner(),
            Err(TryLockError::WouldBlock) => return own(),
        };
        let _recall = Recall(self);
        // SAFETY: a helper copies the reference only under the lock, and counts itself as working
        // before it unlocks. Dropping `_recall`, also in a panic, takes the reference away and waits
        // until nobody is working. So no copy is used once this borrow has ended.
        *self.lock() = Some(unsafe { std::mem::transmute::<Job, Job<'static>>(job) });
        self.posted.fetch_add(1, Release);
        for _ in self.helpers.load(Relaxed)..wanted {
            self.helpers.fetch_add(1, Relaxed);
            start();
        }
        own();
    }

    /// Runs the jobs that are posted, until none has come for a while.
    pub fn help(&self) {
        let _present = Decrement(&self.helpers);
        let (mut seen, mut idle) = (None, 0);
        while idle < IDLE_SPINS {
            let posted = self.posted.load(Acquire);
            if seen.replace(posted) == Some(posted) {
                idle += 1;
                std::hint::spin_loop();
                continue;
            }
            idle = 0;
            let slot = self.lock();
            if let Some(job) = *slot {
                self.working.fetch_add(1, Relaxed);
                let _working = Decrement(&self.working);
                drop(slot);
                job();
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Job<'static>>> {
        self.job.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Decrement<'a>(&'a AtomicUsize);

impl Drop for Decrement<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Release);
    }
}

/// Withdraws the job when it is dropped, and waits for the helpers that are inside it.
struct Recall<'a>(&'a Crew);

impl Drop for Recall<'_> {
    fn drop(&mut self) {
        *self.0.lock() = None;
        let mut spins = 0;
        while self.0.working.load(Acquire) > 0 {
            if spins < IDLE_SPINS {
                spins += 1;
                std::hint::spin_loop();
            } else {
                // The helper may be waiting for this very core.
                std::thread::yield_now();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use super::*;

    #[test]
    fn a_run_ends_only_after_its_helper_has_left_the_job() {
        let crew = Crew::default();
        let (has_begun, has_ended) = (AtomicBool::new(false), AtomicBool::new(false));
        let job = || {
            has_begun.store(true, Release);
            (0..1000).for_each(|_| std::thread::yield_now());
            has_ended.store(true, Release);
        };
        std::thread::scope(|scope| {
            let start = || drop(scope.spawn(|| crew.help()));
            crew.run(1, start, &job, || {
                while !has_begun.load(Acquire) {
                    std::thread::yield_now();
                }
            });
            assert!(has_ended.load(Acquire));
        });
    }
}
