//! The Rust and Lua twins (ports) of `examples/frontier`, in the middle game that `empires.ord`
//! sets up. Most modules here mirror the rules file of the same name, as do the Lua files.
//!
//! The twins make the same searches as the rules, and break ties in the same way. As games do, they
//! keep lists of the units on a tile and the tiles of a city, and add up the perks of an item when
//! it is gained.

mod ai;
mod cities;
mod content;
mod fortune;
mod map;
mod read;
mod state;
mod units;
mod world;

use super::draws::Key;
use super::rust::{Phase, Twin};
use super::start::Start;
use super::{GLOBAL, Game, Size, rust};
use crate::workloads::Output;
use world::Frontier;

pub const GAME: Game = Game {
    name: "frontier",
    added: &[("empires.ord", include_str!("empires.ord"))],
    repeated: &[],
    sizes: &[
        Size {
            name: "frontier",
            constants: &[("WIDTH", 125.0), ("HEIGHT", 80.0), ("CITIES", 200.0)],
            checked_ticks: 30,
            ticks_per_sample: 10,
            ..SMALL
        },
        Size {
            name: "frontier at 10 times its size",
            constants: &[("WIDTH", 400.0), ("HEIGHT", 250.0), ("CITIES", 2000.0)],
            checked_ticks: 10,
            ticks_per_sample: 5,
            ..SMALL
        },
    ],
    quick: SMALL,
    drifts: true,
    inputs: INPUTS,
    outputs: OUTPUTS,
    is_eventful: "winner == none and any(City, hp < 100) \
        and any(Unit, count(promotions) > 0) and any(City, has(feast) or has(quarantine))",
    rust: rust::twin::<Frontier>,
    // The files are one chunk, so that they share its local variables.
    lua: concat!(
        include_str!("content.lua"),
        include_str!("world.lua"),
        include_str!("map.lua"),
        include_str!("cities.lua"),
        include_str!("state.lua"),
        include_str!("units.lua"),
        include_str!("ai.lua"),
        include_str!("fortune.lua"),
        include_str!("host.lua"),
    ),
};

const SMALL: Size = Size {
    name: "a small frontier",
    copies: 1,
    constants: &[("WIDTH", 44.0), ("HEIGHT", 28.0), ("CITIES", 20.0)],
    checked_ticks: 24,
    ticks_per_sample: 10,
};

#[rustfmt::skip]
const INPUTS: &[(&str, &[&str])] = &[
    ("Terrain", &["food", "production", "gold", "toll", "cover"]),
    ("Tech", &["cost", "needs"]),
    ("Policy", &["needs"]),
    ("Promotion", &["needs"]),
    ("Building", &[
        "cost", "tech", "needs", "upkeep", "food", "production", "gold", "science", "culture",
        "defence", "is_wonder",
    ]),
    ("UnitType", &["role", "cost", "tech", "obsolete", "strength", "speed"]),
    ("Civ", &[
        "zeal", "names", "human", "founded", "treasury", "known", "policies", "enemies",
        "ticks_left(campaign)",
    ]),
    ("Tile", &["x", "y", "terrain", "near", "land", "site", "owner", "city", "road", "improved"]),
    ("City", &["civ", "tile", "is_seat", "size", "buildings"]),
    ("Unit", &["civ", "type", "tile", "moves"]),
];

const OUTPUTS: &[Output] = &[
    Output::exact("Tile", "site"),
    Output::exact("Tile", "owner"),
    Output::exact("Tile", "city"),
    Output::exact("Tile", "road"),
    Output::exact("Tile", "improved"),
    Output::exact("Tile", "worked"),
    Output::exact("City", "civ"),
    Output::exact("City", "tile"),
    Output::exact("City", "is_seat"),
    Output::exact("City", "connected"),
    Output::exact("City", "front"),
    Output::exact("City", "size"),
    Output::exact("City", "larder"),
    Output::exact("City", "labour"),
    Output::exact("City", "renown"),
    Output::exact("City", "hp"),
    Output::exact("City", "buildings"),
    Output::exact("City", "works"),
    Output::exact("City", "musters"),
    Output::exact("City", "ticks_left(feast)"),
    Output::exact("City", "ticks_left(quarantine)"),
    Output::exact("Civ", "capital"),
    Output::exact("Civ", "founded"),
    Output::exact("Civ", "count(names)"),
    Output::exact("Civ", "treasury"),
    Output::exact("Civ", "progress"),
    Output::exact("Civ", "heritage"),
    Output::exact("Civ", "studying"),
    Output::exact("Civ", "known"),
    Output::exact("Civ", "policies"),
    Output::exact("Civ", "enemies"),
    Output::exact("Civ", "friends"),
    Output::exact("Civ", "ticks_left(truce)"),
    Output::exact("Civ", "ticks_left(campaign)"),
    Output::exact("Unit", "civ"),
    Output::exact("Unit", "type"),
    Output::exact("Unit", "promotions"),
    Output::exact("Unit", "tile"),
    Output::exact("Unit", "route"),
    Output::exact("Unit", "moves"),
    Output::exact("Unit", "hp"),
    Output::exact("Unit", "xp"),
    Output::exact("Unit", "strength"),
    Output::exact(GLOBAL, "winner"),
    Output::exact(GLOBAL, "victory == \"science\""),
    Output::exact(GLOBAL, "turns"),
];

impl Twin for Frontier {
    /// The twin stores a timed modifier as its expiry tick, so it needs no phase to remove one.
    const PHASES: &[Phase<Self>] = &[
        ("rule `roads`", 1, Self::roads),
        ("rule `harvest`", 1, Self::harvest),
        ("rule `borders`", 1, Self::borders),
        ("rule `construction`", 1, Self::construction),
        ("rule `government`", 1, Self::government),
        ("rule `marches`", 1, Self::marches),
        ("rule `ai`", 1, Self::ai),
        ("rule `ending`", 1, Self::ending),
        ("event `good_harvest`", 1, Self::good_harvest),
        ("event `plague`", 1, Self::plague),
        ("event `incident`", 1, Self::incident),
    ];

    fn start(start: &Start) -> Self {
        Self::new(start)
    }

    fn start_tick(&mut self) -> u32 {
        self.tick += 1;
        self.key = Key::of_tick(self.seed, self.tick);
        self.messages.clear();
        self.tick
    }

    fn read(&self, kind: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        self.column(kind, field)
    }
}

/// Returns the id of the entity or item at an index.
fn id(index: usize) -> u32 {
    index as u32 + 1
}

/// Returns the first of the items with the highest score, as `choose` does.
fn choose<T>(items: impl Iterator<Item = T>, score: impl Fn(&T) -> i32) -> Option<T> {
    items.min_by_key(|item| -score(item))
}

/// Draws one of the open offers by its weight, as `take any` does.
fn any<T: Copy>(key: Key, offers: impl Iterator<Item = (T, f64)>) -> Option<T> {
    let open: Vec<_> = offers.filter(|&(_, weight)| weight > 0.0).collect();
    let weights = open.iter().map(|&(_, weight)| weight);
    key.first_due().weighted(weights.clone().sum(), weights).map(|at| open[at].0)
}

/// Adds a percentage to a stat, and rounds the result to a whole number.
fn with_share(total: f64, percent: i32) -> i32 {
    (total * f64::from(100 + percent) / 100.0).round() as i32
}

fn insert_sorted(list: &mut Vec<usize>, index: usize) {
    list.insert(list.partition_point(|&other| other < index), index);
}

fn remove_sorted(list: &mut Vec<usize>, index: usize) {
    list.remove(list.partition_point(|&other| other < index));
}
