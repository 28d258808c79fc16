//! The AI. Each of its steps is taken by all civilisations, cities or units before the next.

use super::content::{Role, Set};
use super::world::{Civ, Frontier, Unit};
use super::{choose, id};

/// Ordain counts a number as less than another only if it is less than this share of it.
const CLEARLY_LESS: f64 = 1.0 - 7e-15;

impl Frontier {
    pub fn demand(&self, us: &Civ, design: usize) -> f64 {
        let role = self.content.unit_types[design].role;
        let alike = || {
            let mustering =
                us.cities.iter().filter(|&&it| self.cities[it].musters.contains(&design));
            us.by_role[role as usize] + mustering.count()
        };
        let (is_wanted, weight) = match role {
            Role::Settler => (!self.open_sites.is_empty() && alike() < 2, 60.0),
            Role::Worker => (2 * alike() < us.cities.len(), 20.0),
            Role::Foot | Role::Mounted | Role::Siege => {
                let alarm = if us.enemies.is_empty() { 1.0 } else { 2.0 };
                let wanted = us.cities.len() as f64 * (0.5 + us.zeal) * alarm;
                ((us.soldiers as f64) < wanted * CLEARLY_LESS && us.treasury > 10, 12.0 * us.zeal)
            }
        };
        if is_wanted { weight } else { 0.0 }
    }

    fn errand(&mut self, unit: usize) -> Option<usize> {
        let Unit { civ: us, tile: here, hp, .. } = self.units[unit];
        let (map, tiles) = (&self.map, &self.tiles);
        let is_ours = |&city: &usize| self.cities[city].civ == us;
        match self.design(&self.units[unit]).role {
            Role::Settler => {
                let free = self.open_sites.iter().copied().filter(|&it| tiles[it].owner.is_none());
                choose(free, |&it| tiles[it].site - 8 * map.gap(it, here))
            }
            Role::Worker => {
                self.search.reach(here, &map.land, 4, |_| true);
                let fallow = self.search.reached().filter(|&it| {
                    let tile = &tiles[it];
                    tile.is_worked && !tile.is_improved && tile.owner.as_ref().is_some_and(is_ours)
                });
                choose(fallow, |&it| self.worth(it) - 2 * map.gap(it, here))
            }
            Role::Foot | Role::Mounted | Role::Siege => {
                if hp < 60 || self.civs[us].enemies.is_empty() {
                    return None;
                }
                let foe = match tiles[here].owner.filter(is_ours) {
                    Some(home) => self.cities[home].front,
                    None => self.nearest_foe(us, here),
                };
                Some(self.cities[foe?].tile).filter(|&goal| (2..=16).contains(&map.gap(goal, here)))
            }
        }
    }

    fn nearest_foe(&self, us: usize, tile: usize) -> Option<usize> {
        let foes = self.cities_of(self.civs[us].enemies);
        choose(foes, |&city| -self.map.gap(self.cities[city].tile, tile))
    }

    pub fn ai(&mut self) {
        if self.winner.is_some() {
            return;
        }
        let mut players = Set::default();
        self.living.members().for_each(|civ| players.put(civ, !self.civs[civ].is_human));
        let [research, adopt, diplomacy, queue, _, _, promote, act] =
            self.sites.ai.map(|site| self.key.at(site));

        let mights = self.mights();
        for us in players.members() {
            if self.civs[us].studying.is_none() {
                self.research(us, research.of(id(us)));
            }
            self.adopt(us, adopt.of(id(us)));
            self.diplomacy(us, &mights, diplomacy.of(id(us)));
        }

        let mut cities: Vec<_> = self.cities_of(players).collect();
        for &at in &cities {
            let (us, tile) = (self.cities[at].civ, self.cities[at].tile);
            self.cities[at].front = self.nearest_foe(us, tile);
            if self.cities[at].works.is_empty() && self.cities[at].musters.is_empty() {
                self.fill_queue(at, queue.of(id(us)).of(id(at)));
            }
        }
        let mut way = Vec::new();
        cities.iter().for_each(|&city| self.pave(city, &mut way));
        cities.retain(|&city| self.civs[self.cities[city].civ].treasury > 300);
        cities.iter().for_each(|&city| self.hurry(city));

        let mut units: Vec<_> = self.units_of(players).collect();
        units.iter().for_each(|&unit| self.promote(unit, promote));
        units.iter().for_each(|&unit| self.act(unit, act));
        // A unit that has been destroyed has no moves.
        units.retain(|&unit| self.units[unit].half_moves > 0 && self.units[unit].route.is_empty());
        for &unit in &units {
            if self.design(&self.units[unit]).role == Role::Settler {
                self.settle(unit);
            }
        }
        for &unit in &units {
            if self.units[unit].is_alive
                && let Some(goal) = self.errand(unit)
            {
                let unit = &mut self.units[unit];
                self.search.path(&self.map, unit.tile, goal, &mut unit.route);
            }
        }
    }
}
