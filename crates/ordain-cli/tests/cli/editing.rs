//! `fmt`, `lsp` and `completions`.

use std::path::Path;

use serde_json::json;

use crate::sandbox::{Sandbox, json_lines};

#[test]
fn fmt_rewrites_what_it_can_and_reports_all_the_rest() {
    let game = Sandbox::game("const A=1")
        .with("g/a/bad.ord", "const  B =")
        .with("g/good.ord", "const C = 1\n")
        .with("g/x.txt", "a=1");
    let rules = Path::new("g").join("rules.ord").display().to_string();
    game.run("fmt --check g").exits(1).prints(&format!("would format {rules}\n"));
    assert_eq!(game.read("g/rules.ord"), "const A=1");
    let outcome = game.run("fmt nowhere g g/a").exits(1).prints(&format!("formatted {rules}\n"));
    outcome.notes("error[syntax]").notes("cannot read `nowhere`");
    let texts = ["rules.ord", "a/bad.ord", "x.txt"].map(|file| game.read(&format!("g/{file}")));
    assert_eq!(texts, ["const A = 1\n", "const  B =", "a=1"]);
    game.run("fmt --check g/rules.ord").exits(0).prints("");
    game.run("fmt").exits(2);
}

#[test]
fn fmt_keeps_the_encoding() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let folder = Sandbox::empty().with("a.ord", utf16("\u{feff}const é=1\r\n"));
    folder.run("fmt a.ord --json").exits(0).prints("{\"file\":\"a.ord\",\"changed\":true}\n");
    assert_eq!(std::fs::read(folder.path("a.ord")).unwrap(), utf16("\u{feff}const é = 1\r\n"));
}

#[test]
fn fmt_filters_standard_input() {
    let folder = Sandbox::empty();
    folder.feed("fmt -", "const A=1").exits(0).prints("const A = 1\n");
    folder.feed("fmt -", "const A=").exits(1).prints("").notes("standard input:1:9");
    folder.feed("fmt - --check", "const A=1").exits(1).prints("would format standard input\n");
    let lines = json_lines(&folder.feed("fmt - --json", "const A=1").exits(0).out);
    assert_eq!(
        lines,
        [json!({ "file": "standard input", "changed": true, "text": "const A = 1\n" })]
    );
}

#[test]
fn the_examples_and_the_template_are_formatted() {
    let (folder, home) = (Sandbox::empty(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let mut command = folder.command("fmt --check --json");
    command.args([home.join("template"), home.join("../../examples")]);
    assert!(json_lines(&crate::sandbox::Outcome::of(&mut command).exits(0).out).len() > 10);
}

#[test]
fn lsp_speaks_on_standard_streams_and_outlives_a_broken_message() {
    let framed = |messages: &[&str]| -> String {
        messages
            .iter()
            .map(|text| format!("Content-Length: {}\r\n\r\n{text}", text.len()))
            .collect()
    };
    let session = [
        r#"{"id":1,"method":"initialize","params":{}}"#,
        r#"{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:é","text":"const é=1"}}}"#,
        "{ not JSON",
        r#"{"id":2,"method":"textDocument/documentSymbol","params":{"textDocument":{"uri":"untitled:é"}}}"#,
        r#"{"id":3,"method":"shutdown"}"#,
        r#"{"method":"exit"}"#,
    ];
    let outcome =
        Sandbox::empty().feed("lsp --stdio", framed(&session)).exits(0).notes("passed over");
    assert!(
        outcome.out.contains(r#""name":"é""#) && outcome.out.contains(r#""id":3,"result":null"#),
        "{outcome:?}"
    );
    Sandbox::empty()
        .feed("lsp", framed(&session[..1]))
        .exits(1)
        .notes("without asking for a shutdown");
}

#[test]
fn completions_know_the_commands_of_every_shell() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Sandbox::empty().out(&format!("completions {shell}"));
        assert!(script.contains("conquest") && script.contains("drop-unknown"), "{shell}");
        assert_eq!(
            json_lines(&Sandbox::empty().out(&format!("completions {shell} --json")))[0]["script"],
            script
        );
    }
    Sandbox::empty().run("completions csh").exits(2);
}
