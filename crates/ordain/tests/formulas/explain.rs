use ordain::{Context, Dialect, Formula, Random, Role, Rules, World};

use crate::support::party;

#[track_caller]
fn check(dialect: Dialect, formula: &str, wanted: &str) {
    let formula = Context::new(dialect).inputs(&party()).compile(formula).unwrap();
    let wanted: Vec<_> =
        wanted.lines().map(|line| line.trim_start().trim_start_matches('|')).collect();
    let found = formula.explain(party(), &Random::new(0)).unwrap().to_string();
    assert!(found == wanted.join("\n"), "{found}");
}

#[test]
fn shows_what_the_checker_has_computed() {
    check(Dialect::Ordain, "1 + 2 * -3", "1 + 2 * -3 → -5\n└─ 2 * -3 → -6");
    check(
        Dialect::Globe,
        "if(1 > 2, 5, 6)",
        "if(1 > 2, 5, 6) → 6\n├─ ✗ 1 > 2 → 0\n├─ 5  (not taken)\n└─ 6  (taken)",
    );
}

#[test]
fn shows_every_condition_with_its_negation() {
    check(
        Dialect::Ordain,
        "not hour > 1 and not minute > 40 and 1 / (hour - 6) > 0",
        "✗ not hour > 1 and not minute > 40 and 1 / (hour - 6) > 0 → false
        |├─ ✗ not hour > 1 → false
        |│  └─ ✓ hour > 1 → true
        |│     └─ hour → 6
        |├─ ✓ not minute > 40 → true  (not needed)
        |│  └─ ✗ minute > 40 → false
        |│     └─ minute → 30
        |└─ 1 / (hour - 6) > 0  (not needed)",
    );
}

#[test]
fn shows_bindings_elements_and_the_part_that_faults() {
    check(
        Dialect::SilverTree,
        "map([2, 0], n / self) where n = hour",
        "map([2, 0], n / self) where n = hour: fault
        |└─ map([2, 0], n / self): fault
        |   ├─ for 2
        |   │  └─ n / self → 3
        |   │     ├─ n → 6
        |   │     │  └─ hour → 6
        |   │     └─ self → 2
        |   └─ for 0
        |      └─ n / self: division by zero
        |         ├─ n → 6
        |         │  └─ hour → 6
        |         └─ self → 0",
    );
}

#[test]
fn keeps_the_element_that_decides_a_long_search() {
    let explained = Formula::compile("all(1..100000, it < 5000)", &[])
        .unwrap()
        .explain(&[0.0; 0], &Random::new(0))
        .unwrap();
    let elements: Vec<_> =
        explained.parts().iter().filter(|part| part.role() == Role::Element).collect();
    let last = elements.last().unwrap();
    assert_eq!((last.value(), last.parts()[0].holds()), (Some(&5000.into()), Some(false)));
    assert_eq!(elements.len() + explained.omitted(), 5000);
}

#[test]
fn has_the_next_draws_and_uses_none() {
    let (formula, mut random) = (Formula::compile("1d1000000", &[]).unwrap(), Random::new(3));
    for _ in 0..3 {
        let explained = formula.explain(&[0.0; 0], &random).unwrap();
        assert_eq!(explained.value(), Some(&formula.roll(&[], &mut random).unwrap().into()));
    }
}

#[test]
fn goes_through_functions_and_derived_fields() {
    let rules = Rules::compile(
        "const TAX = 0.5
         fn taxed(x: number) = x * TAX
         kind Town { name: key; gold: int; due = taxed(gold) }
         setup { spawn Town { name = \"Ash\"; gold = 8 } }",
    )
    .unwrap();
    let (world, query) = (World::new(&rules, 0).unwrap(), rules.query("sum(Town, due)").unwrap());
    let wanted = [
        "sum(Town, due) → 4",
        "└─ for Town \"Ash\"",
        "   └─ due → 4",
        "      └─ taxed(gold) → 4",
        "         ├─ gold → 8",
        "         └─ x * TAX → 4",
        "            ├─ x → 8",
        "            └─ TAX → 0.5",
    ];
    assert_eq!(world.explain(&query, &[]).unwrap().to_string(), wanted.join("\n"));
}

#[test]
fn is_json() {
    let explained = Formula::compile("if(a > 1, 2, a)", &["a"])
        .unwrap()
        .explain(&[3.0], &Random::new(0))
        .unwrap();
    let wanted = serde_json::json!({"text": "if(a > 1, 2, a)", "role": "part", "value": 2, "parts": [
        {"text": "a > 1", "role": "part", "value": true, "holds": true, "parts": [{"text": "a", "role": "part", "value": 3}]},
        {"text": "2", "role": "taken", "value": 2},
        {"text": "a", "role": "not-taken"},
    ]});
    assert_eq!(serde_json::to_value(&explained).unwrap(), wanted);
}
