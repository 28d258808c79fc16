//! The sections of the benchmark report.

mod call;
mod checking;
mod collections;
#[cfg(feature = "kits")]
mod conquest;
mod costs;
mod editor;
#[cfg(feature = "kits")]
mod fleet;
pub mod games;
#[cfg(feature = "kits")]
mod globe;
mod hosts;
mod limits;
mod memory;
mod peers;
mod stats;
mod storage;
mod threads;

use anyhow::Result;

use crate::options::Options;

pub const ALL: &[Section] = &[
    games::SECTION,
    costs::SECTION,
    collections::SECTION,
    hosts::SECTION,
    peers::SECTION,
    call::SECTION,
    stats::SECTION,
    threads::SECTION,
    checking::SECTION,
    editor::SECTION,
    storage::SECTION,
    memory::SECTION,
    #[cfg(feature = "kits")]
    conquest::SECTION,
    #[cfg(feature = "kits")]
    fleet::SECTION,
    #[cfg(feature = "kits")]
    globe::SECTION,
    limits::SECTION,
];

pub struct Section {
    pub name: &'static str,
    /// Returns the names of the section's items, which can be selected on the command line.
    pub items: fn() -> Vec<&'static str>,
    /// Checks the chosen items and, unless the run is quick, times them. Returns `false` if none of
    /// them could run.
    pub run: fn(&[&str], &Options) -> Result<bool>,
}
