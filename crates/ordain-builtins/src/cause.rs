//! Why a value could not be computed or stored.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    DivisionByZero,
    NotFinite,
    ReadThroughNone,
    WriteThroughNone,
    /// A list index is invalid. The fields are the index, as the bits of an `f64`, and the list's
    /// length.
    BadIndex(u64, usize),
    BadArgument(&'static str),
    TooLarge,
    DuplicateKey,
    ParentCycle,
    MissingParent,
    NoneInKey,
    NegativeCost,
    /// A host function failed with this message.
    Host(ecow::EcoString),
    /// The inner cause arose in a modifier's line. The number is the index of that line's function.
    InModifier(u32, std::sync::Arc<Cause>),
    /// A limit was reached. Unlike the other causes, which affect one entity, it stops the whole
    /// tick.
    Limit(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Work,
    Memory,
    /// The size of one text or list.
    ValueSize,
    /// The nesting depth of lists and objects.
    ValueDepth,
    Ids,
    /// The depth to which reactions trigger further reactions.
    Reactions,
    /// The `extern fn` with this index was called, and the host has not supplied it.
    Unsupplied(usize),
}

impl From<Limit> for Cause {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero => "division by zero",
            Self::NotFinite => "the result is not a finite number",
            Self::ReadThroughNone => "reading through none",
            Self::WriteThroughNone => "writing through none",
            &Self::BadIndex(index, length) => {
                let index = f64::from_bits(index) + 0.0;
                let index =
                    if index.abs() < 1e15 { format!("{index}") } else { format!("{index:e}") };
                return match length.checked_sub(1) {
                    Some(last) => {
                        write!(f, "the index {index} is not in the list, which has 0..{last}")
                    }
                    None => write!(f, "the index {index} is not in the list, which is empty"),
                };
            }
            Self::BadArgument(why) => why,
            Self::TooLarge => "the value is too large for the field's precision",
            Self::DuplicateKey => "duplicate key",
            Self::ParentCycle => "the parent links would form a cycle",
            Self::MissingParent => "the parent cannot be none",
            Self::NoneInKey => "a part of the key is none",
            Self::NegativeCost => "the cost of a step of a path is below 0",
            Self::Host(message) => message,
            Self::InModifier(_, cause) => return cause.fmt(f),
            Self::Limit(Limit::Work) => "the work limit is reached",
            Self::Limit(Limit::Memory) => "the memory limit is reached",
            Self::Limit(Limit::ValueSize) => "the size limit of a text or list is reached",
            Self::Limit(Limit::ValueDepth) => "the limit of values within values is reached",
            Self::Limit(Limit::Ids) => "the limit of ids for one kind is reached",
            Self::Limit(Limit::Reactions) => "the limit of reactions to reactions is reached",
            Self::Limit(Limit::Unsupplied(_)) => "an `extern fn` is not supplied",
        })
    }
}
