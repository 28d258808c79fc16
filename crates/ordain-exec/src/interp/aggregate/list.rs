//! The list that an aggregate ranges over. A field's list is read where it lies.

use ordain_builtins::{Cause, Datum, Fold};
use ordain_check::tree::{Access, Aggregate, Expr, ExprKind};
use ordain_check::{FieldId, Repr, Type};
use smallvec::SmallVec;

use super::AggregateCode;
use crate::frame::{Vector, extend_short};
use crate::interp::compile::Compiler;
use crate::interp::operand::{Operand, bare, read};
use crate::interp::{Code, Cx, Failed};

pub enum ListCode {
    /// A set or a list of words, with its owner.
    Words(Operand<u32>, FieldId),
    /// A list of numbers or of texts, with its owner.
    Values(Operand<u32>, FieldId),
    /// The values of a keyed field, with their owner.
    Keys(Operand<u32>, FieldId),
    /// The formulas of a list that is written out, in an aggregate that is charged as a formula.
    Items(Vec<Code>),
    Computed(Code),
}

pub(super) enum Elements<'s> {
    Words(&'s [u32]),
    Values(&'s [Datum]),
    Few(SmallVec<[Datum; 8]>),
    List(Datum),
}

impl ListCode {
    pub(super) fn new(with: Compiler, list: &Expr, tree: &Aggregate) -> Self {
        let needs_value = tree.fold.is_search() || tree.fold == Fold::HashTable;
        let (schema, element) = (&with.library.program.schema, list.ty.element().map(Type::repr));
        match (&bare(list).kind, element) {
            _ if needs_value || with.traced.is_some() => Self::Computed(with.code(list)),
            (ExprKind::Field(owner, field), Some(Repr::Word)) if !schema[*field].is_sparse => {
                Self::Words(Operand::new(with, owner), *field)
            }
            (ExprKind::Field(owner, field), Some(Repr::Number | Repr::Other)) => {
                Self::Values(Operand::new(with, owner), *field)
            }
            (ExprKind::Access(Access::AllKeys, first, args), Some(Repr::Number | Repr::Word)) => {
                Self::Keys(Operand::new(with, &args[0]), *first)
            }
            (ExprKind::List(items), _)
                if tree.unrolled.is_some() && bare(list).constant().is_none() =>
            {
                Self::Items(items.exprs.iter().map(|item| with.code(item)).collect())
            }
            _ => Self::Computed(with.code(list)),
        }
    }

    /// Returns the elements of `aggregate` for the current row, and charges for them.
    #[inline(always)]
    pub(super) fn elements<'s>(
        &self,
        cx: &mut Cx<'s>,
        aggregate: &AggregateCode,
    ) -> Result<Elements<'s>, Failed> {
        let elements = match self {
            Self::Words(owner, field) => {
                let words = cx.state.column(*field).word_lists().get(owner.get(cx)?);
                Elements::Words(words.ok_or_else(|| cx.fail(Cause::ReadThroughNone))?)
            }
            Self::Values(owner, field) => {
                let values = cx.state.column(*field).list(owner.get(cx)?);
                Elements::Values(values.ok_or_else(|| cx.fail(Cause::ReadThroughNone))?)
            }
            Self::Keys(owner, first) => {
                let (slot, columns) = (owner.get(cx)?, cx.state.schema().columns_of(*first));
                Elements::Few(
                    columns.map(|column| read(cx, column, slot)).collect::<Result<_, _>>()?,
                )
            }
            Self::Items(items) => {
                Elements::Few(items.iter().map(|item| item.datum(cx)).collect::<Result<_, _>>()?)
            }
            Self::Computed(list) => Elements::List(list.datum(cx)?),
        };
        let charged = aggregate.price().charge(&mut cx.scratch.meter, elements.len(), 0);
        cx.check(charged).map(|()| elements)
    }

    /// Appends the elements of `aggregate` for the current row to `all`, and charges for them.
    pub fn append(
        &self,
        cx: &mut Cx,
        aggregate: &AggregateCode,
        all: &mut Vector,
    ) -> Result<(), Failed> {
        self.elements(cx, aggregate).map(|elements| elements.append_to(all))
    }
}

impl Elements<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        if let Self::Words(words) = self { words.len() } else { self.values().len() }
    }

    /// Returns the elements, unless they are words.
    #[inline]
    pub fn values(&self) -> &[Datum] {
        match self {
            Self::Words(_) => &[],
            Self::Values(values) => values,
            Self::Few(values) => values,
            Self::List(list) => list.list(),
        }
    }

    #[inline]
    pub fn append_to(&self, all: &mut Vector) {
        match (self, all) {
            (Self::Words(words), Vector::Word(all)) => extend_short(all, words),
            (Self::Words(_), _) => unreachable!("the elements of a list have one type"),
            (_, all) => all.extend(self.values().iter()),
        }
    }
}
