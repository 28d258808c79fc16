//! How rules are run. No option changes a result.

use ordain_builtins::lanes::Isa;
use ordain_builtins::native::FloatMode;

use crate::Pool;

/// Fewer rows than this are quicker in the row evaluator, and are charged as it costs.
pub const FEW_ROWS: usize = 16;

#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to use the batch evaluator, and the other short cuts, at all.
    pub batch: bool,
    pub isa: Isa,
    /// None for as many as rayon's global pool has.
    pub threads: Option<usize>,
    /// None for rayon's global pool.
    pub pool: Option<Pool>,
    /// Tests lower it, so that small worlds are batched too.
    pub fewest_batch_rows: usize,
    /// A thread is given no less work than this, as waking it takes time.
    pub fewest_thread_steps: u64,
    /// Whether a single row runs without a frame. Tests turn it off to compare the two ways.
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
            fewest_thread_steps: 1_000_000,
            direct: true,
        }
    }
}

impl Options {
    #[inline]
    pub(crate) fn batches(&self, rows: usize) -> bool {
        self.batch && rows >= self.fewest_batch_rows
    }

    /// How many threads should share `rows` rows of `steps` each.
    pub(crate) fn threads_for(&self, rows: usize, steps: u64) -> usize {
        match (rows as u64).saturating_mul(steps) / self.fewest_thread_steps.max(1) {
            0 | 1 => 1,
            _ if self.threads == Some(1) || !Pool::has_threads(self.pool.as_ref()) => 1,
            shares => self
                .threads
                .unwrap_or_else(rayon::current_num_threads)
                .min(shares as usize)
                .min(rows)
                .max(1),
        }
    }

    /// Runs `work` on each item, the first on this thread and the others on the pool.
    pub(crate) fn in_parallel<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
        let mut jobs = items.into_iter().zip(&mut results);
        let (first, work) = (jobs.next(), &work);
        match self.pool.as_ref().and_then(Pool::threads) {
            Some(pool) => pool.in_place_scope(|scope| share(scope, first, jobs, work)),
            None => rayon::in_place_scope(|scope| share(scope, first, jobs, work)),
        }
        results.into_iter().flatten().collect()
    }
}

type Job<'a, T, R> = (T, &'a mut Option<R>);

fn share<'a, T: Send + 'a, R: Send + 'a>(
    scope: &rayon::Scope<'a>,
    own: Option<Job<T, R>>,
    others: impl Iterator<Item = Job<'a, T, R>>,
    work: &'a (impl Fn(T) -> R + Sync),
) {
    let host = FloatMode::of_host();
    for (item, result) in others {
        scope.spawn(move |_| {
            let _mode = host.enter_job();
            *result = Some(work(item));
        });
    }
    if let Some((item, result)) = own {
        *result = Some(work(item));
    }
}
