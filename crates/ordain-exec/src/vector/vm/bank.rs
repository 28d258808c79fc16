//! The storage for a batch's values: registers, and columns that are accessed in place.

use ordain_builtins::lanes::{Chunk, LANES, Lanes};
use ordain_simd::native::View;
use smallvec::SmallVec;

use super::batch::Batch;
use super::loan::Extents;
use super::registers::Register;
use super::{Operand, Place};

/// The views of a chain's operands. They are rebuilt for each batch, so up to 16 are stored inline
/// to avoid an allocation.
pub type Views<'a, T> = SmallVec<[View<'a, T>; 16]>;

/// The registers and columns of one value class: numbers or words.
pub struct Bank<'a, T> {
    pub registers: Vec<Register<T>>,
    pub columns: Vec<Slab<'a, T>>,
    /// The first slot of the batch if its columns are accessed in place, or `None` if they are
    /// copied to registers.
    pub window: Option<usize>,
    /// The number of lanes in an operand: a power of two that is at least the batch's length.
    pub lanes: usize,
}

/// A column, or the parts of it that one thread may write.
pub struct Slab<'a, T> {
    pub values: Values<'a, T>,
    pub register: usize,
}

pub enum Values<'a, T> {
    Read(&'a [T]),
    Write(Extents<'a, T>),
    /// A placeholder for a column of bools, which the machine holds separately and always copies to
    /// its register.
    Elsewhere,
}

impl<T: Copy> Slab<'_, T> {
    /// Returns the contiguous values that include `slot`, and the slot of the first value. Returns
    /// `None` for a column of bools.
    #[inline(always)]
    pub fn at(&self, slot: usize) -> Option<(&[T], usize)> {
        match &self.values {
            Values::Read(values) => Some((values, 0)),
            Values::Write(extents) => Some(extents.at(slot)),
            Values::Elsewhere => None,
        }
    }

    /// Returns the column's contiguous values that start at `slot`.
    #[inline(always)]
    fn from(&self, slot: usize) -> Option<&[T]> {
        self.at(slot).map(|(values, first)| &values[slot - first..])
    }

    /// Returns a view of `lanes` values of the column, starting at `slot`.
    #[inline(always)]
    fn view(&mut self, slot: usize, lanes: usize) -> Option<View<'_, T>> {
        match &mut self.values {
            Values::Read(values) => Some(View::reading(&values[slot..][..lanes])),
            Values::Write(extents) => {
                let (values, first) = extents.at_mut(slot);
                Some(View::writing(&mut values[slot - first..][..lanes]))
            }
            Values::Elsewhere => None,
        }
    }
}

impl<T: Copy + Default> Bank<'_, T> {
    /// Creates a bank with a large enough register for each of `places`, reusing `registers`.
    pub fn new(places: &[Place], lanes: usize, mut registers: Vec<Register<T>>) -> Self {
        if registers.len() < places.len() {
            registers.resize_with(places.len(), Register::default);
        }
        registers
            .iter_mut()
            .zip(places)
            .for_each(|(register, place)| register.reserve(place.lanes(lanes)));
        Self { registers, columns: Vec::new(), window: None, lanes }
    }

    /// Copies the uniform registers from `other`, the bank of a machine that has computed them.
    pub fn copy_uniforms(&mut self, places: &[Place], other: &Self) {
        for (at, _) in places.iter().enumerate().filter(|&(_, &place)| place == Place::Uniform) {
            self.registers[at].fill_strip(&other.registers[at]);
        }
    }

    /// Returns whether every column has at least `lanes` contiguous values starting at `slot`.
    #[inline(always)]
    pub fn reaches(&self, slot: usize, lanes: usize) -> bool {
        self.columns.iter().all(|slab| slab.from(slot).is_none_or(|values| values.len() >= lanes))
    }

    #[inline(always)]
    pub fn lanes(&self, operand: Operand) -> Lanes<'_, T> {
        let lanes =
            if operand.place == Place::Uniform { LANES } else { operand.place.lanes(self.lanes) };
        Lanes::new(self.slice(operand)[..lanes].as_chunks().0)
    }

    /// Returns an operand's lanes. The slice may be longer than the batch, but for a uniform
    /// operand only the first strip is valid.
    #[inline(always)]
    pub fn slice(&self, operand: Operand) -> &[T] {
        match (operand.place, self.window) {
            (Place::Column(column), Some(slot))
                if let Some(values) = self.columns[column].from(slot) =>
            {
                values
            }
            _ => self.registers[operand.register].lanes(),
        }
    }

    /// Calls `write` with the first `chunks` chunks of a written column and those of `value`. A
    /// uniform `value` is passed as a single chunk.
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
        if let (Place::Column(at), Some(slot)) = (column.place, self.window)
            && let Values::Write(extents) = &mut self.columns[at].values
        {
            let mut extents = std::mem::take(extents);
            let (values, first) = extents.at_mut(slot);
            write(self, &mut values[slot - first..]);
            self.columns[at].values = Values::Write(extents);
        } else {
            let mut register = std::mem::take(&mut self.registers[column.register]);
            write(self, register.lanes_mut());
            self.registers[column.register] = register;
        }
    }

    /// Appends a view of each operand's lanes to `views`. The operands must be sorted by register,
    /// which also sorts them by column.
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

    /// Prepares the columns for a batch, copying them into their registers if `window` is `None`.
    #[inline(always)]
    pub fn load(&mut self, batch: &Batch, window: Option<usize>, lanes: usize) {
        (self.window, self.lanes) = (window, lanes);
        for slab in self
            .columns
            .iter()
            .filter(|slab| window.is_none() && !matches!(slab.values, Values::Elsewhere))
        {
            let column = |slot| slab.at(slot).unwrap_or_default();
            batch.load(column, self.registers[slab.register].lanes_mut(), |value| value);
        }
    }

    /// Copies the registers of written columns back to the columns, unless they were written in
    /// place.
    #[inline(always)]
    pub fn store(&mut self, batch: &Batch) {
        for slab in self.columns.iter_mut().filter(|_| self.window.is_none()) {
            if let Values::Write(extents) = &mut slab.values {
                batch.store(extents, self.registers[slab.register].lanes(), |value| value);
            }
        }
    }
}
