//! Each tick 1% of pops move, and 1% are destroyed and replaced elsewhere; then `dense` runs.

use super::{Output, Workload, dense};
use crate::columns::Pops;
use crate::contenders::rust::{self, State};
use crate::contenders::with_ids;
use crate::realm::Realm;

pub const WORKLOAD: Workload = Workload {
    name: "churn",
    rules: concat!(include_str!("churn.ord"), include_str!("dense.ord")),
    rust: |realm| rust::over(Churn::new(realm), Churn::tick),
    scripts: &[],
    outputs: &[
        Output::exact("Pop", "province"),
        Output::exact("Pop", "popType"),
        Output::exact("Pop", "size"),
        Output::exact("Pop", "money"),
        Output::exact("Pop", "militancy"),
    ],
    // Ordain defers compaction for some ticks, so a sample must be long enough to include one.
    ticks_per_sample: 48,
    family: "churn",
};

const LOTS: u32 = 1009;
/// Each tick hashes every pop into one of `LOTS` buckets. The pops in this many buckets are
/// destroyed, and those in as many other buckets move.
const CHOSEN_LOTS: u32 = 10;

/// The Rust version of `churn`. Rows never move: a new pop reuses the row of the pop that it
/// replaces, and each province keeps a list of its pops' rows.
#[derive(Clone)]
struct Churn {
    pops: Pops,
    homes: Vec<Home>,
    residents: Vec<Vec<u32>>,
    neighbours: Vec<u32>,
    ticks: u32,
    last_id: u32,
    /// Scratch: a flag byte for each row, 1 if the pop is chosen in this tick. The bytes are
    /// grouped in eights so that they can be scanned as `u64`s.
    chosen: Vec<[u8; 8]>,
    /// Scratch: the province, id and row of each pop that is destroyed in this tick.
    doomed: Vec<(u32, u32, usize)>,
}

#[derive(Clone, Copy)]
struct Home {
    province: u32,
    /// The pop's index in that province's list in `residents`.
    place: u32,
}

impl Churn {
    fn new(realm: &Realm) -> Self {
        let order: Vec<_> = (0..realm.pops.len()).collect();
        let mut residents = vec![Vec::new(); realm.provinces.len()];
        let homes = realm.pops.iter().zip(0..).map(|(pop, row)| {
            residents[pop.province].push(row);
            Home { province: pop.province as u32, place: residents[pop.province].len() as u32 - 1 }
        });
        Self {
            pops: Pops::new(&realm.pops, &order),
            homes: homes.collect(),
            residents,
            neighbours: realm.provinces.iter().map(|it| it.neighbour as u32).collect(),
            ticks: 0,
            last_id: order.len() as u32,
            chosen: vec![[0; 8]; order.len().div_ceil(8)],
            doomed: Vec::new(),
        }
    }

    fn tick(&mut self) {
        self.ticks += 1;
        let (tick, stride) = (self.ticks, 1 + self.ticks * 389 % (LOTS - 1));
        let lot = |id: u32| (id * stride + tick) % LOTS;
        // Choose the pops in a separate loop, so that the compiler can vectorise it.
        for (chosen, &id) in self.chosen.as_flattened_mut().iter_mut().zip(&self.pops.id) {
            *chosen = u8::from(lot(id) < 2 * CHOSEN_LOTS);
        }
        for word in 0..self.chosen.len() {
            let mut flags = u64::from_le_bytes(self.chosen[word]);
            while flags != 0 {
                let row = word * 8 + flags.trailing_zeros() as usize / 8;
                flags &= flags - 1;
                if lot(self.pops.id[row]) < CHOSEN_LOTS {
                    self.doomed.push((self.homes[row].province, self.pops.id[row], row));
                }
                self.move_to_neighbour(row);
            }
        }
        self.replace_doomed();
        dense::tick(&mut self.pops);
    }

    fn move_to_neighbour(&mut self, row: usize) {
        let Home { province, place } = self.homes[row];
        let left = &mut self.residents[province as usize];
        left.swap_remove(place as usize);
        if let Some(&filler) = left.get(place as usize) {
            self.homes[filler as usize].place = place;
        }
        let province = self.neighbours[province as usize];
        let joined = &mut self.residents[province as usize];
        self.homes[row] = Home { province, place: joined.len() as u32 };
        joined.push(row as u32);
    }

    fn replace_doomed(&mut self) {
        // Ids decide which pops are chosen later, so assign them in the same order as the rules do.
        self.doomed.sort_unstable_by_key(|&(home, id, _)| u64::from(home) << 32 | u64::from(id));
        for (_, _, row) in self.doomed.drain(..) {
            self.last_id += 1;
            self.pops.id[row] = self.last_id;
            self.pops.money[row] = self.pops.size[row].into();
            self.pops.militancy[row] = 0.0;
        }
    }
}

impl State for Churn {
    fn read(&self, kind: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        match (kind, field) {
            // Read from `residents` rather than `homes`, so that those lists get checked too.
            ("Pop", "province") => {
                let homes = self.residents.iter().zip(1..).flat_map(|(rows, province)| {
                    rows.iter().map(move |&row| (self.pops.id[row as usize], province.into()))
                });
                Some(homes.collect())
            }
            ("Pop", _) => Some(with_ids(&self.pops.id, self.pops.numbers(field)?)),
            _ => None,
        }
    }
}
