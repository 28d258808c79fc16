//! The twin of `neighbours.ord`.

use std::rc::Rc;

use super::map::Map;
use super::{Case, by_id};
use crate::contenders::rust::{self, State};
use crate::workloads::Output;

pub const CASE: Case = Case {
    name: "neighbours",
    title: "`avg(near, heat)` of every tile",
    rules: include_str!("neighbours.ord"),
    sizes: [100_000, 1_000_000],
    is_map: true,
    rust: |tiles| rust::over(Heat::new(tiles), Heat::tick),
    outputs: &[Output::sum("Tile", "heat")],
};

#[derive(Clone)]
struct Heat {
    map: Rc<Map>,
    heat: Vec<f64>,
    next: Vec<f64>,
}

impl Heat {
    fn new(tiles: usize) -> Self {
        let heat = (1..=tiles).map(|id| (1 + id * 7919 % 101) as f64).collect();
        Self { map: Map::new(tiles).into(), heat, next: vec![0.0; tiles] }
    }

    fn tick(&mut self) {
        for (next, near) in self.next.iter_mut().zip(self.map.all_near()) {
            let total: f64 = near.iter().map(|&tile| self.heat[tile as usize]).sum();
            *next = total / f64::from(near.len() as u32);
        }
        std::mem::swap(&mut self.heat, &mut self.next);
    }
}

impl State for Heat {
    fn read(&self, _: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        (field == "heat").then(|| by_id(self.heat.iter().copied()))
    }
}
