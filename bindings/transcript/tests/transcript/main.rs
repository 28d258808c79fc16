//! Plays `script.txt` through the Rust API. `README.md` describes the script and its transcript.

mod player;
mod show;

use std::fs;

use player::Player;

const SCRIPT: &str = include_str!("../../script.txt");
const PLAYER: &str = include_str!("player.rs");

/// The calls of `Rules` and `World` that the bindings do without, by their reason.
const RUST_ONLY: [&[&str]; 4] = [
    // The schema has the same names.
    &["derived_names", "field_names", "global_names", "is_content", "kind_names", "members"],
    &["names", "options", "stat_names"],
    // These are shorter or faster forms of calls that are played.
    &[
        "apply",
        "compact",
        "destroy",
        "export",
        "link_target",
        "load",
        "next_id",
        "query",
        "query_on",
        "retain",
        "save",
        "save_file",
        "script",
    ],
    // These serve the command line.
    &["elements_of", "offers_with_faults", "plans", "take_action_costs", "uses_hexes"],
];

fn calls() -> impl Iterator<Item = &'static str> {
    SCRIPT.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

#[test]
fn rust_gives_the_transcript() {
    let mut player = Player::new();
    let lines = calls().map(|line| format!("> {line}\n{}\n", player.play(line)));
    let transcript: String = lines.collect();
    if std::env::var_os("ORDAIN_BLESS").is_some() {
        fs::write("expected.txt", &transcript).unwrap();
    }
    let expected = fs::read_to_string("expected.txt").unwrap();
    for (at, (found, expected)) in transcript.lines().zip(expected.lines()).enumerate() {
        assert_eq!(found, expected, "in line {} of expected.txt", at + 1);
    }
    assert_eq!(transcript.lines().count(), expected.lines().count());
}

#[test]
fn the_script_makes_every_public_call() {
    let mut found = 0;
    let sources = walkdir::WalkDir::new("../../crates/ordain/src").into_iter().flatten();
    for file in sources.filter(|entry| entry.file_type().is_file()) {
        let text = fs::read_to_string(file.path()).unwrap();
        let blocks = ["\nimpl World {", "\nimpl Rules {"].map(|start| text.split(start).skip(1));
        for block in blocks.into_iter().flatten() {
            for rest in block.split("\n}").next().unwrap().split("\n    pub fn ").skip(1) {
                let name = rest.split(['(', '<']).next().unwrap();
                let mut uses = PLAYER.match_indices(name).map(|(at, _)| PLAYER.split_at(at));
                let is_played = uses.any(|(before, after)| {
                    before.ends_with(['.', ':']) && after[name.len()..].starts_with(['(', ':'])
                });
                assert!(
                    is_played || RUST_ONLY.concat().contains(&name),
                    "add `{name}` to the script and to every binding, or say why they do without it"
                );
                found += 1;
            }
        }
    }
    assert!(found > 80, "only {found} calls were found");
}

#[test]
fn the_script_has_every_command_of_the_player() {
    let arms = PLAYER.lines().filter_map(|line| line.trim().strip_prefix('"')?.split_once("\" =>"));
    let commands: Vec<_> = arms.map(|(command, _)| command).collect();
    assert!(commands.len() > 60, "only {} commands were found", commands.len());
    for command in commands {
        assert!(calls().any(|line| line.split(" | ").next() == Some(command)), "add `{command}`");
    }
}
