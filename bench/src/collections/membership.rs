//! The twin of `membership.ord`, in which a set is one word of bits.

use super::{Case, by_id};
use crate::contenders::rust::{self, State};
use crate::workloads::Output;

pub const CASE: Case = Case {
    name: "membership",
    title: "`t in known` of every person",
    rules: include_str!("membership.ord"),
    sizes: [100_000, 1_000_000],
    is_map: false,
    rust: |people| rust::over(People::new(people), People::tick),
    outputs: &[Output::exact("Person", "cash")],
};

const TECHS: usize = 40;
const SCHOOLS: usize = 1009;

#[derive(Clone)]
struct People {
    known: Vec<u64>,
    cash: Vec<f64>,
    ticks: usize,
}

impl People {
    fn new(people: usize) -> Self {
        let known = |person: usize| {
            let school = person * 31 % SCHOOLS;
            let knows = |id: &usize| ((school * 7919 + id * id * 31) % 10_007).is_multiple_of(3);
            (1..=TECHS).filter(knows).map(|id| 1_u64 << (id - 1)).sum()
        };
        Self { known: (1..=people).map(known).collect(), cash: vec![0.0; people], ticks: 0 }
    }

    fn tick(&mut self) {
        self.ticks += 1;
        let tech = 1 << (self.ticks % TECHS);
        for (cash, known) in self.cash.iter_mut().zip(&self.known) {
            *cash += if known & tech != 0 { 1.0 } else { 0.0 };
        }
    }
}

impl State for People {
    fn read(&self, _: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        (field == "cash").then(|| by_id(self.cash.iter().copied()))
    }
}
