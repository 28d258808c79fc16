use std::collections::BTreeSet;

use ordain::{Context, Dialect::SilverTree, Random, Value};

use crate::support::{self, brief, eval, json, party, run_cases};

#[track_caller]
fn check(lines: &str) {
    support::check(SilverTree, &party(), lines);
}

#[test]
fn gives_what_the_original_gave() {
    assert_eq!(run_cases(SilverTree, &party(), include_str!("cases/silvertree.jsonl")), 194);
}

#[test]
fn every_example_of_the_table_gives_its_value() {
    for builtin in &ordain_dialects::silvertree::FUNCTIONS {
        check(&format!("{} => {}", builtin.example.0, builtin.example.1));
    }
}

#[test]
fn what_the_original_refused_has_its_plain_meaning() {
    check(
        "2*-3 => -6
         12/-2*3 => -18
         2^-1 => 0
         1 - -2 => 3
         1 and not 0 => 1
         0 and not 0 or 1 => 1
         x1 + x2 where x1=1, x2=2 => 3
         map([1,2], self*2) => [2,4]
         filter([10,20], self > strength) => [20]
         map([pc, 3], self = pc) => [0,0] ?? 21: unknown name `pc` reads as 0
         map(pc.members, self.strength) => [12,16,16]
         if(x where x=1, 2, 3) => 2
         (a+b where a=1, b=2) => 3
         min() => 0",
    );
}

#[test]
fn dice_are_told_from_names() {
    check(
        "strength d1 => 15
         2d1d1 => 2
         d1 where d1=7 => 7
         3d_n where _n=1 => 3
         3dn !! 2: expected an operator, found `dn` (for dice with a name, leave a space",
    );
}

#[test]
fn mistakes_are_located() {
    check(
        "() !! 2: expected a value, found `)`
         max([1,2])) !! 11: expected an operator, found `)` (this bracket closes nothing)
         'a'=='a' !! 4: expected an operator, found `==` (write `=` to compare)
         [1,,2] !! 4: expected a value
         1 + 'open !! 5: this text is never closed
         'a {1 +} b' !! 8: expected a value, found the end of the formula
         x wher x=1 !! 3: expected an operator, found `wher` (did you mean `where`?)
         sise([1]) !! 1: unknown function `sise` (did you mean `size`?)
         1.5 !! 1: an integer has no fields, and this dialect has no fractions
         1 + 2 * (3 % 0) !! 9: division by zero
         x where x = 1/0 !! 13: division by zero
         1 + find(pc.members, 0).name !! 5: expected an object or a list before `.`, found null
         size(3) !! 1: expected a list, found an integer
         if(1, 2, 'a' + 1) => 2",
    );
}

#[test]
fn leaving_32_bits_is_an_error() {
    let overflows = [
        "2147483647 + 1",
        "(-2147483647 - 1) / -1",
        "-(-2147483647 - 1)",
        "abs(-2147483647 - 1)",
        "65536 * 32768",
    ];
    let more = [
        "2 ^ 31",
        "0 ^ -1",
        "sum([2147483647, 1, -5])",
        "strength * strength * 10000000",
        "1000d2147483647",
    ];
    for formula in overflows.iter().chain(&more) {
        check(&format!("{formula} !! 1: the result leaves the 32-bit range"));
    }
    check(
        "(-2147483647 - 1) % -1 => 0
         (-2) ^ 31 => -2147483648
         transition(1, 0, 2147483647, 2147483647, 2147483646) => 2147483646",
    );
    let inputs = json(r#"{"half": 0.5, "unit": {"big": 3e9, "yes": true}}"#);
    support::check(
        SilverTree,
        &inputs,
        "half !! 1: cannot read the input `half`: 0.5 is no 32-bit integer
         unit.big !! 1: cannot read `big`: 3000000000 is no 32-bit integer
         unit.yes => 1",
    );
}

#[test]
fn unknown_names_are_warned_of_once_with_the_nearest() {
    check(
        "strenght + 1 => 1 ?? 1: unknown name `strenght` reads as 0 (did you mean `strength`?)
         pc.mony => 0 ?? 4: unknown name `mony` reads as 0 (did you mean `money`?)
         if(1, 5, head(pc.members).nmae) => 5 ?? 27: unknown name `nmae` reads as 0 (did you mean `name`?)
         x + x where x = huor => 0 ?? 17: unknown name `huor` reads as 0 (did you mean `hour`?)
         5 where x = huor => 5 ?? 13: unknown name `huor` reads as 0 (did you mean `hour`?)
         if(1, pc, 0).mony => 0 ?? 14: unknown name `mony` reads as 0 (did you mean `money`?)
         not 0 and not 1 => 1 ?? 1: the first `not` applies to all that follows it (write `(not a) and (not b)`, or `not (a and not b)`)",
    );
}

#[test]
fn each_context_has_its_own_names() {
    let light = Context::new(SilverTree)
        .number("hour")
        .number("sun.height")
        .withhold("pc", "only in encounters");
    let formula = light.compile("hour + sun.height + strength + pc + sun.hieght").unwrap();
    let warnings: Vec<_> = formula.warnings().iter().map(brief).collect();
    assert_eq!(
        warnings,
        [
            "21: unknown name `strength` reads as 0",
            "32: unknown name `pc` reads as 0 (only in encounters)",
            "37: unknown name `sun.hieght` reads as 0 (did you mean `sun.height`?)"
        ]
    );
    assert_eq!(formula.call(&[6.0, 30.0]).unwrap(), 36.0);
    assert_eq!(formula.call(&[6.5, 30.0]).unwrap_err().code(), "fault");
}

#[test]
fn set_yields_assignments_in_order() {
    let sets = |formula| {
        let outcome = eval(SilverTree, formula, &party()).unwrap();
        serde_json::to_string(&(outcome.value, outcome.assignments)).unwrap()
    };
    assert_eq!(sets("set(damage, strength + 10)"), r#"[null,[["damage",25]]]"#);
    assert_eq!(
        sets("[set(a, 1), [set(pc.money, [2])], set('b{3}', a)]"),
        r#"[null,[["a",1],["pc.money",[2]],["b3",0]]]"#
    );
    assert_eq!(sets("if(hour > 12, set(a, 1), [])"), "[[],[]]");
    assert_eq!(sets("[set(a, 1), 5]"), r#"[[null,5],[["a",1]]]"#);
}

#[test]
fn a_binding_and_an_element_each_roll_anew() {
    let pairs =
        ["[x, x] where x = 1d1000000", "map([1, 1], 1d1000000)", "map([pc, pc], 1d1000000)"];
    for formula in pairs {
        let Value::List(rolls) = eval(SilverTree, formula, &party()).unwrap().value else {
            panic!()
        };
        assert_ne!(rolls[0], rolls[1], "{formula}");
    }
    let (dice, mut random) =
        (Context::new(SilverTree).number("n").compile("n d 6").unwrap(), Random::new(1));
    let seen: BTreeSet<_> =
        (0..5000).map(|_| dice.roll(&[3.0], &mut random).unwrap() as u32).collect();
    assert_eq!(seen, (3..=18).collect());
}

#[test]
fn sort_is_stable_and_survives_any_comparison() {
    check(
        "map(sort(pc.members, a.initiative >= b.initiative), name) => [\"Bo\",\"Ann\",\"Cy\"]
         sort([3,1,2], 1) => [3,1,2]
         sort(sort([5,3,8,1,9,2,7], 1d2 = 1)) => [1,2,3,5,7,8,9]
         sort([1,20,9], abs(a - strength) < abs(b - strength)) => [20,9,1]
         sort(['b','a']) !! 1: expected an integer, found text",
    );
}

#[test]
fn objects_equal_only_themselves() {
    check(
        "pc.members.1 = choose(pc.members, strength) => 1\n index(pc.members, pc.members.2) => 2",
    );
    support::check(
        SilverTree,
        &json(r#"{"a": {"n": 1}, "b": {"n": 1}}"#),
        "a = b => 0\n a = a => 1",
    );
    support::check(
        SilverTree,
        &json(r#"{"at": {"x": 1, "y": 1}}"#),
        "distance(at, loc(6, 7)) => 8\n at = at => 1",
    );
}
