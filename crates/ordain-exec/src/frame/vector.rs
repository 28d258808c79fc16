//! A value for each row.

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Datum, NONE};
use ordain_check::{Repr, Type};
use ordain_world::State;

use super::Rows;

#[derive(Clone, Debug)]
pub enum Vector {
    Number(Vec<f64>),
    Word(Vec<u32>),
    Other(Vec<Datum>),
}

impl Vector {
    pub fn new(ty: &Type, capacity: usize) -> Self {
        match ty.repr() {
            Repr::Number => Self::Number(Vec::with_capacity(capacity)),
            Repr::Word => Self::Word(Vec::with_capacity(capacity)),
            Repr::Other => Self::Other(Vec::with_capacity(capacity)),
        }
    }

    pub fn of(ty: &Type, values: impl ExactSizeIterator<Item = Datum>) -> Self {
        let mut vector = Self::new(ty, values.len());
        values.for_each(|value| vector.push(value));
        vector
    }

    pub fn repeated(ty: &Type, value: &Datum, len: usize) -> Self {
        match ty.repr() {
            Repr::Number => Self::Number(vec![value.number(); len]),
            Repr::Word => Self::Word(vec![value.word(); len]),
            Repr::Other => Self::Other(vec![value.clone(); len]),
        }
    }

    pub fn poisoned(ty: &Type, len: usize) -> Self {
        if *ty == Type::Number {
            Self::Number(vec![f64::NAN; len])
        } else {
            Self::Word(vec![POISON; len])
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Number(values) => values.len(),
            Self::Word(values) => values.len(),
            Self::Other(values) => values.len(),
        }
    }

    #[inline]
    pub fn push(&mut self, value: Datum) {
        match self {
            Self::Number(values) => values.push(value.number()),
            Self::Word(values) => values.push(value.word()),
            Self::Other(values) => values.push(value),
        }
    }

    #[inline]
    pub fn extend<'a>(&mut self, more: impl Iterator<Item = &'a Datum>) {
        match self {
            Self::Number(values) => values.extend(more.map(Datum::number)),
            Self::Word(values) => values.extend(more.map(Datum::word)),
            Self::Other(values) => values.extend(more.cloned()),
        }
    }

    /// Appends poison, the placeholder value for a row that has faulted.
    pub fn push_poison(&mut self) {
        self.push(if let Self::Number(_) = self {
            Datum::Number(f64::NAN)
        } else {
            Datum::Word(POISON)
        });
    }

    /// Appends a value, or poison for `None`.
    #[inline]
    pub fn push_or_poison(&mut self, value: Option<Datum>) {
        match value {
            Some(value) => self.push(value),
            None => self.push_poison(),
        }
    }

    /// Returns the value of a row, or `None` if it is poison.
    #[inline]
    pub fn sound(&self, row: usize) -> Option<Datum> {
        match self {
            Self::Number(values) if !values[row].is_finite() => None,
            Self::Word(values) if values[row] == POISON => None,
            Self::Number(_) | Self::Word(_) | Self::Other(_) => Some(self.get(row)),
        }
    }

    /// Returns whether two rows have the same scalar.
    #[inline]
    pub fn is_same(&self, a: usize, b: usize) -> bool {
        match self {
            Self::Number(values) => values[a] == values[b],
            Self::Word(values) => values[a] == values[b],
            Self::Other(_) => false,
        }
    }

    /// Copies `values` to the indexes `rows`.
    pub fn scatter(&mut self, rows: &[u32], values: &Self) {
        fn scatter<T: Copy>(to: &mut [T], rows: &[u32], values: &[T]) {
            rows.iter().zip(values).for_each(|(&row, &value)| to[row as usize] = value);
        }
        match self {
            Self::Number(to) => scatter(to, rows, values.numbers()),
            Self::Word(to) => scatter(to, rows, values.words()),
            Self::Other(_) => wrong_variant("scalars"),
        }
    }

    pub fn append(&mut self, more: Self) {
        match (self, more) {
            (Self::Number(values), Self::Number(more)) => values.extend(more),
            (Self::Word(values), Self::Word(more)) => values.extend(more),
            (Self::Other(values), Self::Other(more)) => values.extend(more),
            (Self::Number(_) | Self::Word(_) | Self::Other(_), _) => {
                unreachable!("the parts of a vector have one type")
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Datum {
        match self {
            Self::Number(values) => Datum::Number(values[row]),
            Self::Word(values) => Datum::Word(values[row]),
            Self::Other(values) => values[row].clone(),
        }
    }

    /// Returns the numbers. Panics for another variant, which type checking rules out.
    #[inline]
    pub fn numbers(&self) -> &[f64] {
        if let Self::Number(values) = self { values } else { wrong_variant("numbers") }
    }

    /// Returns the words. Panics for another variant, which type checking rules out.
    #[inline]
    pub fn words(&self) -> &[u32] {
        if let Self::Word(values) = self { values } else { wrong_variant("words") }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        fn pick<T: Clone>(values: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| values[row as usize].clone()).collect()
        }
        match self {
            Self::Number(values) => Self::Number(pick(values, rows)),
            Self::Word(values) => Self::Word(pick(values, rows)),
            Self::Other(values) => Self::Other(pick(values, rows)),
        }
    }

    /// Expands a value per enclosing row into a value for each of `rows`.
    pub fn spread(&self, rows: &Rows) -> Self {
        fn spread<T: Clone>(values: &[T], rows: &Rows) -> Vec<T> {
            let mut spread = Vec::with_capacity(rows.len());
            rows.groups().for_each(|(outer, rows)| spread.resize(rows.end, values[outer].clone()));
            spread
        }
        match self {
            _ if rows.outers.len() == rows.len() => self.select(&rows.outers),
            Self::Number(values) => Self::Number(spread(values, rows)),
            Self::Word(values) => Self::Word(spread(values, rows)),
            Self::Other(values) => Self::Other(spread(values, rows)),
        }
    }

    /// Replaces each destroyed entity with `NONE`. Returns the number of list elements visited.
    pub fn forget_destroyed(&mut self, ty: &Type, state: &State) -> usize {
        match (self, ty.kind()) {
            (Self::Word(slots), Some(kind)) => {
                let is_alive = state.living(kind);
                slots.iter_mut().filter(|slot| !is_alive(**slot)).for_each(|slot| *slot = NONE);
                0
            }
            (Self::Other(values), _) => {
                values.iter_mut().map(|value| forget_destroyed(value, ty, state)).sum()
            }
            (Self::Number(_) | Self::Word(_), _) => 0,
        }
    }
}

/// Appends `words` to `all`. A few are copied without a call of `memcpy`, or a branch on their number.
#[inline(always)]
pub fn extend_short(all: &mut Vec<u32>, words: &[u32]) {
    const FEW: usize = 6;
    let len = all.len() + words.len();
    if words.len() > FEW {
        return all.extend_from_slice(words);
    }
    let padded = if words.is_empty() { &[0] } else { words };
    all.extend_from_slice(&std::array::from_fn::<_, FEW, _>(|at| padded[at.min(padded.len() - 1)]));
    all.truncate(len);
}

#[cold]
#[inline(never)]
#[track_caller]
fn wrong_variant(wanted: &str) -> ! {
    unreachable!("a vector is read as {wanted}, but holds something else")
}

/// Replaces each destroyed entity in `value` with `NONE`. Returns the number of list elements
/// visited.
pub fn forget_destroyed(value: &mut Datum, ty: &Type, state: &State) -> usize {
    if let Some(element) = ty.element()
        && let Datum::List(items) = value
    {
        let items = items.make_mut().iter_mut();
        return items.map(|item| 1 + forget_destroyed(item, element, state)).sum();
    }
    if let (Datum::Word(slot), Some(kind)) = (value, ty.kind())
        && !state.is_alive(kind, *slot)
    {
        *slot = NONE;
    }
    0
}
