//! Functions that the host supplies.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use ordain::{Call, Evaluator, Rules, Value, World};

use crate::support::*;

type Outcome = Result<Value, Box<dyn std::error::Error>>;

/// Runs `body` once for forty pops whose sizes equal their ids, and asserts that the row and batch
/// evaluators agree.
fn run(body: &str, ask: impl Fn(&Call) -> Outcome + Send + Sync + 'static) -> World {
    let text = format!(
        "extern fn ask(p: Pop): number
         kind Pop {{ size: int; twice = size * 2; asked = ask(it) }}
         setup {{ repeat 40 {{ spawn Pop {{}} }}; Pop {{ size = id }} }}
         rule r {{ Pop {{ {body} }} }}"
    );
    let rules = Rules::builder().source("a.ord", text).function("ask", ask).build().unwrap();
    let [row, batch] = [Evaluator::Row, Evaluator::Batch].map(|evaluator| {
        let mut world = World::builder(&rules).evaluator(evaluator).start().unwrap();
        advance(&mut world, 1);
        world
    });
    assert_eq!(row.hash(), batch.hash());
    batch
}

fn read(call: &Call, field: &str) -> Outcome {
    let pop = call.args()[0].as_entity().ok_or("no pop")?;
    Ok(call.get(pop, call.field("Pop", field)?)?)
}

#[test]
fn a_function_reads_the_world_as_it_was_before_the_statement() {
    let world = run("size = ask(find(every Pop, id == 1)) + 100", |call| read(call, "twice"));
    shows(&world, "all(Pop, size == 102)", "true");
}

#[test]
fn an_error_is_a_fault_of_that_entity_alone() {
    let world = run("size = ask(it)", |call| match read(call, "size")?.as_number() {
        Some(7.0 | 9.0) => Err("no road".into()),
        _ => Ok(0.into()),
    });
    shows(&world, "map(Pop where size > 0, id)", "7, 9");
    let fault = &world.faults()[0];
    assert_eq!(fault.cause(), "`ask` failed (no road)");
    assert_eq!((fault.entity(), fault.count()), (Some("Pop 7"), 2));
}

#[test]
fn wrong_results_and_wrong_reads_are_faults() {
    let check = |ask: fn(&Call) -> Outcome, words: &str| {
        let world = run("size = ask(it)", ask);
        shows(&world, "all(Pop, size == id)", "true");
        let cause = world.faults()[0].cause();
        assert!(cause.contains(words) && !cause.contains('\n'), "{cause}");
    };
    check(|_| Ok("far".into()), "found text");
    check(|_| Ok(Value::None), "found none");
    check(|_| Ok(f64::NAN.into()), "not finite");
    check(|call| read(call, "sise"), "no field of `Pop` named `sise`");
    check(|call| read(call, "asked"), "call each other");
}

#[test]
fn a_function_is_called_only_in_branches_that_are_taken() {
    for body in [
        "size = if(id <= 3, ask(it), 0)",
        "if id <= 3 and ask(it) > 0 { size = 0 }",
        "if id > 3 or ask(it) > 0 { size = 0 }",
        "if id > 3 { size = 0 } else { size = ask(it) }",
        "let guard = 1 / if(id > 3, 0, 1); size = ask(it) + guard",
    ] {
        let asked = Arc::new(Mutex::new(BTreeSet::new()));
        let log = asked.clone();
        run(body, move |call| {
            log.lock().unwrap().extend(call.args()[0].as_entity().map(|pop| pop.id()));
            Ok(1.into())
        });
        assert_eq!(*asked.lock().unwrap(), [1, 2, 3].into(), "{body}");
    }
}

#[test]
fn a_missing_function_stops_only_the_run_that_calls_it() {
    let text = "extern fn route(): number\nglobal g = 0\nrule r every 2 { g = route() }";
    let rules = Rules::builder().source("a.ord", text).function("rout", |_| Ok(1.into()));
    let rules = rules.build().unwrap();
    assert_eq!(rules.missing_functions().collect::<Vec<_>>(), ["route"]);
    assert!(rules.warnings().iter().any(|found| found.hints() == ["did you mean `route`?"]));
    let mut world = World::new(&rules, 0).unwrap();
    world.tick().unwrap();
    fails(world.tick(), "missing-extern", "`extern fn route`");
    world.accept_interrupted_tick();
    world.tick().unwrap();
}

#[test]
fn what_a_host_function_reads_counts_toward_the_work_of_the_tick() {
    let ticked = |field: &'static str, evaluator| {
        let text = "kind U { n: number; rank = count(every U as v where v.n + n > 0) }
            extern fn ask(u: U): number
            setup { repeat 1000 { spawn U {} } }
            rule r { U as u { n = ask(u) } }";
        let rules = Rules::builder().source("a.ord", text).function("ask", move |call| {
            let unit = call.args()[0].as_entity().ok_or("none")?;
            // Ignoring the error here must not let the calling rule exceed the work limit.
            Ok(call.get(unit, call.field::<f64>("U", field)?).unwrap_or(0.0).into())
        });
        let rules = rules.limits(ordain::Limits::defaults().work(1_000_000)).build().unwrap();
        World::builder(&rules).evaluator(evaluator).start().unwrap().tick()
    };
    for evaluator in [Evaluator::Row, Evaluator::Batch] {
        ticked("n", evaluator).unwrap();
        fails(ticked("rank", evaluator), "limit", "steps");
    }
}
