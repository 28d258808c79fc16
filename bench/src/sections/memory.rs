//! Compares the resident memory of a world that has run with the raw size of its values.

use anyhow::Result;
use ordain::World;

use super::Section;
use crate::contenders::engine::game;
use crate::costs::memory::resident;
use crate::options::Options;
use crate::realm::Realm;
use crate::table::{self, count, figure, ratio};
use crate::workloads;

pub const SECTION: Section = Section { name: "memory", items: || vec!["resident"], run };

/// The raw size of a pop: 4 bytes each for an id, a link and an enum member, plus four `f64`s.
const POP_BYTES: usize = 3 * 4 + 4 * 8;

/// How many worlds are created before measuring, to use up the free memory that the allocator has
/// kept.
const FIRST_WORLDS: usize = 8;
const MEASURED_WORLDS: usize = 4;

/// Enough ticks for `churn` to compact its table and then fragment it again.
const TICKS: usize = 25;

fn run(_: &[&str], options: &Options) -> Result<bool> {
    let mut rows = Vec::new();
    for pops in options.sizes(&[1_000_000]) {
        let realm = Realm::new(pops);
        for workload in workloads::ALL.iter().filter(|it| ["dense", "churn"].contains(&it.name)) {
            let rules = game(workload.rules, &realm)?;
            let save = World::builder(&rules).start()?.save();
            let played = |_| -> Result<World> {
                let mut world = World::builder(&rules).threads(1).load(&save)?;
                (0..TICKS).try_for_each(|_| world.tick())?;
                Ok(world)
            };
            let _first = (0..FIRST_WORLDS).map(played).collect::<Result<Vec<_>>>()?;
            let before = resident()?;
            let _measured = (0..MEASURED_WORLDS).map(played).collect::<Result<Vec<_>>>()?;
            let bytes = resident()?.saturating_sub(before) as f64 / MEASURED_WORLDS as f64;
            let raw = (pops * POP_BYTES) as f64;
            let [world, values] = [bytes, raw].map(|bytes| figure(bytes / 1e6));
            rows.push(vec![workload.name.into(), count(pops), world, values, ratio(bytes / raw)]);
        }
    }
    if options.quick {
        println!("resident: the worlds load and run");
    } else {
        table::print("Memory: MB", &["after", "pops", "world", "its values", "ratio"], &rows);
    }
    Ok(true)
}
