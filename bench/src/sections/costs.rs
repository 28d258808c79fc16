//! Measures, at the default limits, whether a game's cost depends on what it uses rather than on
//! what it declares.

use std::time::Instant;

use anyhow::{Context, Result};
use ordain::Rules;

use super::Section;
use crate::contenders::engine::Ordain;
use crate::costs::{self, Case, Game, Measure, Scale, content, memory, steps};
use crate::options::Options;
use crate::table::{self, figure, ratio};
use crate::timing::{self, Sampler, median};

pub const SECTION: Section = Section {
    name: "costs",
    items: || {
        let of_content = content::ALL.iter().map(|case| case.name);
        costs::ALL.iter().map(|case| case.name).chain(of_content).chain([STEPS]).collect()
    },
    run,
};

const STEPS: &str = "steps";

/// A game's measured cost, or the name of the limit that stopped the game.
type Reading = Result<Cost, String>;

struct Cost {
    /// Milliseconds or megabytes.
    amount: f64,
    nanoseconds_per_step: Option<f64>,
}

fn run(items: &[&str], options: &Options) -> Result<bool> {
    let scale = if options.quick { Scale::QUICK } else { Scale::FULL };
    let mut rows = Vec::new();
    for case in costs::ALL.iter().filter(|case| items.contains(&case.name)) {
        rows.extend(compare(case, scale, options).with_context(|| format!("in {}", case.name))?);
    }
    for case in content::ALL.iter().filter(|case| items.contains(&case.name)) {
        let row = compare_content(case, scale, options);
        rows.extend(row.with_context(|| format!("in {}", case.name))?);
    }
    if !rows.is_empty() {
        let header =
            ["case", "game", "cost", "baseline", "its cost", "ratio", "target", "ns a step"];
        table::print(
            "Costs, AVX2 on one thread: the median tick or call, or memory",
            &header,
            &rows,
        );
    }
    if items.contains(&STEPS) {
        time_steps(scale, options)?;
    }
    Ok(true)
}

/// Checks and measures a case's game and baseline, and returns their table row. Returns `None` in a
/// quick run, which only checks.
fn compare(case: &Case, scale: Scale, options: &Options) -> Result<Option<Vec<String>>> {
    let games = (case.games)(scale);
    if options.quick {
        for game in &games {
            game.check().with_context(|| format!("with {}", game.title))?;
        }
        println!("{}: the right result from the game and from its baseline", case.name);
        return Ok(None);
    }
    let (readings, unit) = match case.measure {
        Measure::Tick => (time(&games, later_tick, options)?, "ms"),
        Measure::FirstTick => (time(&games, first_tick, options)?, "ms"),
        Measure::Memory => (games.iter().map(weigh).collect::<Result<_>>()?, "MB"),
    };
    let mut row = vec![case.name.to_owned()];
    for (game, reading) in games.iter().zip(&readings) {
        row.extend([game.title.clone(), amount(reading, unit)]);
    }
    row.push(match &readings[..] {
        [Ok(game), Ok(baseline)] => ratio(game.amount / baseline.amount),
        _ => String::new(),
    });
    row.extend([case.target.to_owned(), per_step(&readings[0])]);
    Ok(Some(row))
}

/// Does for a case of content what [`compare`] does for the others.
fn compare_content(
    case: &content::Case,
    scale: Scale,
    options: &Options,
) -> Result<Option<Vec<String>>> {
    let (titles, samplers): (Vec<_>, _) = (case.prepare)(scale)?.into_iter().unzip();
    if options.quick {
        println!("{}: the right result from the game and from its baseline", case.name);
        return Ok(None);
    }
    let times: Vec<_> = timing::samples(samplers, options)?.into_iter().map(median).collect();
    let mut row = vec![case.name.to_owned()];
    for (title, seconds) in titles.into_iter().zip(&times) {
        row.extend([title, format!("{} ms", figure(seconds * 1e3))]);
    }
    row.extend([ratio(times[0] / times[1]), case.target.to_owned(), String::new()]);
    Ok(Some(row))
}

fn time_steps(scale: Scale, options: &Options) -> Result<()> {
    let games = steps::games(scale);
    if options.quick {
        for game in &games {
            game.check().with_context(|| format!("with {}", game.title))?;
        }
        println!("{STEPS}: the right result from all {} rules", games.len());
        return Ok(());
    }
    let rows = games.iter().zip(time(&games, later_tick, options)?).map(|(game, reading)| {
        vec![game.title.clone(), amount(&reading, "ms"), per_step(&reading), steps::TARGET.into()]
    });
    let header = ["rule", "tick", "ns a step", "target"];
    table::print("A step of work, AVX2 on one thread: median", &header, &rows.collect::<Vec<_>>());
    Ok(())
}

fn amount(reading: &Reading, unit: &str) -> String {
    match reading {
        Ok(cost) => format!("{} {unit}", figure(cost.amount)),
        Err(limit) => limit.clone(),
    }
}

fn per_step(reading: &Reading) -> String {
    let nanoseconds = reading.as_ref().ok().and_then(|cost| cost.nanoseconds_per_step);
    nanoseconds.map(figure).unwrap_or_default()
}

/// Checks a game, and returns its rules and the work of its first tick. The inner error names a
/// limit that stopped the game, which is a valid result here. Any other failure is the outer error.
fn check(game: &Game) -> Result<Result<(Rules, u64), String>> {
    let error = match game.check() {
        Ok(checked) => return Ok(Ok(checked)),
        Err(error) => error,
    };
    match error.downcast_ref().and_then(super::limits::cause) {
        Some(cause) => Ok(Err(cause.to_owned())),
        None => Err(error.context(format!("with {}", game.title))),
    }
}

fn time(
    games: &[Game],
    sampler: fn(&Game, Rules) -> Result<Sampler<'_>>,
    options: &Options,
) -> Result<Vec<Reading>> {
    let (mut samplers, mut works) = (Vec::new(), Vec::new());
    for game in games {
        works.push(match check(game)? {
            Ok((rules, work)) => {
                samplers.push(sampler(game, rules)?);
                Ok((samplers.len() - 1, work))
            }
            Err(limit) => Err(limit),
        });
    }
    let samples = timing::samples(samplers, options)?;
    let cost = |(at, work): (usize, u64)| {
        let seconds = median(samples[at].iter().copied());
        Cost { amount: seconds * 1e3, nanoseconds_per_step: Some(seconds * 1e9 / work as f64) }
    };
    Ok(works.into_iter().map(|work| work.map(cost)).collect())
}

fn later_tick(game: &Game, rules: Rules) -> Result<Sampler<'_>> {
    let mut ordain = Ordain::from(game.start(&rules)?);
    Ok(Box::new(move || timing::ticks(&mut ordain, 1)()))
}

/// Times the first tick. Each sample starts a new world, because a clone would spend that tick
/// copying its copy-on-write columns.
fn first_tick(game: &Game, rules: Rules) -> Result<Sampler<'_>> {
    Ok(Box::new(move || {
        let mut world = game.start(&rules)?;
        let start = Instant::now();
        world.tick()?;
        Ok(start.elapsed().as_secs_f64())
    }))
}

fn weigh(game: &Game) -> Result<Reading> {
    if let Err(limit) = check(game)? {
        return Ok(Err(limit));
    }
    let bytes = memory::weigh(game)?;
    Ok(Ok(Cost { amount: bytes as f64 / 1e6, nanoseconds_per_step: None }))
}
