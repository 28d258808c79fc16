//! Units find their way, improve the land, fight, and learn from it.

use super::content::Perk::{self, *};
use super::content::{Role, Terrain, UnitType};
use super::world::{Frontier, Unit};
use super::{any, id, insert_sorted, remove_sorted};
use crate::games::draws::Key;
use crate::games::rust::tell;

#[derive(Clone, Copy)]
enum Target {
    Unit(usize),
    City(usize),
}

/// Returns the hit points that are left after a blow.
fn wounded(hp: i32, harm: f64) -> i32 {
    (f64::from(hp) - harm).max(0.0).round() as i32
}

impl Frontier {
    pub fn design(&self, unit: &Unit) -> &UnitType {
        &self.content.unit_types[unit.design]
    }

    fn ground(&self, unit: &Unit) -> &Terrain {
        &self.content.terrains[self.tiles[unit.tile].terrain]
    }

    /// Returns a perk of a unit, or 0 unless it applies.
    fn edge(&self, unit: &Unit, perk: Perk, applies: bool) -> i32 {
        if applies { unit.perks.total(&self.civs[unit.civ].perks, perk) } else { 0 }
    }

    /// Returns the strength of a unit with a further percentage from its situation.
    pub fn strength(&self, unit: &Unit, share: i32) -> f64 {
        let share = share
            + self.edge(unit, Strength, true)
            + self.edge(unit, InWoods, self.ground(unit).is_woods);
        let base = f64::from(self.design(unit).strength);
        (base + base * f64::from(share) / 100.0) * (f64::from(100 + unit.hp) / 200.0)
    }

    fn strength_against(&self, unit: &Unit, foe: &Unit, is_defending: bool) -> f64 {
        let stance = if is_defending {
            let garrison = if self.tiles[unit.tile].city.is_some() { 25 } else { 0 };
            self.ground(unit).cover + garrison + self.edge(unit, Defending, true)
        } else {
            self.edge(unit, Attacking, true)
                + self.edge(unit, InTheOpen, self.ground(foe).cover == 0)
        };
        let riders = self.edge(unit, AgainstRiders, self.design(foe).role == Role::Mounted);
        self.strength(unit, stance + riders + self.edge(unit, AgainstWeak, foe.hp < 50))
    }

    /// Returns the strengths of an attacker and of its foe.
    fn odds(&self, unit: &Unit, foe: &Unit) -> (f64, f64) {
        (self.strength_against(unit, foe, false), self.strength_against(foe, unit, true))
    }

    fn battering(&self, unit: &Unit) -> f64 {
        f64::from(100 + self.edge(unit, Battering, true)) / 100.0
    }

    fn harm(&self, own: f64, other: f64, key: Key) -> f64 {
        28.0 * (own / other.max(1.0)).clamp(0.25, 4.0) * key.at(self.sites.harm).between(0.8, 1.2)
    }

    pub fn promote(&mut self, at: usize, key: Key) {
        let unit = &self.units[at];
        let (held, cost) = (unit.promotions, 10 * (1 + unit.promotions.count()));
        if unit.xp < cost || self.design(unit).strength <= 0 {
            return;
        }
        let is_rider = self.design(unit).role == Role::Mounted;
        let open = self.content.promotions.iter().enumerate().filter(|&(at, promotion)| {
            !held.has(at)
                && held.has_all(promotion.needs)
                && promotion.is_for_riders.is_none_or(|wanted| wanted == is_rider)
        });
        let key = key.of(id(unit.civ)).of(id(at));
        if let Some(promotion) = any(key, open.map(|(at, _)| (at, 1.0))) {
            let unit = &mut self.units[at];
            unit.xp -= cost;
            unit.promotions.put(promotion, true);
            unit.perks.add(&self.content.promotions[promotion].local, 1);
        }
    }

    /// Takes the best of `improve`, `attack` and `besiege`.
    pub fn act(&mut self, at: usize, key: Key) {
        let unit = &self.units[at];
        if !unit.is_alive || unit.half_moves == 0 {
            return;
        }
        if self.design(unit).role == Role::Worker {
            let tile = &mut self.tiles[unit.tile];
            if !tile.is_improved && tile.owner.is_some_and(|it| self.cities[it].civ == unit.civ) {
                tile.is_improved = true;
                self.units[at].half_moves = 0;
            }
        } else if let Some(target) = self.best_target(unit) {
            let key = key.of(id(unit.civ)).of(id(at));
            self.units[at].half_moves = 0;
            match target {
                Target::Unit(foe) => self.attack(at, foe, key),
                Target::City(town) => self.besiege(at, town, key),
            }
        }
    }

    fn best_target(&self, unit: &Unit) -> Option<Target> {
        let enemies = self.civs[unit.civ].enemies;
        if enemies.is_empty() || unit.hp <= 30 || self.design(unit).strength <= 0 {
            return None;
        }
        // A tie goes to the offer that Ordain lists first, which is the one of the lowest rank.
        let mut best = None;
        let mut offer = |weight: f64, rank: (usize, usize), target| {
            if best.is_none_or(|(most, first, _)| weight > most || weight == most && rank < first) {
                best = Some((weight, rank, target));
            }
        };
        for near in self.map.near[unit.tile].iter() {
            let tile = &self.tiles[near];
            for &at in &tile.units {
                let foe = &self.units[at];
                if enemies.has(foe.civ) {
                    let (ours, theirs) = self.odds(unit, foe);
                    let weight = ours / theirs.max(1.0) / f64::from(foe.hp) * 100.0;
                    offer(weight, (foe.civ, at), Target::Unit(at));
                }
            }
            if let Some(town) = tile.city.filter(|&town| enemies.has(self.cities[town].civ)) {
                let force = 2.0 * self.strength(unit, 0) * self.battering(unit);
                let weight = force / self.defence(&self.cities[town]);
                offer(weight, (usize::MAX, near), Target::City(town));
            }
        }
        best.map(|(.., target)| target)
    }

    fn attack(&mut self, at: usize, foe: usize, key: Key) {
        let [blow, reply] = self.sites.attack.map(|site| key.at(site).of(id(at)));
        let (ours, theirs) = self.odds(&self.units[at], &self.units[foe]);
        self.units[at].xp += 5;
        self.units[foe].xp += 3;
        self.units[foe].hp = wounded(self.units[foe].hp, self.harm(ours, theirs, blow));
        if self.design(&self.units[foe]).strength > 0 {
            self.units[at].hp = wounded(self.units[at].hp, self.harm(theirs, ours, reply)).max(1);
        }
        if self.units[foe].hp == 0 {
            self.destroy_unit(foe);
        }
    }

    fn besiege(&mut self, at: usize, town: usize, key: Key) {
        let [blow, reply] = self.sites.besiege.map(|site| key.at(site).of(id(at)));
        let (unit, city) = (&self.units[at], &self.cities[town]);
        let (strength, defence) = (self.strength(unit, 0), self.defence(city));
        let walls =
            wounded(city.hp, self.harm(strength * self.battering(unit), defence, blow) / 2.0);
        self.units[at].hp = wounded(unit.hp, self.harm(defence, strength, reply) / 2.0).max(1);
        self.units[at].xp += 4;
        self.cities[town].hp = walls;
        if walls == 0 {
            self.capture(town, at);
        }
    }

    fn capture(&mut self, town: usize, victor: usize) {
        let (us, city) = (self.units[victor].civ, &mut self.cities[town]);
        let (them, tile) = (std::mem::replace(&mut city.civ, us), city.tile);
        let (winner, loser) = (&self.civs[us].name, &self.civs[them].name);
        tell(&mut self.messages, format_args!("{winner} takes {} from {loser}", city.name));
        remove_sorted(&mut self.civs[them].cities, town);
        insert_sorted(&mut self.civs[us].cities, town);
        for building in city.buildings.members() {
            self.civs[them].perks.add(&self.content.buildings[building].national, -1);
            self.civs[us].perks.add(&self.content.buildings[building].national, 1);
        }
        (city.size, city.hp) = ((7 * city.size + 5) / 10, 30);
        city.works.clear();
        city.musters.clear();
        while let Some(&unit) = self.tiles[tile].units.last() {
            self.destroy_unit(unit);
        }
        self.move_unit(victor, tile);
        self.units[victor].route.clear();
    }

    fn is_barred(&self, tile: usize, us: usize) -> bool {
        let (tile, enemies) = (&self.tiles[tile], self.civs[us].enemies);
        !enemies.is_empty()
            && (tile.city.is_some_and(|city| enemies.has(self.cities[city].civ))
                || tile.units.iter().any(|&unit| enemies.has(self.units[unit].civ)))
    }

    pub fn marches(&mut self) {
        if self.winner.is_some() {
            return;
        }
        let mut marching = Vec::new();
        for civ in self.living.members().map(|civ| &self.civs[civ]) {
            for &at in &civ.units {
                let unit = &mut self.units[at];
                let perk = |perk| unit.perks.total(&civ.perks, perk);
                let rails = if self.map.has_road(unit.tile) { perk(RoadSpeed) } else { 0 };
                let half_moves = 2 * (perk(Speed) + perk(UniqueSpeed).min(1) + rails);
                if !unit.route.is_empty() {
                    marching.push(at);
                } else if unit.half_moves == half_moves {
                    unit.hp = 100.min(unit.hp + 8 + perk(Healing));
                }
                unit.half_moves = half_moves;
            }
        }
        // In each round, all units look at their next tile before any of them moves.
        while !marching.is_empty() {
            for &at in &marching {
                let unit = &self.units[at];
                if unit.route.last().is_some_and(|&next| self.is_barred(next as usize, unit.civ)) {
                    self.units[at].route.clear();
                }
            }
            marching.retain(|&at| {
                let Some(next) = self.units[at].route.pop() else { return false };
                self.move_unit(at, next as usize);
                let unit = &mut self.units[at];
                unit.half_moves = 0.max(unit.half_moves - i32::from(self.map.tolls[next as usize]));
                unit.half_moves > 0
            });
        }
    }
}
