//! The limits that cannot be configured, each tested at the limit and just beyond it.

use std::fmt::Debug;

use ordain::{Context, Dialect, Error, Random, Rules, Value, World};

use crate::support::*;

/// Asserts that `attempt(most)` succeeds, and that `attempt(most + 1)` fails with this error code
/// and a message that contains `words`.
#[track_caller]
fn holds<T: Debug>(
    most: usize,
    code: &str,
    words: &str,
    attempt: impl Fn(usize) -> Result<T, Error>,
) {
    attempt(most).unwrap();
    fails(attempt(most + 1), code, words);
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn lists_within_lists() {
    let (rules, _) = start("");
    holds(32, "limit", "32 levels", |depth| rules.query(&nested("[", "1", "]", depth)));
    for dialect in [Dialect::Ordain, Dialect::SilverTree] {
        holds(32, "limit", "32 levels", |depth| {
            let input = (0..depth).fold(Value::from(1), |inner, _| vec![inner].into());
            Context::new(dialect)
                .input("a", &input)
                .compile("a")?
                .eval(&vec![input], &mut Random::new(0))
        });
    }
    holds(64, "limit", "formula:1:1", |depth| {
        let formula = Context::new(Dialect::SilverTree)
            .number("a")
            .compile(&*nested("[", "a", "]", depth))?;
        formula.eval(&[1.0], &mut Random::new(0))
    });
}

#[test]
fn kinds_above_a_kind() {
    holds(64, "limit", "`K65` has more than 64 kinds above it", |above| {
        let kinds = (1..=above).map(|at| format!("kind K{at} {{ up: parent K{} }}\n", at - 1));
        let spawns = (1..=above).map(|at| format!("K{} {{ spawn K{at} }}\n", at - 1));
        let (kinds, spawns) = (kinds.collect::<String>(), spawns.collect::<String>());
        let rules = format!("kind K0 {{}}\n{kinds}setup {{ spawn K0\n{spawns} }}");
        let mut world = World::new(&Rules::compile(rules)?, 0)?;
        shows(&world, "sum(K0, count(K64))", "1");
        apply(&mut world, "K0 { destroy }");
        shows(&world, "count(K64)", "0");
        Ok(())
    });
}

#[test]
fn ids_of_one_kind() {
    let with_id = |id: usize| {
        let rules = Rules::builder().source("a.ord", "kind K {}\nrule r { spawn K }");
        World::new(&rules.data("K", format!("id\n{id}")).build()?, 0)
    };
    holds(4_000_000_000, "bad-cell", "K.csv:2:1", with_id);
    holds(3_999_999_999, "limit", "4000000000 ids", |id| with_id(id)?.tick());
}

#[test]
fn stacks_of_one_modifier() {
    holds(10_000, "bad-declaration", "1 to 10000 stacks", |stacks| {
        Rules::compile(format!("kind K {{}}\nmodifier m on K stacks {stacks} {{}}"))
    });
}

#[test]
fn steps_on_the_ways_to_lines() {
    // Each `s += 1` comes after 499 `let`s, so the path to it counts as 500 steps.
    let lets: String = (1..500).map(|at| format!("let _a{at} = 1\n")).collect();
    holds(1000, "limit", "500000 steps", |lines| {
        let lines = "s += 1\n".repeat(lines);
        Rules::compile(format!("kind K {{ stat s: number }}\nmodifier m on K {{ {lets}{lines} }}"))
    });
}

#[test]
fn parts_of_a_stat() {
    holds(15, "limit", "more than 1000000 parts", |doublings| {
        let stats = (1..=doublings).map(|at| {
            let line = format!("s{at} += s{}", at - 1);
            format!(
                "extend kind A {{ stat s{at}: number }}\nmodifier m{at} on A {{ {line}; {line} }}\n"
            )
        });
        Rules::compile(format!("kind A {{ stat s0: number }}\n{}", stats.collect::<String>()))
    });
}

#[cfg(feature = "fluent")]
#[test]
fn digits_brackets_and_bytes_of_a_fluent_message() {
    let message = |text: String| {
        let rules = Rules::builder().locale("en", format!("a = {text}")).build()?;
        Ok(World::new(&rules, 0)?.translate("a").unwrap())
    };
    holds(15, "bad-locale", "15 digits", |digits| {
        message(format!("{{ -0.{} }}", "1".repeat(digits - 1)))
    });
    holds(100, "limit", "100 brackets", |depth| message(nested("{", "1", "}", depth)));
    for bytes in [16 << 10, (16 << 10) + 1] {
        assert_eq!(message("x".repeat(bytes)).unwrap().len(), 16 << 10);
    }
}

#[test]
fn bytes_of_a_manifest() {
    holds(1 << 20, "limit", "ordain.toml", |bytes| {
        let manifest = "name = 'g'\nversion = '1'\n#";
        let padded = manifest.to_owned() + &" ".repeat(bytes - manifest.len());
        Rules::builder().files([("ordain.toml", padded)]).build()
    });
}

#[test]
fn changes_that_a_preview_lists() {
    let (rules, world) = start("kind K {}");
    for count in [1000, 1001] {
        let diff = world.preview(|world| world.spawn_many(rules.kind("K")?, count)).unwrap().diff;
        assert_eq!(diff.changes().len(), 1000);
        assert!(diff.counts().eq([("K", "new", count)]));
    }
}

#[test]
fn traced_changes_that_wait() {
    for count in [100_000, 100_001] {
        let (rules, mut world) =
            start(&format!("global x = 0\nrule r {{ repeat {count} {{ x += 1 }} }}"));
        world.trace_global(rules.global::<f64>("x").unwrap()).unwrap();
        advance(&mut world, 1);
        assert_eq!(world.take_writes().last().unwrap().after, 100_000.into());
    }
}

#[test]
fn diagnostics_of_one_check() {
    let last = |count| {
        let error =
            Rules::compile(format!("rule r {{\n{}}}", "x = 1\n".repeat(count))).unwrap_err();
        (error.diagnostics().len(), error.diagnostics().last().unwrap().message().to_owned())
    };
    assert_eq!(last(5000), (5000, "unknown name `x`".into()));
    assert_eq!(last(5001), (5001, "only 5000 of 5001 errors are shown".into()));
}
