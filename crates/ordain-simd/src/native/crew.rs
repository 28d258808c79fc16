//! Lends a borrowed job to threads that are already spinning.
//!
//! A tick has dozens of parallel steps that each take a few microseconds, and waking a thread takes
//! longer than that. So helper threads spin for a short while after each job, and the caller never
//! waits for a helper that has not begun the job.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

/// A helper thread stops after spinning this many times without a job: a few hundred microseconds.
const IDLE_SPINS: u32 = 6000;

type Job<'a> = &'a (dyn Fn() + Sync);

#[derive(Default)]
pub struct Crew {
    job: Mutex<Option<Job<'static>>>,
    /// The number of jobs posted so far, which helpers poll to see a new job without taking the
    /// lock.
    posted: AtomicU32,
    /// The number of helper threads that are running a job.
    working: AtomicUsize,
    /// The number of helper threads that have been started and have not yet stopped.
    helpers: AtomicUsize,
    /// Held for the whole of `run`, so that only one caller at a time can post a job.
    turn: Mutex<()>,
}

impl std::fmt::Debug for Crew {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Crew").field("helpers", &self.helpers).finish_non_exhaustive()
    }
}

impl Crew {
    /// Runs `own` on this thread, and meanwhile lets each helper thread run `job`, usually once.
    /// `start` is called for each helper short of `wanted`, and must make another thread call
    /// [`Self::help`]. If another caller is using the crew, only `own` runs.
    pub fn run(&self, wanted: usize, start: impl Fn(), job: Job, own: impl FnOnce()) {
        let _turn = match self.turn.try_lock() {
            Ok(turn) => turn,
            Err(TryLockError::Poisoned(turn)) => turn.into_inner(),
            Err(TryLockError::WouldBlock) => return own(),
        };
        let _recall = Recall(self);
        // SAFETY: a helper copies the reference only under the lock, and counts itself as working
        // before it unlocks. Dropping `_recall`, even in a panic, clears the reference and waits
        // until no helper is working. So no copy is used after the borrow of `job` has ended.
        *self.lock() = Some(unsafe { std::mem::transmute::<Job, Job<'static>>(job) });
        self.posted.fetch_add(1, Release);
        for _ in self.helpers.load(Relaxed)..wanted {
            self.helpers.fetch_add(1, Relaxed);
            start();
        }
        own();
    }

    /// Returns whether a helper thread has been started, and has not yet stopped.
    pub fn has_helpers(&self) -> bool {
        self.helpers.load(Relaxed) > 0
    }

    /// Makes this thread a helper: runs each job that is posted, and returns after a short idle
    /// time.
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

/// A guard that, when dropped, withdraws the posted job and waits for the helpers that are running
/// it.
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
                // Yield, because the helper thread may be waiting to be scheduled on this core.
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
