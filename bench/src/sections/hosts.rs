//! What a host does in each frame: reading changes, trying moves, and running a tick in phases.

use anyhow::{Context, Result, ensure};
use ordain::{ChangeFeed, Rules, Value, World};

use super::Section;
use crate::options::Options;
use crate::table::{self, count, figure};
use crate::timing::{self, Sampler};

pub const SECTION: Section =
    Section { name: "hosts", items: || TASKS.iter().map(|task| task.name).collect(), run };

struct Task {
    name: &'static str,
    title: &'static str,
    /// Returns a sampler that checks its own result.
    prepare: fn(World) -> Result<Sampler<'static>>,
}

const TASKS: &[Task] = &[
    Task {
        name: "idle-feed",
        title: "`changes` when nothing has changed",
        prepare: |world| frame(world, 0),
    },
    Task {
        name: "busy-feed",
        title: "`changes` after 1,000 units are hit",
        prepare: |world| frame(world, 1000),
    },
    Task { name: "full-feed", title: "`changes` after every unit has moved", prepare: full_frame },
    Task {
        name: "spawn-trial",
        title: "A checkpoint, a spawn and a roll-back",
        prepare: |world| trial(world, "recruit", "Town"),
    },
    Task {
        name: "destroy-trial",
        title: "The same with a destruction",
        prepare: |world| trial(world, "slay", "Unit"),
    },
    Task { name: "clone-trial", title: "A clone and a spawn", prepare: clone_trial },
    Task { name: "empty-preview", title: "`preview` of nothing", prepare: empty_preview },
    Task { name: "unit-offers", title: "`offers` of a unit", prepare: offers },
    Task {
        name: "whole-tick",
        title: "`tick`",
        prepare: |mut world| Ok(timing::calls(move || Ok(world.tick()?))),
    },
    Task { name: "phased-tick", title: "The same tick by `tick_phase`", prepare: phases },
];

const FOLLOWED: [&str; 3] = ["Nation", "Unit", "Unit.attack"];

fn entities(world: &World, kind: &str) -> Result<Vec<Value>> {
    Ok(world.entities(world.rules().kind(kind)?).map(Value::from).collect())
}

/// Times reading the feed after `change`, which must change `wanted` values.
fn feed(
    mut world: World,
    wanted: usize,
    mut change: impl FnMut(&mut World) -> Result<()> + 'static,
) -> Result<Sampler<'static>> {
    let mut feed = ChangeFeed::of(world.rules(), FOLLOWED)?;
    world.changes(&mut feed)?;
    Ok(Box::new(move || {
        change(&mut world)?;
        timing::calls(|| {
            let changes = world.changes(&mut feed)?;
            let fields = changes.kinds.iter().flat_map(|kind| &kind.fields);
            let found: usize = fields.map(|field| field.values.len()).sum();
            ensure!(found == wanted, "the feed has {found} changes, not {wanted}");
            Ok(changes)
        })()
    }))
}

fn frame(world: World, hits: usize) -> Result<Sampler<'static>> {
    let (units, hit) = (entities(&world, "Unit")?, world.rules().effect("hit")?);
    feed(world, hits, move |world| {
        let mut victims = units.chunks(units.len() / hits.max(1)).take(hits);
        Ok(victims.try_for_each(|near| world.call(hit, &near[..1]))?)
    })
}

fn full_frame(world: World) -> Result<Sampler<'static>> {
    let changed = entities(&world, "Unit")?.len() + entities(&world, "Nation")?.len();
    feed(world, changed, |world| Ok(world.tick()?))
}

/// Each trial is on another entity.
fn trial(mut world: World, effect: &str, kind: &str) -> Result<Sampler<'static>> {
    let (effect, unit) = (world.rules().effect(effect)?, world.rules().kind("Unit")?);
    let (subjects, units, mut trials) = (entities(&world, kind)?, world.count(unit), 0);
    Ok(timing::calls(move || {
        trials += 1;
        let checkpoint = world.checkpoint()?;
        world.call(effect, &subjects[trials * 7919 % subjects.len()..][..1])?;
        ensure!(world.count(unit) != units, "the trial has changed nothing");
        world.roll_back(&checkpoint)?;
        ensure!(world.count(unit) == units, "the trial has not been undone");
        Ok(())
    }))
}

fn clone_trial(world: World) -> Result<Sampler<'static>> {
    let (towns, recruit) = (entities(&world, "Town")?, world.rules().effect("recruit")?);
    Ok(timing::calls(move || Ok(world.clone().call(recruit, &towns[..1])?)))
}

fn empty_preview(world: World) -> Result<Sampler<'static>> {
    Ok(timing::calls(move || {
        ensure!(world.preview(|_| Ok(()))?.diff.changes().is_empty(), "nothing makes changes");
        Ok(())
    }))
}

fn offers(world: World) -> Result<Sampler<'static>> {
    let unit = world.entities(world.rules().kind("Unit")?).next().context("there is no unit")?;
    Ok(timing::calls(move || {
        ensure!(world.offers(unit)?.len() == 1, "the unit is not offered its action");
        Ok(())
    }))
}

fn phases(mut world: World) -> Result<Sampler<'static>> {
    Ok(timing::calls(move || {
        while !world.tick_phase()?.is_last {}
        Ok(())
    }))
}

fn run(items: &[&str], options: &Options) -> Result<bool> {
    let tasks = || TASKS.iter().filter(|task| items.contains(&task.name));
    let mut rows: Vec<_> = tasks().map(|task| vec![task.title.to_string()]).collect();
    let mut header = vec!["task".to_string()];
    for units in options.sizes(&[100_000, 1_000_000]) {
        let rules = Rules::builder().source("hosts.ord", include_str!("hosts.ord"));
        let rules = rules.constant("UNITS", units.next_multiple_of(1000) as f64).build()?;
        let world = World::builder(&rules).threads(1).start()?;
        header.push(format!("{} units", count(units)));
        for (task, row) in tasks().zip(&mut rows) {
            let mut sample = (task.prepare)(world.clone())?;
            let samples = (0..if options.quick { 2 } else { 101 }).map(|_| sample());
            row.push(figure(timing::median(samples.collect::<Result<Vec<_>>>()?) * 1e6));
        }
    }
    if options.quick {
        println!("hosts: feeds, trials and previews give what they should");
        return Ok(true);
    }
    table::print("A host's calls, in microseconds", &header, &rows);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/frontier");
    let (mut digests, mut schemas) = (Vec::new(), Vec::new());
    for _ in 0..11 {
        let rules = Rules::load(folder)?;
        digests.push(timing::calls(|| Ok(rules.digest()))()? * 1e3);
        schemas.push(timing::calls(|| Ok(rules.schema()))()? * 1e3);
    }
    let rows = [("`digest`", digests), ("`schema`", schemas)];
    let rows = rows.map(|(name, samples)| vec![name.into(), figure(timing::median(samples))]);
    table::print("Describing frontier", &["task", "ms"], &rows);
    Ok(true)
}
