//! Production, prices, wages and taxes.

use super::trend;
use super::world::{Good, POP_TYPES, Realm, SOLDIER};
use crate::columns::rows;
use crate::contenders::rust::LANES;

const SPENDING: f64 = 0.5;
const PRICE_SPEED: f64 = 0.3;
const PAY: [f64; POP_TYPES] = [1.0, 1.0, 1.3, 1.6, 0.0];

fn appeal(good: &Good) -> f64 {
    good.appetite * (good.base_price / good.price).sqrt()
}

impl Realm {
    pub fn production(&mut self) {
        let [luck] = self.sites.production.map(|site| self.key.at(site));
        for (id, good) in (1..).zip(&mut self.goods) {
            let luck = luck.of(id).between(-good.volatility, good.volatility);
            good.harvest = trend(good.harvest, 1.0, 12.0) * (1.0 + luck);
            good.factor = good.yield_ * good.harvest;
        }
        for province in &mut self.provinces {
            let nation = &self.nations[province.controller as usize];
            let good = &self.goods[usize::from(province.good)];
            let workers =
                self.pops[rows(&province.pops)].iter().filter(|pop| pop.work() != SOLDIER);
            let labour: f64 = workers.map(|pop| pop.heads() * (1.0 - pop.militancy * 0.02)).sum();
            let know_how = 1.0 + good.skill * (nation.literacy - 50.0) * 0.01;
            let fertility = province.fertility(nation, self.tick);
            let output = (labour * province.census).sqrt() * fertility * know_how * good.factor;
            province.output = if province.is_occupied() { output * 0.7 } else { output };
        }
    }

    pub fn market(&mut self) {
        let budget = self.savings() * SPENDING;
        self.goods.iter_mut().for_each(|good| good.supply = 0.0);
        for province in &self.provinces {
            self.goods[usize::from(province.good)].supply += province.output;
        }
        let all_appeal: f64 = self.goods.iter().map(appeal).sum();
        let mut spent = 0.0;
        for good in &mut self.goods {
            good.demand = budget * appeal(good) / all_appeal / good.price;
            let sales = good.supply.min(good.demand) * good.price;
            spent += sales;
            good.factor = sales / good.supply;
            let shortage = (good.demand - good.supply) / (good.demand + good.supply);
            good.price = (good.price * (1.0 + PRICE_SPEED * shortage)).clamp(0.1, 200.0);
        }
        self.pay_wages(1.0 - SPENDING * spent / budget);
    }

    /// Each pop keeps the fraction `unspent` of its savings, and is paid its share of its
    /// province's revenue after tax.
    fn pay_wages(&mut self, unspent: f64) {
        let trades = self.trades.chunks_exact_mut(self.goods.len());
        for (nation, trades) in self.nations.iter_mut().zip(trades) {
            let mut incomes = 0.0;
            for &at in &self.controlled[rows(&nation.provinces)] {
                let province = &mut self.provinces[at as usize];
                let pops = &mut self.pops[rows(&province.pops)];
                let takings = province.output * self.goods[usize::from(province.good)].factor;
                let (mut payroll, mut population) = (0.0, 0.0);
                for pop in &*pops {
                    payroll += pop.heads() * PAY[pop.work()];
                    population += pop.heads();
                }
                province.wage = takings / population;
                let net_pay = takings / payroll * (1.0 - nation.tax_rate);
                for pop in pops {
                    pop.savings = pop.savings * unspent + net_pay * pop.heads() * PAY[pop.work()];
                }
                incomes += takings;
                let trade = &mut trades[usize::from(province.good)];
                if trade.id == 0 {
                    self.last_trade_id += 1;
                    trade.id = self.last_trade_id;
                }
                trade.earnings += takings;
            }
            nation.money += incomes * nation.tax_rate;
        }
    }

    /// Returns the total savings of all pops, using independent partial sums that the CPU can
    /// pipeline.
    pub fn savings(&self) -> f64 {
        let mut lanes = [0.0; LANES];
        let chunks = self.pops.chunks_exact(lanes.len());
        let rest: f64 = chunks.remainder().iter().map(|pop| pop.savings).sum();
        for chunk in chunks {
            lanes.iter_mut().zip(chunk).for_each(|(lane, pop)| *lane += pop.savings);
        }
        lanes.iter().sum::<f64>() + rest
    }

    pub fn investment(&mut self) {
        let [changes, choice] = self.sites.investment.map(|site| self.key.at(site));
        for good in &mut self.goods {
            good.factor = good.appetite * (good.price * good.yield_).powi(3);
        }
        let weights = self.goods.iter().map(|good| good.factor);
        let total = weights.clone().sum();
        for province in &mut self.provinces {
            if changes.of(province.id).one_in(50.0)
                && let Some(good) = choice.of(province.id).weighted(total, weights.clone())
            {
                province.good = good as u8;
            }
        }
    }
}
