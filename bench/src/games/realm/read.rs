//! Reads the state of the Rust twin by the kind and field names that the rules use.

use super::world::Realm;
use crate::columns::rows;
use crate::games::GLOBAL;

/// Converts an index into the goods or the nations to that entity's id.
fn id(index: usize) -> f64 {
    (index + 1) as f64
}

impl Realm {
    pub fn column(&self, kind: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        match kind {
            "Good" => self.of_goods(field),
            "Nation" => self.of_nations(field),
            "Province" => self.of_provinces(field),
            "Pop" => self.of_pops(field),
            "Unit" => self.of_units(field),
            "Trade" => self.of_trades(field),
            "War" => self.of_wars(field),
            GLOBAL => Some(vec![(0, self.global(field)?)]),
            _ => None,
        }
    }

    fn of_goods(&self, field: &str) -> Option<Vec<(u32, f64)>> {
        let values = (1..).zip(&self.goods).map(|(id, good)| match field {
            "harvest" => Some((id, good.harvest)),
            "supply" => Some((id, good.supply)),
            "demand" => Some((id, good.demand)),
            "price" => Some((id, good.price)),
            _ => None,
        });
        values.collect()
    }

    fn of_nations(&self, field: &str) -> Option<Vec<(u32, f64)>> {
        let values = self.nations.iter().map(|nation| {
            let value = match field {
                "war" => nation.war.into(),
                "taxRate" => nation.tax_rate,
                "schooling" => nation.schooling,
                "money" => nation.money,
                "prestige" => nation.prestige,
                "literacy" => nation.literacy,
                "supplies" => nation.supplies,
                _ => return None,
            };
            Some((nation.id, value))
        });
        values.collect()
    }

    fn of_provinces(&self, field: &str) -> Option<Vec<(u32, f64)>> {
        let values = self.provinces.iter().map(|province| {
            let controller = province.controller as usize;
            let value = match field {
                "controllingNation" => id(controller),
                "owningNation" => id(province.owner as usize),
                "tradeGood" => id(province.good.into()),
                "fertility" => province.fertility(&self.nations[controller], self.tick),
                "output" => province.output,
                "wage" => province.wage,
                _ => return None,
            };
            Some((province.id, value))
        });
        values.collect()
    }

    fn of_pops(&self, field: &str) -> Option<Vec<(u32, f64)>> {
        let values = self.pop_ids.iter().zip(&self.pops).map(|(&id, pop)| match field {
            "size" => Some((id, pop.heads())),
            "savings" => Some((id, pop.savings)),
            "militancy" => Some((id, pop.militancy)),
            "conciousness" => Some((id, pop.conciousness)),
            _ => None,
        });
        values.collect()
    }

    fn of_units(&self, field: &str) -> Option<Vec<(u32, f64)>> {
        let values = self.nations.iter().flat_map(|nation| {
            self.units[rows(&nation.units)].iter().map(move |unit| match field {
                "attack" => Some((unit.id, unit.attack(nation, self.tick))),
                "strength" => Some((unit.id, unit.strength)),
                _ => None,
            })
        });
        values.collect()
    }

    fn of_trades(&self, field: &str) -> Option<Vec<(u32, f64)>> {
        let trades = self.trades.iter().enumerate().filter(|(_, trade)| trade.id != 0);
        let values = trades.map(|(at, trade)| match field {
            "nation" => Some((trade.id, id(at / self.goods.len()))),
            "good" => Some((trade.id, id(at % self.goods.len()))),
            "earnings" => Some((trade.id, trade.earnings)),
            _ => None,
        });
        values.collect()
    }

    fn of_wars(&self, field: &str) -> Option<Vec<(u32, f64)>> {
        let values = self.wars.iter().map(|war| match field {
            "attacker" => Some((war.id, id(war.attacker))),
            "defender" => Some((war.id, id(war.defender))),
            "months" => Some((war.id, war.months.into())),
            _ => None,
        });
        values.collect()
    }

    fn global(&self, name: &str) -> Option<f64> {
        let globals = &self.globals;
        Some(match name {
            "year" => globals.year.into(),
            "worldPopulation" => globals.population as f64,
            "worldMoney" => globals.money,
            "worldLiteracy" => globals.literacy,
            "worldUnrest" => globals.unrest,
            "priceLevel" => globals.price_level,
            "migrants" => globals.migrants as f64,
            "warsFought" => globals.wars_fought.into(),
            "provincesCeded" => globals.provinces_ceded.into(),
            _ => return None,
        })
    }
}
