//! Where the values of a batch are: in registers, or in their columns.

use ordain_builtins::lanes::{Chunk, LANES, Lanes};
use ordain_builtins::native::View;
use smallvec::SmallVec;

use super::cursor::Batch;
use super::program::{Operand, Place};
use super::registers::Register;

/// They are made for each batch, so few need no allocation.
pub type Views<'a, T> = SmallVec<[View<'a, T>; 16]>;

/// The registers and columns of one class.
pub struct Bank<'a, T> {
    pub registers: Vec<Register<T>>,
    pub columns: Vec<Slab<'a, T>>,
    /// The first slot of the batch, if its columns are used where they lie.
    pub window: Option<usize>,
    /// The lanes of an operand: a power of two that holds any of the machine's batches.
    pub lanes: usize,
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

impl<T> Slab<'_, T> {
    #[inline(always)]
    pub fn values(&self) -> Option<&[T]> {
        match &self.values {
            Values::Read(values) => Some(values),
            Values::Write(values) => Some(values),
            Values::Elsewhere => None,
        }
    }

    /// So many of its values, from this slot on.
    #[inline(always)]
    fn view(&mut self, start: usize, lanes: usize) -> Option<View<'_, T>>
    where
        T: Copy,
    {
        let first = start - self.base;
        match &mut self.values {
            Values::Read(values) => Some(View::reading(&values[first..][..lanes])),
            Values::Write(values) => Some(View::writing(&mut values[first..][..lanes])),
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
    /// A register for each of the places.
    pub fn new(places: &[Place], lanes: usize, pool: &mut Vec<Register<T>>) -> Self {
        let registers = places.iter().map(|place| Register::take(pool, place.lanes(lanes)));
        Self { registers: registers.collect(), columns: Vec::new(), window: None, lanes }
    }

    /// Takes the uniform values of another.
    pub fn copy_strips(&mut self, other: &Self) {
        for (register, other) in self.registers.iter_mut().zip(&other.registers) {
            register.fill_strip(other);
        }
    }

    /// Gives its registers back, with the machine's spare one, to be taken in the same order again.
    pub fn retire(self, spare: Register<T>, pool: &mut Vec<Register<T>>) {
        pool.extend(self.registers.into_iter().chain([spare]).rev());
    }

    #[inline(always)]
    pub fn lanes(&self, operand: Operand) -> Lanes<'_, T> {
        let lanes =
            if operand.place == Place::Uniform { LANES } else { operand.place.lanes(self.lanes) };
        Lanes::new(self.slice(operand)[..lanes].as_chunks().0)
    }

    /// The lanes of an operand, and perhaps some more. A uniform one has only a strip.
    #[inline(always)]
    pub fn slice(&self, operand: Operand) -> &[T] {
        match operand.place {
            Place::Column(column)
                if let (Some(start), Some(values)) =
                    (self.window, self.columns[column].values()) =>
            {
                &values[start - self.columns[column].base..]
            }
            _ => self.registers[operand.register].lanes(),
        }
    }

    /// Lets `write` change so many chunks of a written column while it reads the distinct ones of an operand.
    #[inline(always)]
    pub fn update(
        &mut self,
        column: Operand,
        value: Operand,
        chunks: usize,
        write: impl FnOnce(&mut [Chunk<T>], &[Chunk<T>]),
    ) {
        let write = |bank: &Self, lanes: &mut [T]| {
            write(
                &mut lanes.as_chunks_mut().0[..chunks],
                bank.lanes(value).distinct(chunks).as_chunks().0,
            )
        };
        if let (Place::Column(at), Some(start)) = (column.place, self.window)
            && let Values::Write(values) = &mut self.columns[at].values
        {
            let values = std::mem::take(values);
            write(self, &mut values[start - self.columns[at].base..]);
            self.columns[at].values = Values::Write(values);
        } else {
            let mut register = std::mem::take(&mut self.registers[column.register]);
            write(self, register.lanes_mut());
            self.registers[column.register] = register;
        }
    }

    /// The lanes of some operands, which are in the order of their registers, and so of their columns.
    #[inline(always)]
    pub fn views<'b>(&'b mut self, operands: &[Operand], views: &mut Views<'b, T>) {
        let (mut registers, mut columns) = (self.registers.iter_mut(), self.columns.iter_mut());
        let mut passed = [0; 2];
        let mut skip_to =
            |at: usize, list: usize| at - std::mem::replace(&mut passed[list], at + 1);
        for operand in operands {
            let lanes = operand.place.lanes(self.lanes);
            let in_column = match (operand.place, self.window) {
                (Place::Column(at), Some(start)) => {
                    columns.nth(skip_to(at, 0)).and_then(|slab| slab.view(start, lanes))
                }
                _ => None,
            };
            let register = registers.nth(skip_to(operand.register, 1));
            let view =
                in_column.or_else(|| Some(View::writing(&mut register?.lanes_mut()[..lanes])));
            let Some(view) = view else { unreachable!("every operand has a register") };
            views.push(if operand.place == Place::Uniform { view.first_only() } else { view });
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
                batch
                    .store(values, slab.base, self.registers[slab.register].lanes(), |value| value);
            }
        }
    }
}
