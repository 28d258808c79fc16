use ordain::{Context, Dialect, Formula, Random, Value};

use crate::support::{brief, check, json, party};

const DIALECTS: [Dialect; 3] = [Dialect::Ordain, Dialect::SilverTree, Dialect::Globe];

#[test]
fn a_numeric_formula_allocates_nothing() {
    let long = ["a * 3 + b"; 800].join(" + ");
    for dialect in DIALECTS {
        let context = Context::new(dialect).number("a").number("b");
        let context = context.function("twice(x: number): number", |args| {
            Ok((args[0].as_number().unwrap() * 2.0).into())
        });
        for text in [
            "if(a > 10, a, 10) * (1 + b / 4) - min(a, 20)",
            "3d6 + a",
            "100d6 + b",
            "twice(a) + 1",
            &long,
        ] {
            let (formula, mut random) = (context.compile(text).unwrap(), Random::new(0));
            formula.roll(&[1.0, 2.0], &mut random).unwrap();
            let made = allocation_counter::measure(|| {
                assert!(formula.roll(&[12.0, 8.0], &mut random).unwrap() > 0.0)
            });
            assert_eq!(made.count_total, 0, "{dialect:?}: {text}");
        }
    }
}

#[test]
fn wrong_calls_are_errors() {
    let formula = Formula::compile("min(a, 5)", &["a", "unread"]).unwrap();
    assert_eq!((formula.reads(0), formula.reads(1)), (true, false));
    assert_eq!(formula.call(&[1.0, f64::NAN]).unwrap(), 1.0);
    assert_eq!(formula.call(&[f64::INFINITY, 0.0]).unwrap_err().code(), "type-mismatch");
    assert_eq!(formula.call(&[1.0]).unwrap_err().code(), "wrong-arguments");
    assert_eq!(formula.call(&[1.0; 3]).unwrap_err().code(), "wrong-arguments");
    assert_eq!(
        formula.call_each(&[&[1.0, 2.0], &[]], &mut [0.0; 3]).unwrap_err().code(),
        "wrong-arguments"
    );
    assert_eq!(formula.eval(json("{}"), &mut Random::new(0)).unwrap_err().code(), "type-mismatch");
    assert_eq!(
        Formula::compile("3d6", &[]).unwrap().call(&[]).unwrap_err().code(),
        "random-not-allowed"
    );
    assert_eq!(
        Formula::compile("\"a\"", &[]).unwrap().call(&[]).unwrap_err().code(),
        "type-mismatch"
    );
    assert_eq!(
        Context::new(Dialect::Ordain).alias("b", "a").compile("1").unwrap_err().code(),
        "unknown-name"
    );
}

#[test]
fn a_row_with_an_input_that_is_not_finite_faults() {
    let (formula, mut results) = (Formula::compile("min(a, 5)", &["a"]).unwrap(), [7.0; 3]);
    let faults = formula.call_each(&[&[1.0, f64::INFINITY, f64::NAN]], &mut results).unwrap();
    assert_eq!((results, faults.rows()), ([1.0, 7.0, 7.0], &[1, 2][..]));
    assert!(faults.first().unwrap().message().contains("not finite"));
}

#[test]
fn host_functions_work_in_every_dialect() {
    for dialect in DIALECTS {
        let context = Context::new(dialect).number("a").function(
            "pick_of(first: bool, x: number): number",
            |args| {
                if args[0] == true.into() {
                    Ok(args[1].clone())
                } else {
                    Err("not the first".into())
                }
            },
        );
        let formula = context.compile("1 + pick_of(a > 0, a * 2)").unwrap();
        assert_eq!(formula.call(&[4.0]).unwrap(), 9.0);
        assert_eq!(
            brief(&formula.call(&[0.0]).unwrap_err().diagnostics()[0]),
            "5: `pick_of` failed (not the first)"
        );
        let mut results = [0.0; 40];
        formula.call_each(&[&[4.0]], &mut results).unwrap();
        assert_eq!(results, [9.0; 40]);
        assert_eq!(context.compile("pick_of(1)").unwrap_err().code(), "wrong-arguments");
    }
    let same = |args: &[Value]| Ok(args[0].clone());
    let context =
        Context::new(Dialect::SilverTree).inputs(&party()).function("same(x: any): any", same);
    let outcome =
        context.compile("same(pc).members.1.name").unwrap().eval(party(), &mut Random::new(0));
    assert_eq!(outcome.unwrap().value, "Bo".into());
    assert_eq!(
        Context::new(Dialect::Ordain)
            .function("same(x: any): any", same)
            .compile("1")
            .unwrap_err()
            .code(),
        "unknown-type"
    );
}

#[test]
fn a_host_function_may_evaluate_formulas() {
    let inner = Formula::compile("sum(1..x)", &["x"]).unwrap();
    let context = Context::new(Dialect::Ordain).function("total(x: number): number", move |args| {
        Ok(inner.call(&[args[0].as_number().unwrap()])?.into())
    });
    assert_eq!(context.compile("sum([3, 4], total(it) + it)").unwrap().call(&[]).unwrap(), 23.0);
}

#[test]
fn the_fields_of_an_element_hide_inputs() {
    check(
        Dialect::Ordain,
        &party(),
        "map(pc.members, strength) => [12,16,16]
         map(pc.members, hour) => [6,6,6]
         pc.mony !! 1: this object has no field `mony` (did you mean `money`?)
         1 + 2 / (hour - 6) !! 5: division by zero",
    );
}

#[test]
fn any_serde_value_is_an_input() {
    #[derive(serde::Serialize)]
    struct Unit {
        level: u8,
        wounds: Vec<i64>,
        title: Option<&'static str>,
    }
    let unit =
        Value::from_serde(&Unit { level: 3, wounds: vec![1, 2], title: Some("Sir") }).unwrap();
    check(Dialect::Ordain, &unit, r#""{title} {level - sum(wounds)}" => "Sir 0""#);
    check(Dialect::SilverTree, &unit, r#"'{title} {level - sum(wounds)}' => "Sir 0""#);
}
