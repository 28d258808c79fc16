//! The representation of values at run time.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ecow::{EcoString, EcoVec};

/// The sentinel in a `Datum::Word` for a link that points to no entity.
pub const NONE: u32 = u32::MAX;

/// A run-time value, whose meaning depends on its static type. An accessor for the wrong type
/// returns that type's zero, so a checker bug cannot become a panic.
#[derive(Clone, Debug)]
pub enum Datum {
    /// A number, which is always finite.
    Number(f64),
    /// A bool as 0 or 1, the index of an enum member, or the slot of an entity.
    Word(u32),
    Text(EcoString),
    List(EcoVec<Datum>),
    /// An object. It occurs only in values of the dynamic type `any`.
    Object(Arc<Object>),
}

/// An object in a dynamically typed dialect. Objects are compared by identity.
#[derive(Debug)]
pub enum Object {
    Loc(f64, f64),
    /// The result of a dialect's `set` function: a name and the value assigned to it.
    Assignment(EcoString, Datum),
    Record(Vec<(EcoString, Datum)>),
    /// An index into the objects that the host has lent to this evaluation.
    Lent(usize),
}

impl From<Object> for Datum {
    fn from(object: Object) -> Self {
        Self::Object(Arc::new(object))
    }
}

impl Datum {
    /// The most elements of a list that counts as short.
    const FEW: usize = 8;

    /// Makes a list of words. For a short one, it is quicker than `collect`.
    pub fn of_words(words: &[u32]) -> Self {
        if words.len() > Self::FEW {
            return words.iter().copied().map(Self::Word).collect();
        }
        // A short list is made on the stack, which saves one of two allocations.
        let word = |at| Self::Word(words.get(at).copied().unwrap_or(0));
        let few = std::mem::ManuallyDrop::new(std::array::from_fn::<_, { Self::FEW }, _>(word));
        Self::List(few[..words.len()].into())
    }

    /// The `null` of the type `any`.
    pub const NULL: Self = Self::Word(NONE);
    /// The maximum nesting depth of a value, which keeps every recursion over values shallow.
    pub const MOST_DEPTH: u32 = 64;

    #[inline]
    pub fn number(&self) -> f64 {
        if let Self::Number(number) = self { *number } else { 0.0 }
    }

    #[inline]
    pub fn word(&self) -> u32 {
        if let Self::Word(word) = self { *word } else { 0 }
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn list(&self) -> &[Datum] {
        if let Self::List(list) = self { list } else { &[] }
    }

    /// Returns the elements of a list, or any other value as a slice of one element.
    pub fn elements(&self) -> &[Datum] {
        if let Self::List(list) = self { list } else { std::slice::from_ref(self) }
    }

    /// Returns the number of text bytes and elements at all depths, or `u64::MAX` if the value
    /// nests deeper than `MOST_DEPTH`.
    pub fn size(&self) -> u64 {
        self.size_within(Self::MOST_DEPTH)
    }

    #[inline]
    fn size_within(&self, depth: u32) -> u64 {
        match self {
            Self::Number(_) | Self::Word(_) => 0,
            Self::Text(text) => text.len() as u64,
            Self::List(list) => size_of_all(list.iter(), depth),
            Self::Object(object) => match &**object {
                Object::Assignment(_, value) => size_of_all([value].into_iter(), depth),
                Object::Record(parts) => size_of_all(parts.iter().map(|(_, part)| part), depth),
                Object::Loc(..) | Object::Lent(_) => 0,
            },
        }
    }
}

fn size_of_all<'a>(items: impl Iterator<Item = &'a Datum>, depth: u32) -> u64 {
    let Some(depth) = depth.checked_sub(1) else { return u64::MAX };
    items.fold(0, |size: u64, item| match item {
        // This saves a call for each number, as the recursive function is not inlined.
        Datum::Number(_) | Datum::Word(_) => size.saturating_add(1),
        _ => size.saturating_add(item.size_within(depth)).saturating_add(1),
    })
}

impl Default for Datum {
    fn default() -> Self {
        Self::Word(0)
    }
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Self {
        Self::Word(truth.into())
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl FromIterator<Datum> for Datum {
    fn from_iter<I: IntoIterator<Item = Datum>>(items: I) -> Self {
        let items = items.into_iter();
        // An `EcoVec` tests for sharing at each element, which in a long list costs more than a copy.
        if items.size_hint().0 > Self::FEW {
            return Self::List(items.collect::<Vec<_>>().into());
        }
        Self::List(items.collect())
    }
}

impl Ord for Datum {
    /// Orders values of one type: text by code point, lists element by element.
    fn cmp(&self, other: &Self) -> Ordering {
        match self {
            Self::Number(number) => number.partial_cmp(&other.number()).unwrap_or(Ordering::Equal),
            Self::Word(word) => word.cmp(&other.word()),
            Self::Text(text) => text.as_str().cmp(other.text()),
            Self::List(list) => list.as_slice().cmp(other.list()),
            Self::Object(object) => match other {
                Self::Object(other) => Arc::as_ptr(object).cmp(&Arc::as_ptr(other)),
                _ => Ordering::Greater,
            },
        }
    }
}

impl PartialOrd for Datum {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Datum {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Word(a), Self::Word(b)) => a == b,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Datum {}

impl Hash for Datum {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            // Adding zero turns -0 into 0, so that these equal numbers have the same hash.
            Self::Number(number) => (number + 0.0).to_bits().hash(state),
            Self::Word(word) => word.hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(list) => list.hash(state),
            Self::Object(object) => Arc::as_ptr(object).hash(state),
        }
    }
}
