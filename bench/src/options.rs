//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser};
use clap::{Parser, value_parser};

use crate::{contenders, sections};

/// The maximum for `--pops`. With more, the Rust version of `churn` would overflow `u32` when it
/// multiplies ids to choose pops.
const MOST_POPS: u64 = 3_000_000;

const QUICK_POPS: usize = 20_000;

/// Times Ordain beside its peers, and fails unless all reach the same result.
#[derive(Parser)]
pub struct Options {
    /// Sections or workloads to run [default: all]
    #[arg(value_parser = names())]
    names: Vec<String>,

    /// Sizes of the world, in place of each section's own
    #[arg(long, value_delimiter = ',')]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_POPS))]
    pops: Vec<usize>,

    /// Contenders to time in the section `peers` [default: all]
    #[arg(long, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(contenders::ALL.iter().map(|entry| entry.name)))]
    contender: Vec<String>,

    /// Seconds of sampling for each row
    #[arg(long, default_value_t = 3)]
    pub seconds: u32,

    /// Ticks in a sample. More keep the copying of worlds out of a profile, but let values drift
    #[arg(long, value_parser = value_parser!(u32).range(1..=1000))]
    pub ticks: Option<u32>,

    /// Draw the last table of the section `peers` into this SVG file
    #[arg(long, value_name = "FILE")]
    pub chart: Option<PathBuf>,

    /// Time the game in this folder by rule, in place of the games of the section `games`
    #[arg(long, value_name = "DIR")]
    pub game: Option<PathBuf>,

    /// Print the bytes that the world of one game of `costs` takes. That section runs this
    #[arg(long, hide = true)]
    pub weigh: Option<String>,

    /// Only check the results, on a small world, and time nothing
    #[arg(long)]
    pub quick: bool,
}

fn names() -> PossibleValuesParser {
    let of = |section: &sections::Section| [section.name].into_iter().chain((section.items)());
    PossibleValuesParser::new(sections::ALL.iter().flat_map(of))
}

impl Options {
    pub fn wants_item(&self, section: &str, item: &str) -> bool {
        if self.game.is_some() && section == sections::games::SECTION.name {
            return true;
        }
        let wants_all = self.names.is_empty() && self.game.is_none();
        wants_all || self.names.iter().any(|name| name == section || name == item)
    }

    pub fn wants_contender(&self, name: &str) -> bool {
        self.contender.is_empty() || self.contender.iter().any(|wanted| wanted == name)
    }

    pub fn sizes(&self, usual: &[usize]) -> Vec<usize> {
        if !self.pops.is_empty() {
            return self.pops.clone();
        }
        if self.quick { vec![usual[0].min(QUICK_POPS)] } else { usual.to_vec() }
    }
}
