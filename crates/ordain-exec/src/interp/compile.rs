//! Turns typed expressions into closures.

use std::sync::Arc;

use ordain_builtins::{Arith, Cause, Compare, Datum};
use ordain_check::tree::{Expr, ExprKind, Function, Local};
use ordain_check::{Repr, Type};
use ordain_syntax::{Source, with_stack};
use ordain_world::MOST_IDS;
use smallvec::SmallVec;

use super::code::{Form, Run, code};
use super::inline::Inlined;
use super::operand::{self, AnyOperand, Operand, bare, read};
use super::{
    AggregateCode, Code, Cx, Failed, Library, NodeId, Scalar, access, call, draw, held_lines,
    switch,
};

/// Expressions deeper than this check for stack space as they run, to avoid a stack overflow.
const TALL: u32 = 32;

/// Compiles expressions to closures. Traced code also records each part's value, for explanations.
#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub library: &'a Library,
    /// The file that the expression is in, if the code is traced.
    pub traced: Option<&'a Source>,
    pub(super) inlined: Inlined<'a>,
}

impl<'a> Compiler<'a> {
    pub fn plain(library: &'a Library) -> Self {
        Self::new(library, None)
    }

    pub fn new(library: &'a Library, traced: Option<&'a Source>) -> Self {
        Self { library, traced, inlined: Inlined::default() }
    }

    /// Returns whether later operands must still run after one faults. The batch evaluator runs
    /// them all, so those whose cost varies must run here too, to be charged the same work. Traced
    /// code is exempt, because an explanation is not charged to a tick.
    pub(super) fn outlasts_faults(self, operands: &[Expr]) -> bool {
        self.traced.is_none() && operands.iter().skip(1).any(|operand| !operand.cost.is_plain)
    }

    pub fn code(self, expr: &Expr) -> Code {
        with_stack(|| match expr.ty.repr() {
            Repr::Number => guarded::<f64>(self, expr),
            Repr::Word => guarded::<u32>(self, expr),
            Repr::Other => guarded::<Datum>(self, expr),
        })
    }
}

impl Code {
    pub fn new(library: &Library, expr: &Expr) -> Self {
        Compiler::plain(library).code(expr)
    }

    /// Compiles the body of a function as traced code, which records its parts for an explanation.
    pub fn traced(library: &Library, function: &Function) -> Self {
        Compiler::new(library, Some(&function.header.file)).code(&function.body)
    }
}

pub fn closure<T: Form>(with: Compiler, expr: &Expr) -> Run<T> {
    T::closure(with.code(expr))
}

fn guarded<T: Form>(with: Compiler, expr: &Expr) -> Code {
    let expr = if with.traced.is_none() { bare(expr) } else { expr };
    if let Some(operand) = Operand::<T>::without_node(with, expr) {
        return operand.into_code();
    }
    let inner = with.recorded(expr, node::<T>(with, expr));
    if expr.cost.depth > TALL { code(move |cx| with_stack(|| T::run(&inner, cx))) } else { inner }
}

/// Compiles one node of an expression. `T` is the representation of the expression's type.
fn node<T: Form>(with: Compiler, expr: &Expr) -> Code {
    let kind = expr
        .origin
        .as_ref()
        .filter(|_| with.traced.is_some())
        .map_or(&expr.kind, |origin| &origin.kind);
    match kind {
        ExprKind::Literal(value) => constant::<T>(value),
        &ExprKind::Local(local) => code(move |cx| Ok(T::from_datum(cx.scratch.local(local)))),
        ExprKind::Tick => code(|cx| Ok(cx.state.tick as f64)),
        ExprKind::Seed => code(|cx| Ok(cx.scratch.seed)),
        &ExprKind::Field(ref entity, field) if expr.ty.element().is_some() => {
            let entity = Operand::<u32>::new(with, entity);
            code(move |cx| {
                let slot = entity.get(cx)?;
                access::whole_list(cx, field, slot)
            })
        }
        ExprKind::Access(access, field, args) => access::compile::<T>(with, *access, *field, args),
        ExprKind::Switch(switch) => switch::compile::<T>(with, switch),
        &ExprKind::Field(ref entity, field) => {
            let entity = Operand::<u32>::new(with, entity);
            code(move |cx| {
                let slot = entity.get(cx)?;
                read::<T>(cx, field, slot)
            })
        }
        ExprKind::Member(object, name) => {
            let (object, name, span) = (with.code(object), name.clone(), expr.span);
            code(move |cx| {
                let object = object.datum(cx)?;
                let field = cx.objects.member(&object, &name, span, &mut cx.scratch.meter);
                cx.check(field)
            })
        }
        ExprKind::Id(entity) => {
            let (kind, entity) = (entity.ty.kind(), Operand::<u32>::new(with, entity));
            code(move |cx| {
                let slot = entity.get(cx)? as usize;
                let id = kind.and_then(|kind| cx.state.ids(kind).get(slot));
                id.map(|&id| f64::from(id)).ok_or_else(|| cx.fail(Cause::ReadThroughNone))
            })
        }
        &ExprKind::Lookup { kind, ref key, missing } => {
            call::with_args(with, key, move |cx, key| {
                Ok(cx.state.find(kind, &cx.scratch.stack[key]).unwrap_or(missing))
            })
        }
        ExprKind::Arith(op, pair) => arith(with, *op, pair),
        ExprKind::Compare(op, _)
            if let (Some((owner, field, text)), None) = (kind.as_text_test(), with.traced) =>
        {
            let (owner, text, negates) =
                (Operand::<u32>::new(with, owner), text.clone(), *op == Compare::Ne);
            code(move |cx| {
                let own = cx.state.column(field).texts().get(owner.get(cx)? as usize);
                own.map(|own| u32::from((*own == text) != negates))
                    .ok_or_else(|| cx.fail(Cause::ReadThroughNone))
            })
        }
        ExprKind::Compare(op, pair) => match pair[0].ty.repr() {
            Repr::Number => compare::<f64>(with, *op, pair),
            Repr::Word => compare::<u32>(with, *op, pair),
            Repr::Other => compare_large(with, *op, pair),
        },
        ExprKind::Reason(condition, _) => with.code(condition),
        ExprKind::Not(inner) => {
            let inner = Operand::<u32>::new(with, inner);
            code(move |cx| Ok(inner.get(cx)? ^ 1))
        }
        ExprKind::And(pair) | ExprKind::Or(pair) => {
            let deciding = u32::from(matches!(kind, ExprKind::Or(_)));
            let Some(aside) = with.aside(&pair[1]) else {
                return junction(with, pair.iter().collect(), deciding);
            };
            let [a, b] = pair.each_ref().map(|part| closure::<u32>(with, part));
            code(move |cx| {
                if a(cx)? != deciding {
                    return b(cx);
                }
                aside.run(cx, &b);
                Ok(deciding)
            })
        }
        ExprKind::If(parts) if with.traced.is_none() => choice::<T>(with, parts),
        ExprKind::If(parts) => {
            let (condition, a, b) = (
                closure::<u32>(with, &parts[0]),
                with.branch::<T>(&parts[1], &parts[2]),
                with.branch(&parts[2], &parts[1]),
            );
            code(move |cx| if condition(cx)? == 1 { a(cx) } else { b(cx) })
        }
        ExprKind::Let(bindings, body) if bindings.is_empty() => T::code(closure(with, body)),
        ExprKind::Let(bindings, body)
            if let [(local, value)] = &bindings[..]
                && value.ty.is_scalar() =>
        {
            let (local, body) = (*local, Operand::<T>::new(with, body));
            if value.ty == Type::Number {
                bound(local, Operand::new(with, value), Scalar::Number, body)
            } else {
                bound(local, Operand::new(with, value), Scalar::Word, body)
            }
        }
        ExprKind::Let(bindings, body)
            if let [(local, entity), test] = &bindings[..]
                && body.entity_tested_by(test) == Some(*local)
                && with.traced.is_none() =>
        {
            let (local, entity) = (*local, Operand::<u32>::new(with, entity));
            let body = closure::<T>(with, body);
            code(move |cx| {
                let slot = entity.get(cx)?;
                if slot >= MOST_IDS {
                    return Err(cx.fail(Cause::ReadThroughNone));
                }
                cx.scratch.set_scalar(local, Scalar::Word(slot));
                body(cx)
            })
        }
        ExprKind::Let(bindings, body) => {
            let bindings: Vec<_> = bindings
                .iter()
                .map(|(local, value)| (*local, AnyOperand::new(with, value)))
                .collect();
            let body = closure::<T>(with, body);
            code(move |cx| {
                for (local, value) in &bindings {
                    value.store(cx, cx.scratch.region.base() + local.0 as usize)?;
                }
                body(cx)
            })
        }
        ExprKind::Builtin(builtin, args) => call::builtin::<T>(with, builtin, args),
        ExprKind::Call(function, args) => {
            call::function::<T>(with, NodeId::of(expr), function, args)
        }
        ExprKind::Extern(function, args) => call::host(with, function.clone(), args),
        ExprKind::List(items) => match expr.constant().filter(|_| with.traced.is_none()) {
            Some(list) => constant::<T>(&list),
            None if expr.ty.element().map(Type::repr) == Some(Repr::Word) => {
                call::with_args(with, &items.exprs, |cx, items| {
                    let words = cx.scratch.stack[items].iter().map(Datum::word);
                    Ok(cx.scratch.meter.admit_words(&words.collect::<SmallVec<[_; 16]>>())?)
                })
            }
            None => call::with_args(with, &items.exprs, |cx, items| {
                let list = cx.scratch.stack[items].iter().cloned().collect();
                Ok(cx.scratch.meter.admit(list)?)
            }),
        },
        ExprKind::Template(parts) => template(with, parts),
        ExprKind::HeldLines(index, pair) => {
            held_lines::compile(with, NodeId::of(expr), index, pair)
        }
        &ExprKind::Lottery(kind, ref pair) => {
            let [key, mean] = pair.each_ref().map(|part| with.code(part));
            code(move |cx| {
                let (key, mean) = (key.number(cx)?, mean.number(cx));
                let struck = cx.survive(mean).and_then(|mean| {
                    draw::struck(cx.state, kind, key, mean.unwrap_or(1.0), &mut cx.scratch.meter)
                });
                cx.check(struck)
            })
        }
        ExprKind::Aggregate(count)
            if let (Some(link), None) = (count.counted_link, with.traced) =>
        {
            let target = Operand::<u32>::new(with, count.selection.source.exprs()[0]);
            code(move |cx| Ok(access::count_of(cx.state.count_linking(link), target.get(cx)?)))
        }
        ExprKind::Aggregate(aggregate) => {
            let aggregate = AggregateCode::counted_search(aggregate)
                .filter(|_| with.traced.is_none())
                .unwrap_or(aggregate);
            let aggregate = AggregateCode::new(with, Arc::clone(aggregate), expr.ty.clone());
            let node = NodeId::of(expr);
            code(move |cx| cx.inside(&[node], |cx| aggregate.run(cx)).map(T::from_owned))
        }
    }
}

/// Compiles an `and` or an `or`, which ends at the first condition that has the `deciding` value.
/// A chain of them becomes one loop.
pub(super) fn junction(with: Compiler, mut open: Vec<&Expr>, deciding: u32) -> Code {
    let mut conditions = Vec::new();
    open.reverse();
    while let Some(part) = open.pop() {
        match (&bare(part).kind, deciding) {
            (ExprKind::And(pair), 0) | (ExprKind::Or(pair), 1) => open.extend(pair.iter().rev()),
            _ => conditions.push(Operand::<u32>::new(with, part)),
        }
    }
    match <[_; 2]>::try_from(conditions) {
        Ok([a, b]) => code(move |cx| if a.get(cx)? == deciding { Ok(deciding) } else { b.get(cx) }),
        Err(conditions) => code(move |cx| {
            for condition in &conditions {
                if condition.get(cx)? == deciding {
                    return Ok(deciding);
                }
            }
            Ok(deciding ^ 1)
        }),
    }
}

/// Compiles an `if`. A comparison of links or of enum members, the commonest condition, is part of
/// the same closure.
fn choice<T: Form>(with: Compiler, [condition, yes, no]: &[Expr; 3]) -> Code {
    let [yes, no] = [yes, no].map(|part| Operand::<T>::new(with, part));
    if let ExprKind::Compare(op @ (Compare::Eq | Compare::Ne), pair) = &bare(condition).kind
        && pair[0].ty.repr() == Repr::Word
    {
        let operands = Operands::<u32>::new(with, pair);
        let branches = if *op == Compare::Eq { [no, yes] } else { [yes, no] };
        return code(move |cx| {
            let (a, b) = operands.get(cx)?;
            branches[usize::from(a == b)].get(cx)
        });
    }
    let condition = Operand::<u32>::new(with, condition);
    code(move |cx| if condition.get(cx)? == 1 { yes.get(cx) } else { no.get(cx) })
}

/// Compiles a `let` that binds one number or word.
fn bound<V: Form, T: Form>(
    local: Local,
    value: Operand<V>,
    as_scalar: impl Fn(V) -> Scalar + Send + Sync + 'static,
    body: Operand<T>,
) -> Code {
    code(move |cx| {
        let value = value.get(cx)?;
        cx.scratch.set_scalar(local, as_scalar(value));
        body.get(cx)
    })
}

fn constant<T: Form>(value: &Datum) -> Code {
    let value = T::from_datum(value);
    code(move |_| Ok(value.clone()))
}

/// The two operands of an operator.
struct Operands<T> {
    parts: [Operand<T>; 2],
    runs_both: bool,
}

impl<T: Form> Operands<T> {
    fn new(with: Compiler, pair: &[Expr; 2]) -> Self {
        let parts = pair.each_ref().map(|part| Operand::new(with, part));
        Self { parts, runs_both: with.outlasts_faults(pair) }
    }

    #[inline(always)]
    fn get(&self, cx: &mut Cx) -> Result<(T, T), Failed> {
        match self.parts[0].get(cx) {
            Ok(first) => Ok((first, self.parts[1].get(cx)?)),
            Err(failed) if self.runs_both => Err(cx.despite(failed, |cx| self.parts[1].get(cx))),
            Err(failed) => Err(failed),
        }
    }

    /// Returns code that applies `operator` to the operands. The second is often a constant.
    fn into_code<R: Form>(
        self,
        operator: impl Fn(&mut Cx, T, T) -> Result<R, Failed> + Send + Sync + 'static,
    ) -> Code {
        match self.parts {
            [first, Operand { source: operand::Source::Constant(second), .. }] => code(move |cx| {
                let first = first.get(cx)?;
                operator(cx, first, second.clone())
            }),
            _ => code(move |cx| {
                let (first, second) = self.get(cx)?;
                operator(cx, first, second)
            }),
        }
    }
}

fn arith(with: Compiler, op: Arith, pair: &[Expr; 2]) -> Code {
    let operands = Operands::<f64>::new(with, pair);
    crate::specialise!(op in Arith::{Add, Sub, Mul, Div, Rem, Pow, Min, Max} as OP => {
        operands.into_code(|cx, a, b| cx.check(OP.checked(a, b)))
    })
}

fn compare<T: Form + PartialOrd>(with: Compiler, op: Compare, pair: &[Expr; 2]) -> Code {
    let operands = Operands::<T>::new(with, pair);
    crate::specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => {
        operands.into_code(|_, a, b| Ok(u32::from(OP.holds(&a, &b))))
    })
}

/// Compares texts or lists.
fn compare_large(with: Compiler, op: Compare, pair: &[Expr; 2]) -> Code {
    let [a, b] = pair.each_ref().map(|part| closure::<Datum>(with, part));
    code(move |cx| {
        let (a, b) = (a(cx)?, b(cx)?);
        let scanned = cx.scratch.meter.scan(&a);
        cx.check(scanned).map(|_| u32::from(op.holds(&a, &b)))
    })
}

fn template(with: Compiler, parts: &[Expr]) -> Code {
    let types: Vec<_> = parts.iter().map(|part| part.ty.clone()).collect();
    call::with_args(with, parts, move |cx, parts| {
        let (mut text, most) = (String::new(), cx.library.program.limits.value_size);
        for (part, ty) in cx.scratch.stack[parts].iter().zip(&types) {
            if let Datum::List(_) = part {
                cx.scratch.meter.scan(part)?;
            }
            cx.state.show(part, ty, &mut text, most.try_into().unwrap_or(usize::MAX));
            cx.scratch.meter.allow(text.len() as u64)?;
        }
        Ok(cx.scratch.meter.admit(text.as_str().into())?)
    })
}
