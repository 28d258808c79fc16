//! Reading a world from CSV, saving it, loading the save and hashing it, all in memory.

use std::time::Instant;

use anyhow::{Result, ensure};
use ordain::World;

use super::Section;
use crate::options::Options;
use crate::realm::{Realm, Tables};
use crate::table::{self, count, figure};
use crate::timing::{self, Sampler};

pub const SECTION: Section =
    Section { name: "storage", items: || vec!["csv", "save", "load", "hash"], run };

const POPS: usize = 1_000_000;

fn start(tables: Tables) -> Result<World> {
    Ok(World::builder(&tables.into_game().build()?).threads(1).start()?)
}

fn run(items: &[&str], options: &Options) -> Result<bool> {
    for pops in options.sizes(&[POPS]) {
        let tables = Realm::new(pops).tables();
        let world = start(tables.clone())?;
        let save = world.save();
        let load = || Ok(World::builder(world.rules()).threads(1).load(&save)?);
        ensure!(world.count(world.rules().kind("Pop")?) == pops, "rows of the CSV were lost");
        ensure!(load()?.hash() == world.hash(), "the save loads as a different world");
        if options.quick {
            println!("storage: the save loads as the same world");
            continue;
        }
        let read_csv: Sampler = Box::new(|| {
            let (tables, begun) = (tables.clone(), Instant::now());
            start(tables).map(|_world| begun.elapsed().as_secs_f64())
        });
        let tasks = [
            (("csv", Some(tables.bytes())), read_csv),
            (("save", Some(save.len())), timing::calls(|| Ok(world.save()))),
            (("load", Some(save.len())), timing::calls(load)),
            (("hash", None), timing::calls(|| Ok(world.hash()))),
        ];
        let (labels, rivals): (Vec<_>, _) =
            tasks.into_iter().filter(|((name, _), _)| items.contains(name)).unzip();
        let rows =
            labels.iter().zip(timing::best(rivals, options)?).map(|((name, bytes), best)| {
                let megabytes = bytes.map(|bytes| figure(bytes as f64 / 1e6));
                vec![name.to_string(), figure(best * 1e3), megabytes.unwrap_or_default()]
            });
        let title = format!("Storing {} pops", count(pops));
        table::print(&title, &["task", "ms", "MB"], &rows.collect::<Vec<_>>());
    }
    Ok(true)
}
