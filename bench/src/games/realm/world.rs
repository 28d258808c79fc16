//! The state of the Rust twin: small structs, sorted by parent. Links are indexes.

use std::ops::Range;

use crate::columns::rows;
use crate::games::draws::{Key, Site};
use crate::games::start::{Row, Start};

/// The indexes of the `PopType` members that the rules refer to by name.
pub const FARMER: usize = 0;
pub const CLERK: usize = 3;
pub const SOLDIER: usize = 4;
pub const POP_TYPES: usize = 5;

/// The index of `Guard` in the enum `UnitType`.
const GUARD: f64 = 1.0;

#[derive(Default)]
pub struct Good {
    pub name: String,
    pub base_price: f64,
    pub yield_: f64,
    pub appetite: f64,
    pub skill: f64,
    pub volatility: f64,
    pub harvest: f64,
    pub price: f64,
    pub supply: f64,
    pub demand: f64,
    /// Scratch: a value that the current rule computes once per good and uses for every province.
    pub factor: f64,
}

#[derive(Default)]
pub struct Nation {
    pub id: u32,
    pub continent: u8,
    pub capital: usize,
    /// The range of [`Realm::controlled`] that lists this nation's provinces.
    pub provinces: Range<u32>,
    pub units: Range<u32>,
    /// The id of the nation's war, or 0 if it is at peace.
    pub war: u32,
    pub money: f64,
    pub prestige: f64,
    pub literacy: f64,
    pub tax_rate: f64,
    pub schooling: f64,
    pub ambition: f64,
    pub supplies: f64,
    pub is_literate: bool,
    pub fever_ends: u32,
}

#[derive(Default)]
pub struct Province {
    pub id: u32,
    pub controller: u32,
    pub owner: u32,
    pub good: u8,
    pub fort_level: u8,
    pub blight_loss: u8,
    pub blight_ends: u32,
    pub pops: Range<u32>,
    pub census: f64,
    pub base_fertility: f64,
    pub output: f64,
    pub wage: f64,
}

pub struct Pop {
    pub pop_type: u8,
    pub size: i32,
    pub savings: f64,
    pub militancy: f64,
    pub conciousness: f64,
}

pub struct Unit {
    pub id: u32,
    pub is_guard: bool,
    pub veteran_ends: [u32; 3],
    pub speed: f64,
    pub strength: f64,
    pub base_attack: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Trade {
    /// The trade's entity id, or 0 if the trade does not currently exist.
    pub id: u32,
    pub earnings: f64,
}

#[derive(Clone, Copy)]
pub struct War {
    pub id: u32,
    pub attacker: usize,
    pub defender: usize,
    pub months: u32,
}

pub struct Riot {
    pub due: u32,
    pub province: usize,
    pub anger: f64,
}

#[derive(Default)]
pub struct Globals {
    pub year: u32,
    pub population: i64,
    pub money: f64,
    pub literacy: f64,
    pub unrest: f64,
    pub price_level: f64,
    pub migrants: i64,
    pub wars_fought: u32,
    pub provinces_ceded: u32,
}

/// The sites of the random draws in each rule, effect and event, in source order.
pub struct Sites {
    pub production: [Site; 1],
    pub investment: [Site; 2],
    pub budget: [Site; 2],
    pub migration: [Site; 2],
    pub outbreak: [Site; 2],
    pub advance: [Site; 2],
    pub campaign: [Site; 3],
    pub settle: [Site; 1],
    pub peace: [Site; 3],
    pub armies: [Site; 1],
    pub blight_mean: Site,
    pub blight_option: Site,
}

pub struct Realm {
    pub seed: u64,
    pub tick: u32,
    pub key: Key,
    pub sites: Sites,
    pub globals: Globals,
    pub goods: Vec<Good>,
    pub grain: u8,
    pub nations: Vec<Nation>,
    /// The provinces, sorted by their initial controller. A conquered province keeps its index.
    pub provinces: Vec<Province>,
    pub province_names: Vec<String>,
    /// The indexes of the provinces, sorted by their present controllers and then by id.
    pub controlled: Vec<u32>,
    /// Maps a province's id minus one to its index in `provinces`.
    pub province_places: Vec<u32>,
    pub pops: Vec<Pop>,
    pub pop_ids: Vec<u32>,
    pub units: Vec<Unit>,
    /// A trade for each nation and good, at the index `nation * goods.len() + good`.
    pub trades: Vec<Trade>,
    pub last_trade_id: u32,
    pub wars: Vec<War>,
    pub riots: Vec<Riot>,
    /// The current tick's messages for the host, one per line.
    pub messages: String,
    /// A reusable buffer of indexes, so that no rule allocates.
    pub scratch: Vec<usize>,
}

/// Returns each parent's range within `children`, which must be sorted by the parent field `link`.
fn families(parents: usize, children: &[Row], link: &str) -> Vec<Range<u32>> {
    let start = |parent| children.partition_point(|child| child.index(link) < parent) as u32;
    (0..parents).map(|parent| start(parent)..start(parent + 1)).collect()
}

impl Realm {
    pub fn new(start: &Start) -> Self {
        let [goods, nations, provinces, pops, units] =
            ["Good", "Nation", "Province", "Pop", "Unit"].map(|kind| &start.kinds[kind][..]);
        let pops_by_id = families(provinces.len(), pops, "province");
        let mut places = vec![0; provinces.len()];
        let mut sorted_pops: Vec<&Row> = Vec::new();
        let sorted_provinces = provinces.iter().enumerate().map(|(place, row)| {
            places[row.id as usize - 1] = place;
            let first = sorted_pops.len() as u32;
            sorted_pops.extend(&pops[rows(&pops_by_id[row.id as usize - 1])]);
            Province::new(row, first..sorted_pops.len() as u32)
        });
        let sorted_provinces = sorted_provinces.collect();
        let provinces_of = families(nations.len(), provinces, "controllingNation");
        let units_of = families(nations.len(), units, "nation");
        let nation = |(at, row): (usize, &Row)| Nation {
            capital: places[row.index("capital")],
            provinces: provinces_of[at].clone(),
            units: units_of[at].clone(),
            ..Nation::new(row)
        };
        let grain = goods.iter().position(|good| good.name == "grain");
        Self {
            seed: start.seed,
            tick: 0,
            key: Key::default(),
            sites: Sites::new(),
            globals: Globals::default(),
            goods: goods.iter().map(Good::new).collect(),
            grain: grain.expect("the realm has grain") as u8,
            nations: nations.iter().enumerate().map(nation).collect(),
            provinces: sorted_provinces,
            province_names: provinces.iter().map(|row| row.name.clone()).collect(),
            controlled: (0..provinces.len() as u32).collect(),
            province_places: places.iter().map(|&place| place as u32).collect(),
            pops: sorted_pops.iter().map(|row| Pop::new(row)).collect(),
            pop_ids: sorted_pops.iter().map(|row| row.id).collect(),
            units: units.iter().map(Unit::new).collect(),
            trades: vec![Trade::default(); nations.len() * goods.len()],
            last_trade_id: 0,
            wars: Vec::with_capacity(nations.len()),
            riots: Vec::with_capacity(provinces.len()),
            messages: String::with_capacity(4096),
            scratch: Vec::with_capacity(provinces.len()),
        }
    }

    /// Returns a slice of pops for each province that a nation controls.
    pub fn families_of(&self, nation: &Nation) -> impl Iterator<Item = &[Pop]> {
        let provinces = self.controlled[rows(&nation.provinces)].iter();
        provinces.map(|&at| &self.pops[rows(&self.provinces[at as usize].pops)])
    }

    /// Puts a province under another controller, and keeps `controlled` sorted.
    pub fn hand_over(&mut self, province: usize, to: usize) {
        let from = self.provinces[province].controller as usize;
        let id = self.provinces[province].id;
        let [old, new] = [from, to].map(|nation| {
            let range = rows(&self.nations[nation].provinces);
            let family = &self.controlled[range.clone()];
            range.start + family.partition_point(|&at| self.provinces[at as usize].id < id)
        });
        self.provinces[province].controller = to as u32;
        if from < to {
            self.controlled[old..new].rotate_left(1);
            for at in from..to {
                self.nations[at].provinces.end -= 1;
                self.nations[at + 1].provinces.start -= 1;
            }
        } else {
            self.controlled[new..=old].rotate_right(1);
            for at in to..from {
                self.nations[at].provinces.end += 1;
                self.nations[at + 1].provinces.start += 1;
            }
        }
    }
}

pub fn population(pops: &[Pop]) -> i64 {
    pops.iter().map(|pop| i64::from(pop.size)).sum()
}

impl Sites {
    fn new() -> Self {
        Self {
            production: Site::first("rule `production`"),
            investment: Site::first("rule `investment`"),
            budget: Site::first("rule `budget`"),
            migration: Site::first("rule `migration`"),
            outbreak: Site::first("rule `outbreak`"),
            advance: Site::first("effect `advance`"),
            campaign: Site::first("rule `campaign`"),
            settle: Site::first("effect `settle`"),
            peace: Site::first("rule `peace`"),
            armies: Site::first("rule `armies`"),
            blight_mean: Site::new("the mean of event `blight`", 0),
            blight_option: Site::new("event `blight`", u32::MAX),
        }
    }
}

impl Good {
    fn new(row: &Row) -> Self {
        Self {
            name: row.name.clone(),
            base_price: row.get("basePrice"),
            yield_: row.get("yield"),
            appetite: row.get("appetite"),
            skill: row.get("skill"),
            volatility: row.get("volatility"),
            harvest: row.get("harvest"),
            price: row.get("price"),
            ..Self::default()
        }
    }
}

impl Nation {
    fn new(row: &Row) -> Self {
        Self {
            id: row.id,
            continent: row.get("continent") as u8,
            money: row.get("money"),
            prestige: row.get("prestige"),
            literacy: row.get("literacy"),
            tax_rate: row.get("taxRate"),
            schooling: row.get("schooling"),
            ambition: row.get("ambition"),
            supplies: row.get("supplies"),
            ..Self::default()
        }
    }

    pub fn is_at_war(&self) -> bool {
        self.war != 0
    }
}

impl Province {
    fn new(row: &Row, pops: Range<u32>) -> Self {
        Self {
            id: row.id,
            controller: row.index("controllingNation") as u32,
            owner: row.index("owningNation") as u32,
            good: row.index("tradeGood") as u8,
            fort_level: row.get("fortLevel") as u8,
            pops,
            census: row.get("census"),
            base_fertility: row.get("base(fertility)"),
            ..Self::default()
        }
    }

    pub fn is_occupied(&self) -> bool {
        self.controller != self.owner
    }
}

impl Pop {
    fn new(row: &Row) -> Self {
        Self {
            pop_type: row.get("popType") as u8,
            size: row.get("size") as i32,
            savings: row.get("savings"),
            militancy: row.get("militancy"),
            conciousness: row.get("conciousness"),
        }
    }

    /// Returns the index of the pop's type in the enum `PopType`.
    pub fn work(&self) -> usize {
        self.pop_type.into()
    }

    pub fn heads(&self) -> f64 {
        self.size.into()
    }
}

impl Unit {
    fn new(row: &Row) -> Self {
        Self {
            id: row.id,
            is_guard: row.get("unitType") == GUARD,
            veteran_ends: [0; 3],
            speed: row.get("speed"),
            strength: row.get("strength"),
            base_attack: row.get("base(attack)"),
        }
    }
}
