//! `ordain fleet`.

mod balance;
mod battle;
mod describe;
mod odds;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use ordain::{Error, Source, printable};
use ordain_fleet::{Battle, Catalogue, Fleet, Side};
use ordain_report::counted;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find every mistake in a table of ships
    Check {
        /// The table of ship types: CSV, TSV, JSON or a workbook
        ships: PathBuf,
    },
    /// Say in English what ships do
    Describe(describe::Args),
    /// Fight one battle and print its report
    Battle(battle::Args),
    /// Fight a battle many times and print the chances
    Odds(odds::Args),
    /// Pit every type against every other at equal manpower
    Balance(balance::Args),
}

pub fn execute(command: &Command, console: &mut Console) -> Result<(), Error> {
    match command {
        Command::Check { ships } => {
            check(ships, console);
            Ok(())
        }
        Command::Describe(args) => describe::execute(args, console),
        Command::Battle(args) => battle::execute(args, console),
        Command::Odds(args) => odds::execute(args, console),
        Command::Balance(args) => balance::execute(args, console),
    }
}

fn check(ships: &Path, console: &mut Console) {
    let loaded = Catalogue::load(ships);
    let types = loaded.as_ref().map_or(0, |catalogue| catalogue.ships().len());
    let subject =
        format!("{}, {}", printable(&ships.to_string_lossy()), counted(types, "ship type"));
    let diagnostics = loaded.as_ref().map_or_else(Error::diagnostics, Catalogue::warnings);
    super::check::show(&subject, diagnostics, console);
}

/// Reads the ships and reports their warnings.
fn load(ships: &Path, console: &mut Console) -> Result<Catalogue, Error> {
    let catalogue = Catalogue::load(ships)?;
    console.report_all(catalogue.warnings());
    Ok(catalogue)
}

/// What `battle` and `odds` share.
#[derive(clap::Args)]
struct Terms {
    /// The table of ship types: CSV, TSV, JSON or a workbook
    ships: PathBuf,
    /// The attacking fleet, such as "100 fighter, 2 cruiser"
    #[arg(long, value_name = "FLEET")]
    attacker: String,
    /// The defending fleet
    #[arg(long, value_name = "FLEET")]
    defender: String,
    /// The seed of all draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The side that begins each phase [default: drawn]
    #[arg(long, value_name = "SIDE")]
    first: Option<First>,
    /// Keep each class in the order given
    #[arg(long)]
    no_shuffle: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum First {
    Attacker,
    Defender,
}

impl Terms {
    /// Reads the attacking and the defending fleet. Returns `None` if an error has been reported.
    fn fleets(&self, console: &mut Console) -> Result<Option<[Fleet; 2]>, Error> {
        let catalogue = load(&self.ships, console)?;
        let [attacker, defender] = [("--attacker", &self.attacker), ("--defender", &self.defender)]
            .map(|(name, text)| console.accept(Fleet::read(&catalogue, &Source::new(name, text))));
        Ok(attacker.zip(defender).filter(|_| !console.has_failed()).map(Into::into))
    }

    fn battle<'a>(&self, [attacker, defender]: &'a [Fleet; 2]) -> Battle<'a> {
        let first = self.first.map(|first| match first {
            First::Attacker => Side::Attacker,
            First::Defender => Side::Defender,
        });
        Battle::new(attacker, defender).seed(self.seed).first(first).shuffle(!self.no_shuffle)
    }
}
