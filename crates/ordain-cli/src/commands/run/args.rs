//! The options of `run`, which `explain` and `preview` have too.

use std::path::PathBuf;

use super::map::Tiles;
use crate::commands::expression;
use crate::game::{Game, Start};

/// The upper bound of `--ticks`. Rules read `tick` as an `f64`, which is exact up to this value.
const MOST_TICKS: u64 = (1 << 53) - 1;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    pub game: Game,
    #[command(flatten)]
    pub start: Start,
    /// Run a file of bare statements before the ticks
    #[arg(long, value_name = "SCRIPT")]
    pub apply: Vec<PathBuf>,
    /// How many ticks to run [default: 0 with --apply, else the manifest's `ticks`, else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MOST_TICKS))]
    pub ticks: Option<u64>,
    /// Take the choices of this entity's events, or of the `world`'s, instead of drawing them
    #[arg(long, value_name = "Kind:KEY")]
    pub claim: Vec<String>,
    /// Answer each waiting choice of an event with this option, where it is open
    #[arg(long, value_name = "EVENT.OPTION", value_parser = option)]
    pub choose: Vec<(String, String)>,
    /// Write the final value of an expression as a line of JSON
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, value_parser = expression)]
    pub print: Vec<String>,
    /// Write the digest of the final state
    #[arg(long)]
    pub hash: bool,
    /// Write a digest of each final column, or of the state after each rule of each tick
    #[arg(long, value_enum, value_name = "WHAT")]
    pub hash_by: Vec<HashBy>,
    /// Write the final entities as one CSV file for each kind
    #[arg(long, value_name = "DIR")]
    pub export: Option<PathBuf>,
    /// Write the final state, for --load
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Follow a number, a bool or a list of them through every tick
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, value_parser = expression)]
    pub track: Vec<String>,
    /// Write a page that charts each --track, or else the counts and globals, and maps any grid
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Colour the report's map by a formula of a tile, besides its fields
    #[arg(long, value_name = "FORMULA", requires = "report")]
    #[arg(allow_hyphen_values = true, value_parser = expression)]
    pub colour_by: Vec<String>,
    /// The shape of the map's tiles [default: hex if the rules call `loc`, else square]
    #[arg(long, value_enum, value_name = "SHAPE", requires = "report")]
    pub tiles: Option<Tiles>,
    /// Say which statements change this field of an entity, or this global
    #[arg(long, value_name = "Kind:KEY.FIELD")]
    pub trace: Vec<String>,
    /// Give the time and rows of each rule and mod, and the statements that leave the batch path
    #[arg(long)]
    pub profile: bool,
    /// Run the ticks again after each edit: of the rules, with the same world; of the data, with a new one
    #[arg(long)]
    pub watch: bool,
}

impl Args {
    /// Returns the paths that the run will write: the export folder, the save and the report.
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.export, &self.save, &self.report].into_iter().flatten()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum HashBy {
    Column,
    Rule,
}

pub fn option(text: &str) -> Result<(String, String), &'static str> {
    let (event, option) =
        text.split_once('.').ok_or("expected EVENT.OPTION, such as blight.relief")?;
    Ok((event.into(), option.into()))
}
