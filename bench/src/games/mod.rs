//! Whole games. Each has two twins: the same game written by hand in Rust and in Lua.

mod copies;
mod draws;
mod engine;
#[cfg(feature = "luajit")]
mod luajit;
mod realm;
mod rust;
mod start;

use anyhow::Result;
use ordain::World;

use crate::workloads::Output;
use start::Start;

pub const ALL: &[Game] = &[realm::GAME];

/// Stands for the kind of a global, which reads as one entity with the id 0.
const GLOBAL: &str = "global";

pub struct Game {
    /// Its folder under `examples`.
    pub name: &'static str,
    /// The data files that are repeated to make a larger world, each with the columns that hold
    /// keys of the repeated kinds.
    repeated: &'static [(&'static str, &'static [&'static str])],
    /// The kinds and fields that the twins take from the world that `setup` makes.
    inputs: &'static [(&'static str, &'static [&'static str])],
    /// Every field and global that a tick changes.
    pub outputs: &'static [Output],
    /// Enough for its rarest rules and events to have run.
    pub checked_ticks: u32,
    /// A condition that holds after those ticks if they have run.
    pub is_eventful: &'static str,
    /// A multiple of the period of every rule that takes noticeable time.
    pub ticks_per_sample: u32,
    rust: fn(&Start) -> Box<dyn Player>,
    /// `luajit.rs` says what this script takes and returns.
    #[cfg_attr(not(feature = "luajit"), expect(dead_code))]
    lua: &'static str,
}

/// One game in progress.
pub trait Player {
    fn tick(&mut self) -> Result<()>;

    /// Runs a tick, and calls `after` as each of its phases ends, with Ordain's title for it.
    fn tick_by_phases(&mut self, after: &mut dyn FnMut(&str)) -> Result<()>;

    /// As [`Contender::read`](crate::contenders::Contender::read), and also for a [`GLOBAL`].
    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>>;
}

pub const RUST: &str = "Rust";
pub const LUAJIT: &str = "LuaJIT";

impl Game {
    /// The twins with their titles, starting from a world that has not ticked yet.
    pub fn twins(&self, world: &World) -> Result<Vec<(&'static str, Box<dyn Player>)>> {
        let start = Start::read(world, self.inputs)?;
        Ok(vec![
            (RUST, (self.rust)(&start)),
            #[cfg(feature = "luajit")]
            (LUAJIT, luajit::twin(self, &start)?),
        ])
    }
}
