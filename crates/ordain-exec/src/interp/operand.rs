//! The operands of a node. The commonest are evaluated inline, which saves calling a closure.

use ordain_builtins::{Cause, Datum};
use ordain_check::tree::{Expr, ExprKind, Function, Local};
use ordain_check::{FieldId, Repr};
use ordain_syntax::with_stack;

use super::call::blame;
use super::code::{Form, Run, code};
use super::compile::{Compiler, closure};
use super::inline::{self, Variable};
use super::{Code, Cx, Failed, Scalar, overwrite_with_scalar};

pub struct Operand<T> {
    pub source: Source<T>,
    /// The function of the modifier's line that a fault is blamed on, if that has been inlined.
    line: Option<u32>,
}

pub enum Source<T> {
    Constant(T),
    Local(Local),
    Temporary(u8),
    /// A field of the entity in a variable.
    Field(Local, FieldId),
    FieldOfTemporary(u8, FieldId),
    /// A field of the entity that the field of a variable links to.
    Linked(Local, FieldId, FieldId),
    Computed(Run<T>),
}

impl<T: Form> Operand<T> {
    pub fn new(with: Compiler, expr: &Expr) -> Self {
        Self::without_node(with, expr)
            .unwrap_or_else(|| Source::Computed(closure(with, expr)).into())
    }

    /// Compiles an expression that needs no closure of its own: a variable, a field or an inlined
    /// call.
    pub fn without_node(with: Compiler, expr: &Expr) -> Option<Self> {
        let expr = Some(bare(expr)).filter(|_| with.traced.is_none())?;
        let variable = |expr| with.inlined.variable(expr);
        let source = match (&expr.kind, variable(expr)) {
            (ExprKind::Literal(value), _) => Source::Constant(T::from_datum(value)),
            (_, Some(Variable::Constant(value))) => Source::Constant(T::from_owned(value.into())),
            (_, Some(Variable::Local(local))) => Source::Local(local),
            (_, Some(Variable::Temporary(at))) => Source::Temporary(at),
            (&ExprKind::Field(ref entity, field), _) if expr.ty.element().is_none() => {
                match (variable(entity), &bare(entity).kind) {
                    (Some(Variable::Local(local)), _) => Source::Field(local, field),
                    (Some(Variable::Temporary(at)), _) => Source::FieldOfTemporary(at, field),
                    (None, ExprKind::Field(owner, link))
                        if let Some(Variable::Local(local)) = variable(owner) =>
                    {
                        Source::Linked(local, *link, field)
                    }
                    _ => return None,
                }
            }
            _ => return with_stack(|| inline::compile(with, expr)),
        };
        Some(source.into())
    }

    pub fn computed(run: impl Fn(&mut Cx) -> Result<T, Failed> + Send + Sync + 'static) -> Self {
        Source::Computed(Box::new(run)).into()
    }

    /// Blames the operand's faults on `function`, if that is a modifier's line.
    pub fn blaming(self, function: &Function) -> Self {
        Self { line: self.line.or(function.header.line.map(|_| function.index as u32)), ..self }
    }

    pub fn into_code(self) -> Code {
        match self {
            Self { source: Source::Computed(run), line: None } => T::code(run),
            Self { source: Source::Constant(value), .. } => code(move |_| Ok(value.clone())),
            _ => code(move |cx| self.get(cx)),
        }
    }

    /// Returns the field that the operand reads, if it only reads one of the entity in `owner`.
    pub fn field_of(&self, owner: Local) -> Option<FieldId> {
        let Source::Field(local, field) = self.source else { return None };
        (local == owner).then_some(field)
    }

    #[inline(always)]
    pub fn get(&self, cx: &mut Cx) -> Result<T, Failed> {
        let value = match self.source {
            Source::Constant(ref value) => return Ok(value.clone()),
            Source::Local(local) => return Ok(T::from_datum(cx.scratch.local(local))),
            Source::Temporary(at) => return Ok(T::from_bits(*cx.scratch.temporary_mut(at))),
            Source::Field(local, field) => read(cx, field, cx.scratch.local(local).word()),
            Source::FieldOfTemporary(at, field) => {
                let slot = *cx.scratch.temporary_mut(at) as u32;
                read(cx, field, slot)
            }
            Source::Linked(local, link, field) => read(cx, link, cx.scratch.local(local).word())
                .and_then(|slot| read(cx, field, slot)),
            Source::Computed(ref run) => run(cx),
        };
        value.map_err(|failed| blame(cx, failed, self.line))
    }
}

impl<T> From<Source<T>> for Operand<T> {
    fn from(source: Source<T>) -> Self {
        Self { source, line: None }
    }
}

/// Returns `expr` without what is around it only for explanations: empty `let`s, reasons and needless
/// tests.
pub fn bare(mut expr: &Expr) -> &Expr {
    loop {
        expr = match &expr.kind {
            ExprKind::Let(bindings, body) if bindings.is_empty() => body,
            ExprKind::Reason(condition, _) => condition,
            _ if let Some(body) = expr.without_needless_test() => body,
            _ => return expr,
        };
    }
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
