//! Hover, definitions, references and the outline.

use serde_json::json;

use crate::editor::{Editor, WORLD};

#[test]
fn hover_shows_the_declaration_its_type_and_its_comment() {
    let mut editor = Editor::game(WORLD);
    for (marked, code, prose) in [
        (
            "log T|AX",
            "const TAX = 0.02",
            "\n\nIts type is `number`.\n\nThe rate of \\<b\\>tax\\</b\\>, as `a_b`.",
        ),
        ("Pop { log \"😀{size|}\" }", "size: int in 0..", "\n\nA field of `Pop`.\n\nheads"),
        (
            "Nation { log |population }",
            "population = sum(Pop, size)",
            "\n\nA derived field of `Nation`, of type `number`.",
        ),
        ("Nation { gr|ant(it) }", "effect grant(to: Nation)", ""),
        ("let 税 = map(Pop, job); log 税|", "税: [Job]", ""),
        ("Pop { job = \"mill| hand\" }", "\"mill hand\"", "\n\nA member of `Job`."),
        ("log ti|ck", "tick: number", "\nThe number of this tick, from 1. It is 0 in `setup`."),
    ] {
        let hover = editor.write("g/a.ord", &format!("rule r {{ {marked} }}")).ask("hover");
        assert_eq!(hover["contents"]["value"], format!("```ordain\n{code}\n```{prose}"));
    }
    assert_eq!(editor.write("g/a.ord", "rule r { log no|thing }").ask("hover"), json!(null));
}

#[test]
fn every_built_in_shows_its_manual() {
    let mut editor = Editor::game("");
    for builtin in ordain_builtins::table::all() {
        let hover =
            editor.write("g/a.ord", &format!("fn f() = |{}(1, 2)", builtin.name)).ask("hover");
        let text = hover["contents"]["value"].as_str().unwrap();
        assert!(text.contains(builtin.doc) && text.contains(&builtin.signature()), "{text}");
    }
}

#[test]
fn a_definition_is_what_the_checker_found() {
    let mut editor = Editor::game(WORLD);
    for (marked, wanted) in [
        ("rule r { Nation { Pop { mon|ey += 1 } } }", "g/world.ord:4 money"),
        ("rule r { Nation { let money = 1\nlog mon|ey } }", "g/a.ord:0 money"),
        ("rule r { log 1 +\n}\nrule s after cal|endar {", "g/world.ord:16 calendar"),
        ("rule r { Nation { attach ke|en } }", "g/world.ord:14 keen"),
        ("kind K { job: J|ob }", "g/world.ord:0 Job"),
        ("modifier m on Pop { let spare = si|ze }", "g/world.ord:8 size"),
        ("event e(n: int) on Pop {\n option a where n| > 0 }", "g/a.ord:0 n"),
    ] {
        let found = editor.write("g/a.ord", marked).ask("definition");
        assert_eq!(editor.places(found), [wanted], "{marked}");
    }
}

#[test]
fn references_reach_the_mods_of_a_game() {
    let editor =
        Editor::game(WORLD).package("mods/m", "g").with("mods/m/a.ord", "\noverride const TAX = 1");
    let mut editor = editor.package("other", "").with("other/a.ord", "const TAX = 1");
    let found = editor.write("g/a.ord", "fn f() = T|AX # TAX").ask("references");
    assert_eq!(
        editor.places(found),
        ["g/a.ord:0 TAX", "g/world.ord:2 TAX", "g/world.ord:12 TAX", "mods/m/a.ord:1 TAX"]
    );
    let found = editor.try_ask("references", json!({ "context": { "includeDeclaration": false } }));
    assert_eq!(editor.places(found.unwrap()), ["g/a.ord:0 TAX", "g/world.ord:12 TAX"]);
    let found = editor.write("mods/m/b.ord", "fn g() = T|AX").ask("definition");
    assert_eq!(editor.places(found), ["mods/m/a.ord:1 TAX", "g/world.ord:2 TAX"]);
}

#[test]
fn the_outline_has_migrations() {
    let outline = Editor::game("").write("g/a.ord", "|migrate \"1.1\" {}").ask("documentSymbol");
    assert_eq!([&outline[0]["detail"], &outline[0]["name"]], ["migrate", "1.1"]);
}

#[test]
fn the_outline_nests_fields_and_members() {
    let outline =
        Editor::game("").write("g/a.ord", &format!("|{WORLD}test \"\" {{")).ask("documentSymbol");
    let names: Vec<_> =
        outline.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap()).collect();
    assert_eq!(names.join(" "), "Job TAX year Nation Pop pay grant keen riot calendar \"\"");
    assert_eq!(outline[4]["children"][3]["name"], "zeal");
    assert_eq!(outline[4]["range"]["end"], json!({ "line": 11, "character": 1 }));
}
