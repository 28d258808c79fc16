//! Public spending and literacy.

use super::world::{CLERK, FARMER, Nation, POP_TYPES, Realm, SOLDIER};
use super::{rounded, trend};
use crate::columns::rows;

const OUTLAY: f64 = 0.25;

impl Realm {
    /// Returns the number of a nation's people in each pop type.
    fn staff(&self, nation: &Nation) -> [i64; POP_TYPES] {
        let mut staff = [0; POP_TYPES];
        self.families_of(nation).flatten().for_each(|pop| staff[pop.work()] += i64::from(pop.size));
        staff
    }

    pub fn spending(&mut self) {
        for at in 0..self.nations.len() {
            let staff = self.staff(&self.nations[at]);
            let nation = &mut self.nations[at];
            let outlay = nation.money * OUTLAY;
            let shares =
                [(CLERK, nation.schooling), (SOLDIER, 0.25), (FARMER, 0.75 - nation.schooling)];
            let mut per_head = [0.0; POP_TYPES];
            for (work, share) in shares {
                if staff[work] > 0 {
                    nation.money -= outlay * share;
                    per_head[work] = outlay * share / staff[work] as f64;
                }
            }
            for &province in &self.controlled[rows(&nation.provinces)] {
                for pop in &mut self.pops[rows(&self.provinces[province as usize].pops)] {
                    pop.savings += per_head[pop.work()] * pop.heads();
                }
            }
        }
    }

    pub fn schools(&mut self) {
        for at in 0..self.nations.len() {
            let staff = self.staff(&self.nations[at]);
            let clerks = staff[CLERK] as f64 / staff.iter().sum::<i64>() as f64;
            let nation = &mut self.nations[at];
            // Compute literacy bit for bit as Ordain does, because its last bit breaks ties between
            // artisans and clerks in `promotion`.
            let aim = rounded(15.0 + 85.0 * nation.schooling, 100.0) + 150.0 * clerks;
            nation.literacy = (nation.literacy + (aim - nation.literacy) / 120.0).clamp(0.0, 100.0);
        }
    }

    pub fn budget(&mut self) {
        let [whim, peacetime] = self.sites.budget.map(|site| self.key.at(site));
        for at in 0..self.nations.len() {
            let (population, anger) = self.census(&self.nations[at]);
            let unrest = anger / population as f64;
            let nation = &mut self.nations[at];
            let aim = nation.ambition + whim.of(nation.id).between(-0.15, 0.15);
            nation.schooling = rounded(trend(nation.schooling, aim, 3.0).clamp(0.0, 0.75), 100.0);
            let wanted =
                if nation.is_at_war() { 0.35 } else { peacetime.of(nation.id).between(0.1, 0.25) };
            let rate = trend(nation.tax_rate, wanted - unrest / 100.0, 3.0);
            nation.tax_rate = rounded(rate.clamp(0.05, 0.4), 1000.0);
        }
    }

    /// Returns a nation's population, and the sum of the militancy of all its people.
    pub fn census(&self, nation: &Nation) -> (i64, f64) {
        let (mut population, mut anger) = (0, 0.0);
        for pops in self.families_of(nation) {
            let mut local_anger = 0.0;
            for pop in pops {
                population += i64::from(pop.size);
                local_anger += pop.militancy * pop.heads();
            }
            anger += local_anger;
        }
        (population, anger)
    }
}
