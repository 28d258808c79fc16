//! Loading games from folders.

use std::fs;

use ordain::{Limits, Rules, World, read_source};
use tempfile::TempDir;

use crate::support::*;

const MANIFEST: &str = "name = \"realm\"\nversion = \"1.2.0\"\n";

/// Creates a temporary game folder with these files, and a default manifest unless they include
/// one.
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
fn whatever_lies_unread_in_data_gets_a_warning() {
    let unread = ["A.xlsm", "A.json", "B.csv.txt", "B.xml", "README", "old/B.csv"];
    let harmless = ["B.xlsm", "B.csv~", "~$B.xlsx", ".DS_Store", "Thumbs.db"];
    for name in unread.into_iter().chain(harmless) {
        let other = format!("data/{name}");
        let files = [("a.ord", &b"kind B {}"[..]), ("data/B.csv", b"id\n1"), (&other, b"PK")];
        for rules in [Rules::load(game(&files).path()), Rules::builder().files(files).build()] {
            let codes: Vec<_> = rules.unwrap().warnings().iter().map(|it| it.code()).collect();
            assert_eq!(codes == ["unread-file"], unread.contains(&name), "{name}: {codes:?}");
        }
    }
}

#[test]
fn every_systems_spelling_of_a_package_gives_one_game() {
    let contents = [
        MANIFEST,
        "kind Cité { motto: text }\nglobal trail: text\nrule f { trail = trail + \"f\" }",
        "rule e { trail = trail + \"é\" }\nevent e mean 1 { title \"e\" }",
        "motto\n\"up\nand on\"\n",
        "e = Bonjour\n",
    ];
    for (names, line_end) in [
        (["ordain.toml", "f.ord", "é.ord", "data/Cité.csv", "locale/fr/a.ftl"], "\n"),
        (["Ordain.toml", "f.ord", "é.ord", "Data/CITÉ.CSV", "Locale/fr.ftl"], "\r\n"),
        (["ordain.toml", "f.ord", "é.ord", "data\\Cité.csv", "locale\\fr\\a.ftl"], "\r\n"),
        (["ordain.toml", "f.ord", "e\u{301}.ord", "data/Cite\u{301}.csv", "locale/fr.ftl"], "\n"),
    ] {
        let contents = contents.map(|text| text.replace('\n', line_end));
        let files: Vec<_> = names.into_iter().zip(contents.iter().map(String::as_bytes)).collect();
        let folder = game(&files[1..]);
        std::fs::rename(folder.path().join("ordain.toml"), folder.path().join(names[0])).unwrap();
        for rules in [Rules::load(folder.path()), Rules::builder().files(files).build()] {
            let mut world = World::new(&rules.unwrap(), 0).unwrap();
            world.set_language("fr").unwrap();
            advance(&mut world, 1);
            assert_eq!(world.rules().name(), "realm");
            assert_eq!(eval(&world, "trail + find(Cité).motto"), "féup\nand on".into());
        }
    }
}

#[test]
fn a_version_is_read_sensibly_or_refused() {
    for (written, read) in [
        ("1", Some("1")),
        ("v1.2", Some("1.2")),
        ("2024.01.05", Some("2024.1.5")),
        ("V1.2-beta.1", Some("1.2.0-beta.1")),
        ("1.2.3+build", Some("1.2.3+build")),
        ("1.2.3.4", None),
        ("1.2b", None),
        ("latest", None),
    ] {
        let manifest = format!("name = 'g'\nversion = '{written}'");
        let game = Rules::builder().files([("ordain.toml", manifest)]);
        match read {
            Some(read) => {
                let needy = ordain::Mod::new("m", "1").depends("g", format!("={read}"));
                let rules = game.with_mod(needy).build().unwrap();
                assert_eq!(rules.version(), written.trim_start_matches(['v', 'V']));
            }
            None => fails(game.build(), "bad-manifest", "ordain.toml:2:11"),
        }
    }
}

#[test]
fn a_manifest_raises_work_and_memory_only_so_far() {
    for (name, most) in [("work", 200_000_000_000_u64), ("memory", 16 << 30)] {
        let game = |value: u64| {
            let manifest = format!("{MANIFEST}[limits]\n{name} = {value}");
            Rules::builder().files([("ordain.toml", manifest)])
        };
        game(most).build().unwrap();
        fails(game(most + 1).build(), "bad-manifest", &format!("--limit {name}="));
        game(most + 1).limits(Limits::defaults()).build().unwrap();
    }
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_folder_is_followed_only_if_the_host_allows_it() {
    let (folder, home) =
        (game(&[("a.ord", b"kind T { name: key }")]), game(&[("T.csv", b"name\nmine")]));
    let link = |name| std::os::unix::fs::symlink(home.path(), folder.path().join(name)).unwrap();
    fs::remove_file(home.path().join("ordain.toml")).unwrap();
    let distrusted = played(&folder);
    link("data");
    fails(Rules::load(folder.path()), "outside-link", "data` leads out");
    fails(distrusted.export(folder.path().join("data")), "outside-link", "data` leads out");
    fails(distrusted.save_file(folder.path().join("data/s")), "outside-link", "data` leads out");
    assert_eq!(file_names(home.path()), ["T.csv"]);

    let rules = Rules::builder().folder(folder.path()).allow_links().build().unwrap();
    let trusted = World::new(&rules, 0).unwrap();
    shows(&trusted, "map(T, name)", "mine");
    trusted.save_file(folder.path().join("data/s")).unwrap();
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
        let is_guessed = world.rules().warnings().iter().any(|it| it.code() == "encoding");
        assert_eq!(is_guessed, encode("é").len() == 1);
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
