use serde_json::json;

use crate::sandbox::{Sandbox, WARNS, json_lines};

const RULES: &str = r#"enum Mood { calm, angry }
global setups: int
kind Nation { name: key; gold: number; mood: Mood; rival: Nation }
kind Pop { nation: parent Nation; size: int }
setup { setups += 1 }
rule earn { Nation { gold += random() } }"#;

fn game() -> Sandbox {
    Sandbox::game(RULES)
        .with("g/data/Nation.csv", "name,gold,mood\nFrance,1,angry\n=Spain,2,calm\n")
        .with("g/data/Pop.csv", "nation,size\nFrance,10\n")
}

#[test]
fn prints_come_in_order_and_then_the_hash() {
    let line = r#"run g --hash --print 'map(Nation, mood)' --print 'Nation["France"]'
        --print 'find(Pop, true)' --print 'Nation["France"].rival' --print -1e21"#;
    let out = game().out(line);
    let hash = out.strip_prefix("[\"angry\",\"calm\"]\n\"France\"\n1\nnull\n-1e21\n").expect(&out);
    assert!(hash.len() == 33 && hash.trim().chars().all(|c| c.is_ascii_hexdigit()), "{hash}");
    assert_eq!(game().out(&format!("{line} --json")), out);
}

#[test]
fn ticks_default_by_script_then_manifest() {
    assert_eq!(game().out("run g --print tick"), "1\n");
    let game = game()
        .with("g/ordain.toml", "name = \"g\"\nversion = \"1\"\nticks = 7")
        .with("a.ord", "setups += 2")
        .with("b.ord", "setups *= 10");
    assert_eq!(game.out("run g --print tick"), "7\n");
    assert_eq!(game.out("run g --apply a.ord --apply b.ord --print [tick,setups]"), "[0,30]\n");
    assert_eq!(game.out("run g --apply a.ord --ticks 2 --print tick"), "2\n");
}

#[test]
fn only_the_seed_changes_the_result() {
    let game = game();
    let hash = |options| game.out(&format!("run g --ticks 3 --hash {options}"));
    for same in ["--seed 0", "--threads 0", "--threads 3", "--evaluator row", "--track random()"] {
        assert_eq!(hash(same), hash(""), "{same}");
    }
    assert_ne!(hash("--seed 1"), hash(""));
}

#[test]
fn prints_draw_afresh_and_change_nothing() {
    let game = game();
    let out = game.out("run g --print random() --print random() --hash --save s");
    let lines: Vec<_> = out.lines().collect();
    assert_ne!(lines[0], lines[1]);
    assert_eq!(lines[2], game.out("run g --hash").trim());
    assert_eq!(lines[2], game.out("run g --load s --ticks 0 --hash").trim());
}

#[test]
fn a_save_resumes_with_its_seed_and_without_setup() {
    let game = game();
    game.out("run g --ticks 2 --seed 9 --save s");
    let whole = game.out("run g --ticks 5 --seed 9 --hash");
    assert_eq!(game.out("run g --load s --ticks 3 --hash"), whole);
    assert_ne!(game.out("run g --load s --ticks 3 --hash --seed 0"), whole);
    game.run("run g --load g/rules.ord").exits(1).prints("");
}

#[test]
fn an_export_loads_back() {
    let game = game();
    let prints = "--print 'map(Nation, gold)' --print 'map(Nation, name)'";
    let before = game.out(&format!("run g --export out {prints}"));
    std::fs::remove_dir_all(game.path("g/data")).unwrap();
    std::fs::rename(game.path("out"), game.path("g/data")).unwrap();
    assert_eq!(game.out(&format!("run g --ticks 0 {prints}")), before);
}

#[test]
fn all_mistakes_are_reported_before_anything_runs() {
    let game = Sandbox::game("setup { log \"began\" }").with("a.ord", "\nnope = 1");
    let line = "run g --apply a.ord --apply b.ord --print x --track 1+ --save no/s --report g --export a.ord";
    let outcome = game.run(line).exits(1).prints("").omits("began");
    let outcome = outcome.notes("a.ord:2:1").notes("cannot read `b.ord`").notes("--print:1:1");
    outcome.notes("--track:1:").notes("no folder `no`").notes("names a folder").notes("is a file");
}

#[test]
fn a_save_may_go_into_the_folder_that_export_makes() {
    let game = game();
    game.out("run g --export out --save out/s");
    assert!(game.path("out/s").is_file() && game.path("out/Pop.csv").is_file());
}

#[test]
fn a_faulting_print_is_null_and_loses_nothing() {
    let game = game();
    let outcome = game.run("run g --print 1/0 --print 2 --save s --export out");
    outcome.exits(1).prints("null\n2\n").notes("error[fault]");
    assert!(game.path("s").is_file() && game.path("out/Nation.csv").is_file());
}

#[test]
fn warnings_are_shown_and_stop_a_strict_run() {
    let game = Sandbox::game(WARNS);
    game.run("run g --print 1").exits(0).prints("1\n").notes("warning[unknown-key]");
    game.run("run g --print 1 --strict").exits(1).prints("").notes("error[unknown-key]");
}

#[test]
fn a_key_that_a_script_made_is_known_to_prints() {
    let game = game().with("a.ord", r#"spawn Nation { name = "Peru" }"#);
    game.run(r#"run g --apply a.ord --strict --print Nation["Peru"]"#)
        .exits(0)
        .prints("\"Peru\"\n");
    game.run(r#"run g --print Nation["Peru"]"#).exits(0).notes("warning[unknown-key]");
}

const FAULTS: &str = "global x: number\nrule bad { x = 1 / x }
rule spin every 4 { repeat 1e15 { x *= 2 } }";

#[test]
fn a_statement_that_faults_is_reported_once() {
    let game = Sandbox::game(FAULTS);
    game.run("run g --ticks 3 --hash").exits(0).notes("warning[fault]").notes("3 times");
    let found = json_lines(&game.run("run g --ticks 3 --strict --json").exits(1).err);
    assert_eq!((found.len(), &found[0]["severity"]), (1, &json!("error")));
}

#[test]
fn a_limit_keeps_the_faults_and_the_earlier_save() {
    let manifest = "name = \"g\"\nversion = \"1\"\n[limits]\nwork = 10000";
    let game = Sandbox::game(FAULTS).with("g/ordain.toml", manifest).with("s", "earlier");
    let outcome = game.run("run g --ticks 9 --save s --hash").exits(1).prints("");
    outcome.notes("warning[fault]").notes("error[limit]");
    assert_eq!(game.read("s"), "earlier");
}

#[test]
fn beyond_what_a_manifest_may_set_a_limit_takes_an_option() {
    let manifest = "name = 'g'\nversion = '1'\n[limits]\nwork = 1e12\nvalue_size = 5";
    let game = Sandbox::game("global n: int\nrule r { repeat 5000 { n += 1 } }")
        .with("g/ordain.toml", manifest);
    for command in ["check g", "run g", "explain g n", "preview g n=1", "test g", "repl g"] {
        game.run(command).exits(1).notes("--limit work=1000000000000");
        game.run(&format!("{command} --limit work=1e12")).exits(0);
    }
    game.run("run g --limit work=1_000").exits(1).notes("error[limit]");
    // `--limit` overrides one limit only, so the manifest's `value_size` still applies.
    game.run("run g --limit work=1e12 --print '\"{n}{n}\"'").exits(1).notes("error[limit]");
    for bad in ["work", "work=0", "work=1.5", "wrok=5", "nesting=1001"] {
        game.run(&format!("run g --limit {bad}")).exits(2);
    }
}

#[test]
fn a_value_that_a_formula_bound_cuts_on_loading_gets_a_warning() {
    let rules = |most| format!("global most = 0\nkind T {{ hp: int = 99 in 0..most + {most} }}");
    let game = Sandbox::game(&rules(20)).with("g/data/T.csv", "id,hp\n1,15\n2,\n3,25\n");
    game.run("run g --ticks 0 --save s")
        .exits(0)
        .notes("cut 1 value, first that of T 3, from 25 to 20");
    let game = game.with("g/rules.ord", rules(7));
    game.run("run g --ticks 0 --load s --strict")
        .exits(1)
        .notes("cut 3 values, first that of T 1, from 15 to 7");
}
