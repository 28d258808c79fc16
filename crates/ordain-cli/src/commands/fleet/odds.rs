//! `ordain fleet odds`.

use ordain::Error;
use ordain_fleet::{Fleet, Odds, Side};
use ordain_report::{counted, grouped, rounded};

use super::Terms;
use crate::console::Console;
use crate::json::Json;
use crate::layout::{Row, aligned, name};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    terms: Terms,
    /// How many battles to fight
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// How many threads may share the work; 0 is one for each core. Results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let Some(fleets) = args.terms.fleets(console)? else { return Ok(()) };
    let odds = args.terms.battle(&fleets).threads(args.threads).odds(args.runs)?;
    console.report_all(&odds.warnings());
    if console.json {
        console.result(Json::serialized(&odds));
    } else {
        let heading = format!("{}, seed {}", counted(odds.runs(), "battle"), args.terms.seed);
        let tables = [heading, rates(&odds), losses(&odds, &fleets)];
        console.result(tables.join("\n\n"));
    }
    Ok(())
}

fn rates(odds: &Odds) -> String {
    let retreats =
        Some(("ends in a retreat", odds.retreats())).filter(|(_, share)| share.count() > 0);
    let shares = [
        ("attacker wins", odds.wins(Side::Attacker)),
        ("draw", odds.draws()),
        ("defender wins", odds.wins(Side::Defender)),
    ];
    let header = Row::Cells(String::new(), vec!["rate".into(), "95% interval".into()]);
    let rows = shares.into_iter().chain(retreats).map(|(label, share)| {
        Row::Cells(label.into(), vec![share.to_string(), share.interval_text()])
    });
    aligned(&std::iter::once(header).chain(rows).collect::<Vec<_>>()).join("\n")
}

fn losses(odds: &Odds, fleets: &[Fleet; 2]) -> String {
    let mut rows = Vec::new();
    for (side, fleet) in Side::BOTH.into_iter().zip(fleets) {
        let heading = format!("{side}, mean score {}", rounded(odds.mean_score(side)));
        rows.push(Row::Cells(heading, vec!["brings".into(), "mean losses".into()]));
        let mut lost = odds.mean_losses(side).peekable();
        for (ship, count) in fleet.ships() {
            let mean = lost.next_if(|&(other, _)| other == ship).map_or(0.0, |(_, mean)| mean);
            rows.push(Row::Cells(format!("  {}", name(ship)), vec![grouped(count), rounded(mean)]));
        }
    }
    aligned(&rows).join("\n")
}
