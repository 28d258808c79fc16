//! What the modder's guide does not show of its commands: JSON, failures and watching.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Sandbox, json_lines};

const GAME: &str = r#"kind Unit { name: key; hp: int; stat attack: number = 10 }
modifier drilled on Unit { attack += 50% }
setup { spawn Unit { name = "a<b" }; spawn Unit { name = "c" } }
rule drill { Unit { hp += 1; attach drilled for 2 } }
rule chat { Unit { hp += length("{name}") * 0 } }
test "heals" with data { advance 2; expect all(Unit, hp == 2) }
test "fails" with data { expect Unit["c"].attack > 10 }"#;

#[test]
fn explain_gives_lines_as_data() {
    let game = Sandbox::game(GAME);
    let explained = &json_lines(&game.out("explain g attack --on Unit:c --json"))[0];
    let line = json!({"term": "percentage", "amount": 50, "change": 5, "modifier": "drilled", "holder_name": null, "source": "rule `drill`", "ticks_left": 2});
    assert_eq!((&explained["value"], &explained["lines"][1]), (&json!(15), &line));
    game.run("explain g attack --on Unit:cc").exits(1).notes("did you mean `c`?");
    game.run("explain g atack --on Unit:c").exits(1).notes("did you mean `attack`?");
    game.run("explain g attack --on Unit").exits(1).notes("Kind:KEY");
}

#[test]
fn preview_changes_nothing() {
    let game = Sandbox::game(GAME).with("hit", "Unit[\"c\"] { hp -= 3; log name }");
    let lines = game.out("preview g hit --json --hash");
    let (preview, hash) = lines.split_once('\n').unwrap();
    let change = json!({"action": "set", "kind": "Unit", "id": 2, "key": "c", "name": "hp", "before": 1, "after": -2});
    assert_eq!(json_lines(preview)[0]["changes"], json!([change]));
    assert_eq!(hash, game.out("run g --hash"));
    game.run("preview g missing.txt").exits(1).notes("cannot read `missing.txt`");
}

#[test]
fn diff_needs_two_saves() {
    let game = Sandbox::game(GAME);
    game.out("run g --save one");
    game.run("diff one one").exits(0).prints("The saves are the same.\n");
    game.run("diff one g/rules.ord").exits(1).notes("bad-save");
}

#[test]
fn a_failed_test_fails_the_command() {
    let game = Sandbox::game(GAME);
    game.run("test g heals").exits(0).prints("ok     heals\n\n1 passed, 0 failed\n");
    let results = json_lines(&game.run("test g --json").exits(1).out);
    assert_eq!((&results[0]["passed"], &results[1]["passed"]), (&json!(true), &json!(false)));
    assert_eq!(results[1]["failures"][0]["diagnostic"]["line"], 7);
    game.run("test g nothing").exits(1).notes("no test has `nothing`");
}

#[test]
fn a_profile_is_by_rule_and_by_mod() {
    let game = Sandbox::game(GAME)
        .with("m/ordain.toml", "name = \"m\"\nversion = \"1\"")
        .with("m/m.ord", "rule more { Unit { hp += 1 } }");
    let profile = &json_lines(&game.out("run g --mod m --ticks 3 --profile --json"))[1]["profile"];
    let more =
        profile["rules"].as_array().unwrap().iter().find(|it| it["name"] == "rule `more`").unwrap();
    assert!(more["mod"] == "m" && more["rows"].as_u64() >= Some(6), "{more}");
    assert_eq!(profile["mods"].as_array().unwrap().len(), 2);
    assert_eq!(profile["row_by_row"][0]["line"], 5);
}

#[test]
fn watching_keeps_the_world_and_survives_a_bad_edit() {
    let game = Sandbox::game("global n: int\nrule r { n += 1 }");
    let mut child = game
        .command("run g --watch --print n")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut prints = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut edit_after = |note: &str, rules: &str| {
        assert!(notes.any(|line| line.contains(note)));
        // A rename is one change, however slowly this test runs.
        std::fs::write(game.path("edited"), rules).unwrap();
        std::fs::rename(game.path("edited"), game.path("g/rules.ord")).unwrap();
    };
    edit_after("Watching", "global n: int\nrule r { m += 10 }");
    edit_after("Keeping the old rules", "global n: int\nrule r { n += 10 }");
    let seen = [prints.next(), prints.next()];
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(seen.map(Option::unwrap), ["1", "11"]);
}

#[test]
fn a_trace_starts_with_the_spawn() {
    let game = Sandbox::game(
        "kind U { x: int }\nrule a { if tick == 2 { spawn U { x = 4 } } }\nrule b { U { x += 1 } }",
    );
    let run = game.run("run g --ticks 2 --trace U:1.x --print tick").exits(0);
    run.notes("U 1.x none → 4 by rule `a`").notes("U 1.x 4 → 5 by rule `b`");
}
