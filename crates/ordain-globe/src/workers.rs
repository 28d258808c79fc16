//! The threads that share a turn.

use std::sync::Arc;

use ordain::{Diagnostic, Error};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// More threads than any machine has cores would only take memory.
const MOST_THREADS: usize = 256;

#[derive(Clone)]
pub(crate) enum Workers {
    /// The caller's thread alone.
    One,
    /// Those of rayon's global pool.
    Global,
    Pool(Arc<ThreadPool>),
}

impl Workers {
    pub fn new(threads: usize) -> Result<Self, Error> {
        let refused =
            |error| Diagnostic::error("io", format!("cannot start {threads} threads: {error}"));
        Ok(match threads.min(MOST_THREADS) {
            0 => Self::Global,
            1 => Self::One,
            count => Self::Pool(
                ThreadPoolBuilder::new().num_threads(count).build().map_err(refused)?.into(),
            ),
        })
    }

    pub fn are_several(&self) -> bool {
        !matches!(self, Self::One)
    }

    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self {
            Self::Pool(pool) => pool.install(work),
            _ => work(),
        }
    }
}
