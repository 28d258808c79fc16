//! `ordain conquest begin-turn`.

use std::path::PathBuf;

use ordain::{Error, printable};
use ordain_conquest::{Map, TurnStart};
use ordain_report::grouped;

use super::{MapFile, load_state};
use crate::console::Console;
use crate::json::Json;
use crate::layout::{Row, aligned, name};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: MapFile,
    /// The round, the players, whose turn begins, and who holds what
    #[arg(long, value_name = "STATE.json")]
    state: PathBuf,
    /// The seed of the transforms that have a range
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let Some(map) = args.file.load(console) else { return Ok(()) };
    let Some(state) = load_state(&map, &args.state, console) else { return Ok(()) };
    let start = state.begin_turn(args.seed)?;
    if console.json {
        console.result(Json::serialized(&start));
        return Ok(());
    }
    let mut lines: Vec<String> = start.log.iter().map(|line| printable(line).into()).collect();
    if !start.attacks.is_empty() {
        lines.push(String::new());
        lines.extend(holdings(&map, &start));
    }
    console.result(lines.join("\n"));
    Ok(())
}

/// Returns a table of the current player's territories, with their armies and open borders.
fn holdings(map: &Map, start: &TurnStart) -> Vec<String> {
    let header = Row::Remarked("Territory".into(), vec!["Armies".into()], "Open borders".into());
    let rows = start.attacks.iter().filter_map(|(territory, borders)| {
        let armies = grouped(start.state.armies()[map.territory(territory)?]);
        let borders: Vec<_> = borders.iter().map(|border| name(border)).collect();
        Some(Row::Remarked(name(territory), vec![armies], borders.join(", ")))
    });
    aligned(&[header].into_iter().chain(rows).collect::<Vec<_>>())
}
