//! Unrest, promotion and migration.

use super::world::{POP_TYPES, Pop, Realm, population};
use super::{keep_least, trend};
use crate::columns::rows;

const RETRAINING: f64 = 0.05;

/// When a province is chosen for emigration, one person in this many leaves each of its pops.
const PEOPLE_PER_MIGRANT: i32 = 50;

fn shares(literacy: f64) -> [f64; POP_TYPES] {
    [
        0.66 - 0.004 * literacy,
        0.2 + 0.001 * literacy,
        0.1 + 0.0015 * literacy,
        0.01 + 0.0015 * literacy,
        0.03,
    ]
}

impl Pop {
    /// Removes `people` from this pop, and returns the share of its savings that they take along.
    fn lose(&mut self, people: i32) -> f64 {
        let purse = self.savings * f64::from(people) / f64::from(self.size.max(1));
        self.size -= people;
        self.savings -= purse;
        purse
    }

    fn gain(&mut self, people: i32, purse: f64) {
        self.size += people;
        self.savings += purse;
    }
}

impl Realm {
    pub fn mood(&mut self) {
        let heads_per_coin = population(&self.pops) as f64 / self.savings();
        for province in &self.provinces {
            let nation = &self.nations[province.controller as usize];
            let burden = 5.0 * nation.tax_rate + if province.is_occupied() { 3.0 } else { 0.0 };
            let learning = nation.literacy * (1.0 / 15.0);
            for pop in self.pops[rows(&province.pops)].iter_mut().filter(|pop| pop.size > 0) {
                let hardship = (1.2 - pop.savings / pop.heads() * heads_per_coin).max(0.0);
                let anger = (5.0 * hardship + burden) * (0.5 + pop.conciousness * 0.1);
                pop.militancy = trend(pop.militancy, anger, 12.0).clamp(0.0, 10.0);
                let awareness = learning + pop.militancy * 0.25;
                pop.conciousness = trend(pop.conciousness, awareness, 48.0).clamp(0.0, 10.0);
            }
        }
    }

    pub fn promotion(&mut self) {
        for nation in &self.nations {
            let shares = shares(nation.literacy);
            for &at in &self.controlled[rows(&nation.provinces)] {
                let pops = &mut self.pops[rows(&self.provinces[at as usize].pops)];
                let heads = population(pops) as f64;
                let (mut wanted, mut least_surplus) = (0, f64::INFINITY);
                let (mut movers, mut purse) = (0, 0.0);
                for (place, pop) in pops.iter_mut().enumerate() {
                    let surplus = pop.heads() - heads * shares[pop.work()];
                    if surplus < least_surplus {
                        (wanted, least_surplus) = (place, surplus);
                    }
                    // If the exact product is a whole number, the `f64` product is never below it,
                    // so truncating needs no tolerance.
                    let people = (RETRAINING * surplus) as i32;
                    if people > 0 {
                        movers += people;
                        purse += pop.lose(people);
                    }
                }
                if movers > 0 {
                    pops[wanted].gain(movers, purse);
                }
            }
        }
    }

    pub fn migration(&mut self) {
        let [hiring, leaving] = self.sites.migration.map(|site| self.key.at(site));
        for nation in &self.nations {
            let own = &self.controlled[rows(&nation.provinces)];
            let weights = own.iter().map(|&at| self.provinces[at as usize].census);
            let Some(goal) = hiring.of(nation.id).weighted(weights.clone().sum(), weights) else {
                continue;
            };
            let goal = &self.provinces[own[goal] as usize];
            let (lots, mut sources) = (leaving.of(nation.id), [None; 3]);
            for &at in own {
                let province = &self.provinces[at as usize];
                if province.wage < 0.9 * goal.wage {
                    keep_least(&mut sources, lots.of(province.id).unit(), at as usize);
                }
            }
            // All migrants move at once, so record the size of each destination pop before any
            // arrive.
            let mut hosts = [None; POP_TYPES];
            for at in rows(&goal.pops) {
                hosts[self.pops[at].work()] = Some((at, self.pops[at].size));
            }
            for (_, source) in sources.into_iter().flatten() {
                for at in rows(&self.provinces[source].pops) {
                    let Some((host, host_size)) = hosts[self.pops[at].work()] else { continue };
                    let people = self.pops[at].size.min(host_size) / PEOPLE_PER_MIGRANT;
                    let purse = self.pops[at].lose(people);
                    self.pops[host].gain(people, purse);
                    self.globals.migrants += i64::from(people);
                }
            }
        }
    }
}
