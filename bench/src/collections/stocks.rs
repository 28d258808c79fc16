//! The twin of `stocks.ord`, with a column for each good.

use super::{Case, by_id};
use crate::contenders::rust::{self, State};
use crate::workloads::Output;

macro_rules! stocks {
    ($($good:literal)*) => { &[$(Output::exact("Town", concat!("stock.g", $good))),*] };
}

pub const CASE: Case = Case {
    name: "stocks",
    title: "`stock[g]` of 20 goods in every town",
    rules: include_str!("stocks.ord"),
    sizes: [10_000, 100_000],
    is_map: false,
    rust: |towns| rust::over(Towns::new(towns), Towns::tick),
    outputs: stocks!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19),
};

const GOODS: usize = 20;

#[derive(Clone)]
struct Towns {
    size: Vec<f64>,
    made: Vec<Vec<f64>>,
    stock: Vec<Vec<f64>>,
}

impl Towns {
    fn new(towns: usize) -> Self {
        let made = |good| (1..=towns).map(|id| ((id * 31 + good * 7) % 17) as f64).collect();
        Self {
            size: (1..=towns).map(|id| (1 + id % 13) as f64).collect(),
            made: (0..GOODS).map(made).collect(),
            stock: vec![vec![0.0; towns]; GOODS],
        }
    }

    fn tick(&mut self) {
        for (stock, made) in self.stock.iter_mut().zip(&self.made) {
            for ((stock, made), size) in stock.iter_mut().zip(made).zip(&self.size) {
                let left = *stock * 0.98 + made - size;
                *stock = if left > 0.0 { left } else { 0.0 };
            }
        }
    }
}

impl State for Towns {
    fn read(&self, _: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        let good: usize = field.strip_prefix("stock.g")?.parse().ok()?;
        Some(by_id(self.stock.get(good)?.iter().copied()))
    }
}
