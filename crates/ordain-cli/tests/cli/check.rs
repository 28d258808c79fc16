use serde_json::json;

use crate::sandbox::{Sandbox, WARNS, json_lines};

const TYPOS: &str = "global gold: int\nrule a { golt += 1 }\nrule b { gold += tik }";

#[test]
fn a_clean_game_gets_its_digest_or_no_json() {
    let game = Sandbox::game("global gold: int\nrule a { gold += 1 }");
    let found = json_lines(&game.out("check g --json --digest"));
    let digest = found[0]["digest"].as_str().unwrap();
    let lines = format!("g 1.0.0: no problems found\nDigest: {digest}\n");
    assert_eq!(game.run("check g").exits(0).prints(&lines).err, "");
    assert_eq!(game.run("check g --json --strict").exits(0).prints("").err, "");
}

#[test]
fn the_digest_follows_the_rules_and_not_their_layout() {
    let digests = |rules| Sandbox::game(rules).out("check g --digest");
    let plain = digests("global gold: int\nrule a { gold += 1 }");
    assert!(plain.ends_with("  g\n"), "{plain}");
    assert_eq!(plain, digests("# Coins.\nglobal gold: int\nrule a {\n  gold += 1\n}"));
    assert_ne!(plain, digests("global gold: int\nrule a { gold += 2 }"));
}

#[test]
fn every_error_is_shown_and_counted() {
    let outcome = Sandbox::game(TYPOS).run("check g").exits(1).prints("");
    assert!(
        outcome.notes("rules.ord:2:10").notes("rules.ord:3:18").err.ends_with("found 2 errors\n")
    );
}

#[test]
fn json_has_a_fixed_shape() {
    let outcome = Sandbox::game(TYPOS).run("--json check g").exits(1);
    let found = json_lines(&outcome.out);
    assert_eq!((found.len(), &*outcome.err), (2, ""));
    assert!(found[0]["message"].as_str().unwrap().contains("golt"));
    let wanted = json!({
        "severity": "error", "code": "unknown-name", "message": found[0]["message"],
        "file": std::path::Path::new("g").join("rules.ord"), "line": 2, "column": 10,
        "hints": ["did you mean `gold`?"],
    });
    assert_eq!(found[0], wanted);
}

#[test]
fn an_unknown_place_is_null() {
    let found = json_lines(&Sandbox::empty().run("check nowhere --json").exits(1).out);
    assert_eq!((&found[0]["code"], found[0].get("line")), (&json!("io"), Some(&json!(null))));
}

#[test]
fn strict_turns_warnings_into_errors() {
    let game = Sandbox::game(WARNS);
    game.run("check g").exits(0).notes("warning[unknown-key]").notes("found 1 warning\n");
    game.run("--strict check g").exits(1).notes("error[unknown-key]").notes("found 1 error\n");
    let found = json_lines(&game.run("check g --strict --json").exits(1).out);
    assert_eq!(found[0]["severity"], "error");
}

#[test]
fn a_race_inside_an_effect_shows_the_call_and_its_scope() {
    for body in ["if gold > n { gold -= n }", "gold = n"] {
        let game = Sandbox::game(&format!(
            "global gold: int\nkind K {{ x: int }}\neffect inner(n: number) {{ {body} }}
effect outer(n: number) {{ inner(n) }}\nrule r {{\n  K {{\n    outer(x)\n  }}\n}}"
        ));
        let outcome = game.run("check g").exits(0).notes("warning[");
        outcome.notes("7 |     outer(x)\n  |     -------- called here").notes("- in this scope");
        let outcome = game.with("s.txt", "\nK { outer(x) }").run("run g --apply s.txt").exits(0);
        outcome.notes("--> s.txt:2:5").notes("::: s.txt:2:1");
    }
}

#[test]
fn data_that_gives_nothing_gets_a_warning_that_the_manual_lists() {
    let manual = include_str!("../../../../docs/diagnostics.md");
    for (file, bytes, code) in [
        ("K.csv", "", "empty-file"),
        ("K.csv", "\u{feff}\r\n", "empty-file"),
        ("K.numbers", "PK", "unread-file"),
    ] {
        let game = Sandbox::game("kind K { x: int }").with(&format!("g/data/{file}"), bytes);
        game.run("check g").exits(0).notes(&format!("warning[{code}]"));
        assert!(manual.contains(&format!("| `{code}` |")));
    }
    let header_only = Sandbox::game("kind K { x: int }").with("g/data/K.csv", "x\n");
    header_only.run("check g --strict").exits(0);
}
