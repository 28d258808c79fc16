//! Tests that the server uses only the capabilities that the editor has announced.

use serde_json::{Value, json};

use crate::editor::{Editor, WORLD, every_capability};

/// Starts an editor with a game and these capabilities. Returns it and the server's capabilities.
fn offering(capabilities: Value) -> (Editor, Value) {
    let mut editor = Editor::silent().package("g", "").with("g/world.ord", WORLD);
    let served =
        editor.initialize(json!({ "rootUri": editor.uri(""), "capabilities": capabilities }));
    (editor, served)
}

fn highest_kind(items: &Value) -> u64 {
    items.as_array().unwrap().iter().map(|item| item["kind"].as_u64().unwrap()).max().unwrap()
}

#[test]
fn the_options_of_providers_need_their_capabilities() {
    let (_, served) = offering(json!({}));
    assert_eq!(
        (&served["renameProvider"], &served["codeActionProvider"]),
        (&json!(true), &json!(null))
    );
    let (_, served) = offering(every_capability());
    assert_eq!(served["renameProvider"], json!({ "prepareProvider": true }));
    assert_eq!(served["codeActionProvider"], json!({ "codeActionKinds": ["quickfix"] }));
}

#[test]
fn symbols_are_flat_and_of_the_original_kinds() {
    let (mut editor, _) = offering(json!({}));
    let symbols = editor.write("g/world.ord", &format!("|{WORLD}")).ask("documentSymbol");
    assert!(highest_kind(&symbols) <= 18);
    let size = symbols.as_array().unwrap().iter().find(|symbol| symbol["name"] == "size").unwrap();
    assert_eq!(size["containerName"], "Pop");
    assert_eq!(editor.places(json!([size["location"]])), ["g/world.ord:8 size: int in 0.."]);
    assert!(!symbols.to_string().contains("children"));
}

#[test]
fn completions_have_the_original_kinds_and_plain_manuals() {
    for (capabilities, is_modern) in [(json!({}), false), (every_capability(), true)] {
        let (mut editor, _) = offering(capabilities);
        for marked in ["log |", "Pop { job = \"|\" }", "Nation { fire | }", "Nation { attach | }"] {
            let items =
                editor.write("g/a.ord", &format!("rule r {{ {marked} }}")).ask("completion");
            assert_eq!(highest_kind(&items) > 18, is_modern, "{marked}");
        }
        let items = editor.write("g/a.ord", "rule r { log | }").ask("completion");
        let sqrt = items.as_array().unwrap().iter().find(|item| item["label"] == "sqrt").unwrap();
        assert_eq!(sqrt["documentation"].is_string(), !is_modern);
        assert_eq!(sqrt.to_string().contains("```"), is_modern);
    }
}

#[test]
fn a_hover_is_plain_unless_markdown_is_preferred() {
    for formats in [json!(null), json!(["plaintext", "markdown"]), json!(["html"])] {
        let (mut editor, _) =
            offering(json!({ "textDocument": { "hover": { "contentFormat": formats } } }));
        let hover = editor.write("g/a.ord", "rule r { log T|AX }").ask("hover");
        let text = "const TAX = 0.02\n\nIts type is `number`.\n\nThe rate of <b>tax</b>, as `a_b`.";
        assert_eq!(hover["contents"], json!({ "kind": "plaintext", "value": text }));
    }
}

#[test]
fn other_places_of_a_diagnostic_move_into_its_message() {
    let (mut editor, _) = offering(json!({}));
    let shown =
        editor.write("g/z.ord", "global year: int").shows("g/z.ord", &["0:7 duplicate-name"]);
    assert!(shown[0].get("relatedInformation").is_none());
    assert!(shown[0]["message"].as_str().unwrap().contains("world.ord:4: "), "{shown}");
}

#[test]
fn tags_need_their_capability() {
    for (capabilities, tags) in [(json!({}), json!(null)), (every_capability(), json!([1]))] {
        let (mut editor, _) = offering(capabilities);
        let shown = editor.write("g/z.ord", "const A = 1").shows("g/z.ord", &["0:6 unused"]);
        assert_eq!(shown[0]["tags"], tags);
    }
}

#[test]
fn a_fix_is_a_literal_a_command_or_nothing() {
    let fixes =
        |editor: &mut Editor| editor.write("g/a.ord", "rule r { log ye|ra }").ask("codeAction");
    assert_eq!(fixes(&mut offering(json!({})).0), json!([]));
    assert_eq!(fixes(&mut offering(every_capability()).0)[0]["isPreferred"], true);
    let literals = json!({ "textDocument": { "codeAction": { "codeActionLiteralSupport": {} } } });
    let literal = &fixes(&mut offering(literals).0)[0];
    assert!(literal["edit"].is_object() && literal.get("isPreferred").is_none());

    let (mut editor, served) = offering(json!({ "workspace": { "applyEdit": true } }));
    let command = fixes(&mut editor)[0].clone();
    assert_eq!(served["executeCommandProvider"]["commands"], json!([command["command"]]));
    editor.request("workspace/executeCommand", command).unwrap();
    let request = editor.requests.pop().unwrap();
    assert_eq!(request.method, "workspace/applyEdit");
    editor.apply(&request.params["edit"]);
    assert_eq!(editor.text("g/a.ord"), "rule r { log year }");
    editor.request("workspace/executeCommand", json!({ "command": "other" })).unwrap_err();
}

#[test]
fn a_malformed_capability_costs_no_other() {
    let mut capabilities = every_capability();
    capabilities["workspace"]["workspaceEdit"] = json!({ "resourceOperations": ["copy", 1] });
    capabilities["textDocument"]["semanticTokens"] = json!({});
    capabilities["textDocument"]["rename"]["dynamicRegistration"] = "no".into();
    capabilities["textDocument"]["hover"]["contentFormat"] = json!(["html", "markdown"]);
    let (mut editor, served) = offering(capabilities);
    assert_eq!(served, offering(every_capability()).1);
    let hover = editor.write("g/a.ord", "rule r { log T|AX }").ask("hover");
    assert_eq!(hover["contents"]["kind"], "markdown");
}
