//! Runs the cases in `cases/*.txt`, and the examples in the manual. `README.md` gives the format.

mod case;
mod run;

use std::path::{Path, PathBuf};

use case::{Case, Step};
use run::Memory;

fn home() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language")
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn case_files() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(home().join("cases")).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn cases_of(text: &str) -> Vec<Case> {
    case::parse(text, |world| read(&home().join(format!("worlds/{world}.txt"))))
}

fn check(files: impl IntoIterator<Item = (PathBuf, Vec<Case>)>) {
    let (mut count, mut failures) = (0, Vec::new());
    for (path, cases) in files {
        let (file, mut memory) = (path.file_name().unwrap().display(), Memory::new());
        for case in cases {
            count += 1;
            for (line, problem) in run::problems(&case, &mut memory) {
                failures.push(format!("{file}:{line} ({}): {problem}", case.name));
            }
        }
    }
    println!("{count} cases");
    assert!(count > 0 && failures.is_empty(), "\n{}\n", failures.join("\n"));
}

#[test]
fn cases() {
    let only = std::env::var("ORDAIN_CASES").unwrap_or_default();
    let files = case_files().into_iter();
    let chosen = files.filter(|path| path.file_name().unwrap().to_string_lossy().contains(&only));
    check(chosen.map(|path| (path.clone(), cases_of(&read(&path)))));
}

#[test]
fn the_examples_of_the_manual() {
    let pages = ["language.md", "collections.md", "content.md", "diagnostics.md"]
        .map(|page| home().join("../../../../docs").join(page));
    check(pages.map(|path| (path.clone(), case::parse_manual(&read(&path)))));
}

#[test]
fn the_manual_lists_every_code_that_a_case_expects() {
    let page = read(&home().join("../../../../docs/diagnostics.md"));
    for case in case_files().iter().flat_map(|path| cases_of(&read(path))) {
        for pin in &case.pins {
            let code = pin.kind.rsplit(' ').next().unwrap();
            assert!(page.contains(&format!("| `{code}` |")), "`{code}` is not in the manual");
        }
    }
}

/// Drops, doubles or swaps one word at a time, to imitate typing mistakes.
#[test]
fn a_slip_anywhere_gives_a_placed_error_or_valid_rules() {
    let mut slips = 0;
    for case in case_files().iter().flat_map(|path| cases_of(&read(path))) {
        let scripts = case.steps.iter().filter_map(|(line, step)| match step {
            Step::Script(script) => Some(format!("rule script{line} {{ {} }}", script.trim())),
            _ => None,
        });
        let mut files: Vec<_> = case.rules.iter().cloned().chain(scripts).collect();
        let last = files.pop().unwrap();
        let words: Vec<_> = last.trim().split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for at in 1..words.len() {
            let mut slipped = words.clone();
            match at % 3 {
                0 => slipped[at] = "",
                1 => slipped.insert(at, words[at]),
                _ => slipped.swap(at, at - 1),
            }
            let text = format!("{}\n{}", files.join("\n"), slipped.concat());
            if let Err(error) = ordain::Rules::compile(&text) {
                let is_placed =
                    |found: &ordain::Diagnostic| found.is_error() && found.line().is_some();
                assert!(error.diagnostics().iter().any(is_placed), "{}", text.trim());
            }
            slips += 1;
        }
    }
    assert!(slips > 5000, "only {slips} slips");
}

#[test]
fn a_wrong_case_fails() {
    for wrong in [
        "? 1 + 1 => 3",
        "? nobody => 1",
        "? 1 #! error syntax: expected",
        "? nobody #! error unknown-name: other words",
        "? nobody #! warning unknown-name: nobody",
        "const UNUSED = 1",
        "> log 1 / 0",
        "> log 1 / 0 #! fault: division by zero | 2x",
        "> log 1",
        "> log 1\n@says 2",
        "? 1 => 1\n? 1 => not as before",
        "rule r { nobody = 1 } #! error unknown-name: nobody\n? 1 => 1",
    ] {
        let cases = cases_of(&format!("--- wrong\n{wrong}"));
        assert!(!run::problems(&cases[0], &mut Memory::new()).is_empty(), "{wrong}");
    }
}
