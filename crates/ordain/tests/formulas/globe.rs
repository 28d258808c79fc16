use ordain::{Context, Dialect::Globe};

use crate::support::{brief, check, json, run_cases};

#[test]
fn gives_the_values_of_its_cases() {
    assert_eq!(run_cases(Globe, &json("{}"), include_str!("cases/globe.jsonl")), 119);
}

#[test]
fn has_only_numbers() {
    check(
        Globe,
        &json(r#"{"Size": 3, "limit": 2, "it": 1, "hex": {"Food": 5, "wet": true}}"#),
        r#"SIZE * Hex.food + hex.WET => 16
           limit + it => 3
           If(size, Absolute(-2), 0) => 2
           "a" !! 1: the globe dialect has only numbers
           sum(1) !! 1: unknown function `sum`
           Range(1, 2) !! 1: `Range` cannot take 2 arguments (write `Range(x, low, high)`)
           sise !! 1: unknown name `sise` (did you mean `Size`?)"#,
    );
}

#[test]
fn all_wrong_names_are_found_at_once() {
    let context = Context::new(Globe).number("size").alias("pop.size", "size").number("hex.food");
    let context = context.withhold("otherpop", "it is available in `merge`");
    assert_eq!(context.compile("Pop.Size +\n HEX.food").unwrap().call(&[1.0, 2.0]).unwrap(), 3.0);
    let error = context.compile("OtherPop.size + hex.fod + food + hex").unwrap_err();
    assert_eq!(
        error.diagnostics().iter().map(brief).collect::<Vec<_>>(),
        [
            "1: `OtherPop` is not available in this formula (it is available in `merge`)",
            "21: `hex` has no field `fod` (did you mean `food`?)",
            "27: unknown name `food` (did you mean `hex.food`?)",
            "34: `hex` is no value by itself (after `hex.` may come food)",
        ]
    );
}
