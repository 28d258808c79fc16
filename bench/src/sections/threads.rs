//! Measures the speed-up from a second thread on heavy work, and its overhead on a small world.

use anyhow::{Context, Result};

use super::Section;
use crate::agreement::Outcome;
use crate::contenders::engine::{Ordain, game};
use crate::options::Options;
use crate::realm::Realm;
use crate::table::{self, count, figure, ratio};
use crate::timing;
use crate::workloads::dense;

pub const SECTION: Section =
    Section { name: "threads", items: || CASES.iter().map(|case| case.name).collect(), run };

struct Case {
    name: &'static str,
    /// The rules to time. They must write the output fields of `dense`, which are compared.
    rules: &'static str,
    pops: usize,
    ticks_per_sample: u32,
}

const CASES: [Case; 2] = [
    Case { name: "heavy", rules: HEAVY, pops: 1_000_000, ticks_per_sample: 1 },
    Case { name: "small", rules: dense::WORKLOAD.rules, pops: 2_000, ticks_per_sample: 8 },
];

const HEAVY: &str = "rule heavy {
  Pop {
    let need = ln(1 + size) * exp(-literacy)
    money += sqrt(size) * (1 + literacy) ^ 1.5 - need
    militancy = clamp(militancy + 0.05 * sin(need) * cos(militancy), 0, 10)
  }
}";

fn run(items: &[&str], options: &Options) -> Result<bool> {
    let mut rows = Vec::new();
    for case in CASES.iter().filter(|case| items.contains(&case.name)) {
        for pops in options.sizes(&[case.pops]) {
            let rules = game(case.rules, &Realm::new(pops))?;
            let (mut one, mut two) = (Ordain::new(&rules, 1)?, Ordain::new(&rules, 2)?);
            Outcome::of(&mut two, dense::WORKLOAD.outputs)?
                .must_match(&Outcome::of(&mut one, dense::WORKLOAD.outputs)?)
                .with_context(|| format!("in {}, two threads disagree with one", case.name))?;
            if options.quick {
                println!("{}: the same result from one thread and two", case.name);
                continue;
            }
            let ticks = options.ticks.unwrap_or(case.ticks_per_sample);
            let rivals = vec![timing::ticks(&mut one, ticks), timing::ticks(&mut two, ticks)];
            let best = timing::best(rivals, options)?;
            let mut row = vec![case.name.to_owned(), count(pops)];
            row.extend(best.iter().map(|seconds| figure(seconds * 1e9 / pops as f64)));
            row.push(ratio(best[0] / best[1]));
            rows.push(row);
        }
    }
    if !options.quick {
        let header = ["workload", "pops", "1 thread", "2 threads", "speed-up"];
        table::print("Threads: ns per pop", &header, &rows);
    }
    Ok(true)
}
