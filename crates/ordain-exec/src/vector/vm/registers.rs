//! A machine's working memory. Each thread pools this memory, so that a statement need not
//! allocate.

use std::cell::RefCell;
use std::sync::Once;

use ordain_builtins::lanes::{Chunk, LANES};
use ordain_simd::strip::WIDEST;
use ordain_simd::{before_line, per_line};

use super::batch::BatchLists;
use crate::frame::Mask;

/// The spare lanes after a register's last lane, which let fixed-length copies overrun the end.
const SLACK: usize = 2 * LANES;
/// A thread pools at most `MOST_KEPT` workspaces, each with at most `MOST_KEPT_BYTES` of registers.
const MOST_KEPT: usize = 6;
const MOST_KEPT_BYTES: usize = 4 << 20;

/// A value for each row of a batch. Its lanes start on a cache line.
#[derive(Default)]
pub struct Register<T> {
    padded: Box<[T]>,
    start: usize,
}

impl<T: Copy + Default> Register<T> {
    /// Ensures that the register has at least `lanes` lanes, with unspecified contents. It grows
    /// only as far as needed, so that a rule with many values stays cheap on few rows.
    #[inline]
    pub fn reserve(&mut self, lanes: usize) {
        if self.lanes().len() < lanes + SLACK {
            self.padded = vec![T::default(); lanes + SLACK + per_line::<T>()].into();
            self.start = before_line(self.padded.as_ptr());
        }
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[T] {
        &self.padded[self.start..]
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [T] {
        &mut self.padded[self.start..]
    }

    /// Returns the chunks that cover the first `lanes` lanes.
    #[inline(always)]
    pub fn chunks_mut(&mut self, lanes: usize) -> &mut [Chunk<T>] {
        &mut self.lanes_mut().as_chunks_mut().0[..lanes.div_ceil(LANES)]
    }

    /// Fills the register's first strip with the first lane of `from`.
    #[inline(always)]
    pub fn fill_strip(&mut self, from: &Self) {
        self.lanes_mut()[..WIDEST].fill(from.lanes()[0]);
    }
}

/// Scratch buffers that a kernel or operator fills and reads within one call. Their contents are
/// unspecified between calls.
#[derive(Default)]
pub struct Buffers {
    pub lanes: Vec<u32>,
    pub ends: Vec<u32>,
    pub words: Vec<u32>,
    pub ranks: Vec<u32>,
    pub ranks_of_ends: Vec<u32>,
    pub numbers: [Vec<f64>; 2],
}

/// Grows `buffer` to at least `len` elements plus slack, and returns the whole buffer.
#[inline(always)]
pub fn room<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len + SLACK {
        buffer.resize(len + SLACK, T::default());
    }
    buffer
}

/// All of a machine's allocations, which are pooled for the next machine to reuse.
#[derive(Default)]
pub struct Workspace {
    pub numbers: Vec<Register<f64>>,
    pub words: Vec<Register<u32>>,
    pub spare_numbers: Register<f64>,
    pub spare_words: Register<u32>,
    pub totals: Vec<f64>,
    pub masks: Vec<Mask>,
    pub strip_rows: Vec<u64>,
    pub lists: BatchLists,
    pub buffers: Buffers,
}

thread_local! {
    /// The pool belongs to the thread and not to a world, because zeroing new registers would take
    /// much of the time of a short game or a look-ahead on a cloned world.
    static KEPT: RefCell<Vec<Workspace>> = RefCell::default();
}

impl Workspace {
    /// Takes a workspace from this thread's pool, or creates one if the pool is empty.
    #[inline]
    pub fn take() -> Self {
        KEPT.try_with(|kept| kept.borrow_mut().pop()).ok().flatten().unwrap_or_else(Self::first)
    }

    /// Creates an empty workspace, and raises glibc's trim threshold once per process.
    ///
    /// glibc returns free memory to the system once there is twice as much as the largest block
    /// freed so far, and the next rule then takes a page fault on every page. Freeing one large,
    /// untouched block raises that threshold enough for the vectors of a rule.
    #[cold]
    fn first() -> Self {
        /// With this, glibc keeps up to twice as many bytes that are free.
        const LARGEST_VECTOR: usize = 16 << 20;
        static WIDEN: Once = Once::new();
        WIDEN.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGEST_VECTOR))));
        Self::default()
    }

    pub fn keep(self) {
        let numbers = self.numbers.iter().map(|register| size_of_val(&*register.padded));
        let words = self.words.iter().map(|register| size_of_val(&*register.padded));
        if numbers.sum::<usize>() + words.sum::<usize>() <= MOST_KEPT_BYTES {
            // The pool may already be destroyed if the thread is exiting; the workspace is then
            // dropped.
            let _ = KEPT.try_with(|kept| {
                let mut kept = kept.borrow_mut();
                if kept.len() < MOST_KEPT {
                    kept.push(self);
                }
            });
        }
    }
}
