//! Tests that the commands in the tutorial and the modding guide print what those pages show.

use crate::sandbox::Sandbox;

/// Runs each `$` line and compares its output with the lines below it. A line of `...` matches any
/// one line.
fn check_transcript(folder: &Sandbox, transcript: &str) {
    for step in transcript.split("$ ordain ").skip(1) {
        let (command, shown) = step.split_once('\n').unwrap();
        // Windows spells paths with the other slash.
        let output = folder.screen(command).replace('\\', "/");
        let shown: Vec<_> = shown.trim_end().lines().collect();
        let mut lines: Vec<_> = output.trim_end().lines().collect();
        for (line, _) in lines.iter_mut().zip(&shown).filter(|(_, shown)| **shown == "...") {
            *line = "...";
        }
        assert_eq!(lines, shown, "ordain {command}\n{output}");
    }
}

/// Follows a guide in a new sandbox. Each `console` block is run and checked. Any other code block
/// is written to the file that is named just before it.
fn follow(guide: &str) -> Sandbox {
    let (mut folder, page) = (Sandbox::empty(), guide.replace('\r', ""));
    let pieces: Vec<_> = page.split("```").collect();
    for pair in pieces.chunks_exact(2) {
        match pair[1].split_once('\n').unwrap() {
            ("console", transcript) => check_transcript(&folder, transcript),
            (_, text) => {
                let prose = pair[0].trim_end().strip_suffix("`:").expect("a file's name");
                folder = folder.with(prose.rsplit('`').next().unwrap(), text);
            }
        }
    }
    folder
}

#[test]
fn the_tutorial_does_what_it_shows() {
    let folder = follow(include_str!("../../../../docs/tutorial.md"));
    assert!(folder.read("isles.html").contains("sum(Village, people)"));
}

#[test]
fn the_modders_guide_does_what_it_shows() {
    assert!(follow(include_str!("../../../../docs/modding.md")).path("three.sav").exists());
}
