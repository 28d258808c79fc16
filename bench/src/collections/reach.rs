//! The twin of `reach.ord` and `reach_near.ord`: a breadth-first search.

use std::rc::Rc;

use super::map::Map;
use super::{Case, by_id};
use crate::contenders::rust::{self, State};
use crate::workloads::Output;

pub const FAR: Case = Case {
    name: "reach",
    title: "one `reach` over all the land",
    rules: include_str!("reach.ord"),
    sizes: [100_000, 1_000_000],
    is_map: true,
    rust: |tiles| rust::over(Scouts::new(tiles, 1, usize::MAX), Scouts::tick),
    outputs: &[Output::exact("Scout", "seen")],
};

pub const NEAR: Case = Case {
    name: "reach-near",
    title: "1,000 of `reach` within four steps",
    rules: include_str!("reach_near.ord"),
    sizes: [10_000, 100_000],
    rust: |tiles| rust::over(Scouts::new(tiles, 1000, 4), Scouts::tick),
    ..FAR
};

#[derive(Clone)]
struct Scouts {
    map: Rc<Map>,
    is_land: Vec<bool>,
    tile: Vec<u32>,
    seen: Vec<u32>,
    steps: usize,
    /// The number of the last search that has visited each tile, so that nothing needs clearing.
    visited: Vec<u32>,
    searches: u32,
    reached: Vec<u32>,
}

impl Scouts {
    fn new(tiles: usize, scouts: usize, steps: usize) -> Self {
        Self {
            map: Map::new(tiles).into(),
            is_land: (1..=tiles).map(|id| !(id * 7919 % 10_007).is_multiple_of(10)).collect(),
            tile: (1..=scouts).map(|id| (id * 7919 % tiles) as u32).collect(),
            seen: vec![0; scouts],
            steps,
            visited: vec![0; tiles],
            searches: 0,
            reached: Vec::new(),
        }
    }

    fn tick(&mut self) {
        for scout in 0..self.tile.len() {
            self.search(self.tile[scout]);
            self.seen[scout] += self.reached.len() as u32;
        }
    }

    fn search(&mut self, start: u32) {
        self.searches += 1;
        let (visited, reached, stamp) = (&mut self.visited[..], &mut self.reached, self.searches);
        reached.clear();
        reached.push(start);
        visited[start as usize] = stamp;
        let mut ring = 0..1;
        for _ in 0..self.steps {
            for at in ring.clone() {
                for &next in self.map.near(reached[at]) {
                    if visited[next as usize] != stamp && self.is_land[next as usize] {
                        visited[next as usize] = stamp;
                        reached.push(next);
                    }
                }
            }
            ring = ring.end..reached.len();
            if ring.is_empty() {
                break;
            }
        }
    }
}

impl State for Scouts {
    fn read(&self, _: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        (field == "seen").then(|| by_id(self.seen.iter().map(|&seen| seen.into())))
    }
}
