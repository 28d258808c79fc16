//! The Rust and Lua twins (ports) of `examples/realm`. Each module here mirrors the rules file of
//! the same name.
//!
//! The twins do all the work that the rules do, and assume no more than the rules declare: a
//! province may have any types of pop, in any order.

mod fortune;
mod market;
mod people;
mod read;
mod state;
mod war;
mod world;
mod yearbook;

use super::draws::Key;
use super::rust::{Phase, Twin};
use super::start::Start;
use super::{GLOBAL, Game, Size, rust};
use crate::workloads::Output;
use world::Realm;

pub const GAME: Game = Game {
    name: "realm",
    added: &[],
    repeated: &[
        ("data/Nation.csv", &["nationId"]),
        ("data/Province.csv", &["provinceId", "owningNation", "controllingNation"]),
    ],
    sizes: &[SIZE, Size { name: "realm at 10 times its size", copies: 10, ..SIZE }],
    quick: SIZE,
    drifts: false,
    inputs: INPUTS,
    outputs: OUTPUTS,
    is_eventful: "provincesCeded > 0 and any(Unit, has(veteran)) and any(Nation, has(literate))",
    rust: rust::twin::<Realm>,
    lua: include_str!("twin.lua"),
};

const SIZE: Size =
    Size { name: "realm", copies: 1, constants: &[], checked_ticks: 120, ticks_per_sample: 12 };

#[rustfmt::skip]
const INPUTS: &[(&str, &[&str])] = &[
    ("Good", &["basePrice", "yield", "appetite", "skill", "volatility", "harvest", "price"]),
    ("Nation", &[
        "continent", "capital", "money", "prestige", "literacy", "taxRate", "schooling", "ambition", "supplies",
    ]),
    ("Province", &[
        "controllingNation", "owningNation", "census", "tradeGood", "fortLevel", "base(fertility)",
    ]),
    ("Pop", &["province", "popType", "size", "savings", "militancy", "conciousness"]),
    ("Unit", &["nation", "unitType", "speed", "strength", "base(attack)"]),
];

const OUTPUTS: &[Output] = &[
    Output::exact("Nation", "literacy"),
    Output::sum("Good", "harvest"),
    Output::sum("Good", "supply"),
    Output::sum("Good", "demand"),
    Output::sum("Good", "price"),
    Output::exact("Nation", "war"),
    Output::exact("Nation", "taxRate"),
    Output::exact("Nation", "schooling"),
    Output::sum("Nation", "money"),
    Output::sum("Nation", "prestige"),
    Output::sum("Nation", "supplies"),
    Output::exact("Province", "controllingNation"),
    Output::exact("Province", "owningNation"),
    Output::exact("Province", "tradeGood"),
    Output::sum("Province", "fertility"),
    Output::sum("Province", "output"),
    Output::sum("Province", "wage"),
    Output::exact("Pop", "size"),
    Output::sum("Pop", "savings"),
    Output::sum("Pop", "militancy"),
    Output::sum("Pop", "conciousness"),
    Output::exact("Unit", "attack"),
    Output::sum("Unit", "strength"),
    Output::exact("Trade", "nation"),
    Output::exact("Trade", "good"),
    Output::sum("Trade", "earnings"),
    Output::exact("War", "attacker"),
    Output::exact("War", "defender"),
    Output::exact("War", "months"),
    Output::exact(GLOBAL, "year"),
    Output::exact(GLOBAL, "worldPopulation"),
    Output::exact(GLOBAL, "worldMoney"),
    Output::exact(GLOBAL, "worldLiteracy"),
    Output::exact(GLOBAL, "worldUnrest"),
    Output::exact(GLOBAL, "priceLevel"),
    Output::exact(GLOBAL, "migrants"),
    Output::exact(GLOBAL, "warsFought"),
    Output::exact(GLOBAL, "provincesCeded"),
];

impl Twin for Realm {
    /// The twin stores a timed modifier as its expiry tick, so it needs no phase to remove one.
    const PHASES: &[Phase<Self>] = &[
        ("modifier `literate`", 1, Self::literate),
        ("rule `production`", 1, Self::production),
        ("rule `market`", 1, Self::market),
        ("rule `investment`", 12, Self::investment),
        ("rule `spending`", 1, Self::spending),
        ("rule `schools`", 1, Self::schools),
        ("rule `budget`", 12, Self::budget),
        ("rule `mood`", 1, Self::mood),
        ("rule `promotion`", 1, Self::promotion),
        ("rule `migration`", 1, Self::migration),
        ("rule `outbreak`", 1, Self::outbreak),
        ("rule `campaign`", 1, Self::campaign),
        ("rule `peace`", 1, Self::peace),
        ("rule `armies`", 1, Self::armies),
        ("rule `statistics`", 1, Self::statistics),
        ("rule `honours`", 12, Self::honours),
        ("rule `yearbook`", 12, Self::yearbook),
        ("rule `autosave`", 120, Self::autosave),
        ("event `blight`", 1, Self::blight),
        ("event `bread_riot`", 1, Self::bread_riot),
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

fn trend(from: f64, to: f64, turns: f64) -> f64 {
    from + (to - from) * (1.0 / turns)
}

/// Rounds a positive number to a multiple of `1 / scale`, as Ordain does: a decimal half rounds up,
/// even if its nearest `f64` is slightly below the half.
fn rounded(number: f64, scale: f64) -> f64 {
    (number * scale * (1.0 + 7e-15) + 0.5) as i64 as f64 / scale
}

/// Inserts `(key, index)` into `least`, which holds the `N` entries with the smallest keys in
/// ascending order. Of equal keys, the one inserted first stays first.
fn keep_least<const N: usize>(least: &mut [Option<(f64, usize)>; N], key: f64, index: usize) {
    if let Some(at) = least.iter().position(|kept| kept.is_none_or(|(other, _)| key < other)) {
        least.copy_within(at..N - 1, at + 1);
        least[at] = Some((key, index));
    }
}
