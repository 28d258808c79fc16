use lsp_server::ErrorCode;
use serde_json::json;

use crate::editor::{Editor, WORLD};

const METHODS: [&str; 9] = [
    "completion",
    "hover",
    "definition",
    "references",
    "prepareRename",
    "rename",
    "codeAction",
    "formatting",
    "documentSymbol",
];

#[test]
fn every_request_is_answered_at_every_point_of_typing() {
    let more = "rule 税 {\r\n Pop as é { log \"😀\\\"{pay(\"mill hand\", [1][0])}\" // ’\r size ≠ 1.2.3 /* a */ }}}";
    let (text, mut editor) = (format!("{more}\n{WORLD}"), Editor::start(json!(null)));
    for (at, _) in text.char_indices() {
        for rest in ["", &text[at..]] {
            editor.write("a.ord", &format!("{}|{rest}", &text[..at]));
            for method in METHODS {
                let refusal = editor.try_ask(method, json!({ "newName": "x" })).err();
                assert!(
                    refusal.is_none_or(|why| why.code == ErrorCode::RequestFailed as i32),
                    "{method} after {:?}",
                    &text[..at]
                );
            }
        }
    }
}

#[test]
fn odd_requests_get_errors_and_the_session_goes_on() {
    let mut editor = Editor::game(WORLD);
    editor.write("g/a.ord", "const A = \"😀\" + 1\nfn f() = ye|ar");
    for params in
        [json!(null), json!([1]), json!("a"), json!({ "textDocument": 1, "contentChanges": 2 })]
    {
        for method in ["didOpen", "didChange", "didClose", "didSave", "nothing"] {
            editor.notify(&format!("textDocument/{method}"), params.clone());
        }
        for method in METHODS {
            let refusal = editor.request(&format!("textDocument/{method}"), params.clone());
            assert_eq!(refusal.unwrap_err().code, ErrorCode::InvalidParams as i32);
        }
    }
    for uri in
        [editor.uri("g/a.ord"), editor.uri("g/gone.ord"), editor.uri("g"), "%".into(), "".into()]
    {
        for (line, character) in [(0, 12), (0, u32::MAX), (u32::MAX, 0)] {
            let (position, start) = (
                json!({ "line": line, "character": character }),
                json!({ "line": 1, "character": 0 }),
            );
            let params = json!({ "textDocument": { "uri": uri }, "position": position, "range": { "start": start, "end": position } });
            for method in METHODS.into_iter().filter(|method| *method != "rename") {
                editor.request(&format!("textDocument/{method}"), params.clone()).unwrap();
            }
        }
    }
    assert_eq!(
        editor.request("a/b", json!({})).unwrap_err().code,
        ErrorCode::MethodNotFound as i32
    );
    assert!(editor.ask("hover").is_object());
}

#[test]
fn requests_are_refused_before_initialize_and_after_shutdown() {
    let mut editor = Editor::silent();
    assert_eq!(
        editor.request("shutdown", json!(null)).unwrap_err().code,
        ErrorCode::ServerNotInitialized as i32
    );
    assert_eq!(
        editor.request("initialize", json!(7)).unwrap()["capabilities"]["hoverProvider"],
        true
    );
    assert_eq!(editor.request("shutdown", json!(null)).unwrap(), json!(null));
    assert_eq!(
        editor.request("a/b", json!(null)).unwrap_err().code,
        ErrorCode::InvalidRequest as i32
    );
    editor.notify("exit", json!(null));
    assert!(editor.connection.receiver.recv().is_err());
}

#[test]
fn packages_that_depend_on_each_other_are_reported() {
    let mut editor = Editor::start(json!(null)).package("m", "n").package("n", "m");
    editor.write("m/a.ord", "").shows("m/ordain.toml", &["0:0 cycle"]);
}
