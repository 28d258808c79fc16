//! Times the ticks of whole games, in total and rule by rule, against their twins (ports) in Rust
//! and LuaJIT.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ordain::{Evaluator, Rules, World};

use super::Section;
use crate::agreement::Outcome;
use crate::contenders::engine::ensure_no_faults;
use crate::games::{self, Game, LUAJIT, Player, Port, RUST, Size};
use crate::options::Options;
use crate::table::{self, figure, ratio};
use crate::timing::{self, Sampler, median};

pub const SECTION: Section =
    Section { name: "games", items: || games::ALL.iter().map(|game| game.name).collect(), run };

/// The ticks per sample for a `--game` folder whose manifest sets no `ticks`.
const USUAL_TICKS: u32 = 12;

const AVX2: &str = "AVX2";
const DEFAULT: &str = "default";
const AVX2_ON_TWO: &str = "AVX2 on 2";
const DEFAULT_ON_TWO: &str = "default on 2";

/// The Ordain configurations to time: a title, an evaluator and a thread count.
const ENGINES: [(&str, Evaluator, usize); 4] = [
    (AVX2, Evaluator::Avx2, 1),
    (DEFAULT, Evaluator::Batch, 1),
    (AVX2_ON_TWO, Evaluator::Avx2, 2),
    (DEFAULT_ON_TWO, Evaluator::Batch, 2),
];

/// The columns of a result table. A player that did not run is left out, along with its ratios.
struct Layout {
    title: &'static str,
    times: &'static [&'static str],
    /// The ratio columns, each as the titles of its numerator and its denominator.
    ratios: &'static [[&'static str; 2]],
}

const LAYOUTS: [Layout; 2] = [
    Layout {
        title: "Ordain on one thread",
        times: &[AVX2, DEFAULT, RUST, LUAJIT],
        ratios: &[[AVX2, RUST], [LUAJIT, AVX2], [DEFAULT, RUST], [LUAJIT, DEFAULT]],
    },
    Layout {
        title: "Ordain on two threads",
        times: &[AVX2_ON_TWO, DEFAULT_ON_TWO],
        ratios: &[[AVX2, AVX2_ON_TWO], [DEFAULT, DEFAULT_ON_TWO], [AVX2_ON_TWO, RUST]],
    },
];

const WHOLE_TICK: &str = "whole tick";

fn run(items: &[&str], options: &Options) -> Result<bool> {
    if let Some(folder) = &options.game {
        alone(folder, options).with_context(|| format!("in {}", folder.display()))?;
        return Ok(true);
    }
    for game in games::ALL.iter().filter(|game| items.contains(&game.name)) {
        for size in if options.quick { std::slice::from_ref(&game.quick) } else { game.sizes } {
            with_twins(game, size, options).with_context(|| format!("in {}", size.name))?;
        }
    }
    Ok(true)
}

/// Starts a new world for each of [`ENGINES`].
fn start(rules: &Rules) -> Result<Vec<World>> {
    let start = |&(_, evaluator, threads): &(&str, Evaluator, usize)| {
        Ok(World::builder(rules).evaluator(evaluator).threads(threads).start()?)
    };
    ENGINES.iter().map(start).collect()
}

fn play(player: &mut (impl Player + ?Sized), ticks: u32) -> Result<()> {
    (0..ticks).try_for_each(|_| player.tick())
}

/// Ticks the world of each of [`ENGINES`], and checks that all end with the same state hash.
fn play_alike(worlds: &mut [World], ticks: u32) -> Result<()> {
    worlds.iter_mut().try_for_each(|world| play(world, ticks))?;
    for (world, (title, ..)) in worlds.iter().zip(ENGINES) {
        ensure!(world.hash() == worlds[0].hash(), "{title} disagrees with {AVX2}");
    }
    Ok(())
}

fn with_twins(game: &Game, size: &Size, options: &Options) -> Result<()> {
    let (name, rules) = (size.name, game.rules(size)?);
    let mut worlds = start(&rules)?;
    let first = game.drifts.then(|| worlds.clone());
    let start = game.start(&worlds[0])?;
    let mut twins = game.twins(&start)?;
    play_alike(&mut worlds, size.checked_ticks)?;
    ensure_no_faults(&worlds[0])?;
    let is_eventful = worlds[0].eval(&rules.query(game.is_eventful)?, &[])?;
    ensure!(is_eventful == true.into(), "too few ticks are checked for `{}`", game.is_eventful);
    let outcome =
        |player: &dyn Player| Outcome::read(game.outputs, |kind, field| player.read(kind, field));
    let expected = outcome(&worlds[0])?;
    for (title, twin) in &mut twins {
        // A twin that is restarted for each sample must play the same game again.
        for is_replay in [false, true].into_iter().take(1 + usize::from(game.drifts)) {
            if is_replay {
                twin.restart(&start)?;
            }
            play(&mut **twin, size.checked_ticks)?;
            outcome(&**twin)?
                .must_match(&expected)
                .with_context(|| format!("{title} disagrees with Ordain"))?;
        }
    }
    if options.quick {
        let titles: Vec<_> = twins.iter().map(|&(title, _)| title).collect();
        println!("{name}: the same result from Ordain, {}", titles.join(", "));
        return Ok(());
    }
    // Timing follows the checked ticks, so the caches are warm and LuaJIT has compiled its traces.
    let ticks = options.ticks.unwrap_or(size.ticks_per_sample);
    let engines: Vec<_> = match first {
        Some(first) => first.into_iter().map(|world| from_the_start(world, ticks)).collect(),
        None => {
            worlds.into_iter().map(|world| sampler(Box::new(world), ticks, |_| Ok(()))).collect()
        }
    };
    let twins = twins.into_iter().map(|(title, twin)| {
        let prepare =
            |twin: &mut Box<dyn Port>| if game.drifts { twin.restart(&start) } else { Ok(()) };
        (title, sampler(twin, ticks, prepare))
    });
    report(name, titles().zip(engines).chain(twins).collect(), options)
}

fn titles() -> impl Iterator<Item = &'static str> {
    ENGINES.into_iter().map(|(title, ..)| title)
}

/// Returns a sampler that calls `prepare`, untimed, before each run of `ticks` ticks.
fn sampler<'a, P: Player + ?Sized + 'a>(
    mut player: Box<P>,
    ticks: u32,
    prepare: impl Fn(&mut Box<P>) -> Result<()> + 'a,
) -> Sampler<'a, Sample> {
    Box::new(move || {
        prepare(&mut player)?;
        let whole = time_whole(&mut *player, ticks)?;
        prepare(&mut player)?;
        Ok(Sample { whole, phases: time_phases(&mut *player, ticks)? })
    })
}

/// Returns a sampler that plays a new copy of `first` in each run.
fn from_the_start(first: World, ticks: u32) -> Sampler<'static, Sample> {
    sampler(Box::new(first.clone()), ticks, move |world| {
        **world = first.clone();
        Ok(())
    })
}

/// Times the game in `folder` with Ordain only. The game may end or keep growing, so every sample
/// restarts from its initial state.
fn alone(folder: &Path, options: &Options) -> Result<()> {
    let rules = Rules::load(folder)?;
    let length = rules.ticks().map_or(Ok(USUAL_TICKS), u32::try_from)?;
    let ticks = options.ticks.unwrap_or(length.max(1));
    let worlds = start(&rules)?;
    let mut played = worlds.clone();
    play_alike(&mut played, ticks)?;
    let name = format!("{} over {ticks} ticks", ordain::printable(rules.name()));
    if let faults @ 1.. = played[0].faults().len() {
        println!("{name}: {faults} of its statements fault");
    }
    if options.quick {
        println!("{name}: the same result from each evaluator, on one thread and two");
        return Ok(());
    }
    let rivals = titles().zip(worlds.into_iter().map(|world| from_the_start(world, ticks)));
    report(&name, rivals.collect(), options)
}

/// Seconds per tick, in total and for each phase. The total is timed in a separate run, so that it
/// does not include the clock reads between phases.
struct Sample {
    whole: f64,
    phases: HashMap<String, f64>,
}

fn time_whole(player: &mut (impl Player + ?Sized), ticks: u32) -> Result<f64> {
    let start = Instant::now();
    play(player, ticks)?;
    Ok(start.elapsed().as_secs_f64() / f64::from(ticks))
}

/// Returns the mean seconds per tick of each phase. A rule that runs only in some ticks is averaged
/// over all ticks.
fn time_phases(player: &mut (impl Player + ?Sized), ticks: u32) -> Result<HashMap<String, f64>> {
    let mut phases = HashMap::new();
    for _ in 0..ticks {
        let mut start = Instant::now();
        player.tick_by_phases(&mut |title| {
            let seconds = start.elapsed().as_secs_f64();
            *phases.entry(title.to_owned()).or_default() += seconds / f64::from(ticks);
            start = Instant::now();
        })?;
    }
    Ok(phases)
}

/// Returns the median time of the whole tick, and of each phase that runs in most samples.
fn medians(samples: &[Sample]) -> HashMap<&str, f64> {
    let mut medians = HashMap::from([(WHOLE_TICK, median(samples.iter().map(|it| it.whole)))]);
    for title in samples.iter().flat_map(|sample| sample.phases.keys()) {
        medians.entry(title).or_insert_with(|| {
            median(samples.iter().map(|sample| sample.phases.get(title).copied().unwrap_or(0.0)))
        });
    }
    medians.retain(|_, seconds| *seconds > 0.0);
    medians
}

fn report(name: &str, rivals: Vec<(&str, Sampler<Sample>)>, options: &Options) -> Result<()> {
    let (players, samplers): (Vec<_>, _) = rivals.into_iter().unzip();
    let samples = timing::samples(samplers, options)?;
    let times: HashMap<_, _> =
        players.into_iter().zip(samples.iter().map(|it| medians(it))).collect();
    let mut phases: Vec<_> =
        times[AVX2].iter().map(|(&title, &seconds)| (title, seconds)).collect();
    phases.sort_by(|a, b| (b.0 == WHOLE_TICK).cmp(&(a.0 == WHOLE_TICK)).then(b.1.total_cmp(&a.1)));
    let has_run = |player: &&str| times.contains_key(player);
    for layout in LAYOUTS {
        let shown: Vec<_> = layout.times.iter().copied().filter(has_run).collect();
        let ratios: Vec<_> = layout.ratios.iter().filter(|pair| pair.iter().all(has_run)).collect();
        let mut header = vec!["phase".to_owned(), "share".to_owned()];
        header.extend(shown.iter().map(|&player| player.to_owned()));
        header.extend(ratios.iter().map(|pair| pair.join(" / ")));
        let rows = phases.iter().map(|&(phase, _)| {
            let time = |player: &str| times[player].get(phase).copied();
            let share = time(shown[0]).map(|own| own / times[shown[0]][WHOLE_TICK]);
            let mut cells =
                vec![Some(phase.to_owned()), share.map(|it| format!("{:.1}%", it * 100.0))];
            cells.extend(shown.iter().map(|player| Some(figure(time(player)? * 1e3))));
            cells.extend(
                ratios.iter().map(|[above, below]| Some(ratio(time(above)? / time(below)?))),
            );
            cells.into_iter().map(Option::unwrap_or_default).collect()
        });
        let title = format!("{name}, {}: median ms a tick", layout.title);
        table::print(&title, &header, &rows.collect::<Vec<_>>());
    }
    Ok(())
}
