//! Content, collections and actions.

use serde_json::json;

use crate::completion::labels;
use crate::editor::{Editor, edited};
use crate::rename::rename;

const WORLD: &str = r#"enum Good { grain, "iron ore" }
content Tech { cost: int; needs: set Tech }
content Building {
  cost: int = 60
  tech: Tech
  fn allowed(city: City) = true
  effect finished(city: City) {}
  modifier on City { gold += this.cost }
}
kind City {
  held buildings: set Building
  stock: int by Good
  built: int by Building
  stat gold: number
  stat strength(foe: City, defending: bool): number
}
kind Unit { friends: mutual set Unit }
# It strikes coins.
Building "Mint" {
  tech = "Currency"
  fn allowed(city: City) = city.stock["grain"] > cost
  modifier on City { gold += 2 }
}
Building "Old Wall" {}
action build(b: Building) on City where b not in buildings {
  require b.allowed(it)
  buildings += b
  b.finished(it)
}
action rest on Unit {}
action pause {}
modifier keen on City { strength += 1 if defending }
"#;

fn game() -> Editor {
    Editor::game(WORLD)
        .with(
            "g/data/tech.csv",
            "\u{feff}Name;Cost;Needs\r\nPottery;10;\r\nCurrency;40;Pottery\r\n",
        )
        .with("g/data/Building.csv", "name,cost\nMint,120\nWell,\n")
}

#[test]
fn rows_declare_items_and_a_changed_table_is_checked_again() {
    let mut editor = game();
    editor.write("g/a.ord", "rule r { log Tech[\"Pottery\"].cost\n  log Tech[\"Sailing\"].cost }");
    editor.shows("g/a.ord", &["1:11 unknown-item"]);
    let mut editor = editor.with("g/data/tech.csv", "name\nSailing\nCurrency\n");
    let changes = json!({ "changes": [{ "uri": editor.uri("g/data/tech.csv"), "type": 2 }] });
    editor.notify("workspace/didChangeWatchedFiles", changes);
    editor.shows("g/a.ord", &["0:18 unknown-item"]);
}

#[test]
fn definitions_are_blocks_and_rows() {
    let mut editor = game().package("mods/m", "g").with("mods/m/data/Tech.csv", "name\nPottery\n");
    let mint = ["g/world.ord:18 \"Mint\"", "g/data/Building.csv:1 Mint"];
    for (marked, wanted) in [
        ("fn f() = Building[\"Mi|nt\"]", &mint[..]),
        ("disable Building \"We|ll\"", &["g/data/Building.csv:2 Well"]),
        ("fn f(c: City) = c.built[\"Old W|all\"]", &["g/world.ord:23 \"Old Wall\""]),
        (
            "extend Building \"Well\" { tech = \"Pot|tery\" }",
            &["mods/m/data/Tech.csv:1 Pottery", "g/data/tech.csv:1 Pottery"],
        ),
        ("fn f(b: Building, c: City) = b.all|owed(c)", &["g/world.ord:5 allowed"]),
        ("fn f(c: City) = c.stre|ngth(c, true)", &["g/world.ord:14 strength"]),
        ("modifier m on City { strength += 1 if f|oe.gold > 1 }", &["g/world.ord:14 foe"]),
        ("rule r { City { take any of bu|ild } }", &["g/world.ord:24 build"]),
        ("extend action bu|ild { require true }", &["g/world.ord:24 build"]),
    ] {
        let found = editor.write("mods/m/a.ord", marked).ask("definition");
        assert_eq!(editor.places(found), wanted, "{marked}");
    }
}

#[test]
fn references_to_an_item_include_its_row_and_constants() {
    let mut editor = game();
    let rules = "const FIRST = \"Currency\"\nfn f(t: Tech) = t == FIRST or t.name == \"Curr|ency\"";
    let found = editor.write("g/a.ord", rules).ask("references");
    assert_eq!(
        editor.places(found),
        [
            "g/data/tech.csv:2 Currency",
            "g/a.ord:0 \"Currency\"",
            "g/a.ord:1 \"Currency\"",
            "g/world.ord:19 \"Currency\""
        ]
    );
}

#[test]
fn an_item_is_renamed_unless_it_has_a_row() {
    let mut editor = game().with("g/data/City.csv", "buildings\nOld Wall\n");
    let rules = "rule r { City { take build(\"Old W|all\") } }";
    let refusal = rename(&mut editor, "g/a.ord", rules, "Well").unwrap_err();
    assert_eq!(refusal, "`Well` is declared already");
    rename(&mut editor, "g/a.ord", rules, "New Wall").unwrap();
    assert_eq!(editor.text("g/a.ord"), rules.replace("Old W|all", "New Wall"));
    assert_eq!(editor.text("g/world.ord"), WORLD.replace("Old Wall", "New Wall"));
    let note = editor.notes.iter().find(|note| note.method == "window/showMessage").unwrap();
    assert!(note.params["message"].as_str().unwrap().ends_with("City.csv."));
    for (item, line) in [("Mi|nt", "line 2 of"), ("We|ll", "line 3 of")] {
        let rules = format!("fn f() = Building[\"{item}\"]");
        let refusal = rename(&mut editor, "g/a.ord", &rules, "Bank").unwrap_err();
        assert!(refusal.contains(line) && refusal.contains("Building.csv"), "{refusal}");
    }
}

#[test]
fn the_parts_of_content_and_actions_are_renamed_everywhere() {
    for (marked, old) in [
        ("fn f(b: Building, c: City) = b.all|owed(c)", "allowed"),
        ("effect e(b: Building, c: City) { b.fin|ished(c) }", "finished"),
        ("fn f(b: Building) = b.te|ch", "tech"),
        ("fn f(c: City) = c.go|ld", "gold"),
        ("fn f(t: Te|ch) = 1", "Tech"),
        ("modifier m on City { strength += 2 if defen|ding }", "defending"),
        ("rule r { if can(pau|se) { take best of pause } }", "pause"),
    ] {
        // `weight` is a keyword elsewhere, so the rename is tried on a copy first.
        for new in ["other", "weight"] {
            let mut editor = game();
            rename(&mut editor, "g/a.ord", marked, new).unwrap();
            assert_eq!(editor.text("g/world.ord"), WORLD.replace(old, new), "{marked}");
            assert_eq!(editor.text("g/a.ord"), marked.replace('|', "").replace(old, new));
        }
    }
}

#[test]
fn hover_shows_values_types_and_parameters() {
    let mut editor = game();
    for (marked, code, prose) in [
        (
            "fn f() = Building[\"Mi|nt\"]",
            "Building \"Mint\" {\n  cost = 120\n  tech = \"Currency\"\n}",
            "An item of `Building`.\n\nIt strikes coins.",
        ),
        (
            "disable Building \"We|ll\"",
            "Building \"Well\" {\n  cost = 60\n  tech = none\n}",
            "A disabled item of `Building`.",
        ),
        (
            "extend Tech \"Curr|ency\" { cost = 7 }",
            "Tech \"Currency\" {\n  cost = 7\n  needs = [Pottery]\n}",
            "An item of `Tech`.",
        ),
        (
            "Building \"Pit\" { fn all|owed(city: City) = false }",
            "fn allowed(city: City) = true",
            "A function of each item of `Building`. Its result has the type `bool`.",
        ),
        (
            "effect e(b: Building, c: City) { b.fini|shed(c) }",
            "effect finished(city: City)",
            "An effect of each item of `Building`.",
        ),
        ("Building \"Pit\" { modifier on City { gold += th|is.cost } }", "this: Building", ""),
        ("fn f(c: City) = c.sto|ck", "stock: int by Good", "A field of `City`."),
        (
            "fn f(c: City) = c.stre|ngth(c, true)",
            "stat strength(foe: City, defending: bool): number",
            "A field of `City`.",
        ),
        ("modifier m on City { strength += f|oe.gold }", "foe: City", ""),
        ("global se|en: set Tech", "global seen: set Tech", "Its type is `set Tech`."),
        (
            "rule r { City { take bu|ild(\"Mint\") } }",
            "action build(b: Building) on City where b not in buildings",
            "",
        ),
    ] {
        let hover = editor.write("g/z.ord", marked).ask("hover");
        let wanted = format!("```ordain\n{code}\n```\n\n{prose}");
        assert_eq!(hover["contents"]["value"], wanted.trim_end(), "{marked}");
    }
    for (marked, form) in [
        ("fn f() = ca|n(pause)", "can(action(args), entity)"),
        ("fn f(c: City) = stac|ks(keen, c)", "stacks(modifier, entity)"),
        ("fn f(c: City) = ticks_l|eft(keen, c)", "ticks_left(modifier, entity)"),
        ("fn f(b: Building) = b.na|me", "name: text"),
        ("Building \"Pit\" { fn allowed(c: City) = su|per(c) }", "super(args)"),
    ] {
        let hover = editor.write("g/z.ord", marked).ask("hover");
        assert_eq!(hover["contents"]["value"].as_str().unwrap().lines().nth(1), Some(form));
    }
}

#[test]
fn only_what_fits_is_offered() {
    let (mut editor, buildings) = (game(), "Mint, Well, Old Wall");
    let mut wrong = Vec::new();
    for (marked, wanted) in [
        ("rule r { City { buildings += \"| } }", buildings),
        ("rule r { City where \"|\" in buildings {} }", buildings),
        ("rule r { City { take build(\"|", buildings),
        ("rule r { City where can(build(\"| {} }", buildings),
        ("fn f() = Building[\"|", buildings),
        ("fn f(c: City) = c.built[\"|", buildings),
        ("fn f(b: Building) = match b { \"|\" => 1; else => 0 }", buildings),
        ("extend Building \"|", buildings),
        ("disable Building \"|", buildings),
        ("Building \"|", "Well"),
        ("Building \"Pit\" { tech = \"| }", "Pottery, Currency"),
        ("Tech \"Law\" {\n  needs = [\"Pottery\", \"|\n}", "Pottery, Currency, Law"),
        ("rule r { City { stock[\"| } }", "grain, iron ore"),
        ("modifier m on City { gold += stock[\"| }", "grain, iron ore"),
        ("fn f(b: Building) = b.|", "cost, tech, allowed, name, id"),
        ("effect e(b: Building) { b.| }", "tech, finished"),
        ("rule r { Building[\"Mint\"].| }", "tech, finished"),
        (
            "Building \"Pit\" { modifier on City { gold += this.| } }",
            "cost, tech, allowed, name, id",
        ),
        ("Building \"Pit\" { | }", "cost, tech, fn, effect, modifier, title"),
        ("Building \"Pit\" {\n  cost = 1\n  |\n}", "tech, fn, effect, modifier, title"),
        ("Building \"Pit\" { fn | }", "allowed"),
        ("Building \"Pit\" { effect | }", "finished"),
        ("Building \"Pit\" { modifier | }", "on"),
        ("Building \"Pit\" { modifier on | }", "City, Unit"),
        ("Building \"Pit\" | {}", "was"),
        ("content C { | }", "fn, effect, modifier, title, override"),
        ("kind K { | }", "stat, held, key, override"),
        ("kind K { a: mutual | }", "set"),
        ("kind K { a: int by | }", "Good, Tech, Building"),
        ("kind K { a: set | }", "K, Good, Tech, Building, City, Unit"),
        ("rule r { spawn | }", "City, Unit"),
        ("rule r { City { take | } }", "build, pause, any, best"),
        ("rule r { City { take any | } }", "of"),
        ("rule r { City { take best of build, | } }", "rest, pause"),
        ("fn f() = can(|", "build, rest, pause"),
        ("fn f(c: City) = stacks(|", "keen"),
        ("fn f(c: City) = ticks_left(|", "keen"),
        ("action a(u: Unit |) on City {}", "from"),
        ("extend |", "kind, enum, content, action, event, Tech, Building"),
        ("extend content |", "Tech, Building"),
        ("extend kind |", "City, Unit"),
        ("extend action |", "build, rest, pause"),
        ("disable action |", "build, rest, pause"),
        ("override fn |", ""),
    ] {
        let found = labels(&mut editor, marked).join(", ");
        wrong.extend((found != wanted).then(|| format!("{marked}: {found}")));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn words_are_offered_in_their_places() {
    let (mut editor, mut wrong) = (game(), Vec::new());
    for (marked, present, absent) in [
        ("|", "content action Building", "City"),
        ("kind K { a: | }", "set Tech", "by"),
        ("kind K { a: int | }", "by was", "set"),
        ("kind K { stat a(b: | }", "bool City", "was"),
        ("fn f() = |", "match can stacks ticks_left", "super this allowed"),
        ("rule r { City { | } }", "transfer take stock", "require weight title finished"),
        ("rule r { City { transfer 1 | } }", "from", "where"),
        ("rule r { City { transfer 1 from gold | } }", "to", "from"),
        ("action a |", "on where", "mean"),
        ("action a(b: Building) on City { | }", "require weight title b buildings", "option"),
        ("action a(b: Building) on City { require | }", "b stock can", "require"),
        ("action a on City { require gold > 1 | }", "else and", "where"),
        ("action a(u: Unit from |) on City {}", "every buildings", "u"),
        ("modifier m on City |", "unique stacks", "where"),
        ("modifier m on every City |", "unique where", "on"),
        ("modifier m on City { | }", "title gold strength", "stock take"),
        ("modifier m on City { strength += 1 | }", "if", "where"),
        ("modifier m on City { strength += 1 if | }", "foe defending gold", "this"),
        ("modifier m on City { gold += | }", "stock", "foe"),
        ("Building \"Pit\" { cost = | }", "min", "City tick this"),
        ("Building \"Pit\" { modifier on City | {} }", "where unique", "stacks while"),
        ("Building \"Pit\" { modifier on City { | } }", "gold", "cost spawn"),
        ("Building \"Pit\" { modifier on City { gold += | } }", "this cost stock", "super"),
        ("Building \"Pit\" {\n  fn allowed(c: City) = |\n}", "c this cost super", "finished"),
        ("Building \"Pit\" {\n  effect finished(c: City) { | }\n}", "c super spawn", "cost"),
        ("content C {\n  fn a() = 1\n  fn b() = |\n}", "a this name", "b super"),
        ("fn g() = 1\noverride fn g() = |", "super", "this"),
    ] {
        let labels = labels(&mut editor, marked);
        let has = |name: &&str| labels.iter().any(|label| label == name);
        let lacking = present.split(' ').filter(|name| !has(name));
        let amiss = lacking.chain(absent.split(' ').filter(has));
        wrong.extend(amiss.map(|name| format!("{marked}: {name}")));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_key_is_offered_with_its_quotes_and_a_field_with_its_type() {
    let mut editor = game();
    let items = editor.write("g/a.ord", "fn f(c: City) = c.stock[|]").ask("completion");
    let text = edited(editor.text("g/a.ord"), &json!([items[1]["textEdit"]]));
    assert_eq!(text, "fn f(c: City) = c.stock[\"iron ore\"]");
    assert_eq!(items[2]["label"], "c");
    let items = editor.write("g/a.ord", "fn f(c: City) = c.|").ask("completion");
    assert_eq!(items[0]["detail"], "set Building, of City");
    assert_eq!(items[1]["detail"], "number by Good, of City");
}

#[test]
fn the_outline_has_content_items_and_actions() {
    let text = format!("|{WORLD}extend Building \"Well\" {{ effect finished(c: City) {{}} }}");
    let outline = game().write("g/world.ord", &text).ask("documentSymbol");
    let brief = |entries: &serde_json::Value| {
        let all = entries.as_array().unwrap().iter();
        let all =
            all.map(|entry| format!("{} {}", entry["detail"], entry["name"]).replace('"', ""));
        all.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(
        brief(&outline),
        "enum Good, content Tech, content Building, kind City, kind Unit, item Mint, \
         item Old Wall, action build, action rest, action pause, modifier keen, item Well"
    );
    assert_eq!(
        brief(&outline[2]["children"]),
        "field cost, field tech, fn allowed, effect finished, modifier on City"
    );
    assert_eq!(brief(&outline[5]["children"]), "fn allowed, modifier on City");
    assert_eq!(brief(&outline[11]["children"]), "effect finished");
}

#[test]
fn items_come_from_tables_in_other_formats() {
    let mut editor = Editor::game("content A {}\ncontent B {}")
        .with("g/data/A.json", "[\n{ \"name\": \"x\" }]")
        .with("g/data/B.tsv", "name\ny, z\n");
    assert_eq!(labels(&mut editor, "fn f() = A[\"|"), ["x"]);
    assert_eq!(labels(&mut editor, "fn f() = B[\"|"), ["y, z"]);
    let found = editor.write("g/new.ord", "fn f() = A[\"|x\"]").ask("definition");
    assert_eq!(editor.places(found), ["g/data/A.json:1 x"]);
}
