use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Sandbox, json_lines};

#[test]
fn values_are_json() {
    let sandbox = Sandbox::empty();
    for (line, wanted) in [
        ("eval '0.1 + 0.2'", "0.3"),
        ("eval '1 / 3'", "0.3333333333333333"),
        ("eval -2^2", "-4"),
        ("eval -x --let x=3 --dialect ordain", "-3"),
        ("eval --json [1<2]", r#"{"value":[true]}"#),
        ("eval none", "null"),
        ("eval x --let x=2.2250738585072011e-308", "2.225073858507201e-308"),
        (r#"eval x --let x={"b":"=","a":null}"#, r#"{"b":"=","a":null}"#),
        (r#"eval x --let x="\u001b\u007f\u009b""#, r#""\u001b\u007f\u009b""#),
    ] {
        assert_eq!(sandbox.out(line), format!("{wanted}\n"), "{line}");
    }
}

#[test]
fn a_fault_or_a_typo_is_an_error() {
    let sandbox = Sandbox::empty();
    sandbox.run("eval 1/0").exits(1).prints("").notes("error[fault]");
    let outcome = sandbox.run("eval levl --let level=1 --json").exits(1).prints("");
    assert_eq!(json_lines(&outcome.err)[0]["hints"][0], "did you mean `level`?");
}

#[test]
fn let_wins_over_inputs() {
    let inputs = "\u{feff}{\"a\": 1,\r\n\"pc\": {\"items\": [{\"w\": 2}, {\"w\": 3}]}}";
    let sandbox = Sandbox::empty().with("in.json", inputs);
    assert_eq!(sandbox.out("eval 'a + sum(pc.items, it.w)' --let a=10 --inputs in.json"), "15\n");
}

#[test]
fn mistakes_in_inputs_are_located() {
    for (text, place, cause) in [
        ("{\n \"é\": 1, }", "2:10", "trailing comma"),
        ("{\"a\": 1, \"a\": 2}", "1:12", "given twice"),
        ("{“a”: 1}", "1:2", "straight quotes"),
        ("\n[1]", "2:1", "one JSON object"),
        ("{\"a\": [1\n", "1:9", "not closed"),
        ("{\"a\": NaN}", "1:7", "must be finite"),
        ("```json\n{}", "1:1", "Markdown fence"),
        ("", "1:1", "expected a value"),
    ] {
        let outcome = Sandbox::empty().with("in.json", text).run("eval 1 --inputs in.json");
        outcome.exits(1).notes(&format!("in.json:{place}")).notes(cause);
    }
}

#[test]
fn every_line_gets_one_answer() {
    let input = b"\xef\xbb\xbf1 + 1\r\n\n\xff\n1 + levl\n1 / 0\n\"a\\nb\"";
    let outcome = Sandbox::empty().feed("eval --lines --let level=1", input).exits(0);
    let answers = json_lines(&outcome.out);
    assert_eq!((answers.len(), &*outcome.err), (6, ""));
    assert_eq!((&answers[0], &answers[5]), (&json!({"value": 2}), &json!({"value": "a\nb"})));
    let wanted = [
        ("line 2, column 1", "blank line"),
        ("line 3, column 1", "UTF-8"),
        ("line 4, column 5", "(did you mean `level`?)"),
        ("line 5, column 1", "division by zero"),
    ];
    for (answer, (start, end)) in answers[1..].iter().zip(wanted) {
        let error = answer["error"].as_str().unwrap();
        assert!(error.starts_with(start) && error.ends_with(end), "{error}");
    }
}

#[test]
fn a_lone_carriage_return_starts_no_line() {
    let answers = json_lines(&Sandbox::empty().feed("eval --lines", "1\r2\n3").out);
    assert!(answers[0]["error"].as_str().unwrap().starts_with("line 1, column 2"));
    assert_eq!(answers[1..], [json!({"value": 3})]);
}

#[test]
fn warnings_go_beside_the_value_unless_strict() {
    let (sandbox, line) = (Sandbox::empty(), "chance(0.5)");
    let answer = &json_lines(&sandbox.feed("eval --lines", line).exits(0).out)[0];
    assert!(answer["value"].is_boolean() && answer["warnings"][0].is_string(), "{answer}");
    let strict = json_lines(&sandbox.feed("eval --lines --strict", line).exits(0).out);
    assert_eq!(strict, [json!({"error": answer["warnings"][0]})]);
    sandbox.run(&format!("eval {line} --strict")).exits(1).prints("");
}

#[test]
fn each_line_draws_afresh_from_the_seed() {
    let draws = |line| json_lines(&Sandbox::empty().feed(line, "random()\nrandom()\n").out);
    let unseeded = draws("eval --lines");
    assert_ne!(unseeded[0], unseeded[1]);
    assert_eq!(unseeded, draws("eval --lines --seed 0"));
    assert_ne!(unseeded, draws("eval --lines --seed 1"));
}

#[test]
fn a_line_is_answered_before_the_next_is_sent() {
    let sandbox = Sandbox::empty();
    let mut command = sandbox.command("eval --lines");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for n in 1..3 {
        writeln!(child.stdin.as_mut().unwrap(), "{n} * 2").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), format!("{{\"value\":{}}}", n * 2));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn silver_tree_lines_have_assignments_and_warnings() {
    let outcome = Sandbox::empty().feed(
        "eval --lines --dialect silvertree --let hour=6",
        "[set(a, 1), set(a, hour)]\nhuor\n()",
    );
    let answers = json_lines(&outcome.exits(0).out);
    assert_eq!(answers[0], json!({"value": null, "set": {"a": 6}}));
    assert_eq!(
        answers[1],
        json!({"value": 0, "warnings": ["line 2, column 1: unknown name `huor` reads as 0 (did you mean `hour`?)"]})
    );
    assert_eq!(answers[2], json!({"error": "line 3, column 2: expected a value, found `)`"}));
}

#[test]
fn the_default_object_of_a_globe_formula_is_the_pop() {
    let line = r#"eval --dialect globe Pop.size+age+hex.food+turn --let size=1 --let pop={"Age":20} --let hex={"food":300}"#;
    assert_eq!(Sandbox::empty().out(line), "321\n");
}

#[test]
fn explaining_changes_no_draw() {
    let answers = |option| {
        json_lines(
            &Sandbox::empty().feed(&format!("eval --lines {option}"), "1d1000000\n1d1000000").out,
        )
    };
    for (plain, explained) in answers("").iter().zip(answers("--explain")) {
        assert_eq!(
            (&explained["value"], &explained["explanation"]["value"]),
            (&plain["value"], &plain["value"])
        );
    }
}

#[test]
fn a_fault_is_explained_and_still_an_error() {
    let outcome =
        Sandbox::empty().run("eval 2+1/x --let x=0 --explain").exits(1).notes("error[fault]");
    outcome.prints("2+1/x: fault\n└─ 1/x: division by zero\n   └─ x → 0\n");
}

#[test]
fn samples_have_the_right_distribution() {
    let samples = |formula| {
        json_lines(&Sandbox::empty().out(&format!("eval '{formula}' --samples 20000 --json")))
            .remove(0)
    };
    let dice = samples("3d6");
    assert_eq!([&dice["min"], &dice["max"], &dice["percentiles"]["25"]], [3, 18, 8]);
    assert!((dice["mean"].as_f64().unwrap() - 10.5).abs() < 0.1);
    for formula in [
        "3d6",
        "random()",
        "1d1000",
        "7",
        "chance(3)",
        "random(-1e308, 1e307)",
        "1e15 + 1d100",
        "1 / (1d3 - 1)",
    ] {
        let found = samples(formula);
        let counted: u64 = found["histogram"]
            .as_array()
            .unwrap()
            .iter()
            .map(|bar| bar["count"].as_u64().unwrap())
            .sum();
        assert_eq!(counted + found["faults"].as_u64().unwrap(), 20_000, "{formula}");
    }
}
