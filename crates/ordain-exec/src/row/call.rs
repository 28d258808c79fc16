//! Calls of built-in, declared and host functions.

use std::ops::Range;
use std::sync::Arc;

use ecow::eco_format;
use ordain_builtins::{Body, Builtin, Cause, Datum, Limit, Math};
use ordain_check::Type;
use ordain_check::tree::{Expr, Extern, Function};

use super::code::{Form, code};
use super::compile::{Compiler, closure};
use super::{Code, Cx, Failed};
use crate::Value;

/// Evaluates the arguments onto the stack, in a region of `room` places, and runs `then` on theirs.
#[inline]
fn stacked<T>(
    cx: &mut Cx,
    args: &[Code],
    room: u32,
    then: impl FnOnce(&mut Cx, Range<usize>) -> Result<T, Failed>,
) -> Result<T, Failed> {
    let before = cx.scratch.reserve(room);
    let places = before.top..before.top + args.len();
    let stacked = args.iter().zip(places.clone()).try_for_each(|(arg, place)| {
        cx.scratch.stack[place] = arg.datum(cx)?;
        Ok(())
    });
    let result = stacked.and_then(|()| then(cx, places));
    cx.scratch.leave(before);
    result
}

fn codes(with: Compiler, args: &[Expr]) -> Vec<Code> {
    args.iter().map(|arg| with.code(arg)).collect()
}

/// Code that gives `body` the places of its arguments on the stack.
pub fn with_args<T: Form>(
    with: Compiler,
    args: &[Expr],
    body: impl Fn(&mut Cx, Range<usize>) -> Result<T, Cause> + Send + Sync + 'static,
) -> Code {
    let args = codes(with, args);
    code(move |cx| {
        stacked(cx, &args, args.len() as u32, |cx, places| {
            body(cx, places).map_err(|cause| cx.fail(cause))
        })
    })
}

pub fn builtin(with: Compiler, builtin: &'static Builtin, args: &[Expr]) -> Code {
    let Body::Math(math) = builtin.body else {
        return with_args(with, args, |cx, args| {
            builtin.call(&cx.scratch.stack[args], &mut cx.scratch.meter)
        });
    };
    let args: Vec<_> = args.iter().map(|arg| closure::<f64>(with, arg)).collect();
    code(move |cx| {
        let mut numbers = [0.0; Math::MOST_ARGS];
        for (number, arg) in numbers.iter_mut().zip(&args) {
            *number = arg(cx)?;
        }
        math.checked(&numbers)
            .map_err(|cause| cx.fail(builtin.fault.map_or(cause, Cause::BadArgument)))
    })
}

pub fn function<T: Form>(with: Compiler, function: &Function, args: &[Expr]) -> Code {
    let body = if with.traced.is_some() {
        with.engine.traced(function)
    } else {
        with.engine.function(function)
    }
    .clone();
    let (args, locals) = (codes(with, args), function.header.locals);
    let steps = if function.is_inlined() { 0 } else { function.body.row_steps() };
    code(move |cx| {
        let charged = cx.scratch.meter.charge(steps);
        cx.check(charged)?;
        stacked(cx, &args, locals, |cx, places| {
            cx.scratch.region.base = places.start;
            T::run(&body, cx)
        })
    })
}

pub fn host(with: Compiler, function: Arc<Extern>, args: &[Expr]) -> Code {
    with_args(with, args, move |cx, args| {
        let host =
            cx.engine.hosts[function.index].as_ref().ok_or(Limit::Unsupplied(function.index))?;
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
            *value = match ty {
                Type::Any => cx.objects.export(arg, &mut cx.scratch.meter)?,
                _ => cx.engine.export(cx.state, arg, ty),
            };
        }
        let result = host(cx.engine, cx.state, values)
            .and_then(|value| cx.engine.import(cx.state, &value, &function.result));
        let result: Datum =
            result.map_err(|why| Cause::Host(eco_format!("`{}` failed ({why})", function.name)))?;
        Ok(cx.scratch.meter.admit(result)?)
    })
}
