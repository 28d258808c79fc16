//! `ordain conquest`. What the kit computes is tested in its own crate.

use serde_json::json;

use crate::manual::run_examples;
use crate::sandbox::{Sandbox, json_lines};

const PAGE: &str = include_str!("../../../../docs/conquest.md");

const ONE_WAY: &str = "<map><title>\u{202e}Two</title>
<territory><name>A\u{9b}</name><borders><border>B</border></borders></territory>
<territory><name>B</name></territory></map>";

fn examples() -> Sandbox {
    let folder = "examples/conquest";
    ["world.xml", "isles.xml", "isles-state.json"].iter().fold(Sandbox::empty(), |sandbox, name| {
        let bytes = std::fs::read(format!("../../{folder}/{name}")).unwrap();
        sandbox.with(&format!("{folder}/{name}"), &bytes).with(name, &bytes)
    })
}

#[test]
fn the_examples_print_what_the_page_shows() {
    let page = PAGE.replace("\r\n", "\n");
    let block = |language: &str| {
        let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    let sandbox = examples().with("pass.xml", block("xml")).with("state.json", block("json"));
    let sandbox = sandbox.with("vale.map", block("ini")).with("other.map", block("properties"));
    assert!(run_examples(&page, &sandbox) > 5);
    assert!(sandbox.out("conquest check other.map").contains("The Vale: no problems found"));
    assert!(sandbox.out("conquest rules pass.xml").contains(block("ordain")));
    assert!(
        sandbox.read("world.html").contains("<svg") && sandbox.read("pass.svg").starts_with("<svg")
    );
    let slip = block("xml").replace("<border>Fort</border>", "<border>fort</border>");
    sandbox.with("pass.xml", slip).run("conquest check pass.xml").exits(1).notes(block("text"));
}

#[test]
fn warnings_fail_only_under_strict_and_then_nothing_is_written() {
    let sandbox = Sandbox::empty().with("m.xml", ONE_WAY);
    let found = json_lines(&sandbox.out("conquest check m.xml --json"));
    let places: Vec<_> =
        found.iter().map(|it| json!([it["code"], it["line"], it["column"]])).collect();
    assert_eq!(
        json!(places),
        json!([["unreachable", 2, 18], ["one-way", 2, 44], ["dead-end", 3, 18]])
    );
    sandbox.run("conquest check m.xml --strict").exits(1).notes("found 3 errors");
    sandbox.run("conquest draw m.xml -o m.svg --strict").exits(1).prints("");
    assert!(!sandbox.path("m.svg").exists());
}

#[test]
fn every_command_takes_json() {
    let sandbox = examples();
    let json = |line: &str| {
        let mut lines = json_lines(&sandbox.out(&format!("conquest {line} --json")));
        assert_eq!(lines.len(), 1);
        lines.remove(0)
    };
    assert_eq!(json("odds 1 1")["win"].as_f64(), Some(0.0));
    assert_eq!(json("draw isles.xml -o m.svg"), json!({"file": "m.svg"}));
    assert_eq!(json("rules isles.xml")["source"], sandbox.out("conquest rules isles.xml"));
    let turn = |seed| json(&format!("begin-turn isles.xml --state isles-state.json --seed {seed}"));
    assert_eq!(turn(1)["attacks"]["Northport"], json!(["Glacier", "Lighthouse"]));
    assert!(turn(1) == turn(1) && turn(1) != turn(2));
    let play = |threads| {
        json(&format!(
            "simulate world.xml --games 40 --players 3 --spoils flat --threads {threads}"
        ))
    };
    let report = play(1);
    assert_eq!(
        json!([report["players"], report["spoils"], report["seats"][2]["trials"]]),
        json!([3, "flat", 40])
    );
    assert_eq!(report, play(4));
}

#[test]
fn bad_usage_exits_with_2_and_bad_files_with_1() {
    let sandbox = examples();
    for line in [
        "odds 0 1",
        "odds 3",
        "odds 2 99999",
        "draw world.xml",
        "simulate world.xml --players 1",
        "simulate world.xml --games 0",
        "simulate world.xml --spoils lots",
    ] {
        sandbox.run(&format!("conquest {line}")).exits(2);
    }
    for (line, words) in [
        ("check nothing.xml", "cannot read `nothing.xml`"),
        ("rules isles-state.json", "not well-formed XML"),
        ("begin-turn world.xml --state isles-state.json", "no territory named `Northport`"),
        ("draw world.xml --state nothing.json -o m.svg", "cannot read `nothing.json`"),
        ("simulate isles.xml --players 40", "cannot be dealt to 40 players"),
        ("simulate isles.xml --report no/page.html", "there is no folder `no`"),
    ] {
        sandbox.run(&format!("conquest {line}")).exits(1).prints("").notes(words);
    }
}

#[test]
fn names_cannot_drive_the_terminal() {
    let state = json!({"round": 1, "players": ["\u{1b}[2J", "b"], "current": "\u{1b}[2J",
        "territories": {"A\u{9b}": {"owner": "\u{1b}[2J"}, "B": {"owner": "b"}}});
    let map = ONE_WAY.replace("</map>", "<territory><name>C</name></territory></map>");
    let sandbox = Sandbox::empty().with("m.xml", map).with("s.json", state.to_string());
    for line in
        ["check", "rules", "draw -o m.svg", "simulate --games 2", "begin-turn --state s.json"]
    {
        for form in ["", "--json"] {
            let outcome = sandbox.run(&format!("conquest {line} m.xml {form}")).exits(0);
            assert!(
                !(outcome.out + &outcome.err).contains(['\u{1b}', '\u{9b}', '\u{202e}']),
                "{line}"
            );
        }
    }
}
