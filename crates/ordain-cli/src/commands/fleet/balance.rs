//! `ordain fleet balance`.

use std::path::PathBuf;

use ordain::Error;
use ordain_fleet::{Balance, Standing, Tournament};
use ordain_report::{grouped, percent};

use crate::console::Console;
use crate::interrupt::{will_write, write_whole};
use crate::json::Json;
use crate::layout::{Row, aligned, filled, name};
use crate::outputs::Outputs;

#[derive(clap::Args)]
pub struct Args {
    /// The table of ship types: CSV, TSV, JSON or a workbook
    ships: PathBuf,
    /// The manpower of each fleet [default: 1000, or that of the dearest type]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    manpower: Option<u64>,
    /// Write a page with the heat map of all duels
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The seed of all draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many threads may share the work; 0 is one for each core. Results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    will_write(&args.report, console);
    console.accept(
        Outputs::of_kit().reads([&args.ships]).writes("--report", args.report.as_ref()).check(),
    );
    let catalogue = super::load(&args.ships, console)?;
    if console.has_failed() {
        return Ok(());
    }
    let tournament = Tournament::new(&catalogue).seed(args.seed).threads(args.threads);
    let balance = args.manpower.map_or(tournament, |most| tournament.manpower(most)).run()?;
    console.report_all(balance.warnings());
    if let Some(path) = &args.report {
        let file = args.ships.file_name().unwrap_or_default().to_string_lossy();
        let page = balance.page(&format!("Balance of {file}"));
        write_whole(path, || ordain::write_file(path, page.as_bytes()))?;
    }
    console.result(if console.json {
        Json::serialized(&balance).to_string()
    } else {
        text(&balance)
    });
    Ok(())
}

fn text(balance: &Balance) -> String {
    let standings = balance.standings();
    let header = ["beats", "ties", "loses to", "mean margin"].map(String::from);
    let mut rows = vec![Row::Cells(String::new(), header.into())];
    for it in &standings {
        let counts = [it.beats, it.ties, it.loses_to].map(|count| count.to_string());
        let margin = percent(it.margin);
        rows.push(Row::Cells(name(it.name), counts.into_iter().chain([margin]).collect()));
    }
    let named = |heading: &str, test: fn(&Standing) -> bool| {
        let names = filled(standings.iter().filter(|it| test(it)).map(|it| name(it.name)));
        format!("{heading}\n{}", if names.is_empty() { "  none".into() } else { names.join("\n") })
    };
    [
        format!("{} types, in fleets of {} manpower", standings.len(), grouped(balance.manpower())),
        aligned(&rows).join("\n"),
        named("Dominant: beats most types and loses to none", |it| it.dominates()),
        named("Useless alone: beats no type, or harms none", |it| it.is_useless()),
    ]
    .join("\n\n")
}
