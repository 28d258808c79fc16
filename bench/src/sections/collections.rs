//! Times sets, keyed fields and graph searches beside plain Rust, at two sizes, so that the table
//! also shows how their cost grows.

use anyhow::{Context, Result};
use ordain::{Evaluator, Limits, Rules, World};

use super::Section;
use crate::agreement::Outcome;
use crate::collections::{self, Case};
use crate::contenders::engine::Ordain;
use crate::options::Options;
use crate::table::{self, count, figure, ratio};
use crate::timing::{self, median};

pub const SECTION: Section = Section {
    name: "collections",
    items: || collections::ALL.iter().map(|case| case.name).collect(),
    run,
};

/// The size of a quick run. It is not a square, so that the last row of a map is short.
const QUICK_SIZE: usize = 500;

fn run(items: &[&str], options: &Options) -> Result<bool> {
    let mut rows = Vec::new();
    for case in collections::ALL.iter().filter(|case| items.contains(&case.name)) {
        let sizes = if options.quick { &[QUICK_SIZE] } else { &case.sizes[..] };
        let mut smaller = None;
        for &size in sizes {
            let times = compare(case, size, options);
            let Some([ordain, rust]) = times.with_context(|| format!("in {}", case.name))? else {
                println!("{}: the same result from Ordain and Rust", case.name);
                continue;
            };
            let growth = smaller.replace(ordain).map(|smaller| ratio(ordain / smaller));
            rows.push(vec![
                case.title.to_owned(),
                count(size),
                figure(ordain * 1e3),
                figure(rust * 1e3),
                ratio(ordain / rust),
                growth.unwrap_or_default(),
            ]);
        }
    }
    if !rows.is_empty() {
        let header = ["tick", "size", "Ordain", "Rust", "Ordain / Rust", "Ordain's growth"];
        table::print("Collections, AVX2 on one thread: median ms a tick", &header, &rows);
    }
    Ok(true)
}

/// Checks that Ordain and Rust agree, and returns the seconds that a tick takes in each. Returns
/// `None` in a quick run, which only checks.
fn compare(case: &Case, size: usize, options: &Options) -> Result<Option<[f64; 2]>> {
    let source = Rules::builder().source(format!("{}.ord", case.name), case.rules);
    let limits = Limits::defaults();
    let limits =
        if case.is_map && size >= 1_000_000 { limits.work(10_000_000_000) } else { limits };
    let rules = source.constant("SIZE", size as f64).limits(limits).build()?;
    let world = World::builder(&rules).evaluator(Evaluator::Avx2).threads(1).start()?;
    let (mut ordain, mut rust) = (Ordain::from(world), (case.rust)(size));
    Outcome::of(&mut ordain, case.outputs)?
        .must_match(&Outcome::of(&mut *rust, case.outputs)?)
        .context("Ordain disagrees with Rust")?;
    if options.quick {
        return Ok(None);
    }
    let ticks = options.ticks.unwrap_or(2);
    let rivals = vec![timing::ticks(&mut ordain, ticks), timing::ticks(&mut *rust, ticks)];
    let samples = timing::samples(rivals, options)?;
    Ok(Some([0, 1].map(|at| median(samples[at].iter().copied()))))
}
