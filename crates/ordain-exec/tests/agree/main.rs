//! Over random programs and worlds, every way of running gives the same bits, faults and messages as
//! the row evaluator, also after a save. Set `ORDAIN_CASES` to try more.
//!
//! The fuzz target `evaluators` uses what is public here.

pub mod dice;
pub mod exprs;
mod layer;
mod stmts;

use std::sync::Arc;

use ordain_check::{Limits, check_game};
use ordain_exec::{Engine, HostFunction, Options, Session, Value};
use ordain_syntax::{Diagnostic, Source};
use ordain_world::{OwnedState, State, Unknown};

const TICKS: usize = 3;

/// What a tick leaves behind.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    hash: u128,
    faults: Vec<String>,
    messages: Vec<String>,
}

/// Some programs grow fast, and a small budget of `work` ends those quickly.
pub fn engine(text: &str, work: u64) -> Result<Engine, Vec<Diagnostic>> {
    let checked =
        check_game(&[Source::new("random.ord", text)], Limits { work, ..Limits::DEFAULT });
    let errors: Vec<_> = checked.diagnostics.into_iter().filter(Diagnostic::is_error).collect();
    let host: HostFunction = Arc::new(|_, _, args| match args[0].as_number() {
        Some(number) if number >= 0.0 => Ok(Value::Number(number / 2.0)),
        _ => Err("it is negative".into()),
    });
    Ok(Engine::new(checked.tree.ok_or(errors)?, vec![Some(host)]))
}

/// The outcome and the work of each tick, up to the first that reaches a limit.
pub fn run(engine: &Engine, seed: u64, options: Options, reloads: bool) -> Vec<(Outcome, u64)> {
    let (schema, memory) = (&engine.program.schema, engine.program.limits.memory);
    let (mut state, mut session) =
        (OwnedState::from(State::new(schema.clone(), seed, memory)), Session::default());
    session.options = options;
    if let Err(error) = engine.setup(&mut state, &mut session) {
        assert_eq!(error.code(), "limit", "{error}");
        return Vec::new();
    }
    let ticks = (0..TICKS).map_while(|_| {
        if reloads {
            state =
                State::load(schema.clone(), &state.save(), memory, Unknown::Refuse).unwrap().into();
        }
        engine.tick(&mut state, &mut session).ok()?;
        let faults = session.take_faults().iter().map(ToString::to_string).collect();
        let messages =
            session.take_messages().iter().map(|message| format!("{message:?}")).collect();
        Some((Outcome { hash: state.hash(), faults, messages }, session.work_left()))
    });
    ticks.collect()
}

pub fn assert_same(case: &str, program: &str, wanted: &Outcome, found: &Outcome) {
    let first_difference = |a: &[String], b: &[String]| {
        (0..a.len().max(b.len()))
            .map(|at| (a.get(at).cloned(), b.get(at).cloned()))
            .find(|(a, b)| a != b)
    };
    let difference = first_difference(&wanted.faults, &found.faults)
        .or_else(|| first_difference(&wanted.messages, &found.messages));
    let (wanted_line, found_line) =
        difference.map(|(a, b)| (a.unwrap_or_default(), b.unwrap_or_default())).unwrap_or_default();
    assert!(wanted == found, "{program}\n{case} differs\nwanted {wanted_line}\nfound {found_line}");
}

#[test]
fn every_way_of_running_agrees() {
    let cases = std::env::var("ORDAIN_CASES").map_or(150, |cases| cases.parse().unwrap());
    compare((0..cases).map(|seed| (seed, exprs::Generator::new(seed).program())), 20_000_000);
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
    use ordain_builtins::lanes::Isa;

    let pool = Some(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap()));
    let alone = Options { threads: Some(1), ..Options::default() };
    let eager = Options { fewest_batch_rows: 1, direct: false, ..alone.clone() };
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
        let definition =
            run(&engine, seed, Options { batch: false, direct: false, ..alone.clone() }, false);
        let usual = run(&engine, seed, alone.clone(), false);
        // Lockstep peers differ only in these, so they must also stop at a limit together.
        let peers = [
            ("AVX2", Options { isa: Isa::Avx2, ..alone.clone() }, false),
            ("the portable path", Options { isa: Isa::Portable, ..alone.clone() }, false),
            ("2 threads", threaded(2, &alone), false),
            ("reloading", alone.clone(), true),
        ];
        for (name, options, reloads) in peers {
            let found = run(&engine, seed, options, reloads);
            usual.iter().zip(&found).for_each(|(wanted, found)| {
                assert_same(&format!("seed {seed}: {name}"), &program, &wanted.0, &found.0)
            });
            let work =
                |ticks: &[(Outcome, u64)]| ticks.iter().map(|(_, left)| *left).collect::<Vec<_>>();
            assert_eq!(work(&usual), work(&found), "{program}\nseed {seed}: the work of {name}");
        }
        let others = [
            ("single rows", run(&engine, seed, Options { batch: false, ..alone.clone() }, false)),
            ("batches", usual),
            ("batches of any size", run(&engine, seed, eager.clone(), false)),
            ("5 threads", run(&engine, seed, threaded(5, &eager), false)),
        ];
        for (name, found) in others {
            for ((wanted, _), (found, _)) in definition.iter().zip(&found) {
                assert_same(&format!("seed {seed}: {name}"), &program, wanted, found);
                (ticks, faults) = (ticks + 1, faults + wanted.faults.len() as u64);
            }
        }
    }
    assert!(
        ticks > cases * 3 * TICKS as u64 && faults > ticks,
        "too little was compared: {ticks} ticks, {faults} faults"
    );
}
