//! The ways of running a workload.

pub mod engine;
#[cfg(feature = "luajit")]
pub mod luajit;
#[cfg(feature = "rhai")]
mod rhai;
pub mod rust;

use anyhow::Result;

use crate::realm::Realm;
use crate::workloads::Workload;

pub const ALL: &[Entry] = &[
    engine::ENTRY,
    engine::AVX2,
    rust::ENTRY,
    #[cfg(feature = "luajit")]
    luajit::TABLES,
    #[cfg(feature = "luajit")]
    luajit::FFI,
    #[cfg(feature = "rhai")]
    rhai::ENTRY,
];

/// None if the workload has not been written for this contender.
pub type Prepared = Result<Option<Box<dyn Contender>>>;

pub struct Entry {
    /// On the command line.
    pub name: &'static str,
    /// In tables.
    pub title: &'static str,
    pub prepare: fn(&Workload, &Realm) -> Prepared,
}

/// One workload on one world.
pub trait Contender {
    /// Goes back to the first state.
    fn reset(&mut self) -> Result<()>;

    fn tick(&mut self) -> Result<()>;

    /// The id and the value of every entity, in any order. A link reads as an id, and a member as
    /// its place in the enum.
    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>>;
}

/// What [`Contender::read`] gives, from two columns.
pub fn with_ids(ids: &[u32], values: Vec<f64>) -> Vec<(u32, f64)> {
    ids.iter().copied().zip(values).collect()
}
