//! `ordain conquest odds`.

use clap::builder::RangedI64ValueParser;
use ordain::Error;
use ordain_conquest::Odds;
use ordain_report::grouped;

use crate::console::Console;
use crate::json::Json;

#[derive(clap::Args)]
pub struct Args {
    /// The armies on the attacking territory, of which one stays behind
    #[arg(value_parser = armies())]
    attackers: u32,
    /// The armies on the defending territory
    #[arg(value_parser = armies())]
    defenders: u32,
}

fn armies() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=Odds::MOST_ARMIES.into())
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let odds = Odds::of(args.attackers, args.defenders)?;
    if console.json {
        console.result(Json::serialized(&odds));
        return Ok(());
    }
    let [attackers, defenders] = [args.attackers, args.defenders].map(grouped);
    let chance = match format!("{:.2}%", odds.win * 100.0) {
        shown if shown == "0.00%" && args.attackers > 1 => "under 0.01%".into(),
        shown if shown == "100.00%" => "over 99.99%".into(),
        shown => shown,
    };
    console.result(format_args!("{attackers} against {defenders}: the attacker wins {chance}"));
    for (after, side, left) in
        [("a win", "attacker", odds.attackers_left), ("a loss", "defender", odds.defenders_left)]
    {
        if let Some(left) = left {
            console.result(format_args!("After {after}, the {side} has {left:.1} on average."));
        }
    }
    Ok(())
}
