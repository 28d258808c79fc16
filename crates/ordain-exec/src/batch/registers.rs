//! Where the values of a batch are.

use ordain_builtins::lanes::{Chunk, LANES, Lanes};

use super::CHUNKS;
use super::cursor::Batch;
use super::program::{Operand, Place};

/// A register has room past its last lane, so that short pieces can be filled a chunk at a time.
const SLACK: usize = 2;

#[derive(Clone)]
#[repr(align(64))]
pub struct Register<T>(pub [Chunk<T>; CHUNKS + SLACK]);

/// Registers that are not in use. Keeping them saves allocating for each statement.
#[derive(Default)]
pub struct Pool {
    pub(super) numbers: Vec<Box<Register<f64>>>,
    pub(super) words: Vec<Box<Register<u32>>>,
}

/// The registers and columns of one class.
pub struct Bank<'a, T> {
    pub registers: Vec<Box<Register<T>>>,
    pub columns: Vec<Slab<'a, T>>,
    /// The first slot of the batch, if its columns are used where they lie.
    pub window: Option<usize>,
    pub chunks: usize,
}

/// A column, or the part of it that one thread may write.
pub struct Slab<'a, T> {
    pub values: Values<'a, T>,
    /// The slot of its first value.
    pub base: usize,
    pub register: usize,
}

pub enum Values<'a, T> {
    Read(&'a [T]),
    Write(&'a mut [T]),
    /// A column of bools, which is always copied to its register.
    Elsewhere,
}

pub fn take<T: Copy + Default>(pool: &mut Vec<Box<Register<T>>>) -> Box<Register<T>> {
    pool.pop().unwrap_or_else(|| Box::new(Register([[T::default(); LANES]; CHUNKS + SLACK])))
}

impl<T> Register<T> {
    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [T] {
        self.0.as_flattened_mut()
    }
}

impl<T> Slab<'_, T> {
    #[inline(always)]
    pub fn values(&self) -> Option<&[T]> {
        match &self.values {
            Values::Read(values) => Some(values),
            Values::Write(values) => Some(values),
            Values::Elsewhere => None,
        }
    }

    /// Whether it holds every slot before `end`.
    #[inline]
    pub fn reaches(&self, end: usize) -> bool {
        self.values().is_none_or(|values| end <= self.base + values.len())
    }
}

impl<T: Copy + Default> Bank<'_, T> {
    pub fn new(registers: usize, pool: &mut Vec<Box<Register<T>>>) -> Self {
        Self {
            registers: (0..registers).map(|_| take(pool)).collect(),
            columns: Vec::new(),
            window: None,
            chunks: 0,
        }
    }

    #[inline(always)]
    fn chunks(&self, operand: Operand) -> &[Chunk<T>; CHUNKS] {
        if let (Place::Column(column), Some(start)) = (operand.place, self.window)
            && let Some(values) = self.columns[column].values()
            && let Some(chunks) =
                values[start - self.columns[column].base..].as_chunks().0.first_chunk()
        {
            return chunks;
        }
        let [chunks @ .., _, _] = &self.registers[operand.register].0;
        chunks
    }

    #[inline(always)]
    pub fn lanes(&self, operand: Operand) -> Lanes<'_, T> {
        Lanes::new(self.chunks(operand), operand.place == Place::Uniform)
    }

    /// The lanes of an operand that is not uniform, and perhaps some more.
    #[inline(always)]
    pub fn slice(&self, operand: Operand) -> &[T] {
        self.chunks(operand).as_flattened()
    }

    /// Lets `write` change a column of the batch while it reads the other operands.
    #[inline(always)]
    pub fn update<R>(
        &mut self,
        column: Operand,
        spare: &mut Box<Register<T>>,
        write: impl FnOnce(&Self, &mut [Chunk<T>]) -> R,
    ) -> R {
        if let (Place::Column(at), Some(start)) = (column.place, self.window)
            && let Values::Write(values) = &mut self.columns[at].values
        {
            let values = std::mem::take(values);
            let result = write(
                self,
                &mut values[start - self.columns[at].base..].as_chunks_mut().0[..self.chunks],
            );
            self.columns[at].values = Values::Write(values);
            return result;
        }
        std::mem::swap(&mut self.registers[column.register], spare);
        let result = write(self, &mut spare.0[..self.chunks]);
        std::mem::swap(&mut self.registers[column.register], spare);
        result
    }

    /// Makes the columns ready for a batch.
    #[inline(always)]
    pub fn load(&mut self, batch: &Batch, window: Option<usize>) {
        (self.window, self.chunks) = (window, batch.chunks());
        for slab in self.columns.iter().filter(|_| window.is_none()) {
            if let Some(values) = slab.values() {
                batch.load(values, slab.base, self.registers[slab.register].lanes_mut(), |value| {
                    value
                });
            }
        }
    }

    /// Puts back what was stored into copies of columns.
    #[inline(always)]
    pub fn store(&mut self, batch: &Batch) {
        for slab in self.columns.iter_mut().filter(|_| self.window.is_none()) {
            if let Values::Write(values) = &mut slab.values {
                batch.store(
                    values,
                    slab.base,
                    self.registers[slab.register].0.as_flattened(),
                    |value| value,
                );
            }
        }
    }
}
