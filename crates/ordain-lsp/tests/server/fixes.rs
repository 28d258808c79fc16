use serde_json::json;

use crate::editor::{Editor, WORLD, edited};

#[test]
fn each_fix_gives_what_was_meant() {
    let mut editor = Editor::game(WORLD);
    for (marked, wanted) in [
        ("Nation { log \"😀\"; mo|nye += 1 }", &["Nation { log \"😀\"; money += 1 }"][..]),
        ("Nat|oin {}", &["Nation {}"]),
        ("log (ye|ra)", &["log (year)"]),
        ("sp|wan Nation", &["spawn Nation"]),
        ("Pop { job = \"mil |hand\" }", &["Pop { job = \"mill hand\" }"]),
        ("Pop { job = far|mer }", &["Pop { job = \"farmer\" }"]),
        ("Pop { log mon|ey }", &["Pop { log nation.money }"]),
        ("Pop { log it.mon|ey }", &["Pop { log it.nation.money }"]),
        ("if year |= 1 {}", &["if year == 1 {}"]),
        ("year |== 1", &["year = 1"]),
        ("if true|&&false {}", &["if true and false {}"]),
        ("if |!true {}", &["if not true {}"]),
        ("|// note", &["# note"]),
        ("Pop { |Nation {} }", &["Pop { every Nation {} }", "Pop { nation {} }"]),
        (
            "Nation { |Nation as n {} }",
            &[
                "Nation { every Nation as n {} }",
                "Nation { Nation by ally as n {} }",
                "Nation { ally as n {} }",
            ],
        ),
        ("|[1, 2] { log it }", &["every [1, 2] { log it }"]),
        ("let |a = 1", &["# allow(unused)\n  let a = 1"]),
        ("log 1 # allow(|unsued)", &["log 1 # allow(unused)"]),
        ("log |“it's é”; log 1", &["log \"it's é\"; log 1"]),
        ("log |'a'", &["log \"a\""]),
        ("log |size", &[]),
        ("log |clamp", &[]),
    ] {
        let whole = |statement: &str| format!("rule r {{\n  {statement}\n}}");
        let actions = editor.write("g/a.ord", &whole(marked)).ask("codeAction");
        let fixed = actions.as_array().unwrap().iter();
        let fixed = fixed.map(|fix| {
            edited(editor.text("g/a.ord"), &fix["edit"]["changes"][editor.uri("g/a.ord")])
        });
        assert_eq!(
            fixed.collect::<Vec<_>>(),
            wanted.iter().map(|one| whole(one)).collect::<Vec<_>>(),
            "{marked}"
        );
    }
}

#[test]
fn formatting_edits_sound_text_only() {
    let mut editor = Editor::game("");
    for (text, wanted) in [
        ("|const A=\"😀\"+\"é\"\n", "const A = \"😀\" + \"é\"\n"),
        ("|const A = 1\r\nconst B = 2\n", "const A = 1\r\nconst B = 2\r\n"),
        ("|const A = 1\nconst B = 2\r\n", "const A = 1\nconst B = 2\n"),
    ] {
        let edits = editor.write("g/a.ord", text).ask("formatting");
        assert_eq!(edited(editor.text("g/a.ord"), &edits), wanted);
    }
    assert_eq!(editor.write("g/a.ord", "|const A = 1\n").ask("formatting"), json!([]));
    assert_eq!(editor.write("g/a.ord", "|const A  = ").ask("formatting"), json!(null));
}
