//! What content costs in the middle game of `examples/frontier`, when spare items are added to it.
//!
//! Nobody ever holds a spare item: each tech, policy and promotion needs itself, and each building
//! needs a spare tech.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ordain::{Evaluator, Rules, Value, World};

use super::{Scale, lines};
use crate::contenders::engine::{Ordain, ensure_no_faults};
use crate::table::count;
use crate::timing::{self, Sampler};

pub const ALL: &[Case] = &[
    Case { name: "unheld-items", target: "1.2x", prepare: unheld_items },
    Case { name: "offers", target: "1 ms", prepare: offers },
];

pub struct Case {
    pub name: &'static str,
    pub target: &'static str,
    /// Checks the game and its baseline, and returns the title and the sampler of each.
    pub prepare: fn(Scale) -> Result<[Timed; 2]>,
}

type Timed = (String, Sampler<'static>);

const FRONTIER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/frontier");

/// Each content that gets spare items, with the action that ranges over it and its parameter.
const RANGES: [(&str, &str); 4] = [
    ("Tech", "research(t"),
    ("Building", "build(b"),
    ("Promotion", "promote(p"),
    ("Policy", "adopt(p"),
];

/// The state that spare items must not change. The hash cannot be used, as it covers the items.
const STATE: &str = "[
  sum(Civ, id * (treasury + progress + heritage + count(known) + count(policies) + count(enemies))),
  sum(City, id * (size + larder + labour + hp + food + gold + count(buildings) + count(works))),
  sum(Unit, id * (tile.id + hp + xp + strength + count(promotions)))
]";

/// Times whole ticks, with their fights and the AI's choices. So that the time is that outside the
/// actions that range over the spare items, those actions range over frontier's own items alone,
/// both in the game and in its baseline.
fn unheld_items(scale: Scale) -> Result<[Timed; 2]> {
    let state = |mut world: World| -> Result<Value> {
        (0..2).try_for_each(|_| world.tick())?;
        ensure_no_faults(&world)?;
        Ok(world.eval(&world.rules().query(STATE)?, &[])?)
    };
    // A setup's draws depend on its place among the setups, so this game has as many as the others.
    let expected = state(middle_game(scale, &own_items(0), |rules| rules)?)?;
    let timed = |items: usize| -> Result<Timed> {
        let each = items / RANGES.len();
        let added = [spare_items(each, each), own_items(each)].concat();
        let world = middle_game(scale, &added, |rules| {
            RANGES.iter().fold(rules, |rules, (content, action)| {
                let head = format!("action {action}: {content}");
                rules.replace(&format!("{head})"), &format!("{head} from own_{content})"))
            })
        })?;
        ensure!(state(world.clone())? == expected, "{items} spare items change the game");
        for kind in ["Civ", "City"] {
            let first = world.entities(world.rules().kind(kind)?).next();
            let is_offered = world.offers(first)?.iter().any(|it| it.title.contains("Spare"));
            ensure!(!is_offered, "an action on {kind} still ranges over the spare items");
        }
        let mut ordain = Ordain::from(world);
        let sampler = Box::new(move || timing::ticks(&mut ordain, 2)());
        Ok((format!("{} items that nobody holds", count(items)), sampler))
    };
    Ok([timed(scale.of(3000))?, timed(scale.of(100))?])
}

/// Times the listing of all the offers of one city, with their titles and reasons.
fn offers(scale: Scale) -> Result<[Timed; 2]> {
    let number = |world: &World, query: &str| -> Result<usize> {
        let value = world.eval(&world.rules().query(query)?, &[])?;
        Ok(value.as_number().context("a count is a number")? as usize)
    };
    let plain = middle_game(scale, "", |rules| rules)?;
    let own = number(&plain, "count(Building)")?;
    let timed = |world: World, spare: usize| -> Result<Timed> {
        let city = world.entities(world.rules().kind("City")?).next().context("no city stands")?;
        let taken = number(&world, "sum(City where id == 1, count(buildings) + count(works))")?;
        let mut listed = world.offers(city)?;
        listed.retain(|offer| offer.action == "build");
        ensure!(listed.len() == own + spare - taken, "{} buildings are offered", listed.len());
        ensure!(listed.iter().all(|offer| offer.is_open == offer.reasons.is_empty()));
        listed.retain(|offer| offer.reasons.iter().any(|it| it.starts_with("Needs Spare tech")));
        ensure!(listed.len() == spare, "{} buildings need a spare tech", listed.len());
        let sampler = timing::calls(move || Ok(world.offers(city)?));
        Ok((format!("a city's offers among {} buildings", own + spare), sampler))
    };
    let spare = 300 - own;
    let large = middle_game(scale, &spare_items(25, spare), |rules| rules)?;
    Ok([timed(large, spare)?, timed(plain, 0)?])
}

/// Starts frontier's middle game with `added` rules, after passing each file through `edit`.
fn middle_game(scale: Scale, added: &str, edit: impl Fn(String) -> String) -> Result<World> {
    let mut files = Vec::new();
    for folder in ["", "content", "data"] {
        for entry in fs::read_dir(Path::new(FRONTIER).join(folder))? {
            let path = entry?.path();
            if path.is_file() {
                let text = edit(fs::read_to_string(&path)?);
                files.push((path.strip_prefix(FRONTIER)?.to_owned(), text));
            }
        }
    }
    let rules = Rules::builder()
        .files(files)
        .source("spare.ord", added)
        .source("empires.ord", include_str!("../games/frontier/empires.ord"))
        .constant("WIDTH", scale.of(125).max(30) as f64)
        .constant("HEIGHT", scale.of(80).max(20) as f64)
        .constant("CITIES", scale.of(200) as f64)
        .build()?;
    Ok(World::builder(&rules).evaluator(Evaluator::Avx2).threads(1).start()?)
}

/// Returns a global for each of [`RANGES`], which holds all its items but the last `spare`.
fn own_items(spare: usize) -> String {
    lines(RANGES.len(), |at| {
        let content = RANGES[at].0;
        format!(
            "global own_{content}: set {content}
             setup {{ own_{content} = {content} where id <= count(every {content}) - {spare} }}"
        )
    })
}

/// Returns `others` techs, promotions and policies each, and `buildings` buildings. They have
/// constant and conditional modifier lines, on their holder and on its children, and functions.
fn spare_items(others: usize, buildings: usize) -> String {
    let others_source = lines(others, |n| {
        let (gain, least) = (1 + n % 5, 2 + n % 9);
        format!(
            r#"Tech "Spare tech {n}" {{
                 cost = {cost}; needs = "Spare tech {n}"
                 modifier on Civ {{ City {{ science += {gain}; food += 1 if size > {least} }} }}
               }}
               Policy "Spare policy {n}" {{
                 needs = "Spare policy {n}"
                 modifier on Civ {{ free_units += {gain}; Unit {{ speed += 1 if xp > {least} }} }}
               }}
               Promotion "Spare promotion {n}" {{
                 needs = "Spare promotion {n}"
                 fn suits(unit: Unit) = unit.xp >= {n} else "Needs {n} experience"
                 modifier on Unit {{ healing += {gain}; strength += {least}% if foe.hp < {cost} }}
               }}"#,
            cost = 1000 + n
        )
    });
    let buildings_source = lines(buildings, |n| {
        let (gain, least, tech) = (1 + n % 5, 2 + n % 9, n % others);
        format!(
            r#"Building "Spare building {n}" {{
                 tech = "Spare tech {tech}"; food = {gain}
                 fn allowed(city: City) = city.size >= {least} else "Needs {least} citizens"
                 fn appeal(city: City) = {n} + city.size
                 modifier on City {{ defence += {gain}; gold += {least}% if connected }}
               }}"#
        )
    });
    [others_source, buildings_source].concat()
}
