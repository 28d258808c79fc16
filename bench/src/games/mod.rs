//! Whole games. Each has two twins: ports of the same game to plain Rust and to Lua.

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

/// The kind name used to read a global, which reads as a single entity with the id 0.
const GLOBAL: &str = "global";

pub struct Game {
    /// The name of the game's folder under `examples`.
    pub name: &'static str,
    /// The data files that are repeated to make a larger world, each with the columns that hold
    /// keys of the repeated kinds.
    repeated: &'static [(&'static str, &'static [&'static str])],
    /// The kinds and fields that the twins take from the world that `setup` makes.
    inputs: &'static [(&'static str, &'static [&'static str])],
    /// Every field and global that a tick changes.
    pub outputs: &'static [Output],
    /// How many ticks run before results are compared: enough for the rarest rules and events to
    /// run.
    pub checked_ticks: u32,
    /// A query that is true after `checked_ticks` ticks only if the rarest rules and events have
    /// run.
    pub is_eventful: &'static str,
    /// The ticks in one timing sample: a multiple of the period of every rule that takes noticeable
    /// time.
    pub ticks_per_sample: u32,
    rust: fn(&Start) -> Box<dyn Player>,
    /// The source of the Lua twin. `luajit.rs` says what the script takes and returns.
    #[cfg_attr(not(feature = "luajit"), expect(dead_code))]
    lua: &'static str,
}

/// A running game: an Ordain world or one of its twins.
pub trait Player {
    fn tick(&mut self) -> Result<()>;

    /// Runs a tick, and calls `after` at the end of each phase (such as a rule or an event) with
    /// Ordain's title for that phase.
    fn tick_by_phases(&mut self, after: &mut dyn FnMut(&str)) -> Result<()>;

    /// Reads a field as [`Contender::read`](crate::contenders::Contender::read) does, or a global
    /// if `kind` is [`GLOBAL`].
    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>>;
}

pub const RUST: &str = "Rust";
pub const LUAJIT: &str = "LuaJIT";

impl Game {
    /// Returns each twin with its title. The twins copy their initial state from `world`, which
    /// must not have ticked yet.
    pub fn twins(&self, world: &World) -> Result<Vec<(&'static str, Box<dyn Player>)>> {
        let start = Start::read(world, self.inputs)?;
        Ok(vec![
            (RUST, (self.rust)(&start)),
            #[cfg(feature = "luajit")]
            (LUAJIT, luajit::twin(self, &start)?),
        ])
    }
}
