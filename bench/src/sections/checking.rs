//! Times the compilation of a large game, and of one a tenth of its size to show how the time
//! scales.

use anyhow::Result;
use ordain::Rules;

use super::Section;
use crate::options::Options;
use crate::realm::SCHEMA;
use crate::table::{self, count, figure};
use crate::timing;

pub const SECTION: Section = Section { name: "checking", items: || vec!["compile"], run };

const LINES: [usize; 2] = [5_000, 50_000];

/// A template that is repeated to make a large game. Each copy replaces `@` with its own number.
const PART: &str = r#"global mood@: number = 1
fn wage@(skill: number) = 1 + skill * 0.@
effect grant@(receiver: Nation, amount: number) { receiver.treasury += amount * mood@ }
rule economy@ every 12 {
  Pop where size > @ and popType != "soldier" {
    let income = size * wage@(literacy) - min(money * 0.01, @)
    money += income
    province.nation.treasury += income * province.nation.taxRate
    if money < size * 0.@ { militancy = clamp(militancy + 0.05, 0, 10) }
  }
}
rule politics@ after economy@ {
  Nation as country where literacy > 0.@ {
    grant@(country, count(Province where fortLevel > 1))
    Province where fortLevel < 2 {
      unrest = avg(Pop, militancy, size) + random() * mood@
    }
  }
  mood@ = max(Province, unrest) / @
}
"#;

pub fn source(lines: usize) -> String {
    let copies = 1..=lines / PART.lines().count();
    copies.map(|copy| PART.replace('@', &copy.to_string())).collect()
}

fn check(source: &str) -> Result<Rules> {
    Ok(Rules::builder().source("realm.ord", SCHEMA).source("generated.ord", source).build()?)
}

fn run(_: &[&str], options: &Options) -> Result<bool> {
    if options.quick {
        check(&source(LINES[0]))?;
        println!("compile: the generated rules are accepted");
        return Ok(true);
    }
    let sources = LINES.map(source);
    let rivals = sources.iter().map(|source| timing::calls(move || check(source)));
    let rows =
        sources.iter().zip(timing::best(rivals.collect(), options)?).map(|(source, best)| {
            let lines = source.lines().count();
            vec![count(lines), figure(best * 1e3), figure(best * 1e6 / lines as f64)]
        });
    table::print("Checking rules", &["lines", "ms", "us per line"], &rows.collect::<Vec<_>>());
    Ok(true)
}
