//! Tests that a failed or interrupted write leaves the existing file intact.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use crate::sandbox::{Outcome, Sandbox};

/// Each command that writes, with the files that it replaces. The last file of each is the large
/// one.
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

/// Runs a command under `ulimit -f 1`, so that no file can grow beyond about a kilobyte.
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

fn shell(game: &Sandbox, line: &str) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("\"$0\" {line}"), env!("CARGO_BIN_EXE_ordain")]);
    Outcome::of(shell.current_dir(game.path("")))
}

#[test]
fn writing_to_a_descriptor_keeps_what_else_goes_to_its_file() {
    for (line, start, end) in [
        ("--report /dev/fd/1 >> log", "earlier\n<!", "</html>\n7\n"),
        ("--report /dev/stdout > log", "<!", "</html>\n7\n"),
        ("--report /dev/fd/3 3>> log", "earlier\n<!", "</html>\n"),
    ] {
        let game = Sandbox::game("").with("log", "earlier\n");
        shell(&game, &format!("run g --print 7 {line}")).exits(0);
        let log = game.read("log").replace("</html>7", "</html>\n7");
        assert!(log.starts_with(start) && log.trim_end().ends_with(end.trim_end()), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_file_of_standard_output_is_not_replaced() {
    let game = Sandbox::game("").with("log", "earlier\n");
    shell(&game, "run g --report log >> log").exits(1).notes("standard output");
    assert_eq!(game.read("log"), "earlier\n");
}

#[test]
fn a_dangling_link_stays_a_link() {
    let game = Sandbox::game("");
    std::os::unix::fs::symlink("first.sav", game.path("latest")).unwrap();
    game.out("run g --save latest");
    assert!(game.path("latest").is_symlink());
    assert_eq!(game.out("run g --load first.sav --print tick"), "2\n");
    std::os::unix::fs::symlink("loop", game.path("loop")).unwrap();
    game.run("run g --save loop").exits(1);
    assert!(game.path("loop").is_symlink());
}

fn interrupt(child: &Child) {
    let status = Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
    assert!(status.unwrap().success());
}

#[test]
fn ctrl_c_says_what_was_not_written() {
    let game = Sandbox::game("rule r { if tick == 1 { log 1 } }");
    let mut command = game.command("run g --ticks 1000000000000 --save s --export out");
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(notes.next().unwrap(), "[tick 1] 1");
    interrupt(&child);
    let notes: String = notes.collect();
    assert!(notes.contains("`s` was not written") && notes.contains("`out` was not"), "{notes}");
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

#[test]
fn ctrl_c_during_a_write_leaves_no_temporary_file() {
    let rules = "kind B { n: number }\nsetup { repeat 500000 { spawn B { n = random() } } }";
    let game = Sandbox::game(rules).with("out/B.csv", "earlier");
    let mut child = game.command("run g --export out").stdout(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if count_files(&game) > 1 {
            interrupt(&child);
            break;
        }
    }
    child.wait().unwrap();
    assert!(!game.read("out/setup-done.csv").is_empty());
    assert_eq!((count_files(&game), game.read("out/B.csv").lines().count()), (2, 500_001));
}
