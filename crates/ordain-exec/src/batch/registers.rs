//! Where the values of a batch are.

use std::cell::Cell;

use ordain_builtins::lanes::{Chunk, LANES, Lanes, WIDEST};
use ordain_builtins::native::View;
use smallvec::SmallVec;

use super::CHUNKS;
use super::cursor::Batch;
use super::program::{Operand, Place};

/// A register has room past its last lane, so that short pieces can be filled a chunk at a time.
const SLACK: usize = 2;

#[derive(Clone)]
#[repr(align(64))]
pub struct Register<T>(pub [Chunk<T>; CHUNKS + SLACK]);

/// Each is boxed, so that two are swapped by their addresses.
type Registers<T> = Vec<Box<Register<T>>>;

/// They are made for each batch, so few need no allocation.
pub type Views<'a, T> = SmallVec<[View<'a, T>; 16]>;

/// A thread keeps no more registers of a class than this, which is 25 MB in all.
const MOST_KEPT: usize = 512;

thread_local! {
    /// Not a world's own, as clearing new registers would be much of a short game or a look ahead.
    static POOL: Cell<Pool> = Cell::default();
}

/// Registers that are not in use. Keeping them saves allocating for each statement.
#[derive(Default)]
pub struct Pool {
    pub numbers: Registers<f64>,
    pub words: Registers<u32>,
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

/// The registers and columns of one class.
pub struct Bank<'a, T> {
    pub registers: Registers<T>,
    pub columns: Vec<Slab<'a, T>>,
    /// The first slot of the batch, if its columns are used where they lie.
    pub window: Option<usize>,
    /// Takes the place of a register while that is being stored into.
    pub stand_in: Option<Box<Register<T>>>,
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

pub fn take<T: Copy + Default>(pool: &mut Registers<T>) -> Box<Register<T>> {
    pool.pop().unwrap_or_else(|| Box::new(Register([[T::default(); LANES]; CHUNKS + SLACK])))
}

impl<T> Register<T> {
    #[inline(always)]
    pub fn batch(&self) -> &[Chunk<T>; CHUNKS] {
        let [chunks @ .., _, _] = &self.0;
        chunks
    }

    #[inline(always)]
    fn batch_mut(&mut self) -> &mut [Chunk<T>; CHUNKS] {
        let [chunks @ .., _, _] = &mut self.0;
        chunks
    }

    /// Makes it uniform.
    #[inline(always)]
    pub fn fill_strip(&mut self, value: T)
    where
        T: Copy,
    {
        self.lanes_mut()[..WIDEST].fill(value);
    }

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

    /// A batch of it, from this slot on.
    #[inline(always)]
    fn view(&mut self, start: usize) -> Option<View<'_, T>>
    where
        T: Copy,
    {
        let first = start - self.base;
        match &mut self.values {
            Values::Read(values) => values[first..].as_chunks().0.first_chunk().map(View::reading),
            Values::Write(values) => {
                values[first..].as_chunks_mut().0.first_chunk_mut().map(View::writing)
            }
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
    pub fn new(registers: usize, pool: &mut Registers<T>) -> Self {
        Self {
            registers: (0..registers).map(|_| take(pool)).collect(),
            columns: Vec::new(),
            window: None,
            stand_in: Some(take(pool)),
        }
    }

    /// Takes the uniform values of another.
    pub fn copy_strips(&mut self, other: &Self) {
        for (register, other) in self.registers.iter_mut().zip(&other.registers) {
            register.fill_strip(other.0[0][0]);
        }
    }

    /// Gives its registers back, with the machine's spare one.
    pub fn retire(self, spare: Box<Register<T>>, pool: &mut Registers<T>) {
        pool.extend(self.registers.into_iter().chain([spare]).chain(self.stand_in));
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
        self.registers[operand.register].batch()
    }

    #[inline(always)]
    pub fn lanes(&self, operand: Operand) -> Lanes<'_, T> {
        Lanes::new(self.chunks(operand), operand.place == Place::Uniform)
    }

    /// The lanes of an operand that is not uniform, and perhaps some more.
    #[inline(always)]
    pub fn slice(&self, operand: Operand) -> &[T] {
        match operand.place {
            Place::Column(column)
                if let (Some(start), Some(values)) =
                    (self.window, self.columns[column].values()) =>
            {
                &values[start - self.columns[column].base..]
            }
            _ => self.registers[operand.register].0.as_flattened(),
        }
    }

    /// Lets `write` change so many chunks of a written column while it reads the distinct ones of an operand.
    #[inline(always)]
    pub fn update<R>(
        &mut self,
        column: Operand,
        value: Operand,
        chunks: usize,
        write: impl FnOnce(&mut [Chunk<T>], &[Chunk<T>]) -> R,
    ) -> R {
        let mut lent = match (column.place, self.window) {
            (Place::Column(at), Some(_))
                if let Values::Write(values) = &mut self.columns[at].values =>
            {
                Some((at, std::mem::take(values)))
            }
            _ => None,
        };
        let result = match (&mut lent, self.window) {
            (Some((at, values)), Some(start)) => {
                let window = values[start - self.columns[*at].base..].as_chunks_mut().0;
                write(&mut window[..chunks], self.lanes(value).distinct(chunks).as_chunks().0)
            }
            _ => {
                let mut register = std::mem::replace(
                    &mut self.registers[column.register],
                    self.stand_in.take().unwrap_or_else(|| take(&mut Vec::new())),
                );
                let values = self.lanes(value).distinct(chunks).as_chunks().0;
                let result = write(&mut register.0[..chunks], values);
                self.stand_in =
                    Some(std::mem::replace(&mut self.registers[column.register], register));
                result
            }
        };
        if let Some((at, values)) = lent {
            self.columns[at].values = Values::Write(values);
        }
        result
    }

    /// The lanes of some operands, which are in the order of their registers, and so of their columns.
    #[inline(always)]
    pub fn views<'b>(&'b mut self, operands: &[Operand], views: &mut Views<'b, T>) {
        let (mut registers, mut columns) = (self.registers.iter_mut(), self.columns.iter_mut());
        let mut passed = [0; 2];
        let mut skip_to =
            |at: usize, list: usize| at - std::mem::replace(&mut passed[list], at + 1);
        for operand in operands {
            let in_column = match (operand.place, self.window) {
                (Place::Column(at), Some(start)) => {
                    columns.nth(skip_to(at, 0)).and_then(|slab| slab.view(start))
                }
                _ => None,
            };
            let register = registers.nth(skip_to(operand.register, 1));
            let view = in_column.or(register.map(|it| View::writing(it.batch_mut())));
            let Some(view) = view else { break };
            views.push(match operand.place {
                Place::Uniform => view.repeating(1),
                Place::Strip => view.repeating(WIDEST),
                _ => view,
            });
        }
    }

    /// Makes the columns ready for a batch.
    #[inline(always)]
    pub fn load(&mut self, batch: &Batch, window: Option<usize>) {
        self.window = window;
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
