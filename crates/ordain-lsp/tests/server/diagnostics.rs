use serde_json::json;

use crate::editor::{Editor, WORLD};

#[test]
fn an_unsaved_edit_shows_in_every_file_of_the_game() {
    let mut editor =
        Editor::game("global a: int").with("g/sub/b.ord", "rule r {\r\n  log \"😀é{a}\"\r\n}");
    editor.write("g/world.ord", "global aa: int").shows("g/sub/b.ord", &["1:11 unknown-name"]);
    editor.write("g/unsaved.ord", "global a: int").shows("g/sub/b.ord", &[]);
    editor.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri("g/unsaved.ord") } }),
    );
    editor.shows("g/sub/b.ord", &["1:11 unknown-name"]);
}

#[test]
fn a_diagnostic_has_its_hints_and_its_other_places() {
    let mut editor = Editor::game("global a: int");
    let shown = editor.write("g/z.ord", "global a: int").shows("g/z.ord", &["0:7 duplicate-name"]);
    assert_eq!(shown[0]["message"], "`a` is declared twice\nhint: rename or remove one of them");
    assert_eq!(
        editor.places(json!([shown[0]["relatedInformation"][0]["location"]])),
        ["g/world.ord:0 a"]
    );
}

#[test]
fn a_file_outside_any_game_stands_alone() {
    let mut editor = Editor::start(json!(null)).with("other.ord", "global a: int");
    editor.write("lone.ord", "rule r { a = 1 }").shows("lone.ord", &["0:9 unknown-name"]);
    let document = json!({ "uri": "untitled:1", "text": "const A = 1" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let symbols =
        editor.request("textDocument/documentSymbol", json!({ "textDocument": document }));
    assert_eq!(symbols.unwrap()[0]["name"], "A");
}

#[test]
fn ranged_changes_count_utf16_units() {
    let mut editor = Editor::game("");
    editor.write("g/a.ord", "setup { log \"😀\" + 1 }").shows("g/a.ord", &["0:19 type-mismatch"]);
    let range =
        json!({ "start": { "line": 0, "character": 19 }, "end": { "line": 0, "character": 20 } });
    let changes = json!([{ "range": range, "text": "x" }]);
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": { "uri": editor.uri("g/a.ord") }, "contentChanges": changes }),
    );
    editor.shows("g/a.ord", &["0:19 unknown-name"]);
}

#[test]
fn a_mod_finds_its_game_and_other_mods_among_its_neighbours() {
    let rules = "rule r { Nation { money += extra + nothing } }";
    for game in ["g", "base"] {
        let editor = Editor::game(WORLD)
            .package("mods/lib", game)
            .with("mods/lib/a.ord", "global extra: int");
        let mut editor = editor.package("mods/m", "lib");
        editor.write("mods/m/a.ord", rules).shows("mods/m/a.ord", &["0:35 unknown-name"]);
    }
}

#[test]
fn a_game_that_is_far_away_is_named_by_an_option() {
    for (options, wanted) in [
        (json!(null), "0:0 missing-dependency"),
        (json!({ "game": "x/../far/off/g" }), "0:16 type-mismatch"),
    ] {
        let editor = Editor::start(options).package("far/off/g", "").with("far/off/g/a.ord", WORLD);
        editor
            .package("m", "g")
            .write("m/a.ord", "rule r { year = true }")
            .shows("m/a.ord", &[wanted]);
    }
}

#[test]
fn the_data_is_checked_when_files_are_saved() {
    let rules = "kind N { name: key }\nsetup { log N[\"Frnace\"] }";
    let mut editor = Editor::game(rules).with("g/data/N.csv", "name\nFrance\n");
    editor.write("g/world.ord", rules).shows("g/world.ord", &["1:14 unknown-key"]);
    let moved = format!("\n{}", rules.replace("Frn", "Fr|n"));
    let shown = editor.write("g/world.ord", &moved).shows("g/world.ord", &["2:14 unknown-key"]);
    let fixes =
        editor.try_ask("codeAction", json!({ "context": { "diagnostics": shown } })).unwrap();
    editor.apply(&fixes[0]["edit"]);
    assert!(editor.text("g/world.ord").ends_with("N[\"France\"] }"));
    editor.shows("g/world.ord", &[]);

    let mut editor = editor.with("g/data/N.csv", "name,size\nFrance,1\n");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    editor.shows("g/data/N.csv", &["0:5 unknown-column"]);
}
