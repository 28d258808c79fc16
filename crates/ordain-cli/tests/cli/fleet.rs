//! `ordain fleet`.

use std::collections::BTreeSet;

use serde_json::json;

use crate::manual::run_examples;
use crate::sandbox::{Sandbox, json_lines};

const PAGE: &str = include_str!("../../../../docs/fleet.md");
const SHIPS: &str = include_str!("../../../../examples/fleet/ships.csv");

fn examples() -> Sandbox {
    Sandbox::empty().with("ships.csv", SHIPS)
}

fn with_rows(rows: &str) -> Sandbox {
    let table = format!("name,class,ap,lp,manpower,abilities\nfighter,1,1,1,1,f\n{rows}\n");
    Sandbox::empty().with("s.csv", table)
}

#[test]
fn the_examples_print_what_the_page_shows() {
    let page = PAGE.replace("\r\n", "\n");
    assert!(run_examples(&page, &examples()) > 3);
    let error = page.split_once("```text\n").unwrap().1.split_once("```").unwrap().0;
    let slip = SHIPS.replace("reconst,self,100", "reconst,slef,100");
    examples().with("ships.csv", slip).run("fleet check ships.csv").exits(1).notes(error);
    let strings: Vec<_> = page.lines().filter(|line| line.starts_with("    mod,")).collect();
    assert_eq!(strings.len(), 2);
    for string in strings {
        examples().out(&format!("fleet describe ships.csv --strict --abilities '{string}'"));
    }
}

#[test]
fn the_example_catalogue_is_clean_and_uses_every_action_and_trigger() {
    examples().run("fleet check ships.csv").prints("ships.csv, 29 ship types: no problems found\n");
    let ships = json_lines(&examples().out("fleet describe ships.csv --json"));
    let actions = ships.iter().flat_map(|ship| ship["abilities"].as_str().unwrap().split('|'));
    let words = actions.flat_map(|action| action.split(',').next().unwrap().split('@'));
    let (triggers, actions): (BTreeSet<_>, _) = words.partition(|it| it.starts_with("trigger_"));
    assert_eq!((actions.len(), triggers.len()), (19, 7));
}

#[test]
fn check_gives_the_place_inside_the_cell_as_json() {
    let run = with_rows("x,1,1,1,1,\"f|blast,enemy,1,9,all\"").run("fleet check s.csv --json");
    let found = &json_lines(&run.exits(1).out)[0];
    assert_eq!(
        json!([found["code"], found["line"], found["column"]]),
        json!(["bad-ability", 3, 28])
    );
}

#[test]
fn a_warning_stops_a_battle_only_under_strict() {
    let (sandbox, battle) =
        (with_rows("x,1,1,1,1,f|rogue"), "fleet battle s.csv --attacker x --defender x");
    assert!(sandbox.run(battle).exits(0).notes("dropped-action").out.contains("wins"));
    sandbox.run(&format!("{battle} --strict")).exits(1).prints("");
    sandbox.run("fleet balance s.csv --strict --report b.html").exits(1);
    assert!(!sandbox.path("b.html").exists());
}

#[test]
fn the_mistakes_of_both_fleets_come_together() {
    let run = examples().run("fleet odds ships.csv --attacker '2 figter' --defender 'x eagle'");
    run.exits(1).notes("--attacker:1:3").notes("did you mean `fighter`?").notes("--defender:1:1");
    examples().run("fleet describe ships.csv crusier").exits(1).notes("did you mean `cruiser`?");
    examples().run("fleet odds ships.csv --attacker eagle --defender eagle --runs 0").exits(2);
    examples().run("fleet check none.csv").exits(1).notes("cannot read");
}

#[test]
fn odds_as_json() {
    let line = "fleet odds ships.csv --attacker eagle --defender '2 fighter' --runs 20 --json";
    let odds = &json_lines(&examples().out(line))[0];
    assert_eq!(
        json!([odds["win"]["count"], odds["win"]["high"], odds["loss"]["rate"]]),
        json!([20, 1.0, 0.0])
    );
    assert_eq!(odds["defender"], json!({"mean_losses": {"fighter": 1.0}, "mean_score": -1.0}));
}

#[test]
fn balance_writes_its_page_and_names_the_extremes() {
    let sandbox = with_rows("hulk,1,0,10,1,");
    let found =
        &json_lines(&sandbox.out("fleet balance s.csv --manpower 50 --report b.html --json"))[0];
    assert_eq!(found["matrix"], json!([[null, 0.1], [-0.1, null]]));
    assert_eq!(json!([found["dominant"], found["useless"]]), json!([["fighter"], ["hulk"]]));
    assert!(sandbox.read("b.html").contains("50 fighter against 50 hulk: 2 won"));
    sandbox.run("fleet balance s.csv --report no/b.html").exits(1).notes("there is no folder");
}

#[test]
fn long_names_that_start_alike_are_shown_whole() {
    let names =
        ["north", "south"].map(|it| format!("heavy assault cruiser of the line of the {it} fleet"));
    let sandbox = with_rows(&names.each_ref().map(|name| format!("{name},1,0,1,1,")).join("\n"));
    let fleets = format!("--attacker '{}' --defender '{}'", names[0], names[1]);
    for line in ["fleet balance s.csv --manpower 9", &format!("fleet odds s.csv {fleets}")] {
        let table = sandbox.out(line);
        assert!(names.iter().all(|name| table.contains(&format!("{name}\n"))), "{table}");
        assert!(table.lines().all(|line| line.len() <= 80), "{table}");
    }
}

#[test]
fn no_command_lets_an_escape_through() {
    let sandbox = with_rows("x\x1b[2J,1,1,1,1,\"f,\x1b[2J\u{9b}|evolve,x\x1b[2J,1,1,1\"");
    let fleets = "--attacker '3 x\x1b[2J' --defender fighter";
    let battles = ["battle", "odds"].map(|command| format!("{command} {fleets}"));
    for command in ["describe", "balance", &battles[0], &battles[1]] {
        for json in ["", "--json"] {
            let out = sandbox.out(&format!("fleet {command} s.csv {json}"));
            assert!(out.contains("[2J") && !out.contains(['\x1b', '\u{9b}']), "{command}: {out:?}");
        }
    }
}
