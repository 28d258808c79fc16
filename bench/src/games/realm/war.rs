//! Wars, occupation and peace, with the reactions to them.

use super::keep_least;
use super::world::{Realm, War};
use crate::columns::rows;
use crate::games::draws::Key;

const YEARS_OF_PEACE: f64 = 60.0;
const REFIT: f64 = 5.0;

impl Realm {
    pub fn outbreak(&mut self) {
        let [urge, choice] = self.sites.outbreak.map(|site| self.key.at(site));
        for attacker in 0..self.nations.len() {
            let us = &self.nations[attacker];
            if us.is_at_war() || !urge.of(us.id).one_in(12.0 * YEARS_OF_PEACE) {
                continue;
            }
            self.scratch.clear();
            self.scratch.extend((0..self.nations.len()).filter(|&at| {
                let them = &self.nations[at];
                them.continent == us.continent && !them.is_at_war() && at != attacker
            }));
            let place = (choice.of(us.id).unit() * self.scratch.len() as f64) as usize;
            let Some(&defender) = self.scratch.get(place) else { continue };
            self.globals.wars_fought += 1;
            let id = self.globals.wars_fought;
            self.wars.push(War { id, attacker, defender, months: 0 });
            self.nations[attacker].war = id;
            self.nations[defender].war = id;
            self.nations[defender].fever_ends = self.tick + 12;
        }
    }

    fn power(&self, nation: usize) -> f64 {
        let nation = &self.nations[nation];
        let units = self.units[rows(&nation.units)].iter();
        units.map(|unit| unit.attack(nation, self.tick) * unit.strength * unit.speed.sqrt()).sum()
    }

    pub fn campaign(&mut self) {
        let [battle, won, lost] = self.sites.campaign.map(|site| self.key.at(site));
        for at in 0..self.wars.len() {
            self.wars[at].months += 1;
            let War { id, attacker, defender, .. } = self.wars[at];
            let power = self.power(attacker);
            if battle.of(id).between(0.0, power + self.power(defender)) < power {
                self.advance(attacker, defender, won.of(id));
            } else {
                self.advance(defender, attacker, lost.of(id));
            }
        }
    }

    fn advance(&mut self, winner: usize, loser: usize, key: Key) {
        let loser = &self.nations[loser];
        let own = self.controlled[rows(&loser.provinces)].iter().map(|&at| at as usize);
        if let Some(lost) = own.clone().find(|&at| self.provinces[at].is_occupied()) {
            return self.hand_over(lost, winner);
        }
        let [lots, siege] = self.sites.advance.map(|site| key.at(site).of(loser.id));
        let mut target = [None];
        for at in own.filter(|&at| at != loser.capital) {
            keep_least(&mut target, lots.of(self.provinces[at].id).unit(), at);
        }
        let [Some((_, at))] = target else { return };
        let province = &self.provinces[at];
        if siege.of(province.id).one_in(1.0 + f64::from(province.fort_level)) {
            self.hand_over(at, winner);
        }
    }

    pub fn peace(&mut self) {
        let [ends, first, second] = self.sites.peace.map(|site| self.key.at(site));
        let mut wars = std::mem::take(&mut self.wars);
        wars.retain(|war| {
            let is_over = war.months > 6 && ends.of(war.id).one_in(12.0);
            if is_over {
                self.settle(war.attacker, first.of(war.id));
                self.settle(war.defender, second.of(war.id));
                self.demobilise(war.attacker);
                self.demobilise(war.defender);
            }
            !is_over
        });
        self.wars = wars;
    }

    fn settle(&mut self, side: usize, key: Key) {
        let [cession] = self.sites.settle.map(|site| key.at(site).of(self.nations[side].id));
        let own =
            self.controlled[rows(&self.nations[side].provinces)].iter().map(|&at| at as usize);
        self.scratch.clear();
        self.scratch.extend(own.filter(|&at| self.provinces[at].is_occupied()));
        while let Some(at) = self.scratch.pop() {
            let owner = self.provinces[at].owner as usize;
            if cession.of(self.provinces[at].id).one_in(4.0) {
                self.provinces[at].owner = side as u32;
                self.globals.provinces_ceded += 1;
                self.nations[side].prestige += 2.0;
                self.nations[owner].prestige = (self.nations[owner].prestige - 1.0).max(0.0);
            } else {
                self.hand_over(at, owner);
            }
        }
    }

    fn demobilise(&mut self, nation: usize) {
        let nation = &mut self.nations[nation];
        nation.war = 0;
        for unit in self.units[rows(&nation.units)].iter_mut().filter(|unit| unit.strength > 50.0) {
            // `veteran` stacks three times, and a new stack replaces the one that expires first.
            unit.veteran_ends.rotate_left(1);
            unit.veteran_ends[2] = self.tick + 60;
        }
    }

    pub fn armies(&mut self) {
        let [wear] = self.sites.armies.map(|site| self.key.at(site));
        for nation in &mut self.nations {
            let units = &mut self.units[rows(&nation.units)];
            let wear = wear.of(nation.id);
            let most = if nation.is_at_war() { 0.06 } else { 0.01 };
            self.scratch.clear();
            for (at, unit) in units.iter_mut().enumerate() {
                unit.strength *= 1.0 - most * wear.of(unit.id).unit();
                if unit.strength < 100.0 - REFIT {
                    self.scratch.push(at);
                }
            }
            let delivered = REFIT * (units.len() as f64).sqrt() * 3.0 * nation.tax_rate;
            nation.supplies = nation.supplies * 0.9 + delivered;
            self.scratch.sort_unstable_by(|&a, &b| units[a].strength.total_cmp(&units[b].strength));
            for &at in &self.scratch {
                if nation.supplies < REFIT {
                    break;
                }
                nation.supplies -= REFIT;
                units[at].strength += REFIT;
            }
        }
    }
}
