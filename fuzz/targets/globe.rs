//! Fuzzes the globe dialect. The input is one formula.

#![no_main]

use std::sync::LazyLock;

use ordain::{Context, Dialect};
use ordain_fuzz::formula::{check_numbers, compile};
use ordain_fuzz::{limits, source};

static CONTEXT: LazyLock<Context> = LazyLock::new(|| {
    let names = ["size", "dominance", "turn", "hex.food", "otherhex.food"];
    let context = names.into_iter().fold(Context::new(Dialect::Globe), Context::number);
    context.alias("pop.size", "size").withhold("otherpop", "it is for `merge`").limits(limits())
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(formula) = source("formula", input).and_then(|text| compile(&CONTEXT, &text)) {
        check_numbers(&formula, &[100.0, -2.5, 0.0, 1e300, 5e-324]);
    }
});
