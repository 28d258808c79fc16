//! Workspace folders, and the spellings of a file's URI.

use serde_json::{Value, json};

use crate::editor::{Editor, WORLD};

/// A mod folder so far from the game that the search for nearby packages does not find the game.
const FAR: &str = "w/x/y/z/m";

fn change_folders(editor: &Editor, verb: &str, folder: &str) {
    let event = json!({ verb: [{ "uri": editor.uri(folder), "name": folder }] });
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
}

fn in_folder(folder: &str) -> (Editor, Value) {
    let mut editor = Editor::silent().package("g", "").with("g/world.ord", WORLD);
    let uri = editor.uri(folder);
    let served = editor.initialize(json!({ "rootUri": uri, "workspaceFolders": [{ "uri": uri }] }));
    (editor, served)
}

#[test]
fn a_rename_reaches_the_mods_of_the_folders_that_are_in_the_workspace_now() {
    for (package, folder) in [("m", "m"), (FAR, FAR), (FAR, "w")] {
        let (editor, served) = in_folder("g");
        assert_eq!(served["workspace"]["workspaceFolders"]["changeNotifications"], true);
        let file = format!("{package}/a.ord");
        let mut editor = editor.package(package, "g").with(&file, "rule m { year = 1 }");
        editor.write("g/a.ord", "rule r { log ye|ar }");
        let is_reached = |editor: &mut Editor| {
            let edit = editor.try_ask("rename", json!({ "newName": "age" })).unwrap();
            edit["changes"].get(editor.uri(&file)).is_some()
        };
        assert!(!is_reached(&mut editor), "{folder}");
        change_folders(&editor, "added", folder);
        assert!(is_reached(&mut editor), "{folder}");
        change_folders(&editor, "removed", folder);
        assert!(!is_reached(&mut editor), "{folder}");
    }
}

#[test]
fn a_mod_finds_its_game_once_that_is_added() {
    let (mut editor, file) = (in_folder(FAR).0.package(FAR, "g"), &format!("{FAR}/a.ord"));
    editor.write(file, "rule m { year = 1 }").shows(file, &["0:0 missing-dependency"]);
    change_folders(&editor, "added", "g");
    editor.shows(file, &[]);
}

#[test]
fn every_spelling_of_a_uri_is_the_same_file() {
    for start in ["file:/", "FILE:///", "file://localhost/", "file://LOCALHOST/"] {
        let mut editor = Editor::game(WORLD).with("g/a.ord", "");
        let uri = editor.uri("g/a.ord").replace("file:///", start).replace("%C3%A9", "%c3%a9");
        let document = json!({ "uri": uri, "text": "rule r { year = 1 }" });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
        let params =
            json!({ "textDocument": document, "position": { "line": 0, "character": 10 } });
        let definition = editor.request("textDocument/definition", params).unwrap();
        assert_eq!(editor.places(definition), ["g/world.ord:3 year"], "{start}");
    }
}

#[test]
fn a_whole_text_opens_a_document_whose_opening_was_lost() {
    let mut editor = Editor::game(WORLD).with("g/a.ord", "");
    let (document, changes) =
        (json!({ "uri": editor.uri("g/a.ord") }), json!([{ "text": "fn f() = x" }]));
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": changes }),
    );
    editor.shows("g/a.ord", &["0:9 unknown-name"]);
}

#[test]
fn a_uri_that_is_not_escaped_comes_back_as_it_was_sent() {
    let mut editor = Editor::silent().package("[g]", "").with("[g]/world.ord", WORLD);
    let capabilities = json!({ "workspace": { "applyEdit": true } });
    editor.initialize(json!({ "rootUri": editor.uri("[g]"), "capabilities": capabilities }));
    let file = "[g]/é.ord";
    editor.write(file, "rule r { log ye|ra }").shows(file, &["0:13 unknown-name"]);
    let command = editor.ask("codeAction")[0].clone();
    editor.request("workspace/executeCommand", command).unwrap();
    let request = editor.requests.pop().unwrap();
    assert!(request.params["edit"]["changes"][editor.uri(file)].is_array(), "{request:?}");
}
