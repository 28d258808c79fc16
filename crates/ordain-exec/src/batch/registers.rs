//! The memory that holds a value for each row of a batch.

use std::cell::Cell;

use ordain_builtins::lanes::{Chunk, LANES, WIDEST, before_line, per_line};

/// A register has room past its last lane, so that short pieces can be filled by a fixed length.
const SLACK: usize = 2 * LANES;

/// A thread keeps no more registers of a class than this, which is at most 25 MB in all.
const MOST_KEPT: usize = 512;

/// Its lanes start on a cache line.
#[derive(Default)]
pub struct Register<T> {
    padded: Box<[T]>,
    start: usize,
}

impl<T: Copy + Default> Register<T> {
    /// One with at least so many lanes, which hold anything. It is no larger than it need be unless it
    /// was kept, so memory and time grow with the rows, however many values a rule has.
    pub fn take(pool: &mut Vec<Self>, lanes: usize) -> Self {
        pool.pop().filter(|kept| kept.lanes().len() >= lanes + SLACK).unwrap_or_else(|| {
            let padded: Box<[T]> = vec![T::default(); lanes + SLACK + per_line::<T>()].into();
            let start = before_line(padded.as_ptr());
            Self { padded, start }
        })
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[T] {
        &self.padded[self.start..]
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [T] {
        &mut self.padded[self.start..]
    }

    /// The chunks that hold so many lanes.
    #[inline(always)]
    pub fn chunks_mut(&mut self, lanes: usize) -> &mut [Chunk<T>] {
        &mut self.lanes_mut().as_chunks_mut().0[..lanes.div_ceil(LANES)]
    }

    /// Makes it uniform, with the first lane of another.
    #[inline(always)]
    pub fn fill_strip(&mut self, from: &Self) {
        self.lanes_mut()[..WIDEST].fill(from.lanes()[0]);
    }
}

thread_local! {
    /// Not a world's own, as clearing new registers would be much of a short game or a look ahead.
    static POOL: Cell<Pool> = Cell::default();
}

/// Registers that are not in use. Keeping them saves allocating for each statement.
#[derive(Default)]
pub struct Pool {
    pub numbers: Vec<Register<f64>>,
    pub words: Vec<Register<u32>>,
}

impl Pool {
    /// Lends that of this thread, or an empty one if the thread is ending.
    #[inline]
    pub fn lend<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        let mut pool = POOL.try_with(Cell::take).unwrap_or_default();
        let result = work(&mut pool);
        pool.numbers.truncate(MOST_KEPT);
        pool.words.truncate(MOST_KEPT);
        let _ = POOL.try_with(|kept| kept.set(pool));
        result
    }
}
