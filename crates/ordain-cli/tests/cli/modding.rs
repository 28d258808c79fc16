//! Tests the JSON output and the failures of the modding commands, which the guide does not show.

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
    game.run("explain g attack").exits(1).notes("add `--on Unit:KEY`");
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
fn a_profile_and_a_plan_cover_actions() {
    let game = Sandbox::game(
        "global n: int
         action add(step: int from 1..3) {
           require n < 5
           require step < 3
           weight step
           n += step
         }
         action never { require n < 0 }
         setup { take add(1) }
         rule turn { take best }",
    );
    let profile = &json_lines(&game.out("run g --ticks 4 --profile --json"))[1]["profile"];
    let [add, never] = [0, 1].map(|at| &profile["actions"][at]);
    assert!(add["name"] == "add" && add["taken"] == 2 && add["statement_work"] != 0, "{add}");
    assert!(never["offer_work"] != 0 && never["statement_work"] == 0, "{never}");
    let plan = &json_lines(&game.out("plan g add --json"))[0]["operators"];
    let shape =
        plan.as_array().unwrap().iter().map(|it| {
            format!("{} {} {}", it["depth"], it["operator"].as_str().unwrap(), it["line"])
        });
    assert!(shape.eq(["1 test 3", "1 offers 2", "2 test 4", "2 weight 5", "1 store 6"]), "{plan}");
}

#[test]
fn a_trace_starts_with_the_spawn() {
    let game = Sandbox::game(
        "kind U { x: int }\nrule a { if tick == 2 { spawn U { x = 4 } } }\nrule b { U { x += 1 } }",
    );
    let run = game.run("run g --ticks 2 --trace U:1.x --print tick").exits(0);
    run.notes("U 1.x none → 4 by rule `a`").notes("U 1.x 4 → 5 by rule `b`");
}

#[test]
fn a_part_of_a_key_may_hold_braces() {
    let rules = r#"kind K { a: text; b: int; key(a, b) }
        setup { spawn K { a = "{{x}}"; b = 7 } }"#;
    assert_eq!(Sandbox::game(rules).out("explain g b --on K:{x},7"), "b → 7\n");
}

#[test]
fn a_trace_needs_a_field_and_says_when_it_is_cut_short() {
    Sandbox::game(GAME).run("run g --trace Unit:c").exits(1).notes("expected `Kind:KEY.FIELD`");
    let game = Sandbox::game("global x = 0\nrule r { repeat 100001 { x += 1 } }");
    let run = game.run("run g --trace x --print x").prints("100001\n");
    run.notes("99999 → 100000").omits("→ 100001").notes("only the first 100000 changes");
}
