//! `ordain globe explain`.

use ordain::Error;

use super::Start;
use crate::console::Console;
use crate::json::Json;
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    start: Start,
    /// A property of pops, or `migrate`, `join` or `split`
    #[arg(value_name = "PROPERTY|migrate|join|split")]
    question: String,
    /// How many turns to run first; the one after them is explained
    #[arg(long, value_name = "N", default_value_t = 0)]
    turns: u64,
    /// The pop's id after those turns, as in Pop.csv
    #[arg(long, value_name = "ID")]
    pop: u64,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let model = args.start.model(console)?;
    let question = model.question(&args.question)?;
    if console.has_failed() {
        return Ok(());
    }
    let mut globe = args.start.globe(&model)?;
    let mut progress = Progress::of("turn", args.turns);
    let played = (1..=args.turns)
        .try_for_each(|done| globe.step().map(|()| progress.advance(done, console)));
    drop(progress);
    console.report_all(&globe.faults());
    played?;
    let account = globe.explain(args.pop, &question)?;
    if console.json {
        console.result(Json::serialized(&account));
    } else {
        console.result(account);
    }
    Ok(())
}
