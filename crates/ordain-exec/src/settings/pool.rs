//! Thread pools that stay safe to use after a fork.

use std::sync::{Arc, OnceLock};

use ordain_simd::Crew;
use rayon::ThreadPool;

/// A thread pool, shared between its clones. A forked process inherits the pool without its threads
/// and would wait for them for ever, so after a fork the caller does all the work itself.
#[derive(Clone, Debug)]
pub struct Pool(Arc<Owned>);

#[derive(Debug)]
struct Owned {
    threads: Option<ThreadPool>,
    crew: Arc<Crew>,
    process: u32,
}

impl Pool {
    /// Returns the rayon pool, or `None` in a forked process, which does not have the pool's
    /// threads.
    pub fn threads(&self) -> Option<&ThreadPool> {
        self.0.threads.as_ref().filter(|_| self.0.process == process())
    }

    /// Runs `own` on this thread, and `help` on up to `helpers` threads of `pool` (rayon's global
    /// pool if `None`). `own` must finish all the work if no other thread joins in.
    pub(super) fn share(
        pool: Option<&Self>,
        helpers: usize,
        help: &(dyn Fn() + Sync),
        own: impl FnOnce(),
    ) {
        let crew = Self::crew(pool);
        let start = || {
            let crew = crew.clone();
            match pool.and_then(Self::threads) {
                Some(threads) => threads.spawn(move || crew.help()),
                None => rayon::spawn(move || crew.help()),
            }
        };
        crew.run(helpers, start, help, own);
    }

    pub(super) fn crew(pool: Option<&Self>) -> &Arc<Crew> {
        static GLOBAL: OnceLock<Arc<Crew>> = OnceLock::new();
        pool.map_or_else(|| GLOBAL.get_or_init(Arc::default), |pool| &pool.0.crew)
    }

    /// Returns whether this process has the threads of `pool` (rayon's global pool if `None`). A
    /// forked process does not.
    pub fn has_threads(pool: Option<&Self>) -> bool {
        static FIRST_USER: OnceLock<u32> = OnceLock::new();
        match pool {
            Some(pool) => pool.threads().is_some(),
            None => *FIRST_USER.get_or_init(process) == process(),
        }
    }
}

impl From<ThreadPool> for Pool {
    fn from(threads: ThreadPool) -> Self {
        Self(Arc::new(Owned { threads: Some(threads), crew: Arc::default(), process: process() }))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // A forked process leaks the pool: stopping it takes locks that its threads may have held
        // at the moment of the fork.
        if self.process != process() {
            std::mem::forget(self.threads.take());
        }
    }
}

/// Returns the process id, for detecting a fork. It is 0 outside Unix: only Unix forks, and
/// WebAssembly has no process ids.
fn process() -> u32 {
    if cfg!(unix) { std::process::id() } else { 0 }
}
