//! Stats, modifiers and events.

use super::rounded;
use super::world::{Nation, Province, Realm, Riot, SOLDIER, Unit, population};
use crate::columns::rows;
use crate::games::rust::tell;

impl Province {
    pub fn fertility(&self, controller: &Nation, tick: u32) -> f64 {
        let bonus = if controller.is_literate { 5.0 } else { 0.0 };
        let loss = if self.is_blighted(tick) { f64::from(self.blight_loss) } else { 0.0 };
        self.base_fertility * (1.0 + (bonus - loss) * 0.01)
    }

    fn is_blighted(&self, tick: u32) -> bool {
        tick < self.blight_ends
    }
}

impl Unit {
    pub fn attack(&self, nation: &Nation, tick: u32) -> f64 {
        let stacks = self.veteran_ends.iter().filter(|&&end| tick < end).count();
        let mut attack = self.base_attack + 0.5 * stacks as f64;
        if tick < nation.fever_ends {
            attack *= if self.is_guard { 1.1 * 1.1 } else { 1.1 };
        }
        rounded(attack, 10.0)
    }
}

impl Realm {
    pub fn literate(&mut self) {
        self.nations.iter_mut().for_each(|nation| nation.is_literate = nation.literacy > 70.0);
    }

    fn can_be_blighted(&self, province: &Province) -> bool {
        province.census > 3_000_000.0 && province.good == self.grain
    }

    /// Fills `scratch` with the indexes of the provinces that get blight in this tick, sorted by
    /// controller and then by id. Only this function depends on how Ordain draws an event with a
    /// `mean`.
    fn draw_blighted(&mut self) {
        let key = self.key.at(self.sites.blight_mean);
        self.scratch.clear();
        let struck = key.struck(400, self.provinces.len() as u32);
        for at in struck.map(|id| self.province_places[id as usize - 1] as usize) {
            if self.can_be_blighted(&self.provinces[at]) {
                self.scratch.push(at);
            }
        }
        self.scratch
            .sort_unstable_by_key(|&at| (self.provinces[at].controller, self.provinces[at].id));
    }

    pub fn blight(&mut self) {
        self.draw_blighted();
        let option = self.key.first_due().at(self.sites.blight_option);
        for &at in &self.scratch {
            let province = &mut self.provinces[at];
            let nation = &mut self.nations[province.controller as usize];
            let pops = &mut self.pops[rows(&province.pops)];
            tell(&mut self.messages, format_args!("Blight in {}", self.province_names[at]));
            let relief = population(pops) as f64 / 4.0;
            province.blight_ends = self.tick + 6;
            if nation.money > relief && option.of(province.id).unit() < 0.75 {
                nation.money -= relief;
                pops.iter_mut().for_each(|pop| pop.savings += pop.heads() / 4.0);
                province.blight_loss = 10;
            } else {
                province.blight_loss = 30;
                self.riots.push(Riot { due: self.tick + 3, province: at, anger: 2.0 });
            }
        }
    }

    pub fn bread_riot(&mut self) {
        for riot in self.riots.extract_if(.., |riot| riot.due <= self.tick) {
            let province = &self.provinces[riot.province];
            if !province.is_blighted(self.tick) {
                continue;
            }
            let name = &self.province_names[riot.province];
            tell(&mut self.messages, format_args!("Bread riots in {name}"));
            for pop in
                self.pops[rows(&province.pops)].iter_mut().filter(|pop| pop.work() != SOLDIER)
            {
                pop.militancy = (pop.militancy + riot.anger).min(10.0);
            }
        }
    }
}
