//! Events, and the end of the game.

use super::content::Role;
use super::id;
use super::world::{EventSites, Frontier};
use crate::games::rust::tell;

impl Frontier {
    /// Returns the indexes that an event strikes among `count` entities, each with the draw for its
    /// option.
    fn struck(&self, event: EventSites, mean: u32, count: usize) -> Vec<(usize, f64)> {
        let option = self.key.first_due().at(event.option);
        let ids = self.key.at(event.mean).struck(mean, count as u32);
        let struck = ids.map(|id| (id as usize - 1, option.of(id).unit()));
        struck.filter(|_| self.winner.is_none()).collect()
    }

    pub fn good_harvest(&mut self) {
        for (city, draw) in self.struck(self.sites.good_harvest, 150, self.cities.len()) {
            let city = &mut self.cities[city];
            tell(&mut self.messages, format_args!("A good harvest in {}", city.name));
            if draw < 0.5 {
                city.larder += 15;
            } else {
                city.feast_ends = self.tick + 8;
            }
        }
    }

    pub fn plague(&mut self) {
        for (city, draw) in self.struck(self.sites.plague, 250, self.cities.len()) {
            let city = &mut self.cities[city];
            if city.size <= 5 {
                continue;
            }
            tell(&mut self.messages, format_args!("Plague in {}", city.name));
            if 3.0 * draw < 2.0 {
                city.quarantine_ends = self.tick + 5;
            } else {
                city.size -= 2;
            }
        }
    }

    pub fn incident(&mut self) {
        for (us, draw) in self.struck(self.sites.incident, 120, self.civs.len()) {
            let pick = self.key.first_due().at(self.sites.rival).of(id(us)).unit();
            let place = (pick * f64::from(self.living.count() - 1)) as usize;
            let rival = self.living.members().filter(|&other| other != us).nth(place);
            let Some(rival) = rival.filter(|_| self.living.has(us)) else { continue };
            let (name, zeal) = (&self.civs[rival].name, self.civs[us].zeal);
            tell(&mut self.messages, format_args!("Herders of {name} cross our border"));
            if draw * (zeal + 1.0) < zeal {
                self.set_friendship(us, rival, false);
                self.pay(rival, us, 25);
            } else {
                self.civs[us].heritage += 20;
                self.civs[rival].heritage += 20;
            }
        }
    }

    pub fn win(&mut self, us: usize, is_by_science: bool) {
        if self.winner.is_none() {
            (self.winner, self.is_won_by_science) = (Some(us), is_by_science);
            let (name, how) =
                (&self.civs[us].name, if is_by_science { "science" } else { "conquest" });
            tell(&mut self.messages, format_args!("{name} wins by {how} in turn {}", self.tick));
        }
    }

    pub fn ending(&mut self) {
        if self.winner.is_none() {
            self.turns = self.tick;
        }
        for us in self.living.members() {
            let civ = &self.civs[us];
            if civ.cities.is_empty() && civ.by_role[Role::Settler as usize] == 0 {
                tell(&mut self.messages, format_args!("{} has fallen", civ.name));
                while let Some(&unit) = self.civs[us].units.last() {
                    self.destroy_unit(unit);
                }
                self.living.put(us, false);
                for other in &mut self.civs {
                    other.enemies.put(us, false);
                    other.friends.put(us, false);
                }
            }
        }
        if self.tick > 20 {
            let mut seats = vec![0; self.civs.len()];
            self.cities.iter().filter(|city| city.is_seat).for_each(|city| seats[city.civ] += 1);
            let all: u32 = seats.iter().sum();
            if let Some(us) = seats.iter().position(|&own| own >= 2 && 3 * own >= 2 * all) {
                self.win(us, false);
            }
        }
    }
}
