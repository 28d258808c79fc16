//! Makes small catalogues and battles.

use ordain::{Diagnostic, Error, Source};
use ordain_fleet::{Battle, Catalogue, Outcome, Side};

pub const HEADER: &str = "name,class,ap,lp,manpower,abilities\n";

/// Returns a catalogue of SpaceTrace's ships, plus extra ones so that every rule is exercised.
pub fn game() -> Catalogue {
    Catalogue::read(&Source::new("ships.csv", include_str!("cases/ships.csv"))).unwrap()
}

/// Returns a CSV catalogue with a fighter (1 AP, 1 LP), a hulk (0 AP, 10 LP, no abilities) and
/// `rows`, each written as `name,class,ap,lp,manpower: abilities`.
pub fn table(rows: &[&str]) -> String {
    let row = |row: &&str| {
        let (figures, abilities) = row.split_once(": ").unwrap();
        format!("{figures},\"{}\"\n", abilities.replace('"', "\"\""))
    };
    format!(
        "{HEADER}fighter,1,1,1,1,f\nhulk,1,0,10,1,\n{}",
        rows.iter().map(row).collect::<String>()
    )
}

#[track_caller]
pub fn ships(rows: &[&str]) -> Catalogue {
    Catalogue::read(&Source::new("ships.csv", table(rows))).unwrap()
}

/// Reads a catalogue and formats each diagnostic as `code <marked text> message; hints`.
pub fn findings(text: &str) -> Vec<String> {
    let read = Catalogue::read(&Source::new("ships.csv", text));
    let all = read.as_ref().map_or_else(Error::diagnostics, Catalogue::warnings);
    all.iter().map(|diagnostic| shown(diagnostic, text)).collect()
}

pub fn shown(diagnostic: &Diagnostic, text: &str) -> String {
    let marked = &text[diagnostic.range().unwrap_or_default()];
    let hints: String = diagnostic.hints().iter().map(|hint| format!("; {hint}")).collect();
    format!("{} <{marked}> {}{hints}", diagnostic.code(), diagnostic.message())
}

/// Asserts that the lists are equally long, and that each finding starts with its expected text.
#[track_caller]
pub fn assert_starts(found: &[String], expected: &[&str]) {
    let starts = found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(starts && found.len() == expected.len(), "{found:#?}\nexpected {expected:#?}");
}

/// Fights a battle without shuffling, in which the attacker moves first.
pub fn try_fight(ships: &Catalogue, attacker: &str, defender: &str) -> Result<Outcome, Error> {
    let (attacker, defender) = (ships.fleet(attacker)?, ships.fleet(defender)?);
    Battle::new(&attacker, &defender).first(Side::Attacker).shuffle(false).fight()
}

#[track_caller]
pub fn fight(ships: &Catalogue, attacker: &str, defender: &str) -> Outcome {
    try_fight(ships, attacker, defender).unwrap()
}

pub fn listed<'a>(ships: impl Iterator<Item = (&'a str, u64)>) -> String {
    ships.map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}
