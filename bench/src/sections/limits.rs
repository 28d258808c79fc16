//! How long hostile rules take to be stopped, at the default limits.

use std::time::Instant;

use anyhow::{Result, bail};
use ordain::{Error, Limits};

use super::Section;
use crate::options::Options;
use crate::table::{self, figure};

#[path = "../../../crates/ordain/tests/library/hostile.rs"]
mod hostile;

pub const SECTION: Section = Section { name: "limits", items: || vec!["hostile"], run };

/// Returns the name of the limit that `error` reports, or `None` if it is not a limit error.
pub fn cause(error: &Error) -> Option<&str> {
    let first = error.diagnostics().iter().find(|found| found.code() == "limit")?;
    first.message().rsplit("passed the ").next()
}

fn run(_: &[&str], options: &Options) -> Result<bool> {
    let limits = Limits::defaults();
    let limits = if options.quick { limits.work(20_000_000).memory(4 << 20) } else { limits };
    let mut rows = Vec::new();
    for (name, rules) in hostile::games() {
        let start = Instant::now();
        let Err(error) = hostile::run(&rules, limits) else { bail!("{name}: it was not stopped") };
        let seconds = start.elapsed().as_secs_f64();
        let Some(cause) = cause(&error) else { bail!("{name}: {error}") };
        rows.push(vec![name.into(), figure(seconds), cause.into()]);
    }
    if options.quick {
        println!("limits: all {} hostile games are stopped", rows.len());
    } else {
        let header = ["rules", "seconds", "stopped by"].map(String::from);
        table::print("Hostile rules, default limits, one run each", &header, &rows);
    }
    Ok(true)
}
