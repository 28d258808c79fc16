//! Each limit tested from below and above, and rules that try to evade the limits.

use ordain::{Error, Limits, Rules, World};

use crate::hostile::{games, run};
use crate::support::*;

/// Runs `work` on a thread with a 512 KB stack, as hosts often have small stacks.
fn on_small_stack(work: impl FnOnce() -> Result<(), Error> + Send) -> Result<(), Error> {
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

#[test]
fn hostile_rules_end_with_a_short_error() {
    let limits = Limits::defaults().work(20_000_000).memory(4 << 20).value_size(100_000);
    for (name, rules) in games() {
        let error = on_small_stack(|| run(&rules, limits)).expect_err(name);
        assert!(error.code() == "limit" && error.to_string().len() < 2000, "{name}: {error}");
    }
}

#[test]
fn nesting_holds_from_both_sides() {
    for (open, close) in
        [("(", ")"), ("abs(", ")"), ("x + x * min(x, x, ", ")"), ("if(x > 0, x, ", ")")]
    {
        for levels in [256, 1000] {
            let attempt = |depth: usize| {
                let value = format!("{}x{}", open.repeat(depth), close.repeat(depth));
                let rules = format!("global x = 0\nrule r {{ x = {value} }}");
                on_small_stack(|| run(&rules, Limits::defaults().nesting(levels as u32)))
            };
            attempt(levels - 3).unwrap();
            fails(attempt(levels + 1), "limit", "nest");
        }
    }
}

#[test]
fn the_checker_follows_a_chain_no_deeper_than_the_limit() {
    // Constants are folded, so only the checker recurses deeply: 9 levels for each constant.
    let attempt = |count: usize| {
        let link = |at| format!("const c{at} = - - - - - - - - c{}\n", at + 1);
        let links: String = (0..count).map(link).collect();
        let rules = format!("{links}const c{count} = 1\nglobal x = 0\nrule r {{ x = c0 }}");
        run(&rules, Limits::defaults().nesting(10))
    };
    attempt(4).unwrap();
    fails(attempt(5), "limit", "40 levels");
}

#[test]
fn source_holds_from_both_sides() {
    let rules = "global x = 0";
    run(rules, Limits::defaults().source(12)).unwrap();
    fails(run(rules, Limits::defaults().source(11)), "limit", "11 bytes");
}

#[test]
fn value_size_holds_from_both_sides() {
    for (formula, size) in [("count(1..(x + 50))", 50), ("length(\"{x}2345\")", 5)] {
        let rules = format!("global x = 0\nglobal y = 0\nrule r {{ y = {formula} }}");
        run(&rules, Limits::defaults().value_size(size)).unwrap();
        fails(run(&rules, Limits::defaults().value_size(size - 1)), "limit", "value_size");
    }
}

#[test]
fn work_is_counted_afresh_each_tick() {
    let attempt = |count: u32| {
        let rules = format!("global x = 0\nrule r {{ repeat {count} {{ x += 1 }} }}");
        run(&rules, Limits::defaults().work(100_000))
    };
    attempt(500).unwrap();
    fails(attempt(100_000), "limit", "rule `r` passed the work limit");
}

#[test]
fn memory_holds_from_both_sides() {
    let attempt = |count: u32| {
        let rules =
            format!("kind A {{ n: number }}\nsetup {{ repeat {count} {{ spawn A {{}} }} }}");
        run(&rules, Limits::defaults().memory(1 << 20))
    };
    attempt(10_000).unwrap();
    fails(attempt(131_072), "limit", "memory");
}

#[test]
fn reactions_hold_from_both_sides() {
    for (levels, limits) in [(32, Limits::defaults()), (1000, Limits::defaults().reactions(5000))] {
        let attempt = |count: u32| {
            let chain = format!("on a changed where a < {count} {{ a += 1 }}");
            on_small_stack(|| run(&format!("global a: int\n{chain}\nsetup {{ a = 1 }}"), limits))
        };
        attempt(levels).unwrap();
        fails(attempt(levels + 1), "limit", "`reactions`");
    }
}

const HALF_DONE: &str = "global a: int = 100; global b: int
    rule pay { a -= 10 }
    rule spin { if tick == 1 { repeat 1e15 { b += 0 } } }
    rule receive { b += 10 }";

#[test]
fn a_half_done_tick_is_neither_saved_nor_followed_unawares() {
    let (rules, mut world) = start(HALF_DONE);
    fails(world.tick(), "limit", "work limit");
    fails(world.tick(), "interrupted", "tick 1 was stopped half-way");
    fails(world.try_save(), "interrupted", "cannot save");
    fails(World::builder(&rules).load(&world.save()).unwrap().tick(), "interrupted", "tick 1");
    world.accept_interrupted_tick();
    world.tick().unwrap();
    shows(&World::builder(&rules).load(&world.try_save().unwrap()).unwrap(), "[a, b]", "80, 10");
}

#[test]
fn a_choice_that_passes_a_limit_changes_nothing() {
    let (_, mut world) = start(
        "global n: int\nevent e mean 1 once { option go { n += 1; repeat 1e15 { n += 1 } } }",
    );
    world.claim(None, true).unwrap();
    world.tick().unwrap();
    let (before, id) = (world.hash(), world.choices()[0].id);
    fails(world.choose("e", id, "go"), "limit", "work limit");
    assert_eq!((world.hash(), world.choices().len()), (before, 1));
}

#[test]
fn the_work_limit_names_the_statement_that_used_the_most() {
    let text = "kind P { x: number }
        setup { repeat 300 { spawn P {} } }
        rule costly { P as me {
          x += 1
          x = count(every P where id < me.id and x > 0)
        } }
        rule cheap { repeat 100 { P { x += 1 } } }";
    for evaluator in [ordain::Evaluator::Batch, ordain::Evaluator::Row] {
        let rules = Rules::builder().source("a.ord", text).limits(Limits::defaults().work(900_000));
        let mut world =
            World::builder(&rules.build().unwrap()).evaluator(evaluator).start().unwrap();
        let error = world.tick().unwrap_err();
        assert!(error.diagnostics()[0].message().starts_with("rule `cheap`"), "{error}");
        assert!(error.diagnostics()[0].hints()[0].contains("a.ord:5, in rule `costly`"), "{error}");
    }
}

#[test]
fn messages_that_are_not_taken_stop_no_peer() {
    let rules = Rules::builder().source("a.ord", "rule talk { repeat 100 { log tick } }");
    let mut world =
        World::new(&rules.limits(Limits::defaults().memory(100_000)).build().unwrap(), 0).unwrap();
    advance(&mut world, 50);
    let messages = world.take_messages();
    assert!(
        messages.len() < 1000 && format!("{:?}", messages[0]).contains("messages were dropped")
    );
}

#[test]
fn checking_stays_within_the_memory_limit() {
    let check = |statement: &str, count| {
        let text = format!(
            "const K = [{}1]\nglobal x: number\nrule r {{ {} }}",
            "1, ".repeat(250),
            statement.repeat(count)
        );
        Rules::builder().source("a.ord", text).limits(Limits::defaults().memory(1000)).build()
    };
    check("x = K[x];", 1000).unwrap();
    fails(
        check("x = K[x];", 3000),
        "limit",
        "checking the rules would take more than 67108864 bytes",
    );
    fails(check("x = 1;", 200_000), "limit", "checking the rules");
}
