//! Games as folders.

use std::fs;

use ordain::{Limits, Rules, World, read_source};
use tempfile::TempDir;

use crate::support::*;

const MANIFEST: &str = "name = \"realm\"\nversion = \"1.2.0\"\n";

/// A folder with these files, and with a manifest unless one is among them.
fn game(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [("ordain.toml", MANIFEST.as_bytes())].iter().chain(files) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn played(folder: &TempDir) -> World {
    let mut world = World::new(&Rules::load(folder.path()).unwrap(), 0).unwrap();
    advance(&mut world, 1);
    world
}

#[track_caller]
fn refused(files: &[(&str, &[u8])], expected: &[&str]) {
    let error = Rules::load(game(files).path()).unwrap_err();
    assert_eq!(places(error.diagnostics()), expected, "{error}");
}

#[test]
fn files_are_read_in_the_byte_order_of_their_paths() {
    let paths = ["B.ord", "a-b.ord", "a.ord", "a/z.ord", "a0.ord", "b/10.ord", "b/9.ord", "é.ord"];
    let rules: Vec<_> =
        (0..paths.len()).map(|n| format!("rule r{n} {{ seen = \"{{seen}}{n}\" }}")).collect();
    let files: Vec<_> = paths.into_iter().zip(rules.iter().map(String::as_bytes)).rev().collect();
    let folder = game(&files);
    let last = "global seen: text\nrule last { seen = \"{seen}!\" }";
    let rules = Rules::builder().source("host", last).folder(folder.path()).build().unwrap();
    let mut world = World::new(&rules, 0).unwrap();
    advance(&mut world, 1);
    shows(&world, "seen", "01234567!");
}

#[test]
fn the_place_of_a_game_changes_no_draw() {
    let [a, b] = ["a.ord", "deep/b.ord"].map(|name| played(&game(&[(name, CHURN.as_bytes())])));
    assert_eq!(a.hash(), b.hash());
}

#[test]
fn hidden_and_other_files_are_left_out() {
    let junk =
        [".a.ord", ".git/a.ord", "a.ord.bak", "data/._Pop.csv", "data/~$Pop.csv", "data/old/A.csv"];
    let mut files: Vec<_> = junk.iter().map(|&name| (name, &b"\0junk"[..])).collect();
    files.extend([("A.ORD", &b"kind Pop { size: int }"[..]), ("data/pop.CSV", b"size\n5")]);
    shows(&played(&game(&files)), "map(Pop, size)", "5");
}

#[test]
fn a_workbook_without_its_csv_gets_a_warning() {
    let files = [("data/A.xlsx", &b"PK"[..]), ("data/B.xlsx", b"PK"), ("data/B.csv", b"id\n1")];
    let folder = game(&[&files[..], &[("a.ord", b"kind B {}\nrule r { B { destroy } }")]].concat());
    assert_eq!(places(Rules::load(folder.path()).unwrap().warnings()), ["A.xlsx unread-file"]);
}

#[test]
fn every_encoding_reads_the_same() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|latin| latin as u8).collect(),
    ];
    for encode in encodings {
        let folder = game(&[
            ("ordain.toml", &encode("name = \"Aragón\"\nversion = \"1\"\n")),
            (
                "a.ord",
                &encode("kind Town { name: key }\nrule r { Town { name = \"São {name}\" } }\n"),
            ),
            ("data/Town.csv", &encode("name\nTomé\n")),
        ]);
        let world = played(&folder);
        assert_eq!(world.rules().name(), "Aragón");
        shows(&world, "map(Town, name)", "São Tomé");
        let table = read_source(folder.path().join("data/Town.csv")).unwrap();
        assert_eq!(table.text().lines().collect::<Vec<_>>(), ["name", "Tomé"]);
    }
}

#[test]
fn the_manifest_sets_limits_unless_the_host_does() {
    let manifest = format!("{MANIFEST}ticks = 120\n[limits]\nwork = 1_000\n");
    let rules = b"global g = 0\nrule r { repeat 5000 { g += 1 } }";
    let folder = game(&[("ordain.toml", manifest.as_bytes()), ("a.ord", rules)]);
    let rules = Rules::load(folder.path()).unwrap();
    assert_eq!((rules.name(), rules.version(), rules.ticks()), ("realm", "1.2.0", Some(120)));
    fails(World::new(&rules, 0).unwrap().tick(), "limit", "work");
    let rules = Rules::builder().limits(Limits::defaults()).folder(folder.path()).build().unwrap();
    World::new(&rules, 0).unwrap().tick().unwrap();
}

#[test]
fn mistakes_in_the_manifest_rules_and_data_come_in_one_run() {
    refused(
        &[
            ("ordain.toml", b"nme = \"a\"\nversion = 1\nticks = -3\n[limits]\nwork = 0\nmemry = 9"),
            ("a.ord", b"kind Pop { size: int }\nrule r { Pop { sise = 1 } }"),
            ("data/Pop.csv", b"size\nmany"),
        ],
        &[
            "ordain.toml:1:1 bad-manifest",
            "ordain.toml:2:11 bad-manifest",
            "ordain.toml:3:9 bad-manifest",
            "ordain.toml:5:8 bad-manifest",
            "ordain.toml:6:1 bad-manifest",
            "a.ord:2:16 unknown-name",
            "Pop.csv:2:1 bad-cell",
        ],
    );
    refused(&[("ordain.toml", b"")], &["ordain.toml:1:1 bad-manifest"; 2]);
}

#[test]
fn a_manifest_that_is_no_toml_gets_a_short_error() {
    let deep = [format!("a = {}", "[".repeat(200_000)), format!("{}a = 1", "a.".repeat(200_000))];
    for text in deep.into_iter().chain(["name = “realm”".into(), "?\n".repeat(50_000)]) {
        let error = Rules::load(game(&[("ordain.toml", text.as_bytes())]).path()).unwrap_err();
        assert!(error.code() == "bad-manifest" && error.to_string().len() < 20_000);
    }
}

#[test]
fn an_unreadable_table_does_not_spoil_the_links_into_it() {
    refused(
        &[
            ("a.ord", b"kind A { name: key }\nkind B { a: parent A }\nrule r { B { destroy } }"),
            ("data/A.csv", b"PK\x03\x04\0\0"),
            ("data/B.csv", b"a\nx\ny"),
        ],
        &["A.csv encoding"],
    );
}

#[test]
fn what_is_not_a_game_is_named() {
    let folder = game(&[("inner/a.ord", b"")]);
    fails(Rules::load(folder.path().join("absent")), "io", "absent");
    fails(Rules::load(folder.path().join("ordain.toml")), "io", "a game is a folder");
    fails(Rules::load(folder.path().join("inner")), "bad-manifest", "has no ordain.toml");
    fails(read_source(folder.path()), "io", "cannot read");
}

#[test]
fn files_in_memory_read_as_a_folder_does() {
    let files: [(&str, &[u8]); 7] = [
        ("ordain.toml", b"name = 'held'\nversion = '1.0.0'\nticks = 3"),
        ("b.ord", b"rule b { trail = trail + \"b\" }"),
        ("./a/z.ORD", b"global trail: text\nkind K { n: key }\nrule a { trail = trail + \"a\" }"),
        (".git/c.ord", b"?"),
        ("data/K.csv", b"n\nS\xe3o"),
        ("data/old/K.csv", b"?"),
        ("notes.txt", b"?"),
    ];
    let rules = Rules::builder().files(files).build().unwrap();
    assert_eq!((rules.name(), rules.ticks()), ("held", Some(3)));
    let mut worlds = [&rules, &Rules::load(game(&files).path()).unwrap()]
        .map(|rules| World::new(rules, 0).unwrap());
    worlds.iter_mut().for_each(|world| advance(world, 1));
    assert_eq!(eval(&worlds[0], "trail + find(K).n"), "abSão".into());
    assert_eq!(worlds[0].hash(), worlds[1].hash());
}

#[test]
fn in_memory_a_mod_needs_its_manifest_and_limits_hold() {
    let game = || Rules::builder().files([("a.ord", "global x = 0")]);
    let files = [("b.ord", "rule r { y = 1 }"), ("ordain.toml", "name = 'm'\nversion = '1.0.0'")];
    let with_mod =
        |count| game().with_mod(ordain::Mod::files("m", files.into_iter().take(count))).build();
    fails(with_mod(1), "bad-manifest", "`m` has no ordain.toml");
    fails(with_mod(2), "unknown-name", "b.ord:1:10");
    fails(game().limits(Limits::defaults().source(11)).build(), "limit", "11 bytes");
}
