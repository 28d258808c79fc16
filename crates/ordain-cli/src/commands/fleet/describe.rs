//! `ordain fleet describe`.

use std::path::PathBuf;

use ordain::{Error, Source, printable};
use ordain_fleet::ShipType;

use crate::console::Console;
use crate::json::Json;

#[derive(clap::Args)]
pub struct Args {
    /// The CSV file of ship types
    ships: PathBuf,
    /// The type to describe [default: all]
    ship: Option<String>,
    /// Describe this ability string instead, which may name the file's types
    #[arg(long, value_name = "STRING", conflicts_with = "ship")]
    abilities: Option<String>,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let catalogue = super::load(&args.ships, console)?;
    if let Some(text) = &args.abilities {
        let description = catalogue.describe_abilities(&Source::new("--abilities", text))?;
        console.report_all(&description.warnings);
        if console.json {
            console.result(Json::object([
                ("abilities", text.as_str().into()),
                actions(&description.actions),
            ]));
        } else {
            console.result(numbered(&description.actions, ""));
        }
        return Ok(());
    }
    let ships = match &args.ship {
        Some(name) => std::slice::from_ref(catalogue.ship(name)?),
        None => catalogue.ships(),
    };
    for (at, ship) in ships.iter().enumerate() {
        let paragraphs = catalogue.describe(ship.name())?;
        if console.json {
            console.result(json(ship, &paragraphs));
        } else {
            let gap = if at == 0 { "" } else { "\n" };
            console.result(format_args!(
                "{gap}{}\n{}",
                heading(ship, console),
                numbered(&paragraphs, "  ")
            ));
        }
    }
    Ok(())
}

fn heading(ship: &ShipType, console: &Console) -> String {
    let name = console.bold(&printable(ship.name()));
    let (class, ap, lp, manpower) = (ship.class(), ship.ap(), ship.lp(), ship.manpower());
    format!("{name}: class {class}, {ap} AP, {lp} LP, manpower {manpower}")
}

fn numbered(paragraphs: &[String], indent: &str) -> String {
    if paragraphs.is_empty() {
        return format!("{indent}It has no abilities.");
    }
    let line = |(text, number): (&String, usize)| format!("{indent}{number}. {}", printable(text));
    paragraphs.iter().zip(1..).map(line).collect::<Vec<_>>().join("\n")
}

fn actions(paragraphs: &[String]) -> (&'static str, Json) {
    ("actions", Json::list(paragraphs.iter().map(String::as_str)))
}

fn json(ship: &ShipType, paragraphs: &[String]) -> Json {
    Json::object([
        ("name", ship.name().into()),
        ("class", u64::from(ship.class()).into()),
        ("ap", u64::from(ship.ap()).into()),
        ("lp", u64::from(ship.lp()).into()),
        ("manpower", u64::from(ship.manpower()).into()),
        ("abilities", ship.abilities().into()),
        ("description", ship.description().into()),
        actions(paragraphs),
    ])
}
