//! Times turns of the globe kit on a map of the Earth, with growing numbers of pops and hexes.

use std::fmt::Write;
use std::hint::black_box;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use ordain::Source;
use ordain_globe::{Globe, Model};

use super::Section;
use crate::options::Options;
use crate::table::{self, count, figure};
use crate::timing::{self, Sampler};

pub const SECTION: Section = Section { name: "globe", items: || vec!["turns", "earth"], run };

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/globe");

/// Each entry has a grid resolution and the mean number of turns before two pops merge, which sets
/// how many pops there are. Each resolution has seven times the hexes of the one before.
const SIZES: [(u8, f64); 5] = [(2, 2.25), (3, 1.0), (3, 2.25), (3, 12.0), (4, 2.25)];

/// Untimed warm-up turns, after which the land is full and the number of pops is steady.
const SETTLING_TURNS: u32 = 50;

/// How many consecutive turns are timed, each separately. One of them includes the hex update.
const TIMED_TURNS: u32 = 10;

const LAND_PER_START: usize = 23;

fn run(items: &[&str], options: &Options) -> Result<bool> {
    if items.contains(&"turns") {
        turns(options)?;
    }
    if items.contains(&"earth") && !options.quick {
        earth(options)?;
    }
    Ok(true)
}

/// Builds the benchmark's model, with starting pops spread evenly over the land.
fn model(resolution: u8, truce: f64) -> Result<Model> {
    let parse = |text: &str| Model::read(&Source::new("globe.toml", text), EXAMPLES);
    let mut text = format!(
        "map = {{ grid = 'globe', resolution = {resolution}, terrain = 'earth_720x360.png' }}\n{}\
         join = 'chance({truce})'\n[[hex]]\nname = 'latitude'\n[[hex]]\nname = 'longitude'\n",
        include_str!("globe.toml")
    );
    let empty = Globe::new(&parse(&text)?, 0)?;
    let [food, north, east] = ["food", "latitude", "longitude"].map(|name| empty.hex_column(name));
    let (food, north, east) = (food?, north?, east?);
    for hex in (0..food.len()).filter(|&hex| food[hex] > 0.0).step_by(LAND_PER_START) {
        writeln!(text, "[[start]]\nlat = {}\nlon = {}", north[hex], east[hex])?;
    }
    Ok(parse(&text)?)
}

fn advanced(mut globe: Globe, turns: u32) -> Result<Globe> {
    (0..turns).try_for_each(|_| globe.step())?;
    Ok(globe)
}

/// Returns a sampler that measures `call` in thread CPU time. These calls are so long that on a
/// busy machine even the best wall-clock sample would include other work.
fn on_this_thread<'a, T>(call: impl Fn() -> Result<T> + 'a) -> Sampler<'a> {
    Box::new(move || {
        let start = ThreadTime::try_now()?;
        let _result = black_box(call()?);
        Ok(start.try_elapsed()?.as_secs_f64())
    })
}

fn turns(options: &Options) -> Result<()> {
    let mut rows = Vec::new();
    for &(resolution, truce) in if options.quick { &SIZES[..1] } else { &SIZES[..] } {
        let model = model(resolution, truce)?;
        let save = advanced(Globe::new(&model, 0)?, SETTLING_TURNS)?.save();
        let load = |threads| Globe::builder(&model).threads(threads).load(&save);
        let (one, two) = (advanced(load(1)?, TIMED_TURNS)?, advanced(load(2)?, TIMED_TURNS)?);
        ensure!(one.hash() == two.hash(), "two threads disagree with one");
        ensure!(one.census().faults == 0, "{}", one.faults()[0]);
        if options.quick {
            println!("globe: the same result from one thread and two");
            return Ok(());
        }
        let next = |globe: &Globe| advanced(globe.clone(), 1);
        let states = std::iter::successors(Some(load(1)?), |globe| next(globe).ok());
        let samples = states.take(TIMED_TURNS as usize).map(|at| on_this_thread(move || next(&at)));
        let best = timing::best(samples.collect(), options)?;
        let turn = best.iter().sum::<f64>() / f64::from(TIMED_TURNS);
        let pops = one.census().pops;
        let sizes = [resolution.into(), model.hexes(), pops, one.census().identities].map(count);
        rows.push([&sizes[..], &[1.0 / turn, turn * 1e9 / pops as f64].map(figure)].concat());
    }
    let header = ["resolution", "hexes", "pops", "identities", "turns a second", "ns per pop"];
    table::print("Globe: a busy turn", &header, &rows);
    Ok(())
}

fn earth(options: &Options) -> Result<()> {
    let load = || Ok(Model::load(format!("{EXAMPLES}/earth.toml"))?);
    let start = Globe::builder(&load()?).threads(1).start()?;
    let play = || advanced(start.clone(), 1000);
    let best = timing::best(vec![on_this_thread(load), on_this_thread(play)], options)?;
    let rows = ["loading the model", "1,000 turns"].iter().zip(best);
    let rows: Vec<_> = rows.map(|(task, best)| vec![task.to_string(), figure(best)]).collect();
    table::print("Globe: the Earth example", &["task", "seconds"], &rows);
    Ok(())
}
