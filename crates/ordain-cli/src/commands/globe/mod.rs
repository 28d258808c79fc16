//! `ordain globe`.

mod explain;
mod run;

use std::path::PathBuf;

use ordain::Error;
use ordain_globe::{Globe, Model};
use ordain_report::counted;

use crate::console::Console;
use crate::layout::name;
use crate::permissions::AllowLinks;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find every mistake in a model without running it
    Check(ModelFile),
    /// Run a model, then draw, export or save its state
    Run(run::Args),
    /// Run a model, then show how a pop's next turn is computed
    Explain(explain::Args),
}

#[derive(clap::Args)]
pub struct ModelFile {
    /// The model's TOML file
    model: PathBuf,
    #[command(flatten)]
    links: AllowLinks,
}

/// The model, and the state to start from.
#[derive(clap::Args)]
struct Start {
    #[command(flatten)]
    file: ModelFile,
    /// The seed of random draws [default: the save's, else 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many threads may share the work; 0 is one for each core. Results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// Go on from a save, not from the model's starts
    #[arg(long, value_name = "SAVE")]
    load: Option<PathBuf>,
}

pub fn execute(command: &Command, console: &mut Console) -> Result<(), Error> {
    match command {
        Command::Check(file) => {
            let loaded = file.load();
            let diagnostics = loaded.as_ref().map_or_else(Error::diagnostics, Model::warnings);
            let title = loaded.as_ref().map(|model| {
                let properties = model.hex_properties().count() + model.pop_properties().count();
                let (hexes, properties) =
                    (counted(model.hexes(), "hex"), counted(properties, "property"));
                format!("{} ({hexes}, {properties})", name(model.name()))
            });
            super::check::show(&title.unwrap_or_default(), diagnostics, console);
            Ok(())
        }
        Command::Run(args) => run::execute(args, console),
        Command::Explain(args) => explain::execute(args, console),
    }
}

impl ModelFile {
    fn load(&self) -> Result<Model, Error> {
        let loader = Model::loader();
        if self.links.allow_links { loader.allow_links() } else { loader }.load(&self.model)
    }
}

impl Start {
    fn model(&self, console: &mut Console) -> Result<Model, Error> {
        self.file.load().inspect(|model| console.report_all(model.warnings()))
    }

    fn globe(&self, model: &Model) -> Result<Globe, Error> {
        let mut builder = Globe::builder(model).threads(self.threads);
        if let Some(seed) = self.seed {
            builder = builder.seed(seed);
        }
        match &self.load {
            Some(save) => builder.load_file(save),
            None => builder.start(),
        }
    }
}
