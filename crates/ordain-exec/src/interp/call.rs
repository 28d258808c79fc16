//! Calls of built-in, declared and host functions.

use std::ops::Range;
use std::sync::Arc;

use ecow::eco_format;
use ordain_builtins::{Body, Builtin, Cause, Datum, Limit, Math, WHOLE_LIMIT, table};
use ordain_check::Type;
use ordain_check::tree::{Expr, Extern, Function, Local};

use super::Budget;
use super::code::{Form, code};
use super::compile::Compiler;
use super::operand::{AnyOperand, Operand};
use super::{Code, Cx, Failed, NodeId, Scalar, access};
use crate::value::Value;

/// The arguments of a call.
struct Arguments {
    operands: Vec<AnyOperand>,
    runs_all: bool,
}

impl Arguments {
    fn new(with: Compiler, args: &[Expr]) -> Self {
        let operands = args.iter().map(|arg| AnyOperand::new(with, arg)).collect();
        Self { operands, runs_all: with.outlasts_faults(args) }
    }

    /// Evaluates the arguments into `room` new stack entries, and calls `then` with their index
    /// range.
    #[inline(always)]
    fn stacked<T>(
        &self,
        cx: &mut Cx,
        room: u32,
        then: impl FnOnce(&mut Cx, Range<usize>) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        let before = cx.scratch.reserve(room);
        let places = before.top()..before.top() + self.operands.len();
        let stacked = self.operands.iter().enumerate().try_for_each(|(at, arg)| {
            arg.store(cx, places.start + at).map_err(|failed| self.after_fault(cx, at, failed))
        });
        let result = stacked.and_then(|()| then(cx, places));
        cx.scratch.leave(before);
        result
    }

    #[cold]
    fn after_fault(&self, cx: &mut Cx, faulted: usize, failed: Failed) -> Failed {
        let later = self.operands[faulted + 1..].iter().filter(|_| self.runs_all);
        later.fold(failed, |failed, arg| cx.despite(failed, |cx| arg.datum(cx)))
    }
}

/// Returns code that evaluates `args` onto the stack, and calls `body` with their index range.
pub fn with_args<T: Form>(
    with: Compiler,
    args: &[Expr],
    body: impl Fn(&mut Cx, Range<usize>) -> Result<T, Cause> + Send + Sync + 'static,
) -> Code {
    let args = Arguments::new(with, args);
    code(move |cx| {
        args.stacked(cx, args.operands.len() as u32, |cx, places| {
            body(cx, places).map_err(|cause| cx.fail(cause))
        })
    })
}

pub fn builtin<T: Form>(with: Compiler, builtin: &'static Builtin, args: &[Expr]) -> Code {
    let Body::Math(math) = builtin.body else {
        return access::list_contains(with, builtin, args).unwrap_or_else(|| {
            with_args(with, args, |cx, args| {
                builtin.call(&cx.scratch.stack[args], &mut cx.scratch.meter).map(T::from_owned)
            })
        });
    };
    let runs_all = with.outlasts_faults(args);
    match args {
        _ if runs_all => {}
        [whole] if whole.places == Some(0) && std::ptr::eq(builtin, &table::AS_WHOLE) => {
            // The number needs no rounding, which would be a call of the C library.
            let whole = Operand::<f64>::new(with, whole);
            return code(move |cx| {
                let whole = whole.get(cx)?;
                if whole.abs() < WHOLE_LIMIT {
                    Ok(whole)
                } else {
                    Err(cx.fail(builtin.cause(&[whole])))
                }
            });
        }
        [a] => return of_numbers(with, builtin, math, [a]),
        [a, b] => return of_numbers(with, builtin, math, [a, b]),
        [a, b, c] => return of_numbers(with, builtin, math, [a, b, c]),
        [a, b, c, d] => return of_numbers(with, builtin, math, [a, b, c, d]),
        _ => {}
    }
    let args: Vec<_> = args.iter().map(|arg| Operand::<f64>::new(with, arg)).collect();
    code(move |cx| {
        let mut numbers = [0.0; Math::MOST_ARGS];
        for (at, (number, arg)) in numbers.iter_mut().zip(&args).enumerate() {
            *number = arg.get(cx).map_err(|failed| {
                let later = args[at + 1..].iter().filter(|_| runs_all);
                later.fold(failed, |failed, arg| cx.despite(failed, |cx| arg.get(cx)))
            })?;
        }
        math.checked(&numbers).map_err(|_| cx.fail(builtin.cause(&numbers)))
    })
}

/// Compiles a call of a numeric built-in with `N` arguments, which stops at the first that faults.
fn of_numbers<const N: usize>(
    with: Compiler,
    builtin: &'static Builtin,
    math: Math,
    args: [&Expr; N],
) -> Code {
    let args = args.map(|arg| Operand::<f64>::new(with, arg));
    code(move |cx| {
        let mut numbers = [0.0; Math::MOST_ARGS];
        for at in 0..N {
            numbers[at] = args[at].get(cx)?;
        }
        let result = (math.scalar)(&numbers);
        if result.is_finite() { Ok(result) } else { Err(cx.fail(builtin.cause(&numbers))) }
    })
}

/// Compiles a fast call of a stat, a modifier's line or a derived field. The function must be
/// plain, and charged with its caller.
fn of_entity<T: Form>(with: Compiler, function: &Function, entity: &Expr) -> Code {
    let (entity, body) =
        (Operand::<u32>::new(with, entity), with.library.function(function).clone());
    let (locals, line) =
        (function.header.locals, function.header.line.map(|_| function.index as u32));
    code(move |cx| {
        let slot = entity.get(cx)?;
        let before = cx.enter(locals);
        cx.scratch.set_scalar(Local(0), Scalar::Word(slot));
        let result = T::run(&body, cx);
        cx.scratch.leave(before);
        result.map_err(|failed| blame(cx, failed, line))
    })
}

pub fn function<T: Form>(with: Compiler, node: NodeId, function: &Function, args: &[Expr]) -> Code {
    if let ([entity], None) = (args, with.traced)
        && entity.ty.kind().is_some()
        && function.is_inlined()
        && function.body.cost.is_plain
    {
        return of_entity::<T>(with, function, entity);
    }
    let body = if with.traced.is_some() {
        with.library.traced(function)
    } else {
        with.library.function(function)
    }
    .clone();
    let (args, locals) = (Arguments::new(with, args), function.header.locals);
    let steps = function.steps_of_call();
    let line = function.header.line.map(|_| function.index as u32);
    if steps == 0 && function.body.cost.remembered == 0 {
        // There is nothing to charge, and no aggregate needs the call in its path.
        return code(move |cx| {
            args.stacked(cx, locals, |cx, places| {
                cx.scratch.rebase(places.start);
                T::run(&body, cx).map_err(|failed| blame(cx, failed, line))
            })
        });
    }
    code(move |cx| {
        args.stacked(cx, locals, |cx, places| {
            let charged = cx.scratch.meter.charge(steps);
            cx.check(charged)?;
            cx.scratch.rebase(places.start);
            let result = cx.inside(&[node], |cx| T::run(&body, cx));
            result.map_err(|failed| blame(cx, failed, line))
        })
    })
}

/// Attributes a fault to the modifier's `line`, unless it is a limit or already names an inner
/// line.
#[cold]
pub fn blame(cx: &mut Cx, failed: Failed, line: Option<u32>) -> Failed {
    match (cx.cause(failed), line) {
        (cause @ (Cause::Limit(_) | Cause::InModifier(..)), _) | (cause, None) => cx.fail(cause),
        (cause, Some(line)) => cx.fail(Cause::InModifier(line, cause.into())),
    }
}

pub fn host(with: Compiler, function: Arc<Extern>, args: &[Expr]) -> Code {
    with_args(with, args, move |cx, args| {
        // Most functions have few arguments, which then need no allocation.
        let (mut few, mut many) = ([const { Value::None }; 6], Vec::new());
        let values = few.get_mut(..args.len()).unwrap_or_else(|| {
            many.resize(args.len(), Value::None);
            &mut many
        });
        for ((arg, (_, ty)), value) in
            cx.scratch.stack[args].iter().zip(&function.params).zip(&mut *values)
        {
            cx.scratch.meter.scan(arg)?;
            *value = if *ty == Type::Any {
                cx.objects.export(arg, &mut cx.scratch.meter)?
            } else {
                cx.library.export(cx.state, arg, ty)
            };
        }
        let budget = Budget::of(&cx.scratch.meter);
        let result = cx.services.call_host(function.index, cx.state, &budget, values);
        let result = result.ok_or(Limit::Unsupplied(function.index))?;
        budget.charge_to(&mut cx.scratch.meter)?;
        let result = result.and_then(|value| cx.library.import(cx.state, &value, &function.result));
        let result: Datum =
            result.map_err(|why| Cause::Host(eco_format!("`{}` failed ({why})", function.name)))?;
        Ok(cx.scratch.meter.admit(result)?)
    })
}
