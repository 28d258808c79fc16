//! The list that an aggregate ranges over. A field's list is read where it lies.

use ordain_builtins::{Cause, Datum, Meter};
use ordain_check::tree::{Access, Expr, ExprKind};
use ordain_check::{FieldId, Repr, Type};

use crate::frame::Vector;
use crate::interp::compile::Compiler;
use crate::interp::operand::{Operand, bare, read};
use crate::interp::{Code, Cx, Failed};

pub enum ListCode {
    /// A set or a list of words, with its owner.
    Words(Operand<u32>, FieldId),
    /// The numbers of a keyed field, with their owner.
    Keys(Operand<u32>, FieldId),
    Computed(Code),
}

pub(super) enum Elements<'s> {
    Words(&'s [u32]),
    List(Datum),
}

impl ListCode {
    /// `needs_value` says that the aggregate needs the list as a value.
    pub(super) fn new(with: Compiler, list: &Expr, needs_value: bool) -> Self {
        let (schema, element) = (&with.library.program.schema, list.ty.element().map(Type::repr));
        match (&bare(list).kind, element) {
            _ if needs_value || with.traced.is_some() => Self::Computed(with.code(list)),
            (ExprKind::Field(owner, field), Some(Repr::Word)) if !schema[*field].is_sparse => {
                Self::Words(Operand::new(with, owner), *field)
            }
            (ExprKind::Access(Access::AllKeys, first, args), Some(Repr::Number)) => {
                Self::Keys(Operand::new(with, &args[0]), *first)
            }
            _ => Self::Computed(with.code(list)),
        }
    }

    /// Returns the elements for the current row, and charges `steps` for each.
    #[inline(always)]
    pub(super) fn elements<'s>(&self, cx: &mut Cx<'s>, steps: u64) -> Result<Elements<'s>, Failed> {
        let elements = match self {
            Self::Words(owner, field) => {
                let words = cx.state.column(*field).word_lists().get(owner.get(cx)?);
                Elements::Words(words.ok_or_else(|| cx.fail(Cause::ReadThroughNone))?)
            }
            Self::Keys(..) => {
                let mut numbers = Vector::Number(Vec::new());
                self.append(cx, steps, &mut numbers)?;
                return Ok(Elements::List(
                    numbers.numbers().iter().copied().map(Datum::Number).collect(),
                ));
            }
            Self::Computed(list) => Elements::List(list.datum(cx)?),
        };
        let charged = cx.scratch.meter.charge_each(elements.len(), steps);
        cx.check(charged).map(|()| elements)
    }

    /// Appends the elements for the current row to `all`, and charges `steps` for each.
    pub fn append(&self, cx: &mut Cx, steps: u64, all: &mut Vector) -> Result<(), Failed> {
        let Self::Keys(owner, first) = self else {
            return self.elements(cx, steps).map(|elements| elements.append_to(all));
        };
        let (slot, before) = (owner.get(cx)?, all.len());
        for column in cx.state.schema().columns_of(*first) {
            all.push(Datum::Number(read(cx, column, slot)?));
        }
        let charged = cx.scratch.meter.charge_each(all.len() - before, steps + Meter::ELEMENT / 4);
        cx.check(charged)
    }
}

impl Elements<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Words(words) => words.len(),
            Self::List(list) => list.list().len(),
        }
    }

    pub fn append_to(&self, all: &mut Vector) {
        match (self, all) {
            (Self::Words(words), Vector::Word(all)) => all.extend_from_slice(words),
            (Self::Words(_), _) => unreachable!("the elements of a list have one type"),
            (Self::List(list), all) => {
                list.list().iter().for_each(|element| all.push(element.clone()))
            }
        }
    }
}
