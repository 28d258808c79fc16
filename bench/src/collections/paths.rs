//! The twin of `paths.ord`: Dijkstra's algorithm with a binary heap. Ways that tie cost the same,
//! so the result does not depend on which is found.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::map::Map;
use super::{Case, by_id};
use crate::contenders::rust::{self, State};
use crate::workloads::Output;

pub const CASE: Case = Case {
    name: "paths",
    title: "1,000 of `path` with tolls",
    rules: include_str!("paths.ord"),
    sizes: [10_000, 100_000],
    is_map: true,
    rust: |tiles| rust::over(Traders::new(tiles), Traders::tick),
    outputs: &[Output::exact("Trader", "paid")],
};

const TRADERS: usize = 1000;

#[derive(Clone)]
struct Traders {
    map: Rc<Map>,
    toll: Vec<u8>,
    /// The tile and the goal of each trader.
    journeys: Vec<[u32; 2]>,
    paid: Vec<u32>,
    visits: Vec<Visit>,
    searches: u32,
    /// Each entry has a cost in its upper half and a tile in its lower half.
    open: BinaryHeap<Reverse<u64>>,
    /// The last way that was found, from its goal to its start.
    way: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// The number of the last search that has visited the tile, so that nothing needs clearing.
    search: u32,
    from: u32,
}

impl Traders {
    fn new(tiles: usize) -> Self {
        let map = Map::new(tiles);
        let width = map.width;
        let journeys = (1..=TRADERS).map(|id| {
            let column = id * 7919 % 10_007 % (width - 10);
            let row = id * 104_729 % 10_009 % (tiles / width - 10);
            [(column + id % 11, row), (column + 10 - id % 11, row + 10)]
                .map(|(x, y)| (y * width + x) as u32)
        });
        Self {
            map: map.into(),
            toll: (1..=tiles).map(|id| (1 + id * 7919 % 10_007 % 4) as u8).collect(),
            journeys: journeys.collect(),
            paid: vec![0; TRADERS],
            visits: vec![Visit::default(); tiles],
            searches: 0,
            open: BinaryHeap::new(),
            way: Vec::new(),
        }
    }

    fn tick(&mut self) {
        for trader in 0..TRADERS {
            self.search(self.journeys[trader]);
            let tolls = self.way.iter().map(|&tile| u32::from(self.toll[tile as usize]));
            self.paid[trader] += tolls.sum::<u32>();
        }
    }

    /// A tile costs the same from every side, so the first visit to it is the cheapest.
    fn search(&mut self, [start, goal]: [u32; 2]) {
        self.searches += 1;
        let (visits, search) = (&mut self.visits[..], self.searches);
        visits[start as usize] = Visit { search, from: start };
        self.open.clear();
        self.open.push(Reverse(start.into()));
        while visits[goal as usize].search != search {
            let Reverse(entry) = self.open.pop().expect("the map is connected");
            let (cost, from) = (entry >> 32, entry as u32);
            for &next in self.map.near(from) {
                if visits[next as usize].search != search {
                    visits[next as usize] = Visit { search, from };
                    let cost = cost + u64::from(self.toll[next as usize]);
                    self.open.push(Reverse(cost << 32 | u64::from(next)));
                }
            }
        }
        let back = |&tile: &u32| (tile != start).then(|| visits[tile as usize].from);
        self.way.clear();
        self.way.extend(std::iter::successors(Some(goal), back));
    }
}

impl State for Traders {
    fn read(&self, _: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        (field == "paid").then(|| by_id(self.paid.iter().map(|&paid| paid.into())))
    }
}
