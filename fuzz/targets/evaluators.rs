//! Fuzzes the evaluators. Each input byte is one choice of the property test's program generator.
//! Every way of running the program must give the same hash, faults, messages and work as the row
//! evaluator.

#![no_main]

#[path = "../../crates/ordain-exec/tests/agree/main.rs"]
mod agree;

use std::sync::LazyLock;

// The generator's modules import these names from the crate root.
use agree::{assert_same, assert_same_results, dice, engine, exprs, run};
use ordain_exec::Options;
use ordain_simd::Isa;
use rayon::ThreadPoolBuilder;

const WORK: u64 = 1_000_000;

static POOL: LazyLock<ordain_exec::Pool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).build().unwrap().into());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [seed, script @ ..] = input else { return };
    let (seed, is_eager) = (u64::from(*seed), *seed >= 128);
    let mut generator = exprs::Generator::new(seed);
    generator.dice.script = Vec::from(script).into_iter();
    let program = generator.program();
    let engine = match engine(&program, WORK) {
        Ok(engine) => engine,
        // The fuzzer can nest code beyond the nesting limit, which random choices never do.
        Err(errors) if errors[0].code() == "limit" => return,
        Err(errors) => panic!("{program}\n{errors:?}"),
    };

    let usual = Options { threads: Some(1), ..Options::default() };
    let batch = if is_eager {
        Options { fewest_batch_rows: 1, fewest_fused_rows: 1, direct: false, ..usual }
    } else {
        usual
    };
    let rows = run(&engine, seed, Options { batch: false, ..batch.clone() }, false);
    let other_way = Options { batch: false, direct: is_eager, ..batch.clone() };
    let pool = Some(POOL.clone());
    let ways = [
        ("the portable path", Options { isa: Isa::Portable, ..batch.clone() }),
        ("2 threads", Options { threads: Some(2), pool, fewest_thread_steps: 1, ..batch.clone() }),
        ("the best instructions", batch),
    ];
    for (name, options) in ways {
        assert_same(name, &program, &rows, &run(&engine, seed, options, false));
    }
    assert_same_results("single rows", &program, rows, run(&engine, seed, other_way, false));
});
