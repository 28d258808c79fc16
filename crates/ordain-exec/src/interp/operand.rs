//! The operands of a node. The commonest are evaluated inline, which saves calling a closure.

use ordain_builtins::{Cause, Datum};
use ordain_check::tree::{Expr, ExprKind, Local};
use ordain_check::{FieldId, Repr};

use super::code::{Form, Run};
use super::compile::{Compiler, closure};
use super::{Code, Cx, Failed, Scalar, overwrite_with_scalar};

pub enum Operand<T> {
    Constant(T),
    Local(Local),
    /// A field of the entity in a variable.
    Field(Local, FieldId),
    /// A field of the entity that such a field links to.
    Linked(Local, FieldId, FieldId),
    Computed(Run<T>),
}

impl<T: Form> Operand<T> {
    pub fn new(with: Compiler, expr: &Expr) -> Self {
        match &bare(expr).kind {
            _ if with.traced.is_some() => Self::Computed(closure(with, expr)),
            ExprKind::Literal(value) => Self::Constant(T::from_datum(value)),
            &ExprKind::Local(local) => Self::Local(local),
            ExprKind::Field(entity, field)
                if let Some(local) = entity.local()
                    && expr.ty.element().is_none() =>
            {
                Self::Field(local, *field)
            }
            ExprKind::Field(link, field)
                if let ExprKind::Field(entity, link) = &bare(link).kind
                    && let Some(local) = entity.local()
                    && expr.ty.element().is_none() =>
            {
                Self::Linked(local, *link, *field)
            }
            _ => Self::Computed(closure(with, expr)),
        }
    }

    #[inline(always)]
    pub fn get(&self, cx: &mut Cx) -> Result<T, Failed> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            &Self::Local(local) => Ok(T::from_datum(cx.scratch.local(local))),
            &Self::Field(local, field) => read(cx, field, cx.scratch.local(local).word()),
            &Self::Linked(local, link, field) => {
                let slot = read(cx, link, cx.scratch.local(local).word())?;
                read(cx, field, slot)
            }
            Self::Computed(run) => run(cx),
        }
    }
}

/// Returns `expr` without the empty `let`s around it, which only mark it for explanations.
pub fn bare(mut expr: &Expr) -> &Expr {
    while let ExprKind::Let(bindings, body) = &expr.kind
        && bindings.is_empty()
    {
        expr = body;
    }
    expr
}

#[inline(always)]
pub fn read<T: Form>(cx: &mut Cx, field: FieldId, slot: u32) -> Result<T, Failed> {
    T::read(cx.state.column(field), slot).ok_or_else(|| cx.fail(Cause::ReadThroughNone))
}

/// An operand of any type, in the representation that is quickest for it.
pub enum AnyOperand {
    Number(Operand<f64>),
    Word(Operand<u32>),
    Other(Code),
}

impl AnyOperand {
    pub fn new(with: Compiler, expr: &Expr) -> Self {
        match expr.ty.repr() {
            Repr::Number => Self::Number(Operand::new(with, expr)),
            Repr::Word => Self::Word(Operand::new(with, expr)),
            Repr::Other => Self::Other(with.code(expr)),
        }
    }

    #[inline(always)]
    pub fn datum(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        match self {
            Self::Number(number) => number.get(cx).map(Datum::Number),
            Self::Word(word) => word.get(cx).map(Datum::Word),
            Self::Other(code) => code.datum(cx),
        }
    }

    /// Evaluates the operand into the entry of the stack at `place`.
    #[inline(always)]
    pub fn store(&self, cx: &mut Cx, place: usize) -> Result<(), Failed> {
        match self {
            Self::Number(number) => {
                let number = Scalar::Number(number.get(cx)?);
                overwrite_with_scalar(&mut cx.scratch.stack[place], number);
            }
            Self::Word(word) => {
                let word = Scalar::Word(word.get(cx)?);
                overwrite_with_scalar(&mut cx.scratch.stack[place], word);
            }
            Self::Other(code) => cx.scratch.stack[place] = code.datum(cx)?,
        }
        Ok(())
    }
}
