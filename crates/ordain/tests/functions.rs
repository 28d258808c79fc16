//! Checks the table of built-ins against its own examples, and against the manual.

use ordain::{Evaluator, Rules, Value, World, format_number};
use ordain_builtins::table;

fn json(value: &Value) -> String {
    match value {
        Value::Number(number) => format_number(*number),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => format!("{text:?}"),
        Value::List(items) => format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(",")),
        Value::None => "null".into(),
        other => panic!("no example gives {other:?}"),
    }
}

#[test]
fn every_example_gives_its_value() {
    let rules = Rules::compile(table::graphs::EXAMPLE_WORLD).unwrap();
    for builtin in table::all() {
        let (example, wanted) = builtin.example;
        assert!(!builtin.doc.is_empty(), "`{}` has no manual text", builtin.name);
        assert!(example.contains(&format!("{}(", builtin.name)), "{example} calls something else");
        let formula = rules.query(example).unwrap();
        // An example with random draws must give its value for every seed.
        for seed in 0..20 {
            let value = World::new(&rules, seed).unwrap().eval(&formula, &[]).unwrap();
            assert_eq!(json(&value), wanted, "{example}");
        }
    }
}

#[test]
fn every_example_holds_for_many_rows_on_every_evaluator() {
    for builtin in table::all() {
        let (example, wanted) = builtin.example;
        let world = table::graphs::EXAMPLE_WORLD;
        let rules = Rules::compile(format!(
            "{world}
             kind Row {{ holds: bool }}
             setup {{ repeat 40 {{ spawn Row }}; Row {{ holds = ({example}) == {wanted} }} }}"
        ))
        .unwrap();
        let holding = rules.query("count(Row where holds)").unwrap();
        for evaluator in [Evaluator::Batch, Evaluator::Portable, Evaluator::Row] {
            let world = World::builder(&rules).evaluator(evaluator).start().unwrap();
            assert_eq!(world.eval(&holding, &[]).unwrap(), Value::Number(40.0), "{example}");
        }
    }
}

#[test]
fn the_manual_is_written_from_the_table() {
    let manual = table::reference() + &ordain_dialects::silvertree::reference();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/functions.md");
    if std::env::var_os("ORDAIN_BLESS").is_some_and(|value| value == "1") {
        std::fs::write(path, &manual).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(page == manual, "docs/functions.md is stale: run with ORDAIN_BLESS=1");
}
