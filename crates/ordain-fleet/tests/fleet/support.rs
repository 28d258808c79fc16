//! Makes small catalogues and battles.

use ordain::{Diagnostic, Error, Source};
use ordain_fleet::{Battle, Catalogue, Outcome, Side};

pub const HEADER: &str = "name,class,ap,lp,manpower,abilities\n";

/// The game's ships, and ours that reach every rule.
pub fn game() -> Catalogue {
    Catalogue::read(&Source::new("ships.csv", include_str!("cases/ships.csv"))).unwrap()
}

/// A fighter (1/1), a hulk (0/10, no abilities), and `rows` such as `name,1,0,1,1: abilities`.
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

/// Each diagnostic of a table as `code <marked text> message; hints`.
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

/// There is one finding for each of `expected`, and it starts with that.
#[track_caller]
pub fn assert_starts(found: &[String], expected: &[&str]) {
    let starts = found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(starts && found.len() == expected.len(), "{found:#?}\nexpected {expected:#?}");
}

/// An unshuffled battle that the attacker begins.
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
