//! Fuzzes the Silver Tree dialect. The bytes are one formula, which is evaluated with nested
//! objects as its variables, and then with plain numbers.

#![no_main]

use std::sync::LazyLock;

use ordain::{Context, Dialect, Random, Value};
use ordain_fuzz::formula::{check_numbers, compile, explained};
use ordain_fuzz::{accepted, limits, source};

static INPUTS: LazyLock<Value> = LazyLock::new(|| {
    let json = include_str!("../../crates/ordain/tests/formulas/cases/silvertree-inputs.json");
    serde_json::from_str(json).unwrap()
});
static NESTED: LazyLock<Context> = LazyLock::new(|| context().inputs(&INPUTS));
static PLAIN: LazyLock<Context> =
    LazyLock::new(|| context().number("strength").number("hour").number("minute"));

fn context() -> Context {
    Context::new(Dialect::SilverTree).limits(limits())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(source) = source("formula", input) else { return };
    let Some(formula) = compile(&NESTED, &source) else { return };
    accepted(explained(&formula, &*INPUTS, &Random::new(0)));
    if let Some(formula) = compile(&PLAIN, &source) {
        check_numbers(&formula, &[i32::MAX.into(), -6.0, 0.0]);
    }
});
