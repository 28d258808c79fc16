use serde_json::json;

use crate::editor::{Editor, WORLD, edited};

pub fn labels(editor: &mut Editor, marked: &str) -> Vec<String> {
    let items = editor.write("g/new.ord", marked).ask("completion");
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
}

#[test]
fn only_what_fits_is_offered() {
    let (mut editor, jobs) = (Editor::game(WORLD), "farmer, soldier, mill hand");
    let nation = "name, money, ally, population, id";
    for (marked, wanted) in [
        ("rule r { Pop { log nation.| } }", nation),
        ("rule r { Pop { nation.| } }", "name, money, ally"),
        ("rule r {\n  Pop {\n    size = nation.ally.mo|\n    size += 1", nation),
        ("rule r { Pop { if max(1, nation.| } }", nation),
        ("rule r { Pop { size = max(1, nation.|, + } }", nation),
        ("rule r { Pop { log \"😀 é {nation.|", nation),
        ("const A = loc(1, 2).|", "x, y, valid"),
        ("rule r { Pop where job == \"|\" {} }", jobs),
        ("rule r {\n  Pop where job in [\"farmer\", \"mill h|\n}", jobs),
        ("rule r { Pop where \"|\" == job {} }", jobs),
        ("rule r { log pay(\"|", jobs),
        ("rule r { Nation { log Pop[it, \"| } }", jobs),
        ("rule r { Nation { spawn Pop { job = \"|\" } } }", jobs),
        ("global g: Job = \"|\"", jobs),
        ("const A = Job.|", "farmer, soldier"),
        ("rule r { Nation { spawn Pop { | } } }", "nation, job, size, zeal"),
        ("rule r { Nation { Pop by | } }", "nation"),
        ("rule r { spawn | }", "Nation, Pop"),
        ("kind K {}\nrule r { ensure | }", "Nation, Pop"),
        ("rule r { Nation { spawn Pop { size = 1; job = \"farmer\"\n | } } }", "nation, zeal"),
        ("kind K { a: int; b: int; key(a, |) }", "b"),
        ("kind K { a: parent | }", "K, Nation, Pop"),
        ("kind K { stat a: | }", "number, int, decimal"),
        ("modifier m on |", "Nation, Pop, every"),
        ("on Nation.|", "name, money, ally"),
        ("rule r { Nation { attach | } }", "keen"),
        ("rule r { Nation where has(| }", "keen"),
        ("rule r { Nation { fire r| } }", "riot"),
        ("rule r { attach | }", ""),
        ("kind K {}\nevent e on K {}\nevent all {}\nrule r { K { fire | after 2 } }", "e, all"),
        ("modifier m on Nation while true {}\nrule r { Nation { Pop { detach | } } }", "keen"),
        ("rule r after |", "calendar"),
        ("kind Folk | {}", "was"),
        ("enum E { a, b | }", "was"),
        ("migrate \"1\" { Pop { nation.| } }", "name, money, ally"),
        ("rule q {}\nrule r after q before |", "calendar"),
        ("disable event |", "riot"),
        ("disable effect |", "grant"),
        ("disable |", "grant, keen, riot, calendar, rule, event, action, modifier, effect, test"),
        ("extend enum |", "Job"),
        ("override const |", "TAX"),
        ("override fn |", "pay"),
        ("rule r |", "every, after, before"),
        ("rule r every 2 |", "after, before"),
        ("rule r { Pop | }", "as, by, where, order by, limit, one by one"),
        (
            "rule r { Pop as p order by size | }",
            "desc, limit, one by one, and, or, xor, in, not in",
        ),
        ("rule r { year = 1 | }", "and, or, xor, in, not in"),
        ("rule r { log \"plain |\" }", ""),
        ("rule r { # Pop.|\n}", ""),
        ("rule r { year = 1.| }", ""),
        ("rule r { let | }", ""),
        ("rule |", ""),
    ] {
        assert_eq!(labels(&mut editor, marked).join(", "), wanted, "{marked}");
    }
}

#[test]
fn a_bare_name_follows_the_scope() {
    let mut editor = Editor::game(WORLD);
    for (marked, present, absent) in [
        (
            "rule r { Nation as n { let é = 1; Pop { size = | }; let late = 2 } }",
            "n é size money year TAX pay clamp has Pop true",
            "late grant spawn r",
        ),
        ("rule r { Pop { let a = 1 }\n  year = |\n}", "year tick", "a size"),
        ("rule r {\n  Nation {\n    mo|\n", "money grant spawn let Pop", "size pay clamp expect"),
        (
            "rule r { Nation as n { let a = 1; | } }",
            "n ally year destroy",
            "a population id TAX Job else",
        ),
        ("rule r {\n  if true {}\n  |\n}", "else", "destroy it"),
        ("effect e() { | }", "grant", "e"),
        ("const A = |", "TAX Job min", "A year Pop tick it every"),
        ("kind K { a: int = | }", "TAX", "year"),
        ("global g: |", "int Job", "key parent loc"),
        ("fn f(a: |", "int loc", "key parent"),
        ("override |", "rule fn", "setup on override"),
        ("rule r { year = sum(Pop, si| }", "size", "money"),
        ("rule r { year = count(Pop where |", "size", "money"),
        ("fn f(a: number) = 1 + |", "a pay", "size f"),
        ("kind K { a: int; b = |; c: int }", "a c", "size b"),
        ("kind K { a: | }", "int Job Nation parent", "TAX year"),
        (
            "modifier m(by_: number) on Nation { Pop { | } }",
            "zeal nation",
            "spawn size by_ grant year",
        ),
        ("modifier m on Nation { let a = | }", "money", "size"),
        ("event e on Pop { option a where | }", "size", "money"),
        ("event e on Pop { | }", "size option title", "money"),
        ("on year changed { log | }", "old", "size"),
        ("test \"t\" { | }", "expect advance", "size"),
        ("rule r { Pop wh| }", "where limit", "size"),
        ("rule r { if true {} el| }", "else", "where"),
        ("const A = 1\nru|", "rule kind", "year"),
    ] {
        let labels = labels(&mut editor, marked);
        let has = |name: &str| labels.iter().any(|label| label == name);
        assert!(present.split(' ').all(has) && !absent.split(' ').any(has), "{marked}: {labels:?}");
    }
}

#[test]
fn the_nearest_names_come_first_and_a_member_replaces_its_whole_text() {
    let mut editor = Editor::game(WORLD);
    assert_eq!(
        labels(&mut editor, "rule r { Nation { let a = 1; Pop { log | } } }")[..3],
        ["a", "nation", "job"]
    );
    let items = editor
        .write("g/new.ord", "fn é😀() = 1\nfn f() = [\"😀\", pay(\"mill |x\", 1)]")
        .ask("completion");
    let text = edited(editor.text("g/new.ord"), &json!([items[2]["textEdit"]]));
    assert!(text.ends_with("[\"😀\", pay(\"mill hand\", 1)]"), "{text}");
}

#[test]
fn only_an_opening_quote_or_a_single_dot_opens_the_list_by_itself() {
    let mut editor = Editor::game(WORLD);
    for (marked, trigger, count) in [
        ("fn f() = pay(\"|", "\"", 3),
        ("fn f() = pay(\"farmer\"|", "\"", 0),
        ("fn f() = Job.|", ".", 2),
        ("global g: int in 0..|", ".", 0),
    ] {
        let context = json!({ "context": { "triggerKind": 2, "triggerCharacter": trigger } });
        let items = editor.write("g/new.ord", marked).try_ask("completion", context).unwrap();
        assert_eq!(items.as_array().unwrap().len(), count, "{marked}");
    }
}
