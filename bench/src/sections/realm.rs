//! Whole ticks of the example game.

use anyhow::{Result, ensure};
use ordain::{Rules, World};

use super::Section;
use crate::options::Options;
use crate::table::{self, figure};
use crate::timing;

pub const SECTION: Section = Section { name: "example", items: || vec!["realm"], run };

/// So that the yearly rules count too.
const YEAR: u32 = 12;

fn run(_: &[&str], options: &Options) -> Result<bool> {
    let rules = Rules::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/realm"))?;
    let worlds = [1, 2].map(|threads| World::builder(&rules).threads(threads).start());
    let [one, two] = worlds;
    let year = |first: &World| -> Result<World> {
        let mut world = first.clone();
        (0..YEAR).try_for_each(|_| world.tick())?;
        Ok(world)
    };
    let worlds = [year(&one?)?, year(&two?)?];
    ensure!(worlds[0].hash() == worlds[1].hash(), "two threads disagree with one");
    if options.quick {
        println!("realm: the same year from one thread and two");
        return Ok(true);
    }
    let best =
        timing::best(worlds.iter().map(|world| timing::calls(|| year(world))).collect(), options)?;
    let rows: Vec<_> = (1..)
        .zip(best)
        .map(|(threads, time): (u32, _)| {
            vec![threads.to_string(), figure(time * 1e3 / f64::from(YEAR))]
        })
        .collect();
    table::print("The realm, mean of its second year", &["threads", "ms a tick"], &rows);
    Ok(true)
}
