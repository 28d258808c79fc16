//! The twin of `trade.ord`, with a column for each good.

use super::{Case, by_id};
use crate::contenders::rust::{self, State};
use crate::workloads::Output;

pub const CASE: Case = Case {
    name: "trade",
    title: "selling and valuing 20 goods in every town",
    rules: include_str!("trade.ord"),
    sizes: [10_000, 100_000],
    is_map: false,
    rust: |towns| rust::over(Towns::new(towns), Towns::tick),
    outputs: &[Output::sum("Town", "gold"), Output::sum("Town", "worth")],
};

#[derive(Clone)]
struct Good {
    price: f64,
    made: Vec<f64>,
    stock: Vec<f64>,
}

#[derive(Clone)]
struct Towns {
    gold: Vec<f64>,
    worth: Vec<f64>,
    goods: Vec<Good>,
}

impl Towns {
    fn new(towns: usize) -> Self {
        let good = |n: usize| Good {
            price: (1 + n % 7) as f64,
            made: (1..=towns).map(|id| ((id * 31 + n * 7) % 17) as f64).collect(),
            stock: vec![0.0; towns],
        };
        Self { gold: vec![0.0; towns], worth: vec![0.0; towns], goods: (0..20).map(good).collect() }
    }

    fn tick(&mut self) {
        self.worth.fill(0.0);
        for Good { price, made, stock } in &mut self.goods {
            let accounts = self.gold.iter_mut().zip(&mut self.worth);
            for ((stock, &made), (gold, worth)) in stock.iter_mut().zip(&*made).zip(accounts) {
                let sold = if *stock > made { (*stock - made) / 8.0 } else { 0.0 };
                *stock = *stock - sold + made;
                *gold += sold * *price;
                *worth += *stock * *price;
            }
        }
    }
}

impl State for Towns {
    fn read(&self, _: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        let column = match field {
            "gold" => &self.gold,
            "worth" => &self.worth,
            _ => return None,
        };
        Some(by_id(column.iter().copied()))
    }
}
