//! `ordain fleet battle`.

use ordain::Error;
use ordain_fleet::{Outcome, Side};

use super::Terms;
use crate::console::Console;
use crate::json::Json;
use crate::layout::filled;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    terms: Terms,
    /// List every shot, such as A1>B2
    #[arg(long)]
    trace: bool,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let Some(fleets) = args.terms.fleets(console)? else { return Ok(()) };
    let outcome = args.terms.battle(&fleets).trace(args.trace).fight()?;
    console.report_all(&outcome.warnings());
    if console.json {
        console.result(json(&outcome, args.trace));
        return Ok(());
    }
    console.result(outcome.report());
    if args.trace {
        let shots = filled(outcome.shots().map(|shot| shot.to_string())).join("\n");
        console
            .result(format_args!("\nShots\n{}", if shots.is_empty() { "  none" } else { &shots }));
    }
    Ok(())
}

fn json(outcome: &Outcome, trace: bool) -> Json {
    let side = |side| {
        Json::object([
            ("survivors", Json::object(outcome.survivors(side).map(|(name, n)| (name, n.into())))),
            ("lost", Json::object(outcome.lost(side).map(|(name, n)| (name, n.into())))),
            ("score", outcome.score(side).into()),
        ])
    };
    let winner = outcome.winner().map_or("draw".into(), |side| side.to_string());
    let parts = [
        ("winner", winner.as_str().into()),
        ("retreated", outcome.retreated().into()),
        ("attacker", side(Side::Attacker)),
        ("defender", side(Side::Defender)),
        ("report", Json::list(outcome.report().lines())),
    ];
    let shots = outcome.shots().map(|shot| Json::from(shot.to_string().as_str()));
    Json::object(parts.into_iter().chain(trace.then(|| ("shots", Json::list(shots)))))
}
