//! The seeded random world that every contender starts from.

use fastrand::Rng;
use ordain::{Rules, RulesBuilder};

pub const NATIONS: usize = 200;
pub const PROVINCES: usize = 5_000;

/// The declarations of the kinds.
pub const SCHEMA: &str = include_str!("realm.ord");

/// The member names of the enum `PopType`, in declaration order.
const POP_TYPES: [&str; 12] = [
    "farmer",
    "labourer",
    "soldier",
    "artisan",
    "clerk",
    "craftsman",
    "officer",
    "priest",
    "bureaucrat",
    "merchant",
    "capitalist",
    "aristocrat",
];
pub const FARMER: u8 = 0;
pub const SOLDIER: u8 = 2;

const SEED: u64 = 1836;

/// Entities in order of creation. Links are indexes, and an id is an index plus one.
pub struct Realm {
    pub nations: Vec<Nation>,
    pub provinces: Vec<Province>,
    pub pops: Vec<Pop>,
}

pub struct Nation {
    pub literacy: f64,
    pub tax_rate: f64,
}

pub struct Province {
    pub nation: usize,
    pub neighbour: usize,
    pub fort_level: u8,
}

pub struct Pop {
    pub province: usize,
    pub pop_type: u8,
    pub size: i32,
    pub literacy: f64,
    pub money: f64,
    pub militancy: f64,
}

fn shuffled(count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut ranks: Vec<_> = (0..count).collect();
    rng.shuffle(&mut ranks);
    ranks
}

impl Realm {
    pub fn new(pops: usize) -> Self {
        let rng = &mut Rng::with_seed(SEED);
        // Values come from shuffled ranks, not random draws, so exactly 30% of nations have
        // literacy above 70 and exactly 50% of provinces have a fort level below 2.
        let nations = shuffled(NATIONS, rng).into_iter().map(|rank| Nation {
            literacy: (rank as f64 + 0.5) * 100.0 / NATIONS as f64,
            tax_rate: 0.001 + 0.009 * rng.f64(),
        });
        let nations = nations.collect();
        let provinces =
            shuffled(PROVINCES, rng).into_iter().enumerate().map(|(at, rank)| Province {
                nation: rng.usize(..NATIONS),
                neighbour: (at + rng.usize(1..PROVINCES)) % PROVINCES,
                fort_level: (rank % 4) as u8,
            });
        let provinces = provinces.collect();
        let pops = (0..pops).map(|_| {
            let size = rng.i32(100..10_000);
            Pop {
                province: rng.usize(..PROVINCES),
                pop_type: rng.u8(..POP_TYPES.len() as u8),
                size,
                literacy: rng.f64(),
                // Debts keep about a quarter of pops poor throughout a sample of `dense`.
                money: f64::from(size) * (8.0 * rng.f64() - 2.0),
                militancy: 10.0 * rng.f64(),
            }
        });
        Self { nations, provinces, pops: pops.collect() }
    }

    /// Returns the entities as one CSV table for each kind.
    pub fn tables(&self) -> Tables {
        let nations = self.nations.iter().map(|it| format!("{},{}\n", it.literacy, it.tax_rate));
        let provinces = self
            .provinces
            .iter()
            .map(|it| format!("{},{},{}\n", it.nation + 1, it.neighbour + 1, it.fort_level));
        let pops = self.pops.iter().map(|pop| {
            let Pop { size, literacy, money, militancy, .. } = pop;
            let (province, pop_type) = (pop.province + 1, POP_TYPES[usize::from(pop.pop_type)]);
            format!("{province},{pop_type},{size},{literacy},{money},{militancy}\n")
        });
        Tables([
            ("Nation", csv("literacy,taxRate", nations)),
            ("Province", csv("nation,neighbour,fortLevel", provinces)),
            ("Pop", csv("province,popType,size,literacy,money,militancy", pops)),
        ])
    }
}

fn csv(header: &str, rows: impl Iterator<Item = String>) -> String {
    [format!("{header}\n")].into_iter().chain(rows).collect()
}

#[derive(Clone)]
pub struct Tables([(&'static str, String); 3]);

impl Tables {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(_, csv)| csv.len()).sum()
    }

    /// Returns a builder with the schema and these tables, but no rules yet.
    pub fn into_game(self) -> RulesBuilder {
        let game = Rules::builder().source("realm.ord", SCHEMA);
        self.0.into_iter().fold(game, |game, (kind, csv)| game.data(kind, csv))
    }
}
