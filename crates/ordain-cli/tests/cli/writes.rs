//! Whatever stops a write, the earlier file is whole.

use std::fs;
use std::process::{Command, Stdio};

use crate::sandbox::{Outcome, Sandbox};

/// Each command, with the files that it replaces. The last of them is the large one.
const WRITERS: [(&str, &[&str]); 4] = [
    ("run g --hash --save out/s", &["out/s"]),
    ("run g --hash --export out", &["out/A.csv", "out/B.csv"]),
    ("run g --hash --report out/r.html", &["out/r.html"]),
    ("fmt out/long.ord", &["out/long.ord"]),
];

fn earlier() -> String {
    "const A=1\n".repeat(5000)
}

fn game(files: &[&str]) -> Sandbox {
    let rules =
        "kind A {}\nkind B { n: number }\nsetup { repeat 20000 { spawn B { n = random() } } }";
    files.iter().fold(Sandbox::game(rules), |game, file| game.with(file, earlier()))
}

fn count_files(game: &Sandbox) -> usize {
    fs::read_dir(game.path("out")).unwrap().count()
}

/// No file may grow beyond a kilobyte or so.
fn run_without_room(game: &Sandbox, line: &str) -> Outcome {
    let mut limited = Command::new("sh");
    limited.args(["-c", &format!("ulimit -f 1 && exec \"$0\" {line}")]);
    Outcome::of(limited.arg(env!("CARGO_BIN_EXE_ordain")).current_dir(game.path("")))
}

#[test]
fn a_new_game_that_finds_no_room_can_be_tried_again() {
    let folder = Sandbox::empty();
    run_without_room(&folder, "new g").exits(1).notes("File too large");
    folder.out("new g");
}

#[test]
fn a_write_that_finds_no_room_names_the_cause_and_changes_nothing() {
    for (line, files) in WRITERS {
        let game = game(files);
        let cause = format!("cannot write `{}`: File too large", files[files.len() - 1]);
        run_without_room(&game, line).exits(1).notes(&cause);
        assert!(files.iter().all(|file| game.read(file) == earlier()), "{line}");
        assert_eq!(count_files(&game), files.len(), "{line}");
    }
}

#[test]
fn a_kill_leaves_the_whole_of_the_earlier_file_or_of_the_new_one() {
    for (line, files) in WRITERS {
        let (game, finished) = (game(files), game(files));
        finished.out(line);
        let mut child = game.command(line).stdout(Stdio::null()).spawn().unwrap();
        let is_untouched = || {
            let is_as_long = |file| game.path(file).metadata().is_ok_and(|it| it.len() == 50_000);
            count_files(&game) == files.len() && files.iter().copied().all(is_as_long)
        };
        while is_untouched() && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();
        for file in files {
            assert!([earlier(), finished.read(file)].contains(&game.read(file)), "{file}");
        }
    }
}

#[test]
fn a_read_only_file_is_not_replaced() {
    use std::os::unix::fs::PermissionsExt;
    for (line, files) in WRITERS {
        let game = game(files);
        fs::set_permissions(game.path(files[0]), fs::Permissions::from_mode(0o444)).unwrap();
        game.run(line).exits(1).notes("it is read-only");
        assert!(files.iter().all(|file| game.read(file) == earlier()), "{line}");
    }
}

#[test]
fn the_kits_too_name_the_cause_and_keep_the_earlier_file() {
    for (line, file) in [
        ("globe run m.toml --save out/f", "out/f"),
        ("globe run m.toml --png out/f", "out/f"),
        ("globe run m.toml --report out/f", "out/f"),
        ("globe run m.toml --export out", "out/Pop.csv"),
        ("fleet balance s.csv --report out/f", "out/f"),
        ("conquest draw m.xml -o out/f", "out/f"),
        ("conquest simulate m.xml --games 2 --report out/f", "out/f"),
    ] {
        let folder = Sandbox::empty()
            .with("m.toml", include_str!("../../../../examples/globe/islands.toml"))
            .with("s.csv", include_str!("../../../../examples/fleet/ships.csv"))
            .with("m.xml", include_str!("../../../../examples/conquest/isles.xml"))
            .with(file, earlier());
        let cause = format!("cannot write `{file}`: File too large");
        run_without_room(&folder, line).exits(1).notes(&cause);
        assert!(folder.read(file) == earlier() && count_files(&folder) == 1, "{line}");
    }
}
