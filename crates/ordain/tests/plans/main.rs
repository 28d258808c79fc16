//! Snapshots the plans of the realm example and the benchmark, so that no rule leaves its fast path
//! unnoticed. After a deliberate change, run `ORDAIN_BLESS=1 cargo test -p ordain --test plans` and
//! read the diff.

use std::fs;
use std::path::{Path, PathBuf};

use ordain::{Rules, RulesBuilder};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &Path) -> String {
    let text = fs::read_to_string(path);
    text.unwrap_or_else(|error| panic!("{}: {error}", path.display())).replace("\r\n", "\n")
}

/// Returns the name and text of each file in a folder that has this extension, sorted by name.
fn files(folder: &str, extension: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .map(|path| (path.file_name().unwrap().display().to_string(), read(&path)))
        .collect();
    files.sort();
    files
}

fn plans(game: RulesBuilder, sources: Vec<(String, String)>) -> Vec<String> {
    let game = sources.into_iter().fold(game, |game, (name, text)| game.source(name, text));
    game.build().unwrap().plans().iter().map(|plan| format!("{plan}\n")).collect()
}

#[track_caller]
fn check_snapshot(name: &str, plans: &[String]) {
    let (path, found) = (project("crates/ordain/tests/plans").join(name), plans.join("\n"));
    if std::env::var_os("ORDAIN_BLESS").is_some_and(|value| value == "1") {
        fs::write(&path, &found).unwrap();
    }
    let wanted = read(&path);
    let same = wanted.lines().zip(found.lines()).take_while(|(a, b)| a == b).count();
    let [before, now] = [&wanted, &found].map(|text| text.lines().nth(same).unwrap_or("(the end)"));
    assert!(
        wanted == found,
        "{name}:{} was\n{before}\nand is now\n{now}\nIf that is meant, run with ORDAIN_BLESS=1",
        same + 1
    );
}

/// Extracts the string literal after each `rules:` in the Rust source of a benchmark workload.
fn written_rules(code: &str) -> impl Iterator<Item = &str> {
    code.split("rules: ").skip(1).filter_map(|rest| match rest.strip_prefix("r#\"") {
        Some(raw) => raw.split("\"#").next(),
        None => rest.strip_prefix('"')?.split('"').next(),
    })
}

#[test]
fn the_plans_of_the_realm() {
    check_snapshot("realm.txt", &plans(Rules::builder(), files("examples/realm", "ord")));
}

#[test]
fn the_plans_of_the_benchmark() {
    let schema = read(&project("bench/src/realm.ord"));
    let game = || Rules::builder().source("realm.ord", &schema);
    let mut all = plans(game(), files("bench/src/workloads", "ord"));
    for (name, code) in files("bench/src/workloads", "rs") {
        for rules in written_rules(&code) {
            all.extend(plans(game(), vec![(name.clone(), rules.into())]));
        }
    }
    assert!(all.len() >= 10, "the rules of some workloads were not found");
    check_snapshot("benchmark.txt", &all);
}
