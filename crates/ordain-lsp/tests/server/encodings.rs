//! Tests files on disk in various encodings, and files that cannot be read.

use serde_json::json;

use crate::editor::Editor;

const RULES: &str = "global año: int\nrule r { año += 1; log nada }\n";

#[test]
fn a_file_on_disk_has_the_same_places_however_it_was_saved() {
    let marked = format!("\u{feff}{}", RULES.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 5] = [
        RULES.into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        RULES.chars().map(|c| c as u8).collect(),
    ];
    for bytes in saved {
        let mut editor = Editor::game("").with("g/b.ord", &bytes);
        editor.write("g/a.ord", "\u{feff}setup { a|ño\u{a0}= 1 }\r\n").shows("g/a.ord", &[]);
        editor.shows("g/b.ord", &["1:23 unknown-name"]);
        let start = &editor.ask("definition")[0]["range"]["start"];
        assert_eq!(*start, json!({ "line": 0, "character": 7 }));
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why_and_stops_a_rename() {
    let mut editor = Editor::game("").with("g/b.ord", b"\xef\xbb\xbf# Her\xc4\x81t\n# S\xe3o");
    editor.write("g/a.ord", "global |a: int").shows("g/b.ord", &["1:3 encoding"]);
    let refusal = editor.try_ask("rename", json!({ "newName": "b" })).unwrap_err().message;
    assert!(refusal.contains("b.ord, which may use `a`: this file is UTF-8"), "{refusal}");
}

#[cfg(unix)]
#[test]
fn a_broken_link_is_reported_in_its_game() {
    let mut editor = Editor::game("");
    std::os::unix::fs::symlink("gone", editor.path("g/b.ord")).unwrap();
    editor.write("g/world.ord", "").shows("g/b.ord", &["0:0 io"]);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_game_is_reported_and_not_read() {
    let mut editor = Editor::game("").with("outside.ord", "not rules at all");
    std::os::unix::fs::symlink("../outside.ord", editor.path("g/b.ord")).unwrap();
    editor.write("g/world.ord", "").shows("g/b.ord", &["0:0 outside-link"]);
}
