//! `ordain schema`.

mod page;
mod wording;

use std::path::PathBuf;

use ordain::Error;

use crate::console::Console;
use crate::game::Game;
use crate::interrupt::{will_write, write_whole};
use crate::json::Json;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: Game,
    /// Write a reference page for modders. The JSON is then printed only with --json
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    will_write(&args.report, console);
    let rules = args.game.load()?;
    console.report_all(rules.warnings());
    let schema = rules.schema();
    if let Some(path) = &args.report {
        console.accept(args.game.outputs().writes("--report", Some(path)).check());
        if console.has_failed() {
            return Ok(());
        }
        let page = page::page(&schema, &rules)?;
        write_whole(path, || ordain::write_file(path, page.as_bytes()))?;
    }
    if args.report.is_none() || console.json {
        console.result(Json::serialized(&schema));
    }
    Ok(())
}
