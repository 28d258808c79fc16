//! `ordain fleet battle`.

use ordain::Error;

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
        console.result(Json::serialized(&outcome));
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
