//! `ordain schema`.

use ordain::Error;

use crate::console::Console;
use crate::game::Game;
use crate::json::Json;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: Game,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let rules = args.game.load()?;
    console.report_all(rules.warnings());
    console.result(Json::serialized(&rules.schema()));
    Ok(())
}
