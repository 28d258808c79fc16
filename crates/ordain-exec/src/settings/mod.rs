//! Options for how rules are run. No option changes a result.

mod pool;

pub use pool::Pool;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

use ordain_simd::{FloatMode, Isa};

/// Frames with fewer rows than this are quicker in the row evaluator, and their work is charged at
/// that evaluator's prices.
pub const FEW_ROWS: usize = 16;

#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to use the batch evaluator and the other fast paths.
    pub batch: bool,
    pub isa: Isa,
    /// The most threads to use. `None` means as many as rayon's global pool has.
    pub threads: Option<usize>,
    /// The thread pool to use. `None` means rayon's global pool.
    pub pool: Option<Pool>,
    /// The fewest rows for which the batch evaluator is used. Tests lower this, so that small
    /// worlds are batched too.
    pub fewest_batch_rows: usize,
    /// The fewest candidate rows for which a `where` may be fused with its body into one pass.
    pub fewest_fused_rows: usize,
    /// The fewest steps of work that a thread is given, because handing work over takes time.
    pub fewest_thread_steps: u64,
    /// The fewest steps of work for which an aggregate is kept between statements, where many results
    /// go stale before they are used. It affects the work that is charged, so only tests change it.
    pub fewest_kept_steps: u64,
    /// Whether one row, or a few, run without a frame. Tests turn it off to compare the two ways.
    pub direct: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            batch: true,
            isa: Isa::Best,
            threads: None,
            pool: None,
            fewest_batch_rows: FEW_ROWS,
            fewest_fused_rows: 1 << 14,
            fewest_thread_steps: 30_000,
            fewest_kept_steps: 1200,
            direct: true,
        }
    }
}

impl Options {
    #[inline]
    pub(crate) fn batches(&self, rows: usize) -> bool {
        self.batch && rows >= self.fewest_batch_rows
    }

    /// How many threads may work at once.
    pub(crate) fn thread_count(&self) -> usize {
        match self.threads {
            Some(1) => 1,
            _ if !Pool::has_threads(self.pool.as_ref()) => 1,
            threads => threads.unwrap_or_else(rayon::current_num_threads).max(1),
        }
    }

    /// Whether another thread is still waiting for work, after a recent job.
    pub(crate) fn are_threads_awake(&self) -> bool {
        Pool::crew(self.pool.as_ref()).has_helpers()
    }

    /// Runs `work` on each item, and returns the results in order. The calling thread takes items
    /// from the front and the others from the back, so each tends to get rows that are in its
    /// cache.
    pub(crate) fn in_parallel<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let helpers = self.thread_count().min(items.len()).saturating_sub(1);
        let mut results: Vec<_> = items.iter().map(|_| None).collect();
        let queue = Mutex::new(items.into_iter().zip(&mut results));
        let take_all = |from_back: bool| {
            let next = || {
                let mut queue = queue.lock().ok()?;
                if from_back { queue.next_back() } else { queue.next() }
            };
            while let Some((item, result)) = next() {
                *result = Some(catch_unwind(AssertUnwindSafe(|| work(item))));
            }
        };
        let host = FloatMode::of_host();
        let help = || {
            let _mode = host.enter_job();
            take_all(true);
        };
        Pool::share(self.pool.as_ref(), helpers, &help, || take_all(false));
        drop(queue);
        let results = results.into_iter().flatten();
        results.map(|result| result.unwrap_or_else(|panic| resume_unwind(panic))).collect()
    }
}
