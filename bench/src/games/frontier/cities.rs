//! Cities work their best tiles, grow, spread their borders, and build what is in their queues.

use super::content::Perk::{self, *};
use super::content::Role;
use super::map::ROAD_TOLL;
use super::world::{City, Frontier};
use super::{any, choose, with_share};
use crate::games::draws::Key;

#[derive(Clone, Copy, Default)]
struct Yield {
    food: i32,
    production: i32,
    gold: i32,
}

impl Yield {
    fn worth(self) -> i32 {
        3 * self.food + 2 * self.production + self.gold
    }

    fn plus(self, other: Self) -> Self {
        Self {
            food: self.food + other.food,
            production: self.production + other.production,
            gold: self.gold + other.gold,
        }
    }
}

#[derive(Clone, Copy)]
enum Order {
    Build(usize),
    Train(usize),
}

impl Frontier {
    fn yield_of(&self, tile: usize) -> Yield {
        let tile = &self.tiles[tile];
        let terrain = &self.content.terrains[tile.terrain];
        let (mut food, mut production) = (terrain.food, terrain.production);
        if tile.is_improved {
            *(if food >= production { &mut food } else { &mut production }) += 1;
        }
        if let Some(owner) = tile.owner {
            let perk =
                |perk, applies| if applies { self.perk(&self.cities[owner], perk) } else { 0 };
            let marsh = perk(MarshYield, terrain.is_marsh);
            food +=
                marsh + perk(SteppeFood, terrain.is_steppe) + perk(ImprovedFood, tile.is_improved);
            production += marsh + perk(ImprovedProduction, tile.is_improved);
        }
        Yield { food, production, gold: terrain.gold }
    }

    pub fn worth(&self, tile: usize) -> i32 {
        self.yield_of(tile).worth()
    }

    fn perk(&self, city: &City, perk: Perk) -> i32 {
        city.perks.total(&self.civs[city.civ].perks, perk)
    }

    fn quarantine_share(&self, city: &City) -> i32 {
        if self.tick < city.quarantine_ends { -50 } else { 0 }
    }

    pub fn gold(&self, city: &City, is_capital: bool) -> i32 {
        let worked = city.tiles.iter().map(|&tile| &self.tiles[tile]).filter(|tile| tile.is_worked);
        let fields: i32 = worked.map(|tile| self.content.terrains[tile.terrain].gold).sum();
        let court = if is_capital { self.perk(city, CapitalGold) } else { 0 };
        let mut gold = f64::from(1 + fields + court + self.perk(city, Gold));
        let mut share = self.quarantine_share(city);
        if city.is_connected {
            gold += 1.0 + f64::from(city.size) / 2.0;
            share += self.perk(city, ConnectedGoldShare);
        }
        with_share(gold, share)
    }

    pub fn science(&self, city: &City, is_capital: bool) -> i32 {
        let court = if is_capital { self.perk(city, CapitalScience) } else { 0 };
        let share = self.perk(city, ScienceShare) + 5 * self.civs[city.civ].friends.count();
        with_share((1 + city.size + court + self.perk(city, Science)).into(), share)
    }

    pub fn culture(&self, city: &City) -> i32 {
        1 + self.perk(city, Culture)
    }

    pub fn defence(&self, city: &City) -> f64 {
        let total = 8 + city.size + self.civs[city.civ].known.count() + self.perk(city, Defence);
        with_share(total.into(), self.perk(city, DefenceShare)).into()
    }

    pub fn settle(&mut self, settler: usize) {
        let (us, tile) = (self.units[settler].civ, self.units[settler].tile);
        let is_foreign = self.tiles[tile].owner.is_some_and(|owner| self.cities[owner].civ != us);
        if self.tiles[tile].site <= 0 || is_foreign {
            return;
        }
        let civ = &mut self.civs[us];
        civ.founded += 1;
        let name =
            civ.names.pop().unwrap_or_else(|| format!("{} Colony {}", civ.name, civ.founded));
        let town = self.spawn_city(name, us, tile, self.civs[us].founded == 1);
        self.claim(tile, town);
        (self.tiles[tile].city, self.tiles[tile].is_improved) = (Some(town), true);
        self.map.tolls[tile] = ROAD_TOLL;
        let neighbours = self.map.near[tile];
        for near in neighbours.iter() {
            if self.tiles[near].owner.is_none() {
                self.claim(near, town);
            }
        }
        self.search.reach(tile, &self.map.near, 3, |_| true);
        self.search.reached().for_each(|near| self.tiles[near].site = 0);
        self.open_sites.retain(|&tile| !self.search.has_reached(tile));
        self.destroy_unit(settler);
    }

    /// Takes any of `build` and `train` for a city whose queues are empty.
    pub fn fill_queue(&mut self, at: usize, key: Key) {
        let (city, content) = (&self.cities[at], &self.content);
        let civ = &self.civs[city.civ];
        let is_sea = |tile: usize| content.terrains[self.tiles[tile].terrain].is_sea;
        let buildings = content.buildings.iter().enumerate().filter(|&(building, plan)| {
            !city.buildings.has(building)
                && civ.known.has_all(plan.tech)
                && city.buildings.has_all(plan.needs)
                && !(plan.is_wonder && self.built.has(building))
                && city.size >= plan.least_size
                && (!plan.needs_coast || self.map.near[city.tile].iter().any(is_sea))
        });
        let designs = content.unit_types.iter().enumerate().filter(|(_, plan)| {
            plan.obsolete.is_none_or(|tech| !civ.known.has(tech))
                && civ.known.has_all(plan.tech)
                && (plan.role != Role::Settler || city.size > 1)
        });
        let builds = buildings
            .map(|(at, plan)| (Order::Build(at), plan.appeal + plan.appeal_per_zeal * civ.zeal));
        let trainings = designs.map(|(design, _)| (Order::Train(design), self.demand(civ, design)));
        match any(key, builds.chain(trainings)) {
            Some(Order::Build(building)) => self.cities[at].works.push(building),
            Some(Order::Train(design)) => self.cities[at].musters.push(design),
            None => {}
        }
    }

    pub fn hurry(&mut self, city: usize) {
        let city = &mut self.cities[city];
        let cost = match (city.musters.first(), city.works.first()) {
            (Some(&design), _) => self.content.unit_types[design].cost,
            (None, Some(&building)) => self.content.buildings[building].cost,
            (None, None) => return,
        };
        let (missing, civ) = (cost - city.labour, &mut self.civs[city.civ]);
        if missing > 0 && civ.treasury >= 2 * missing {
            civ.treasury -= 2 * missing;
            city.labour += missing;
        }
    }

    pub fn pave(&mut self, city: usize, way: &mut Vec<u32>) {
        let town = &self.cities[city];
        let civ = &mut self.civs[town.civ];
        if town.is_connected || civ.treasury < 15 {
            return;
        }
        let hubs = civ.cities.iter().map(|&hub| &self.cities[hub]).filter(|hub| hub.is_connected);
        let gap = |hub: &&City| self.map.gap(hub.tile, town.tile);
        let Some(hub) = choose(hubs, |hub| -gap(hub)).filter(|hub| gap(hub) <= 8) else { return };
        self.search.path(&self.map, town.tile, hub.tile, way);
        if let Some(&next) = way.iter().rfind(|&&tile| !self.map.has_road(tile as usize)) {
            civ.treasury -= 15;
            self.map.tolls[next as usize] = ROAD_TOLL;
        }
    }

    pub fn roads(&mut self) {
        for us in self.living.members() {
            let (civ, map) = (&mut self.civs[us], &self.map);
            if civ.capital.is_none_or(|capital| self.cities[capital].civ != us) {
                civ.capital = choose(civ.cities.iter().copied(), |&city| self.cities[city].size);
            }
            let Some(capital) = civ.capital else { continue };
            self.search
                .reach(self.cities[capital].tile, &map.near, u32::MAX, |it| map.has_road(it));
            for &city in &civ.cities {
                self.cities[city].is_connected = self.search.has_reached(self.cities[city].tile);
            }
        }
    }

    pub fn harvest(&mut self) {
        if self.winner.is_some() {
            return;
        }
        let mut ranked = Vec::new();
        for at in 0..self.cities.len() {
            let city = &self.cities[at];
            ranked.clear();
            ranked.extend(city.tiles.iter().map(|&tile| {
                let (crop, is_town) = (self.yield_of(tile), self.tiles[tile].city.is_some());
                (crop.worth() + 100 * i32::from(is_town), tile, crop)
            }));
            ranked.sort_by_key(|&(worth, ..)| -worth);
            let mut fields = Yield::default();
            for (rank, &(_, tile, crop)) in (0..).zip(&ranked) {
                self.tiles[tile].is_worked = rank <= city.size;
                if rank <= city.size {
                    fields = fields.plus(crop);
                }
            }
            let feast = if self.tick < city.feast_ends { 3 } else { 0 };
            let food = 1 + fields.food + feast + self.perk(city, Food) - 2 * city.size;
            let production = with_share(
                (2 + fields.production + self.perk(city, Production)).into(),
                self.perk(city, ProductionShare) + self.quarantine_share(city),
            );
            let (culture, most_hp) = (self.culture(city), 100 + self.perk(city, MostHp));
            let city = &mut self.cities[at];
            city.larder += food;
            city.labour += production;
            city.renown += culture;
            city.hp = most_hp.min(city.hp + 5);
            if city.larder >= 10 + 6 * city.size {
                (city.size, city.larder) = (city.size + 1, 0);
            } else if city.larder < 0 {
                (city.size, city.larder) = (1.max(city.size - 1), 0);
            }
        }
    }

    pub fn borders(&mut self) {
        let is_due = |city: &City| city.renown >= 3 * city.tiles.len() as i32;
        let due: Vec<_> =
            self.cities_of(self.living).filter(|&at| is_due(&self.cities[at])).collect();
        for town in due {
            let home = self.cities[town].tile;
            let is_open = |tile: usize| self.tiles[tile].owner.is_none_or(|owner| owner == town);
            self.search.reach(home, &self.map.near, 3, is_open);
            let wild = self.search.reached().filter(|&tile| self.tiles[tile].owner.is_none());
            if let Some(tile) = choose(wild, |&it| self.worth(it) - 10 * self.map.gap(it, home)) {
                self.claim(tile, town);
            }
            self.cities[town].renown = 0;
        }
    }

    pub fn construction(&mut self) {
        if self.winner.is_some() {
            return;
        }
        for at in self.cities_of(self.living).collect::<Vec<_>>() {
            let city = &mut self.cities[at];
            let (civ, tile) = (city.civ, city.tile);
            if let Some(&design) = city.musters.first() {
                let plan = &self.content.unit_types[design];
                if city.labour >= plan.cost {
                    city.labour -= plan.cost;
                    city.musters.remove(0);
                    city.size = 1.max(city.size - i32::from(plan.role == Role::Settler));
                    self.spawn_unit(civ, design, tile);
                }
            } else if let Some(&building) = city.works.first()
                && let plan = &self.content.buildings[building]
                && city.labour >= plan.cost
            {
                city.works.remove(0);
                if !(plan.is_wonder && self.built.has(building)) {
                    city.labour -= plan.cost;
                    self.civs[civ].progress += plan.progress;
                    if plan.wins {
                        self.win(civ, true);
                    }
                    self.erect(at, building);
                }
            }
        }
    }
}
