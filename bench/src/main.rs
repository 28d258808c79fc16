//! Times Ordain against other implementations, after checking that all reach the same result.
//!
//! To add a workload, game, contender or section, add a module in the matching folder and an entry
//! in that folder's `ALL` list.

mod agreement;
mod chart;
mod collections;
mod columns;
mod contenders;
mod costs;
mod games;
mod options;
mod realm;
mod sections;
mod table;
mod timing;
mod workloads;

use anyhow::{Result, ensure};
use clap::Parser;

use options::Options;

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(title) = &options.weigh {
        return costs::memory::print_weight(title);
    }
    if !options.quick {
        println!(
            "The contenders take turns. Each figure is the best of many short samples, unless its \
             table says that it is the median."
        );
    }
    let mut printed = false;
    for section in sections::ALL {
        let mut items = (section.items)();
        items.retain(|item| options.wants_item(section.name, item));
        if !items.is_empty() {
            printed |= (section.run)(&items, &options)?;
        }
    }
    ensure!(printed, "no chosen contender runs a chosen workload; leave out --contender");
    Ok(())
}
