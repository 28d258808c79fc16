//! Times reading a stat with three modifiers, against the same arithmetic written as an expression.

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
    Section { name: "stats", items: || CASES.iter().map(|case| case.0).collect(), run };

/// Declarations that both games share. The bool fields replace the modifiers in the game that
/// writes out the arithmetic.
const COMMON: &str = "
extend kind Pop { stat output: number = 10; isDrilled: bool; isTired: bool; isTaught: bool }
extend kind Nation { isBooming: bool }
modifier drilled on Pop { output += 2 }
modifier tired on Pop { output -= 25% }
modifier taught on Pop { output *= 1.1 }
";

/// Each case has a name, extra declarations, and the expression that replaces the `taught`
/// modifier.
const CASES: [(&str, &str, &str); 2] = [
    (
        "own",
        "setup { Pop where literacy > 0.5 { attach taught; isTaught = true } }",
        "if(isTaught, 1.1, 1)",
    ),
    (
        "inherited",
        "override modifier taught on Nation { Pop { output *= 1.1 } }
         setup { Nation where literacy > 50 { attach taught; isBooming = true } }",
        "if(province.nation.isBooming, 1.1, 1)",
    ),
];

const ATTACHING: &str = "setup {
  Pop where id % 2 == 0 { attach drilled; isDrilled = true }
  Pop where id % 3 == 0 { attach tired; isTired = true }
}";

fn run(items: &[&str], options: &Options) -> Result<bool> {
    let mut rows = Vec::new();
    for (name, more, factor) in CASES.into_iter().filter(|case| items.contains(&case.0)) {
        for pops in options.sizes(&[1_000_000]) {
            let realm = Realm::new(pops);
            let reading = |value: &str| {
                let rules = format!(
                    "{COMMON}\n{more}\n{ATTACHING}\nrule work {{ Pop {{ money += {value} }} }}"
                );
                Ordain::new(&game(&rules, &realm)?, 1)
            };
            let written = format!(
                "(base(output) + if(isDrilled, 2, 0)) * (1 + if(isTired, -25, 0) / 100) * {factor}"
            );
            let (mut stat, mut written) = (reading("output")?, reading(&written)?);
            Outcome::of(&mut stat, dense::WORKLOAD.outputs)?
                .must_match(&Outcome::of(&mut written, dense::WORKLOAD.outputs)?)
                .with_context(|| format!("in {name}, the stat disagrees with its arithmetic"))?;
            if options.quick {
                println!("{name}: the same result from a stat and from its arithmetic");
                continue;
            }
            let ticks = options.ticks.unwrap_or(4);
            let best = timing::best(
                vec![timing::ticks(&mut stat, ticks), timing::ticks(&mut written, ticks)],
                options,
            )?;
            let mut row = vec![name.to_owned(), count(pops)];
            row.extend(best.iter().map(|seconds| figure(seconds * 1e9 / pops as f64)));
            row.push(ratio(best[0] / best[1]));
            rows.push(row);
        }
    }
    if !options.quick {
        table::print(
            "Stats: ns per pop",
            &["modifiers", "pops", "stat", "written out", "ratio"],
            &rows,
        );
    }
    Ok(true)
}
