//! The memory that a machine works in. Each thread keeps some, so that a statement need not allocate.

use std::cell::RefCell;
use std::sync::Once;

use ordain_builtins::lanes::{Chunk, LANES};
use ordain_simd::strip::WIDEST;
use ordain_simd::{before_line, per_line};

use super::batch::BatchLists;
use crate::frame::Mask;

/// A register has room past its last lane, so that short pieces can be filled by a fixed length.
const SLACK: usize = 2 * LANES;
/// A thread keeps this many workspaces, each of no more than so many bytes of registers.
const MOST_KEPT: usize = 4;
const MOST_KEPT_BYTES: usize = 4 << 20;

/// A value for each row of a batch. Its lanes start on a cache line.
#[derive(Default)]
pub struct Register<T> {
    padded: Box<[T]>,
    start: usize,
}

impl<T: Copy + Default> Register<T> {
    /// Gives it at least so many lanes, which hold anything. It grows no larger than it need be, so
    /// memory and time grow with the rows, however many values a rule has.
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

/// Lists that one kernel or operator fills and reads at once. They hold anything in between.
#[derive(Default)]
pub struct Buffers {
    pub lanes: Vec<u32>,
    pub ends: Vec<u32>,
    pub words: Vec<u32>,
    pub ranks: Vec<u32>,
    pub ranks_of_ends: Vec<u32>,
    pub numbers: [Vec<f64>; 2],
}

/// So many places of a buffer, and some more after them.
#[inline(always)]
pub fn room<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len + SLACK {
        buffer.resize(len + SLACK, T::default());
    }
    buffer
}

/// All that a machine allocates.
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
    /// Not a world's own, as clearing new registers would be much of a short game or a look ahead.
    static KEPT: RefCell<Vec<Workspace>> = RefCell::default();
}

impl Workspace {
    /// One that this thread has kept, or else a new one.
    #[inline]
    pub fn take() -> Self {
        KEPT.try_with(|kept| kept.borrow_mut().pop()).ok().flatten().unwrap_or_else(Self::first)
    }

    /// The allocator of glibc gives free memory back to the system once there is twice as much as the
    /// largest block that it has freed, and the next rule then pays for a fault on every page. Freeing
    /// one larger block, which is never touched, leaves it room for the vectors of a rule.
    #[cold]
    fn first() -> Self {
        static WIDEN: Once = Once::new();
        WIDEN.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(MOST_KEPT_BYTES))));
        Self::default()
    }

    pub fn keep(self) {
        let numbers = self.numbers.iter().map(|register| size_of_val(&*register.padded));
        let words = self.words.iter().map(|register| size_of_val(&*register.padded));
        if numbers.chain(words).sum::<usize>() <= MOST_KEPT_BYTES {
            // A thread that is ending has nowhere to keep it.
            let _ = KEPT.try_with(|kept| {
                let mut kept = kept.borrow_mut();
                if kept.len() < MOST_KEPT {
                    kept.push(self);
                }
            });
        }
    }
}
