//! The hex map as a graph, and the searches over it.

use crate::games::start::Row;

/// The toll of a road. Tolls and moves are counted in halves, so that they are whole numbers.
pub const ROAD_TOLL: u8 = 1;

/// The number of buckets in the queue of [`Search::path`]. It must exceed every toll.
const BUCKETS: usize = 8;

#[derive(Clone, Copy)]
pub struct Neighbours {
    tiles: [u32; 6],
    count: u8,
}

impl Neighbours {
    pub fn of(row: &Row, field: &str) -> Self {
        let mut all = Self { tiles: [0; 6], count: 0 };
        for tile in row.indexes(field) {
            all.tiles[usize::from(all.count)] = tile as u32;
            all.count += 1;
        }
        all
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.tiles[..self.count.into()].iter().map(|&tile| tile as usize)
    }
}

/// A place in axial coordinates.
#[derive(Clone, Copy)]
pub struct Hex(i32, i32);

impl Hex {
    pub fn new(x: i32, y: i32) -> Self {
        Self(x, y - x / 2)
    }

    pub fn gap(self, other: Self) -> i32 {
        let (across, down) = (other.0 - self.0, other.1 - self.1);
        across.abs().max(down.abs()).max((across + down).abs())
    }
}

/// What the searches read of each tile, in arrays of its own.
pub struct Map {
    pub hexes: Vec<Hex>,
    pub near: Vec<Neighbours>,
    pub land: Vec<Neighbours>,
    pub tolls: Vec<u8>,
}

impl Map {
    pub fn gap(&self, a: usize, b: usize) -> i32 {
        self.hexes[a].gap(self.hexes[b])
    }

    pub fn has_road(&self, tile: usize) -> bool {
        self.tolls[tile] == ROAD_TOLL
    }
}

/// The working memory of the searches, which is never cleared.
pub struct Search {
    /// For each tile, the number of the last search that reached it.
    marks: Vec<u32>,
    number: u32,
    came_from: Vec<u32>,
    reached: Vec<usize>,
    buckets: [Vec<u32>; BUCKETS],
}

impl Search {
    pub fn new(map: &Map) -> Self {
        assert!(map.tolls.iter().all(|&toll| usize::from(toll) < BUCKETS), "a toll is too high");
        Self {
            marks: vec![0; map.tolls.len()],
            number: 0,
            came_from: vec![0; map.tolls.len()],
            reached: Vec::new(),
            buckets: Default::default(),
        }
    }

    pub fn has_reached(&self, tile: usize) -> bool {
        self.marks[tile] == self.number
    }

    /// Returns the tiles that the last [`reach`](Self::reach) found, nearest first.
    pub fn reached(&self) -> impl Iterator<Item = usize> {
        self.reached.iter().copied()
    }

    /// Finds the tiles within so many steps, over those that are open.
    pub fn reach(
        &mut self,
        start: usize,
        edges: &[Neighbours],
        steps: u32,
        is_open: impl Fn(usize) -> bool,
    ) {
        self.number += 1;
        self.marks[start] = self.number;
        self.reached.clear();
        self.reached.push(start);
        let mut ring = 0..1;
        for _ in 0..steps {
            for at in ring.clone() {
                for next in edges[self.reached[at]].iter() {
                    if !self.has_reached(next) && is_open(next) {
                        self.marks[next] = self.number;
                        self.reached.push(next);
                    }
                }
            }
            ring = ring.end..self.reached.len();
            if ring.is_empty() {
                break;
            }
        }
    }

    /// Fills `way` with the cheapest way over land, last step first and without `start`. It is
    /// empty if there is none.
    ///
    /// This is Dijkstra's algorithm with a bucket for each cost. A bucket keeps the order in which
    /// its tiles were reached, which is how Ordain breaks ties.
    pub fn path(&mut self, map: &Map, start: usize, goal: usize, way: &mut Vec<u32>) {
        way.clear();
        if start == goal || !self.flood(map, start, goal) {
            return;
        }
        let mut tile = goal;
        while tile != start {
            way.push(tile as u32);
            tile = self.came_from[tile] as usize;
        }
    }

    fn flood(&mut self, map: &Map, start: usize, goal: usize) -> bool {
        self.number += 1;
        self.marks[start] = self.number;
        self.buckets.iter_mut().for_each(Vec::clear);
        self.buckets[0].push(start as u32);
        let (mut cost, mut waiting) = (0, 1);
        while waiting > 0 {
            let mut bucket = std::mem::take(&mut self.buckets[cost % BUCKETS]);
            waiting -= bucket.len();
            let is_found = bucket.drain(..).any(|tile| {
                for next in map.land[tile as usize].iter() {
                    if self.marks[next] != self.number {
                        (self.marks[next], self.came_from[next]) = (self.number, tile);
                        if next == goal {
                            return true;
                        }
                        let total = cost + usize::from(map.tolls[next]);
                        self.buckets[total % BUCKETS].push(next as u32);
                        waiting += 1;
                    }
                }
                false
            });
            self.buckets[cost % BUCKETS] = bucket;
            if is_found {
                return true;
            }
            cost += 1;
        }
        false
    }
}
