//! The values of one field. Clones share a column until one of them writes to it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::Datum;
use ordain_check::{Field, Type};

use crate::Numbers;

#[derive(Clone, Debug)]
pub enum Column {
    Number(Numbers),
    /// Members of an enum, or the slots that links point to.
    Word(Arc<Vec<u32>>),
    Bool(Arc<Vec<bool>>),
    Text(Arc<Vec<EcoString>>),
}

impl Default for Column {
    /// Stands in for a column that is lent out.
    fn default() -> Self {
        Self::Bool(Arc::default())
    }
}

impl Column {
    /// `rows` times the field's default.
    pub fn filled(field: &Field, rows: usize) -> Self {
        match field.ty {
            Type::Number => {
                Self::Number(std::iter::repeat_n(field.default.number(), rows).collect())
            }
            Type::Bool => Self::Bool(vec![field.default.word() == 1; rows].into()),
            Type::Text => Self::Text(vec![field.default.text().into(); rows].into()),
            _ => Self::Word(vec![field.default.word(); rows].into()),
        }
    }

    /// The bytes of one value of this type, without the characters of a text.
    pub(crate) fn width(ty: &Type) -> u64 {
        match ty {
            Type::Number => 8,
            Type::Bool => 1,
            Type::Text => 16,
            _ => 4,
        }
    }

    /// The bytes of its values, without the characters of texts.
    pub(crate) fn bytes(&self) -> u64 {
        (match self {
            Self::Number(values) => size_of_val(&values[..]),
            Self::Word(values) => size_of_val(&values[..]),
            Self::Bool(values) => size_of_val(&values[..]),
            Self::Text(values) => size_of_val(&values[..]),
        }) as u64
    }

    #[inline]
    pub fn numbers(&self) -> &[f64] {
        if let Self::Number(values) = self { values } else { &[] }
    }

    #[inline]
    pub fn words(&self) -> &[u32] {
        if let Self::Word(values) = self { values } else { &[] }
    }

    #[inline]
    pub fn bools(&self) -> &[bool] {
        if let Self::Bool(values) = self { values } else { &[] }
    }

    #[inline]
    pub fn texts(&self) -> &[EcoString] {
        if let Self::Text(values) = self { values } else { &[] }
    }

    /// None for the slot of an empty link.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<Datum> {
        let slot = slot as usize;
        Some(match self {
            Self::Number(values) => Datum::Number(*values.get(slot)?),
            Self::Word(values) => Datum::Word(*values.get(slot)?),
            Self::Bool(values) => Datum::from(*values.get(slot)?),
            Self::Text(values) => Datum::Text(values.get(slot)?.clone()),
        })
    }

    #[inline]
    pub(crate) fn holds(&self, slot: u32, value: &Datum) -> bool {
        match self {
            Self::Text(values) => values[slot as usize] == value.text(),
            Self::Number(values) => values[slot as usize] == value.number(),
            Self::Word(values) => values[slot as usize] == value.word(),
            Self::Bool(values) => u32::from(values[slot as usize]) == value.word(),
        }
    }

    /// Hashes as the value's [`Datum`] does.
    pub(crate) fn hash_at(&self, slot: u32, state: &mut impl Hasher) {
        match self {
            Self::Text(values) => values[slot as usize].hash(state),
            _ => self.get(slot).unwrap_or_default().hash(state),
        }
    }

    #[inline]
    pub fn set(&mut self, slot: u32, value: &Datum) {
        let slot = slot as usize;
        match self {
            Self::Number(values) => values.make_mut()[slot] = value.number(),
            Self::Word(values) => Arc::make_mut(values)[slot] = value.word(),
            Self::Bool(values) => Arc::make_mut(values)[slot] = value.word() == 1,
            Self::Text(values) => Arc::make_mut(values)[slot] = shared_text(value),
        }
    }

    pub(crate) fn push(&mut self, value: &Datum) {
        match self {
            Self::Number(values) => values.grow(1, value.number()),
            Self::Word(values) => Arc::make_mut(values).push(value.word()),
            Self::Bool(values) => Arc::make_mut(values).push(value.word() == 1),
            Self::Text(values) => Arc::make_mut(values).push(shared_text(value)),
        }
    }

    /// Makes it `rows` long, which is no shorter, with `value` in each new row.
    pub fn resize(&mut self, rows: usize, value: &Datum) {
        match self {
            Self::Number(values) => values.grow(rows - values.len(), value.number()),
            Self::Word(values) => Arc::make_mut(values).resize(rows, value.word()),
            Self::Bool(values) => Arc::make_mut(values).resize(rows, value.word() == 1),
            Self::Text(values) => Arc::make_mut(values).resize(rows, shared_text(value)),
        }
    }

    /// Keeps the values of these slots, in this order, with room for `capacity` in all.
    pub(crate) fn reorder(&mut self, order: &[u32], capacity: usize) {
        match self {
            Self::Number(values) => {
                let old = &values[..];
                *values =
                    Numbers::with_capacity(order.iter().map(|&slot| old[slot as usize]), capacity)
            }
            Self::Word(values) => *values = reordered(values, order, capacity),
            Self::Bool(values) => *values = reordered(values, order, capacity),
            Self::Text(values) => *values = reordered(values, order, capacity),
        }
    }
}

pub(crate) fn reordered<T: Clone>(values: &[T], order: &[u32], capacity: usize) -> Arc<Vec<T>> {
    let mut moved = Vec::with_capacity(capacity);
    moved.extend(order.iter().map(|&slot| values[slot as usize].clone()));
    moved.into()
}

fn shared_text(value: &Datum) -> EcoString {
    if let Datum::Text(text) = value { text.clone() } else { EcoString::new() }
}
