//! The values of one field. Clones share a column until one of them writes to it.

use std::ops::Range;

use ecow::{EcoString, EcoVec};
use ordain_builtins::Datum;
use ordain_check::{Field, Repr, StorageClass, Type};

use crate::compact::Moves;
use crate::{Bits, MOST_IDS, Numbers, Shared, WordLists};

#[derive(Clone, Debug)]
pub enum Column {
    Number(Numbers),
    /// Members of an enum, or the slots that links point to.
    Word(Shared<Vec<u32>>),
    Bool(Shared<Vec<bool>>),
    Text(Shared<Vec<EcoString>>),
    /// A sparse field of bools: the slots for which it is true.
    Flags(Shared<Bits>),
    SparseNumbers(Shared<Sparse<f64>>),
    /// Lists of numbers or of texts, stored only up to the last slot that has been set.
    SparseLists(Shared<Sparse<EcoVec<Datum>>>),
    /// Sets, and lists of bools, enum members or links.
    WordLists(Shared<WordLists>),
}

/// Values up to the last slot that has been set. All later slots have the default.
#[derive(Clone, Debug)]
pub struct Sparse<T> {
    values: Vec<T>,
    default: T,
}

impl<T: Clone + PartialEq> Sparse<T> {
    fn new(default: T) -> Self {
        Self { values: Vec::new(), default }
    }

    #[inline]
    pub fn get(&self, slot: u32) -> &T {
        self.values.get(slot as usize).unwrap_or(&self.default)
    }

    fn set(&mut self, slot: u32, value: T) {
        *self.get_mut(slot) = value;
    }

    fn get_mut(&mut self, slot: u32) -> &mut T {
        if slot as usize >= self.values.len() {
            self.values.resize(slot as usize + 1, self.default.clone());
        }
        &mut self.values[slot as usize]
    }

    fn reordered(&self, moves: &Moves) -> Self {
        let mut moved = Self::new(self.default.clone());
        for (old, value) in (0..).zip(&self.values).filter(|(_, value)| **value != self.default) {
            moves.new_slot(old).into_iter().for_each(|slot| moved.set(slot, value.clone()));
        }
        moved
    }
}

impl Default for Column {
    /// Returns an empty placeholder for a column that has been lent out.
    fn default() -> Self {
        Self::Bool(Shared::default())
    }
}

impl Column {
    /// Returns a column of `rows` copies of the field's default.
    pub fn filled(field: &Field, rows: usize) -> Self {
        let default = &field.default;
        match field.ty.storage_class() {
            Some(StorageClass::Bool) if field.is_sparse => Self::Flags(Shared::default()),
            Some(StorageClass::Number) if field.is_sparse => {
                Self::SparseNumbers(Sparse::new(default.number()).into())
            }
            Some(StorageClass::Number) => {
                Self::Number(std::iter::repeat_n(default.number(), rows).collect())
            }
            Some(StorageClass::Bool) => Self::Bool(vec![default.word() == 1; rows].into()),
            Some(StorageClass::Text) => Self::Text(vec![default.text().into(); rows].into()),
            Some(StorageClass::List) if field.element_type().repr() == Repr::Word => {
                let mut column = Self::WordLists(Shared::default());
                column.resize(rows, default);
                column
            }
            Some(StorageClass::List) => Self::SparseLists(Sparse::new(shared_list(default)).into()),
            Some(StorageClass::Enum(_) | StorageClass::Link(_)) | None => {
                Self::Word(vec![default.word(); rows].into())
            }
        }
    }

    /// Builds a column of lists by splitting the rows of `elements` into lists of the given
    /// `lengths`. Elements for which `is_kept` returns false are left out.
    pub fn of_lists(
        field: &Field,
        lengths: impl Iterator<Item = usize>,
        elements: &Self,
        is_kept: impl Fn(&Datum) -> bool,
    ) -> Self {
        let (mut column, mut next) = (Self::filled(field, 0), 0);
        for (row, len) in (0..).zip(lengths) {
            let own = (next..next + len as u32).filter_map(|at| elements.get(at)).filter(&is_kept);
            column.resize(row as usize + 1, &Datum::List(EcoVec::new()));
            column.set(row, &own.collect());
            next += len as u32;
        }
        column
    }

    /// Returns the size in bytes of one value of type `ty`, without the contents of a text or a
    /// list.
    pub(crate) fn width(ty: &Type) -> u64 {
        match ty.storage_class() {
            Some(StorageClass::Number) => 8,
            Some(StorageClass::Bool) => 1,
            Some(StorageClass::Text | StorageClass::List) => 16,
            Some(StorageClass::Enum(_) | StorageClass::Link(_)) | None => 4,
        }
    }

    /// Returns the size in bytes of the column's values, without the characters of texts.
    pub(crate) fn bytes(&self) -> u64 {
        (match self {
            Self::Number(values) => size_of_val(&values[..]),
            Self::Word(values) => size_of_val(&values[..]),
            Self::Bool(values) => size_of_val(&values[..]),
            Self::Text(values) => size_of_val(&values[..]),
            Self::Flags(slots) => size_of_val(slots.words()),
            Self::SparseNumbers(sparse) => size_of_val(&sparse.values[..]),
            Self::SparseLists(sparse) => size_of_val(&sparse.values[..]),
            Self::WordLists(lists) => lists.bytes(),
        }) as u64
    }

    /// Returns whether two columns share their storage, and so are equal. A clone of a state shares
    /// each column until one side writes to it.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        match self {
            Self::Number(a) => matches!(other, Self::Number(b) if a.is_shared_with(b)),
            Self::Word(a) => matches!(other, Self::Word(b) if Shared::ptr_eq(a, b)),
            Self::Bool(a) => matches!(other, Self::Bool(b) if Shared::ptr_eq(a, b)),
            Self::Text(a) => matches!(other, Self::Text(b) if Shared::ptr_eq(a, b)),
            Self::Flags(a) => matches!(other, Self::Flags(b) if Shared::ptr_eq(a, b)),
            Self::SparseNumbers(a) => {
                matches!(other, Self::SparseNumbers(b) if Shared::ptr_eq(a, b))
            }
            Self::SparseLists(a) => matches!(other, Self::SparseLists(b) if Shared::ptr_eq(a, b)),
            Self::WordLists(a) => matches!(other, Self::WordLists(b) if Shared::ptr_eq(a, b)),
        }
    }

    /// Panics unless the field holds numbers that are not sparse.
    #[inline]
    pub fn numbers(&self) -> &[f64] {
        if let Self::Number(values) = self { values } else { wrong_variant("numbers") }
    }

    /// Panics unless the field holds enum members or links.
    #[inline]
    pub fn words(&self) -> &[u32] {
        if let Self::Word(values) = self { values } else { wrong_variant("words") }
    }

    /// Panics unless the field holds bools that are not sparse.
    #[inline]
    pub fn bools(&self) -> &[bool] {
        if let Self::Bool(values) = self { values } else { wrong_variant("bools") }
    }

    /// Panics unless the field holds texts.
    #[inline]
    pub fn texts(&self) -> &[EcoString] {
        if let Self::Text(values) = self { values } else { wrong_variant("texts") }
    }

    /// Panics unless the field is a set, or a list of bools, members or links.
    #[inline]
    pub fn word_lists(&self) -> &WordLists {
        if let Self::WordLists(lists) = self { lists } else { wrong_variant("lists of words") }
    }

    /// Returns a row's list, or `None` if `slot` is `NONE`. Panics unless the field holds lists of
    /// numbers or of texts.
    #[inline]
    pub fn list(&self, slot: u32) -> Option<&[Datum]> {
        let Self::SparseLists(lists) = self else { wrong_variant("lists") };
        (slot < MOST_IDS).then(|| &lists.get(slot)[..])
    }

    /// Returns the texts, or `None` if the column holds another type.
    pub fn as_texts(&self) -> Option<&[EcoString]> {
        if let Self::Text(values) = self { Some(values) } else { None }
    }

    /// Returns the value in `slot`, or `None` if `slot` is out of range, as that of an empty link
    /// is.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<Datum> {
        let slot = slot as usize;
        Some(match self {
            Self::Number(values) => Datum::Number(*values.get(slot)?),
            Self::Word(values) => Datum::Word(*values.get(slot)?),
            Self::Bool(values) => Datum::from(*values.get(slot)?),
            Self::Text(values) => Datum::Text(values.get(slot)?.clone()),
            Self::Flags(_) | Self::SparseNumbers(_) | Self::SparseLists(_)
                if slot >= MOST_IDS as usize =>
            {
                return None;
            }
            Self::Flags(slots) => slots.contains(slot as u32).into(),
            Self::SparseNumbers(sparse) => Datum::Number(*sparse.get(slot as u32)),
            Self::SparseLists(sparse) => Datum::List(sparse.get(slot as u32).clone()),
            Self::WordLists(lists) => Datum::of_words(lists.get(slot as u32)?),
        })
    }

    #[inline]
    pub(crate) fn holds(&self, slot: u32, value: &Datum) -> bool {
        match self {
            Self::Text(values) => values[slot as usize] == value.text(),
            Self::Number(values) => values[slot as usize] == value.number(),
            Self::Word(values) => values[slot as usize] == value.word(),
            Self::Bool(values) => u32::from(values[slot as usize]) == value.word(),
            Self::Flags(_) | Self::SparseNumbers(_) | Self::SparseLists(_) | Self::WordLists(_) => {
                self.get(slot).as_ref() == Some(value)
            }
        }
    }

    #[inline]
    pub fn set(&mut self, slot: u32, value: &Datum) {
        let slot = slot as usize;
        match self {
            Self::Number(values) => values.make_mut()[slot] = value.number(),
            Self::Word(values) => Shared::make_mut(values)[slot] = value.word(),
            Self::Bool(values) => Shared::make_mut(values)[slot] = value.word() == 1,
            Self::Text(values) => Shared::make_mut(values)[slot] = shared_text(value),
            Self::Flags(slots) if value.word() == 1 => Shared::make_mut(slots).insert(slot as u32),
            Self::Flags(slots) => Shared::make_mut(slots).remove(slot as u32),
            Self::SparseNumbers(sparse) => {
                Shared::make_mut(sparse).set(slot as u32, value.number())
            }
            Self::SparseLists(sparse) => {
                Shared::make_mut(sparse).set(slot as u32, shared_list(value))
            }
            Self::WordLists(lists) => Shared::make_mut(lists).set(slot as u32, words_of(value)),
        }
    }

    /// Puts an element into the list of a row.
    pub(crate) fn insert(&mut self, slot: u32, index: usize, element: &Datum) {
        if let Self::WordLists(lists) = self {
            return Shared::make_mut(lists).insert(slot, index, element.word());
        }
        self.shared_list_mut(slot).insert(index, element.clone());
    }

    /// Takes an element out of the list of a row.
    pub(crate) fn remove(&mut self, slot: u32, index: usize) -> Datum {
        if let Self::WordLists(lists) = self {
            return Datum::Word(Shared::make_mut(lists).remove(slot, index));
        }
        self.shared_list_mut(slot).remove(index)
    }

    fn shared_list_mut(&mut self, slot: u32) -> &mut EcoVec<Datum> {
        if let Self::SparseLists(lists) = self {
            Shared::make_mut(lists).get_mut(slot)
        } else {
            wrong_variant("lists")
        }
    }

    pub(crate) fn push(&mut self, value: &Datum) {
        match self {
            Self::Number(values) => values.grow(1, value.number()),
            Self::Word(values) => Shared::make_mut(values).push(value.word()),
            Self::Bool(values) => Shared::make_mut(values).push(value.word() == 1),
            Self::Text(values) => Shared::make_mut(values).push(shared_text(value)),
            Self::WordLists(lists) => Shared::make_mut(lists).push(words_of(value)),
            Self::Flags(_) | Self::SparseNumbers(_) | Self::SparseLists(_) => {}
        }
    }

    /// Grows the column to `rows` rows, with `value` in each new row. `rows` must not be less than
    /// the current length.
    pub fn resize(&mut self, rows: usize, value: &Datum) {
        match self {
            Self::Number(values) => values.grow(rows - values.len(), value.number()),
            Self::Word(values) => Shared::make_mut(values).resize(rows, value.word()),
            Self::Bool(values) => Shared::make_mut(values).resize(rows, value.word() == 1),
            Self::Text(values) => Shared::make_mut(values).resize(rows, shared_text(value)),
            Self::WordLists(lists) => {
                let lists = Shared::make_mut(lists);
                (lists.rows()..rows).for_each(|_| lists.push(words_of(value)));
            }
            Self::Flags(_) | Self::SparseNumbers(_) | Self::SparseLists(_) => {}
        }
    }

    /// Drops some rows at the end.
    pub(crate) fn truncate(&mut self, dropped: Range<usize>) {
        let rows = dropped.start;
        match self {
            Self::Number(values) if values.len() > rows => values.truncate(rows),
            Self::Word(values) if values.len() > rows => Shared::make_mut(values).truncate(rows),
            Self::Bool(values) if values.len() > rows => Shared::make_mut(values).truncate(rows),
            Self::Text(values) if values.len() > rows => Shared::make_mut(values).truncate(rows),
            Self::SparseLists(sparse) if sparse.values.len() > rows => {
                // The values keep their length, as growing them again would cost as much as the table.
                let Sparse { values, default } = Shared::make_mut(sparse);
                values
                    .iter_mut()
                    .skip(rows)
                    .take(dropped.len())
                    .for_each(|list| *list = default.clone());
            }
            Self::WordLists(lists) if lists.rows() > rows => Shared::make_mut(lists).truncate(rows),
            // Spawning sets no flag and no sparse number, and a later store has its own undo entry.
            Self::Number(_)
            | Self::Word(_)
            | Self::Bool(_)
            | Self::Text(_)
            | Self::Flags(_)
            | Self::SparseNumbers(_)
            | Self::SparseLists(_)
            | Self::WordLists(_) => {}
        }
    }

    /// Moves the values to their new slots in a compaction, and allocates room for `capacity` rows.
    pub(crate) fn reorder(&mut self, moves: &Moves, capacity: usize) {
        let order = moves.order;
        match self {
            Self::Number(values) => {
                let old = &values[..];
                *values =
                    Numbers::with_capacity(order.iter().map(|&slot| old[slot as usize]), capacity)
            }
            Self::Word(values) => *values = reordered(values, order, capacity),
            Self::Bool(values) => *values = reordered(values, order, capacity),
            Self::Text(values) => *values = reordered(values, order, capacity),
            Self::Flags(slots) if slots.words().is_empty() => {}
            Self::Flags(slots) => {
                *slots =
                    Shared::new(slots.iter().filter_map(|slot| moves.new_slot(slot)).collect());
            }
            Self::SparseNumbers(sparse) => *sparse = sparse.reordered(moves).into(),
            Self::SparseLists(sparse) => *sparse = sparse.reordered(moves).into(),
            Self::WordLists(lists) => *lists = lists.reordered(moves).into(),
        }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn wrong_variant(wanted: &str) -> ! {
    unreachable!("a column is read as {wanted}, but holds something else")
}

pub(crate) fn reordered<T: Clone>(values: &[T], order: &[u32], capacity: usize) -> Shared<Vec<T>> {
    let mut moved = Vec::with_capacity(capacity);
    moved.extend(order.iter().map(|&slot| values[slot as usize].clone()));
    moved.into()
}

fn shared_text(value: &Datum) -> EcoString {
    if let Datum::Text(text) = value { text.clone() } else { EcoString::new() }
}

fn shared_list(value: &Datum) -> EcoVec<Datum> {
    if let Datum::List(list) = value { list.clone() } else { EcoVec::new() }
}

fn words_of(list: &Datum) -> impl ExactSizeIterator<Item = u32> {
    list.list().iter().map(Datum::word)
}
