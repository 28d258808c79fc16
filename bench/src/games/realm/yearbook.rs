//! World statistics, honours and the yearly report that a player would see.

use super::world::{Good, Realm, Trade};
use super::{keep_least, rounded, trend};
use crate::games::rust::tell;

fn dearness(good: &Good) -> f64 {
    good.price / good.base_price
}

impl Realm {
    pub fn statistics(&mut self) {
        let (mut people, mut anger, mut learning, mut money) = (0, 0.0, 0.0, self.savings());
        for nation in &self.nations {
            let (population, national_anger) = self.census(nation);
            people += population;
            anger += national_anger;
            learning += nation.literacy * population as f64;
            money += nation.money;
        }
        let appetite: f64 = self.goods.iter().map(|good| good.appetite).sum();
        let prices: f64 = self.goods.iter().map(|good| dearness(good) * good.appetite).sum();
        self.globals.population = people;
        self.globals.money = rounded(money, 1.0);
        self.globals.literacy = rounded(learning / people as f64, 10.0);
        self.globals.unrest = rounded(anger / people as f64, 100.0);
        self.globals.price_level = rounded(prices / appetite, 100.0);
    }

    pub fn honours(&mut self) {
        for nation in &mut self.nations {
            nation.prestige = trend(nation.prestige, nation.literacy / 5.0, 10.0);
        }
        for good in 0..self.goods.len() {
            let mut leaders = [None; 3];
            let trades = self.trades[good..].iter().step_by(self.goods.len()).enumerate();
            for (nation, trade) in trades.filter(|(_, trade)| trade.id != 0) {
                keep_least(&mut leaders, -trade.earnings, nation);
            }
            for (_, nation) in leaders.into_iter().flatten() {
                self.nations[nation].prestige += 1.0;
            }
        }
        for trade in &mut self.trades {
            trade.earnings *= 0.25;
            if trade.earnings < 1000.0 {
                *trade = Trade::default();
            }
        }
    }

    pub fn yearbook(&mut self) {
        self.globals.year += 1;
        let dearest = self.goods.iter().max_by(|a, b| dearness(a).total_cmp(&dearness(b)));
        let dearest = dearest.expect("the realm has goods");
        let line = format_args!(
            "Year {}: literacy {:.1}%, wars {}, occupied {}, {} at {:.0}% of par",
            self.globals.year,
            self.globals.literacy,
            self.wars.len(),
            self.provinces.iter().filter(|province| province.is_occupied()).count(),
            dearest.name,
            100.0 * dearness(dearest),
        );
        tell(&mut self.messages, line);
    }

    pub fn autosave(&mut self) {
        tell(&mut self.messages, format_args!("saveGame({})", self.globals.year));
    }
}
