//! Tests on random programs and worlds that every way of running has the same bits, faults and
//! messages as the row evaluator, also after a save. Set `ORDAIN_CASES` to try more.
//!
//! The fuzz target `evaluators` uses what is public here.

mod collections;
mod content;
mod declarations;
pub mod dice;
pub mod exprs;
mod large_parts;
mod stmts;

use std::sync::Arc;

use ordain_check::{Limits, check_game};
use ordain_exec::{Engine, HostFunction, Options, Session, Value};
use ordain_syntax::{Diagnostic, Source};
use ordain_world::{OwnedState, State, Unknown};

const TICKS: usize = 3;

/// The observable result of the setup or of one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    hash: u128,
    faults: Vec<String>,
    messages: Vec<String>,
    /// The error, if a limit stopped the run.
    error: Option<String>,
    /// The steps of work left unused.
    work: u64,
}

/// Compiles a program with a limit of `work` steps. A small limit quickly ends programs that grow
/// fast.
pub fn engine(text: &str, work: u64) -> Result<Engine, Vec<Diagnostic>> {
    let checked =
        check_game(&[Source::new("random.ord", text)], Limits { work, ..Limits::DEFAULT });
    let errors: Vec<_> = checked.diagnostics.into_iter().filter(Diagnostic::is_error).collect();
    let host: HostFunction = Arc::new(|_, _, _, args| match args[0].as_number() {
        Some(number) if number >= 0.0 => Ok(Value::Number(number / 2.0)),
        _ => Err("it is negative".into()),
    });
    Ok(Engine::new(checked.tree.ok_or(errors)?, vec![Some(host)]))
}

/// Returns the outcomes of the setup and of each tick, up to the first that reaches a limit.
pub fn run(engine: &Engine, seed: u64, options: Options, reloads: bool) -> Vec<Outcome> {
    let (schema, memory) = (&engine.program.schema, engine.program.limits.memory);
    let mut state = OwnedState::from(State::new(schema.clone(), seed, memory));
    let (mut session, mut outcomes) = (Session::default(), Vec::new());
    session.options = options;
    for tick in 0..=TICKS {
        if reloads {
            state = state.load(&state.save(), Unknown::Refuse).unwrap().state.into();
        }
        let result = match tick {
            0 => engine.setup(&mut state, &mut session),
            _ => engine.tick(&mut state, &mut session),
        };
        let faults = session.take_faults().iter().map(ToString::to_string).collect();
        let messages =
            session.take_messages().iter().map(|message| format!("{message:?}")).collect();
        let error = result.as_ref().err().map(ToString::to_string);
        outcomes.push(Outcome {
            hash: state.hash(),
            faults,
            messages,
            error,
            work: session.work_left(),
        });
        if let Err(error) = result {
            assert_eq!(error.code(), "limit", "{error}");
            break;
        }
    }
    outcomes
}

/// Asserts that two runs are identical, including the work of each tick and where they stop.
pub fn assert_same(case: &str, program: &str, wanted: &[Outcome], found: &[Outcome]) {
    let first_difference = |a: &[String], b: &[String]| {
        (0..a.len().max(b.len()))
            .map(|at| (a.get(at).cloned(), b.get(at).cloned()))
            .find(|(a, b)| a != b)
    };
    for (tick, (a, b)) in wanted.iter().zip(found).enumerate() {
        let (wanted_line, found_line) = (a.error != b.error)
            .then(|| (a.error.clone(), b.error.clone()))
            .or_else(|| first_difference(&a.faults, &b.faults))
            .or_else(|| first_difference(&a.messages, &b.messages))
            .unwrap_or_else(|| [a, b].map(|run| Some(format!("{} steps left", run.work))).into());
        let [wanted_line, found_line] = [wanted_line, found_line].map(Option::unwrap_or_default);
        assert!(
            a == b,
            "{program}\n{case} differs in tick {tick}\nwanted {wanted_line}\nfound {found_line}"
        );
    }
    assert_eq!(wanted.len(), found.len(), "{program}\n{case} has another length");
}

/// Compares two runs in all but their work, up to where either reaches a limit. A row that runs
/// without a frame is charged differently for what it destroys, so the work may differ.
pub fn assert_same_results(case: &str, program: &str, wanted: Vec<Outcome>, found: Vec<Outcome>) {
    let (wanted, found): (Vec<_>, Vec<_>) = std::iter::zip(wanted, found)
        .take_while(|(a, b)| a.error.is_none() && b.error.is_none())
        .map(|(a, b)| (Outcome { work: 0, ..a }, Outcome { work: 0, ..b }))
        .unzip();
    assert_same(case, program, &wanted, &found);
}

#[test]
fn every_way_of_running_agrees() {
    let cases = std::env::var("ORDAIN_CASES").map_or(150, |cases| cases.parse().unwrap());
    // This seed reaches the work limit in a watched stat, which is outside any statement.
    let seeds = (0..cases).chain([223]);
    compare(seeds.map(|seed| (seed, exprs::Generator::new(seed).program())), 20_000_000);
}

#[test]
fn the_programs_reach_every_special_operator() {
    let (mut plans, mut with_totals, mut with_held_lines) = (String::new(), 0, 0);
    for seed in 0..60 {
        let engine = engine(&exprs::Generator::new(seed).program(), 20_000_000).unwrap();
        plans.extend(engine.plans().iter().map(ToString::to_string));
        let schema = &engine.program.schema;
        let has_totals = schema.modifiers.iter().any(|it| !it.constant_lines.is_empty());
        let has_lists = schema.modifiers.iter().any(|it| schema[it.kind].held_modifiers.is_some());
        with_totals += u32::from(has_totals);
        with_held_lines += u32::from(has_lists && !has_totals);
    }
    assert!(with_totals > 1 && with_held_lines > 1, "{with_totals} and {with_held_lines}");
    let of_collections =
        ["unrolled", "written out", "set test", "elements of", "key by key", "through V"];
    let others = ["lottery", "top-k", "draw over", "table", "switch", "one by one"];
    let of_large_parts =
        ["switch by arm", ", call", "text test", "count of links", "first if few pass"];
    for operator in others.into_iter().chain(of_collections).chain(of_large_parts) {
        assert!(plans.matches(operator).count() > 1, "too few plans have `{operator}`");
    }
}

#[test]
fn every_way_of_running_stops_at_the_same_place() {
    let mut stopped = 0;
    for seed in 0..60 {
        let program = exprs::Generator::new(seed).program();
        let usual = run(&engine(&program, 20_000_000).unwrap(), seed, Options::default(), false);
        let most_used = usual.iter().map(|outcome| 20_000_000 - outcome.work).max().unwrap();
        let engine = engine(&program, most_used * (4 + seed % 6) / 10).unwrap();
        let wanted = run(&engine, seed, Options { batch: false, ..Options::default() }, false);
        let found = run(&engine, seed, Options::default(), false);
        assert_same(&format!("seed {seed}"), &program, &wanted, &found);
        stopped += u32::from(wanted.iter().any(|outcome| outcome.error.is_some()));
    }
    assert_eq!(stopped, 60);
}

#[test]
fn every_way_of_running_agrees_on_tables_of_several_batches() {
    let games =
        [(20, 2100, 2), (30, 130, 40)].into_iter().flat_map(|(nations, provinces, pops)| {
            let world = stmts::world([nations, provinces, pops]);
            include_str!("large.ord").split("\n\n").map(move |rules| format!("{world}{rules}"))
        });
    compare((0..).zip(games), Limits::DEFAULT.work);
}

#[cfg(test)]
fn compare(programs: impl Iterator<Item = (u64, String)>, work: u64) {
    use ordain_simd::Isa;

    let pool = Some(rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().into());
    let alone = Options { threads: Some(1), ..Options::default() };
    let eager =
        Options { fewest_batch_rows: 1, fewest_fused_rows: 1, direct: false, ..alone.clone() };
    let threaded = |threads, base: &Options| Options {
        threads: Some(threads),
        pool: pool.clone(),
        fewest_thread_steps: 1,
        ..base.clone()
    };
    let (mut cases, mut ticks, mut faults) = (0, 0, 0);
    for (seed, program) in programs {
        cases += 1;
        let engine = engine(&program, work).unwrap();
        let rows = run(&engine, seed, Options { batch: false, ..alone.clone() }, false);
        let ways = [
            ("batches", alone.clone(), false),
            ("AVX2", Options { isa: Isa::Avx2, ..alone.clone() }, false),
            ("the portable path", Options { isa: Isa::Portable, ..alone.clone() }, false),
            ("2 threads", threaded(2, &alone), false),
            ("reloading", alone.clone(), true),
        ];
        for (name, options, reloads) in ways {
            let found = run(&engine, seed, options, reloads);
            assert_same(&format!("seed {seed}: {name}"), &program, &rows, &found);
        }
        let frames = run(&engine, seed, Options { batch: false, ..eager.clone() }, false);
        for (name, options) in
            [("batches of any size", eager.clone()), ("5 threads", threaded(5, &eager))]
        {
            let found = run(&engine, seed, options, false);
            assert_same(&format!("seed {seed}: {name}"), &program, &frames, &found);
        }
        ticks += rows.iter().skip(1).filter(|outcome| outcome.error.is_none()).count();
        faults += rows.iter().map(|outcome| outcome.faults.len()).sum::<usize>();
        // These worlds are too small for most results to be kept by default.
        let keeping = run(&engine, seed, Options { fewest_kept_steps: 0, ..alone.clone() }, false);
        assert_same_results(
            &format!("seed {seed}: kept results"),
            &program,
            frames.clone(),
            keeping,
        );
        assert_same_results(&format!("seed {seed}: single rows"), &program, frames, rows);
    }
    assert!(
        4 * ticks > 3 * cases * TICKS && faults > ticks,
        "too little was compared: {ticks} ticks, {faults} faults"
    );
}
