use serde_json::json;

use crate::sandbox::{Outcome, Sandbox, json_lines};

const CHATTY: &str = "rule r { log \"at {tick}\"; emit ping(tick, \"a\") }";

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn bad_usage_exits_with_2() {
    for line in [
        "",
        "fly",
        "run",
        "run g --ticks -1",
        "run g --evaluator jit",
        "run g --print --hash",
        "eval",
        "eval 1 --lines",
        "eval --line",
        "eval 1 --let x",
        "eval 1 --let x=oops",
    ] {
        Sandbox::empty().run(line).exits(2).prints("");
    }
}

#[test]
fn messages_go_to_standard_error() {
    let game = Sandbox::game(CHATTY);
    let err = game.run("run g --print 0").prints("0\n").err;
    assert_eq!(err, "[tick 1] at 1\n[tick 1] emit ping(1, \"a\")\n");
    assert_eq!(
        json_lines(&game.run("run g --json").err),
        [json!({"tick": 1, "log": "at 1"}), json!({"tick": 1, "emit": "ping", "args": [1, "a"]})]
    );
}

#[test]
fn messages_do_not_pile_up_toward_the_memory_limit() {
    let manifest = "name = \"g\"\nversion = \"1\"\n[limits]\nmemory = 20000";
    let game = Sandbox::game(CHATTY).with("g/ordain.toml", manifest);
    game.run("run g --ticks 3000 --hash").exits(0).notes("at 3000");
}

#[test]
fn no_control_character_of_a_game_is_written() {
    let game = Sandbox::game("kind N { name: key }\nrule r { N { log name; emit e(it) } }")
        .with("g/ordain.toml", "name = \"\\u001b[2J\\u009b\\u007f\"\nversion = \"1\"")
        .with("g/data/N.csv", "name\na\x1b[31m\u{9b}\x7fb\n");
    for line in ["check g", "run g", "run g --json", "run g --print map(N,name)"] {
        let Outcome { out, err, .. } = game.run(line).exits(0);
        assert!(!(out + &err).contains(|c: char| c.is_control() && c != '\n'), "{line}");
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_the_save_is_still_written() {
    let game = Sandbox::game(CHATTY);
    for line in ["check g", "eval 1", "--help"] {
        assert_eq!(Outcome::of(game.command(line).stdout(closed_pipe())).exits(0).err, "");
    }
    let outcome =
        Outcome::of(game.command("run g --ticks 9000 --print tick").stderr(closed_pipe()));
    outcome.exits(0).prints("9000\n");

    let pipe = closed_pipe();
    let mut command = game.command("run g --ticks 9000 --save s");
    Outcome::of(command.stdout(pipe.try_clone().unwrap()).stderr(pipe)).exits(0);
    assert_eq!(game.out("run g --load s --ticks 0 --print tick"), "9000\n");
}

#[cfg(unix)]
#[test]
fn a_run_that_nobody_reads_ends() {
    let (game, pipe) = (Sandbox::game(CHATTY), closed_pipe());
    let mut command = game.command("run g --ticks 1000000000000");
    Outcome::of(command.stdout(pipe.try_clone().unwrap()).stderr(pipe)).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let (sandbox, full) = (Sandbox::empty(), std::fs::File::create("/dev/full").unwrap());
    Outcome::of(sandbox.command("eval 1").stdout(full)).exits(1).notes("cannot write the output");
}
