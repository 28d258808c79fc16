//! `ordain check`.

use std::path::PathBuf;

use ordain::{Error, Rules};

use crate::console::Console;
use crate::json::Json;
use crate::layout::{counted, title};

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds ordain.toml
    game: PathBuf,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let loaded = Rules::load(&args.game);
    let diagnostics = loaded.as_ref().map_or_else(Error::diagnostics, Rules::warnings);
    if console.json {
        for diagnostic in diagnostics {
            let judged = console.count(diagnostic);
            console.result(Json::diagnostic(&judged));
        }
    } else if let (Ok(rules), []) = (&loaded, diagnostics) {
        console.result(format_args!("{}: no problems found", title(rules)));
    } else {
        console.report_all(diagnostics);
        let (errors, warnings) = console.counts();
        let counts = [(errors, "error"), (warnings, "warning")].into_iter();
        let counts = counts.filter(|(n, _)| *n > 0).map(|(n, noun)| counted(n as u64, noun));
        console.note(format_args!("found {}", counts.collect::<Vec<_>>().join(" and ")));
    }
    Ok(())
}
