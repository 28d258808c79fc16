//! The contenders: the implementations that run a workload and are timed against each other.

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

/// A contender that is ready to run, or `None` if it does not support the workload or the world's
/// size.
pub type Prepared = Result<Option<Box<dyn Contender>>>;

pub struct Entry {
    /// The name that `--contender` accepts.
    pub name: &'static str,
    /// The name shown in result tables.
    pub title: &'static str,
    pub prepare: fn(&Workload, &Realm) -> Prepared,
}

/// One implementation of one workload, with the world that it runs on.
pub trait Contender {
    /// Restores the initial state of the world.
    fn reset(&mut self) -> Result<()>;

    fn tick(&mut self) -> Result<()>;

    /// Returns the id and the field's value for every entity of `kind`, in any order. A link reads
    /// as its target's id, and an enum member as its index.
    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>>;
}

/// Zips ids and values into the pairs that [`Contender::read`] returns.
pub fn with_ids(ids: &[u32], values: Vec<f64>) -> Vec<(u32, f64)> {
    ids.iter().copied().zip(values).collect()
}
