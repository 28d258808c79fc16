//! A compiled expression: a closure that returns a number, a word or a `Datum`, whichever is
//! fastest for its type.

use ordain_builtins::Datum;
use ordain_world::{Column, MOST_IDS};

use super::{Cx, Failed};

pub type Run<T> = Box<dyn Fn(&mut Cx) -> Result<T, Failed> + Send + Sync>;

pub enum Code {
    Number(Run<f64>),
    Word(Run<u32>),
    Other(Run<Datum>),
}

impl Code {
    #[inline]
    pub fn datum(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        Datum::run(self, cx)
    }

    #[inline]
    pub fn number(&self, cx: &mut Cx) -> Result<f64, Failed> {
        f64::run(self, cx)
    }

    #[inline]
    pub fn word(&self, cx: &mut Cx) -> Result<u32, Failed> {
        u32::run(self, cx)
    }
}

/// A representation of values (`f64`, `u32` or `Datum`), so that a node is written once for all
/// three.
pub trait Form: Clone + Send + Sync + 'static {
    fn from_datum(datum: &Datum) -> Self;

    #[inline(always)]
    fn from_owned(datum: Datum) -> Self {
        Self::from_datum(&datum)
    }

    /// Decodes a temporary, which holds the bits of a number or a word.
    fn from_bits(bits: u64) -> Self;

    /// Reads `slot` from a column of any type. Returns `None` for the slot of an empty link.
    #[inline(never)]
    fn read_any(column: &Column, slot: u32) -> Option<Self> {
        column.get(slot).map(|value| Self::from_datum(&value))
    }

    /// Reads `slot` like `read_any`, with a fast path for the columns that store this
    /// representation.
    #[inline(always)]
    fn read(column: &Column, slot: u32) -> Option<Self> {
        Self::read_any(column, slot)
    }

    fn code(run: Run<Self>) -> Code;
    fn run(code: &Code, cx: &mut Cx) -> Result<Self, Failed>;
    /// Unwraps the closure if it returns `Self`, and otherwise returns `code` as the error.
    fn own(code: Code) -> Result<Run<Self>, Code>;

    fn closure(code: Code) -> Run<Self> {
        Self::own(code).unwrap_or_else(|code| Box::new(move |cx| Self::run(&code, cx)))
    }
}

#[cold]
fn converted<T: Form>(code: &Code, cx: &mut Cx) -> Result<T, Failed> {
    Ok(T::from_datum(&code.datum(cx)?))
}

macro_rules! scalar_form {
    ($form:ty, $variant:ident, $accessor:ident, $from_bits:expr, |$column:ident, $slot:ident| $rarer:block) => {
        impl Form for $form {
            #[inline]
            fn from_datum(datum: &Datum) -> Self {
                datum.$accessor()
            }

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from_bits(bits)
            }

            #[inline(always)]
            fn read($column: &Column, $slot: u32) -> Option<Self> {
                if let Column::$variant(values) = $column {
                    return values.get($slot as usize).copied();
                }
                $rarer
            }

            fn code(run: Run<Self>) -> Code {
                Code::$variant(run)
            }

            #[inline(always)]
            fn run(code: &Code, cx: &mut Cx) -> Result<Self, Failed> {
                if let Code::$variant(run) = code { run(cx) } else { converted(code, cx) }
            }

            fn own(code: Code) -> Result<Run<Self>, Code> {
                if let Code::$variant(run) = code { Ok(run) } else { Err(code) }
            }
        }
    };
}

scalar_form!(f64, Number, number, f64::from_bits, |column, slot| {
    if let Column::SparseNumbers(sparse) = column
        && slot < MOST_IDS
    {
        Some(*sparse.get(slot))
    } else {
        Self::read_any(column, slot)
    }
});
scalar_form!(u32, Word, word, |bits| bits as u32, |column, slot| {
    if let Column::Flags(slots) = column
        && slot < MOST_IDS
    {
        Some(slots.contains(slot).into())
    } else if let Column::Bool(values) = column {
        values.get(slot as usize).map(|&truth| truth.into())
    } else {
        Self::read_any(column, slot)
    }
});

impl Form for Datum {
    #[inline]
    fn from_datum(datum: &Datum) -> Self {
        datum.clone()
    }

    #[inline(always)]
    fn from_owned(datum: Datum) -> Self {
        datum
    }

    fn from_bits(_: u64) -> Self {
        unreachable!("a list or a text is never in a temporary")
    }

    fn code(run: Run<Self>) -> Code {
        Code::Other(run)
    }

    #[inline]
    fn run(code: &Code, cx: &mut Cx) -> Result<Self, Failed> {
        match code {
            Code::Number(run) => run(cx).map(Datum::Number),
            Code::Word(run) => run(cx).map(Datum::Word),
            Code::Other(run) => run(cx),
        }
    }

    fn own(code: Code) -> Result<Run<Self>, Code> {
        if let Code::Other(run) = code { Ok(run) } else { Err(code) }
    }
}

/// Boxes a closure as the `Code` variant that matches its return type.
pub fn code<T: Form>(run: impl Fn(&mut Cx) -> Result<T, Failed> + Send + Sync + 'static) -> Code {
    T::code(Box::new(run))
}
