//! The plain Rust contender. Its loops are in the modules of the workloads.

use std::hint::black_box;

use anyhow::{Context, Result};

use super::{Contender, Entry, with_ids};
use crate::columns::Columns;
use crate::realm::Realm;

pub const ENTRY: Entry = Entry {
    name: "rust",
    title: "Rust",
    prepare: |workload, realm| Ok(Some((workload.rust)(realm))),
};

/// How many independent partial sums a loop keeps. The compiler may not reorder float additions, so
/// it cannot vectorise a single sum.
pub const LANES: usize = 4;

pub trait State: Clone + 'static {
    /// Reads a field as [`Contender::read`] does. Returns `None` if there is no such column.
    fn read(&self, kind: &str, field: &str) -> Option<Vec<(u32, f64)>>;
}

impl State for Columns {
    fn read(&self, kind: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        Some(with_ids(self.ids(kind)?, self.numbers(kind, field)?))
    }
}

struct Rust<S> {
    first: S,
    state: S,
    tick: fn(&mut S),
}

pub fn over<S: State>(first: S, tick: fn(&mut S)) -> Box<dyn Contender> {
    Box::new(Rust { state: first.clone(), first, tick })
}

pub fn over_columns(realm: &Realm, tick: fn(&mut Columns)) -> Box<dyn Contender> {
    over(Columns::new(realm), tick)
}

impl<S: State> Contender for Rust<S> {
    fn reset(&mut self) -> Result<()> {
        self.state.clone_from(&self.first);
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        (self.tick)(black_box(&mut self.state));
        Ok(())
    }

    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
        self.state.read(kind, field).context("there is no such column")
    }
}
