use std::collections::BTreeSet;
use std::path::Path;

use ordain::files::{Links, Listing, Role};
use serde_json::json;

use crate::editor::{Editor, WORLD, edited};

pub fn rename(editor: &mut Editor, file: &str, marked: &str, new: &str) -> Result<(), String> {
    let edit = editor.write(file, marked).try_ask("rename", json!({ "newName": new }));
    edit.map(|edit| editor.apply(&edit)).map_err(|refusal| refusal.message)
}

#[test]
fn a_field_is_renamed_in_texts_files_and_mods_but_not_in_tables() {
    let editor = Editor::game(WORLD)
        .with("g/data/Pop.csv", "job,Size\n")
        .with("g/data/Nation.csv", "size\n");
    let mut editor = editor.package("mods/m", "g").with("mods/m/a.ord", "on Pop.size changed {}");
    let rules =
        "kind K { size: int }\nrule r { Pop { log \"😀 size {(si|ze)}\" }; K { size = 1 } } # size";
    rename(&mut editor, "g/a.ord", rules, "größe").unwrap();
    assert_eq!(editor.text("g/a.ord"), rules.replace("si|ze", "größe"));
    assert_eq!(editor.text("g/world.ord"), WORLD.replace("size", "größe"));
    assert_eq!(editor.text("mods/m/a.ord"), "on Pop.größe changed {}");
    let note = editor.notes.iter().find(|note| note.method == "window/showMessage").unwrap();
    let table = editor.path("g").join("data").join("Pop.csv");
    assert_eq!(
        note.params["message"],
        format!("Data files still say `size`: change the header of {}.", table.display())
    );
}

#[test]
fn translations_with_the_old_name_are_named() {
    for (rules, old, file) in [
        ("rule r { Pop { si|ze = 1 } }", "size", "fr.ftl"),
        ("event ra|id on Pop { option stay {} }", "raid", "it.ftl"),
    ] {
        let mut editor = Editor::game(WORLD)
            .with("g/locale/fr.ftl", "a = { $size } raid\n")
            .with("g/locale/it.ftl", "raid = size\n");
        rename(&mut editor, "g/a.ord", rules, "other").unwrap();
        let note = editor.notes.iter().find(|note| note.method == "window/showMessage").unwrap();
        let path = editor.path("g").join("locale").join(file);
        let wanted = format!("Translations still say `{old}`: see {}.", path.display());
        assert_eq!(note.params["message"], wanted);
    }
}

#[test]
fn a_member_is_renamed_in_quotes_and_in_constants() {
    let rules = "const A = \"farmer\"\nconst B = [A, \"soldier\", \"farmer\"]\nglobal g: Job = farmer\nrule r { Pop where job in B { job = \"far|mer\"; log \"farm\" + \"er\" } }";
    let mut editor = Editor::game(WORLD);
    rename(&mut editor, "g/a.ord", rules, "serf").unwrap();
    assert_eq!(editor.text("g/a.ord"), rules.replace('|', "").replace("farmer", "serf"));
    rename(&mut editor, "g/a.ord", "rule r { Pop { job = \"se|rf\"; log \"serf\" } }", "a {b}")
        .unwrap();
    assert_eq!(editor.text("g/a.ord"), "rule r { Pop { job = \"a {{b}}\"; log \"serf\" } }");
    assert_eq!(
        editor.text("g/world.ord"),
        WORLD.replace("\"farmer\"", "farmer").replace("farmer", "\"a {{b}}\"")
    );
}

#[test]
fn a_mod_renames_what_it_overrides_and_leaves_other_mods_their_own_names() {
    let mut editor =
        Editor::game(WORLD).package("m", "g").package("n", "g").with("n/a.ord", "global own: int");
    rename(
        &mut editor,
        "m/a.ord",
        "global own: int\noverride rule calendar { ye|ar = own }",
        "age",
    )
    .unwrap();
    assert_eq!(editor.text("g/world.ord"), WORLD.replace("year", "age"));
    rename(&mut editor, "m/a.ord", "global o|wn: int", "mine").unwrap();
    assert_eq!(editor.text("n/a.ord"), "global own: int");
}

#[test]
fn a_name_that_would_change_the_meaning_is_refused() {
    let mut editor = Editor::game(WORLD);
    for (marked, new, why) in [
        ("rule r { Pop { si|ze = 1 } }", "job", "declared already"),
        ("rule r { Nation { let a| = 1; log a + money } }", "money", "hide"),
        ("rule r { Pop { log ye|ar } }", "size", "hide"),
        ("fn f|(a: number, b: number) = 1\nfn g() = min(1, 2)", "min", "hide"),
        ("rule r { Pop { job = Job.far|mer } }", "two words", "needs quotes"),
        ("rule r { let a| = 1; Pop { log a } }", "size", "clash"),
        ("kind K { a|: int }", "id", "clash"),
        ("global a|: int\non year changed { log a }", "old", "hide"),
        ("rule r { Pop { job = if(true, \"sol|dier\", \"far\") } }", "farmer", "declared already"),
        ("rule r { log ye|ar }", "if", "cannot be a name"),
        ("rule r { log ye|ar }", "", "cannot be a name"),
        ("rule r { log s|qrt(1) }", "root", "not declared"),
        ("on year changed { log o|ld }", "before", "not declared"),
        ("rule r { log ye|ar\n log year + }", "age", "first mend line 2"),
        ("rule r { | }", "a", "no name"),
    ] {
        let refusal = rename(&mut editor, "g/a.ord", marked, new).expect_err(marked);
        assert!(refusal.contains(why), "{marked}: {refusal}");
    }
    rename(&mut editor, "g/a.ord", "rule r { log ye|ar\n log 1 + }", "age").unwrap();
}

/// Checks that the checker's index of names is complete. A use that it missed would keep the old
/// name, so the rename would be refused or wrong.
#[test]
fn every_name_in_the_realm_can_be_renamed() {
    let realm = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/realm");
    let files = Listing::of(&realm, Links::Inside, &[Role::Rules]).files;
    let rules: String = files.iter().map(|it| std::fs::read_to_string(&it.path).unwrap()).collect();
    let (mut editor, mut seen) = (Editor::start(json!(null)), BTreeSet::new());
    let starts = rules.match_indices([' ', '(']).map(|(at, _)| at + 1);
    for at in starts.filter(|&at| rules[at..].starts_with(char::is_alphabetic)) {
        editor.write("realm.ord", &format!("{}|{}", &rules[..at], &rules[at..]));
        let definition = editor.ask("definition");
        if definition[0].is_object() && seen.insert(definition.to_string()) {
            let edit = editor.try_ask("rename", json!({ "newName": "fresh" }));
            let place = editor.places(definition);
            assert_eq!(edit.is_err(), place[0].ends_with(" changed"), "{place:?}: {edit:?}");
            if let Ok(edit) = edit {
                let renamed = edited(rules.clone(), &edit["changes"][editor.uri("realm.ord")]);
                assert_eq!(ordain::Rules::compile(renamed).err().map(|it| it.to_string()), None);
            }
        }
    }
    assert!(seen.len() > 150, "{}", seen.len());
}
