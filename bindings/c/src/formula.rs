//! Formulas with no world, and their contexts.

use std::ffi::c_void;

use ordain::{Context, Diagnostic, Dialect, Error, Formula, Random, Value};

use crate::error::{Status, give, guard, misuse};
use crate::gathering::{Gathering, both};
use crate::host::{Function, Host};
use crate::pointers::{Array, Out, Results, Text, needed};
use crate::records::{give_deep_record, give_record};
use crate::value::CValue;

/// The type behind C's `ordain_context`.
type CContext = Gathering<Context>;

/// The layout of C's `ordain_random`: the high and the low half of the generator's state.
#[derive(Clone, Copy)]
#[repr(C)]
struct CRandom([u64; 2]);

impl From<Random> for CRandom {
    fn from(random: Random) -> Self {
        let bits = random.to_bits();
        Self([(bits >> 64) as u64, bits as u64])
    }
}

/// Returns a copy of the caller's random generator. `random` may be null only if the formula draws
/// no random numbers.
#[inline]
fn draws(formula: &Formula, random: Option<&CRandom>) -> Result<Random, Error> {
    match random {
        Some(&CRandom([high, low])) => {
            Ok(Random::from_bits(u128::from(high) << 64 | u128::from(low)))
        }
        None if formula.draws() => {
            let message = "this formula draws random numbers, but `random` is NULL";
            Err(Diagnostic::error("random-not-allowed", message).into())
        }
        None => Ok(Random::from_bits(0)),
    }
}

/// Runs `body` with the caller's random generator, and stores its new state. The generator advances
/// even on a fault; otherwise every retry would repeat the draw that caused the fault.
#[inline]
fn drawing<T>(
    formula: Option<&Formula>,
    random: Option<&mut CRandom>,
    body: impl FnOnce(&Formula, &mut Random) -> Result<T, Error>,
) -> Result<T, Error> {
    let formula = needed!(formula)?;
    let mut source = draws(formula, random.as_deref())?;
    let result = body(formula, &mut source);
    if let Some(random) = random {
        *random = source.into();
    }
    result
}

#[unsafe(no_mangle)]
extern "C" fn ordain_random_new(seed: u64) -> CRandom {
    Random::new(seed).into()
}

#[unsafe(no_mangle)]
extern "C" fn ordain_formula_compile(
    text: Text,
    names: Array<Text>,
    count: usize,
    formula: Out<Box<Formula>>,
) -> Status {
    give(formula, || Formula::compile(text.get()?, &names.texts(count)?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_formula_warnings(formula: Option<&Formula>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(needed!(formula)?.warnings()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_formula_free(_: Option<Box<Formula>>) {}

#[unsafe(no_mangle)]
extern "C" fn ordain_formula_call(
    formula: Option<&Formula>,
    inputs: Array<f64>,
    count: usize,
    random: Option<&mut CRandom>,
    result: Out<f64>,
) -> Status {
    give(result, || {
        drawing(formula, random, |formula, random| formula.roll(inputs.get(count)?, random))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_formula_call_each(
    formula: Option<&Formula>,
    columns: Array<Array<f64>>,
    count: usize,
    rows: usize,
    random: Option<&mut CRandom>,
    results: Results<f64>,
) -> Status {
    let each = |formula: &Formula, random: &mut Random| {
        results.fill(rows, f64::NAN, |results| {
            let columns = columns.get(count)?.iter().map(|column| column.get(rows));
            formula.sample(&columns.collect::<Result<Vec<_>, _>>()?, random, results).map(drop)
        })
    };
    guard(|| drawing(formula, random, each))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_formula_eval(
    formula: Option<&Formula>,
    inputs: CValue,
    random: Option<&mut CRandom>,
    outcome: Out<CValue>,
) -> Status {
    give_record(outcome, || {
        drawing(formula, random, |it, random| it.eval(&given(&inputs)?, random))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_formula_explain(
    formula: Option<&Formula>,
    inputs: CValue,
    random: Option<&CRandom>,
    tree: Out<CValue>,
) -> Status {
    give_deep_record(tree, || {
        let formula = needed!(formula)?;
        formula.explain(&given(&inputs)?, &draws(formula, random)?)
    })
}

/// Reads a formula's inputs from C. An `ORDAIN_NONE` value means that there are no inputs.
fn given(inputs: &CValue) -> Result<Value, Error> {
    inputs.read().map(|read| if read == Value::None { Value::List(Vec::new()) } else { read })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_context_new(dialect: Text, context: Out<Box<CContext>>) -> Status {
    give(context, || {
        Ok(CContext::new(Context::new(match dialect.get()? {
            "ordain" => Dialect::Ordain,
            #[cfg(feature = "dialects")]
            "silvertree" => Dialect::SilverTree,
            #[cfg(feature = "dialects")]
            "globe" => Dialect::Globe,
            other if cfg!(feature = "dialects") => {
                return Err(misuse(format!("`{other}` is not `ordain`, `silvertree` or `globe`")));
            }
            other => {
                let message =
                    format!("`{other}` is not `ordain`, and this build has no `dialects`");
                return Err(misuse(message));
            }
        })))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_context_input(context: Option<&mut CContext>, name: Text, example: CValue) {
    CContext::add(context, both(name.get(), example.read()), |it, (name, example)| match example {
        Value::Number(_) => it.number(name),
        _ => it.input(name, &example),
    });
}

#[unsafe(no_mangle)]
extern "C" fn ordain_context_function(
    context: Option<&mut CContext>,
    signature: Text,
    function: Option<Function>,
    data: *mut c_void,
) {
    let args = both(signature.get(), Host::new(function, data));
    CContext::add(context, args, |it, (signature, host)| {
        it.function(signature, move |args| host.call(None, args))
    });
}

#[unsafe(no_mangle)]
extern "C" fn ordain_context_limit(context: Option<&mut CContext>, name: Text, most: u64) {
    CContext::limit(context, name, most, Context::limits);
}

#[unsafe(no_mangle)]
extern "C" fn ordain_context_compile(
    context: Option<&CContext>,
    text: Text,
    formula: Out<Box<Formula>>,
) -> Status {
    give(formula, || needed!(context)?.get()?.compile(text.get()?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_context_free(_: Option<Box<CContext>>) {}
