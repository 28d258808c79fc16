//! The state of the Rust twin. An entity is at the index one below its id, and stays there when it
//! is destroyed.

use super::content::{Content, Perks, ROLES, Set};
use super::map::{Hex, Map, Neighbours, ROAD_TOLL, Search};
use super::{insert_sorted, remove_sorted};
use crate::games::draws::{Key, Site};
use crate::games::start::{Row, Start};

#[derive(Default)]
pub struct Civ {
    pub name: String,
    pub zeal: f64,
    /// The names for its next cities, last first.
    pub names: Vec<String>,
    pub is_human: bool,
    pub capital: Option<usize>,
    pub founded: i32,
    pub treasury: i32,
    pub progress: i32,
    pub heritage: i32,
    pub studying: Option<usize>,
    pub known: Set,
    pub policies: Set,
    pub enemies: Set,
    pub friends: Set,
    pub truce_ends: u32,
    pub campaign_ends: u32,
    pub perks: Perks,
    /// Its cities and its units, each in ascending order.
    pub cities: Vec<usize>,
    pub units: Vec<usize>,
    pub by_role: [usize; ROLES.len()],
    pub soldiers: usize,
}

pub struct Tile {
    pub terrain: usize,
    pub site: i32,
    pub owner: Option<usize>,
    pub city: Option<usize>,
    pub is_improved: bool,
    pub is_worked: bool,
    pub units: Vec<usize>,
}

#[derive(Default)]
pub struct City {
    pub name: String,
    pub civ: usize,
    pub tile: usize,
    pub is_seat: bool,
    pub is_connected: bool,
    pub front: Option<usize>,
    pub size: i32,
    pub larder: i32,
    pub labour: i32,
    pub renown: i32,
    pub hp: i32,
    pub buildings: Set,
    pub works: Vec<usize>,
    pub musters: Vec<usize>,
    pub feast_ends: u32,
    pub quarantine_ends: u32,
    pub perks: Perks,
    /// The tiles that it owns, in ascending order.
    pub tiles: Vec<usize>,
}

#[derive(Default)]
pub struct Unit {
    pub civ: usize,
    pub design: usize,
    pub promotions: Set,
    pub tile: usize,
    /// The tiles that it has yet to enter, last first.
    pub route: Vec<u32>,
    pub half_moves: i32,
    pub hp: i32,
    pub xp: i32,
    pub is_alive: bool,
    pub perks: Perks,
}

pub struct Sites {
    /// The `take`s of the rule `ai`, in order.
    pub ai: [Site; 8],
    pub attack: [Site; 2],
    pub besiege: [Site; 2],
    pub harm: Site,
    pub good_harvest: EventSites,
    pub plague: EventSites,
    pub incident: EventSites,
    pub rival: Site,
}

#[derive(Clone, Copy)]
pub struct EventSites {
    pub mean: Site,
    pub option: Site,
}

impl EventSites {
    fn new(name: &str) -> Self {
        Self {
            mean: Site::new(&format!("the mean of event `{name}`"), 0),
            option: Site::new(&format!("event `{name}`"), u32::MAX),
        }
    }
}

pub struct Frontier {
    pub content: Content,
    pub map: Map,
    pub tiles: Vec<Tile>,
    pub civs: Vec<Civ>,
    pub cities: Vec<City>,
    pub units: Vec<Unit>,
    /// The civilisations that have not fallen.
    pub living: Set,
    /// The buildings that stand in any city.
    pub built: Set,
    /// The tiles on which a city may be founded, in ascending order.
    pub open_sites: Vec<usize>,
    pub winner: Option<usize>,
    pub is_won_by_science: bool,
    pub turns: u32,
    pub search: Search,
    pub messages: String,
    pub sites: Sites,
    pub seed: u64,
    pub tick: u32,
    pub key: Key,
}

impl Civ {
    fn new(row: &Row, content: &Content) -> Self {
        let (known, policies) = (Set::of(row, "known"), Set::of(row, "policies"));
        let mut perks = Perks::default();
        known.members().for_each(|tech| perks.add(&content.techs[tech].national, 1));
        policies.members().for_each(|policy| perks.add(&content.policies[policy].national, 1));
        Self {
            name: row.name.clone(),
            zeal: row.get("zeal"),
            names: row.texts("names").rev().map(str::to_owned).collect(),
            is_human: row.is("human"),
            founded: row.int("founded"),
            treasury: row.int("treasury"),
            known,
            policies,
            enemies: Set::of(row, "enemies"),
            campaign_ends: row.int("ticks_left(campaign)") as u32,
            perks,
            ..Self::default()
        }
    }
}

impl Frontier {
    pub fn new(start: &Start) -> Self {
        let (content, rows) = (Content::new(start), |kind| start.kinds[kind].iter());
        let toll = |row: &Row| match row.is("road") {
            true => ROAD_TOLL,
            false => 2 * content.terrains[row.index("terrain")].toll,
        };
        let map = Map {
            hexes: rows("Tile").map(|row| Hex::new(row.int("x"), row.int("y"))).collect(),
            near: rows("Tile").map(|row| Neighbours::of(row, "near")).collect(),
            land: rows("Tile").map(|row| Neighbours::of(row, "land")).collect(),
            tolls: rows("Tile").map(toll).collect(),
        };
        let tiles = rows("Tile").map(|row| Tile {
            terrain: row.index("terrain"),
            site: row.int("site"),
            owner: None,
            city: row.link("city"),
            is_improved: row.is("improved"),
            is_worked: false,
            units: Vec::new(),
        });
        let tiles: Vec<_> = tiles.collect();
        let mut world = Self {
            civs: rows("Civ").map(|row| Civ::new(row, &content)).collect(),
            cities: Vec::new(),
            units: Vec::new(),
            living: Set::default(),
            built: Set::default(),
            open_sites: (0..tiles.len()).filter(|&tile| tiles[tile].site > 0).collect(),
            winner: None,
            is_won_by_science: false,
            turns: 0,
            search: Search::new(&map),
            messages: String::new(),
            sites: Sites {
                ai: Site::first("rule `ai`"),
                attack: Site::first("action `attack`"),
                besiege: Site::first("action `besiege`"),
                harm: Site::new("fn `harm`", 0),
                good_harvest: EventSites::new("good_harvest"),
                plague: EventSites::new("plague"),
                incident: EventSites::new("incident"),
                rival: Site::new("event `incident`", 0),
            },
            seed: start.seed,
            tick: 0,
            key: Key::default(),
            content,
            map,
            tiles,
        };
        world.populate(start);
        world
    }

    fn populate(&mut self, start: &Start) {
        (0..self.civs.len()).for_each(|civ| self.living.put(civ, true));
        for row in start.by_id("City") {
            let (civ, tile) = (row.index("civ"), row.index("tile"));
            let city = self.spawn_city(row.name.clone(), civ, tile, row.is("is_seat"));
            self.cities[city].size = row.int("size");
            row.indexes("buildings").for_each(|building| self.erect(city, building));
        }
        for (tile, row) in start.kinds["Tile"].iter().enumerate() {
            row.link("owner").into_iter().for_each(|city| self.claim(tile, city));
        }
        for row in start.by_id("Unit") {
            self.units.resize_with(row.id as usize - 1, Unit::default);
            self.spawn_unit(row.index("civ"), row.index("type"), row.index("tile")).half_moves =
                2 * row.int("moves");
        }
        self.units.resize_with(start.last_ids["Unit"] as usize, Unit::default);
    }

    /// Returns the cities of some civilisations, in Ordain's canonical order.
    pub fn cities_of(&self, civs: Set) -> impl Iterator<Item = usize> {
        civs.members().flat_map(|civ| &self.civs[civ].cities).copied()
    }

    /// Returns the units of some civilisations, in Ordain's canonical order.
    pub fn units_of(&self, civs: Set) -> impl Iterator<Item = usize> {
        civs.members().flat_map(|civ| &self.civs[civ].units).copied()
    }

    pub fn spawn_city(&mut self, name: String, civ: usize, tile: usize, is_seat: bool) -> usize {
        self.civs[civ].cities.push(self.cities.len());
        self.cities.push(City { name, civ, tile, is_seat, size: 1, hp: 100, ..City::default() });
        self.cities.len() - 1
    }

    pub fn claim(&mut self, tile: usize, city: usize) {
        if let Some(loser) = self.tiles[tile].owner.replace(city) {
            remove_sorted(&mut self.cities[loser].tiles, tile);
        }
        insert_sorted(&mut self.cities[city].tiles, tile);
    }

    pub fn erect(&mut self, city: usize, building: usize) {
        let (city, plan) = (&mut self.cities[city], &self.content.buildings[building]);
        city.buildings.put(building, true);
        city.perks.add(&plan.local, 1);
        self.civs[city.civ].perks.add(&plan.national, 1);
        self.built.put(building, true);
    }

    pub fn spawn_unit(&mut self, civ: usize, design: usize, tile: usize) -> &mut Unit {
        let (at, owner) = (self.units.len(), &mut self.civs[civ]);
        let plan = &self.content.unit_types[design];
        owner.units.push(at);
        owner.by_role[plan.role as usize] += 1;
        owner.soldiers += usize::from(plan.strength > 0);
        self.tiles[tile].units.push(at);
        let perks = plan.local;
        self.units.push(Unit {
            civ,
            design,
            tile,
            hp: 100,
            is_alive: true,
            perks,
            ..Unit::default()
        });
        &mut self.units[at]
    }

    pub fn destroy_unit(&mut self, at: usize) {
        let unit = std::mem::take(&mut self.units[at]);
        let (owner, plan) = (&mut self.civs[unit.civ], &self.content.unit_types[unit.design]);
        remove_sorted(&mut owner.units, at);
        owner.by_role[plan.role as usize] -= 1;
        owner.soldiers -= usize::from(plan.strength > 0);
        self.tiles[unit.tile].units.retain(|&other| other != at);
    }

    pub fn move_unit(&mut self, at: usize, to: usize) {
        let from = std::mem::replace(&mut self.units[at].tile, to);
        self.tiles[from].units.retain(|&other| other != at);
        self.tiles[to].units.push(at);
    }
}
