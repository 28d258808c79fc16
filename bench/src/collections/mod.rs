//! Small games that use sets, keyed fields and graph searches, each with a twin in plain Rust.
//!
//! Each `.ord` file is a whole game, which runs alone if it is copied to a folder of its own. Its
//! constant `SIZE` is the number of its tiles, people or towns.

mod map;
mod membership;
mod neighbours;
mod paths;
mod reach;
mod stocks;
mod trade;

use crate::contenders::Contender;
use crate::workloads::Output;

pub const ALL: &[Case] = &[
    neighbours::CASE,
    membership::CASE,
    stocks::CASE,
    trade::CASE,
    reach::FAR,
    reach::NEAR,
    paths::CASE,
];

pub struct Case {
    pub name: &'static str,
    /// What one tick does, as the table shows it.
    pub title: &'static str,
    pub rules: &'static str,
    /// The values of `SIZE` to time. The second is ten times the first.
    pub sizes: [usize; 2],
    /// Whether `SIZE` counts tiles. The setup of a million tiles needs more than the default `work`.
    pub is_map: bool,
    /// Builds the twin for a value of `SIZE`, from the same formulas as the game's `setup`.
    pub rust: fn(usize) -> Box<dyn Contender>,
    pub outputs: &'static [Output],
}

/// Pairs values with the ids of entities that were spawned in their order.
fn by_id(values: impl IntoIterator<Item = f64>) -> Vec<(u32, f64)> {
    (1..).zip(values).collect()
}
