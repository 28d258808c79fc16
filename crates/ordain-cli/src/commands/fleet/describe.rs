//! `ordain fleet describe`.

use std::path::PathBuf;

use ordain::{Error, Source, printable};
use ordain_fleet::ShipType;
use serde::Serialize;

use crate::console::Console;
use crate::json::Json;

#[derive(clap::Args)]
pub struct Args {
    /// The table of ship types: CSV, TSV, JSON or a workbook
    ships: PathBuf,
    /// The type to describe [default: all]
    ship: Option<String>,
    /// Describe this ability string instead, which may name the file's types
    #[arg(long, value_name = "STRING", conflicts_with = "ship")]
    abilities: Option<String>,
}

#[derive(Serialize)]
struct Described<'a> {
    #[serde(flatten)]
    ship: &'a ShipType,
    actions: &'a [String],
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let catalogue = super::load(&args.ships, console)?;
    if let Some(text) = &args.abilities {
        let description = catalogue.describe_abilities(&Source::new("--abilities", text))?;
        console.report_all(&description.warnings);
        if console.json {
            console.result(Json::object([
                ("abilities", text.as_str().into()),
                ("actions", Json::serialized(&description.actions)),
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
            console.result(Json::serialized(&Described { ship, actions: &paragraphs }));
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
