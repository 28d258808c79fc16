//! Whole games. Each has two twins: ports of the same game to plain Rust and to Lua.

mod draws;
mod engine;
mod frontier;
#[cfg(feature = "luajit")]
mod luajit;
mod realm;
mod rules;
mod rust;
mod start;

use anyhow::Result;
use ordain::World;

use crate::workloads::Output;
pub use start::Start;

pub const ALL: &[Game] = &[realm::GAME, frontier::GAME];

/// The kind name used to read a global, which reads as a single entity with the id 0.
const GLOBAL: &str = "global";

pub struct Game {
    /// The name of the game's folder under `examples`.
    pub name: &'static str,
    /// Further rules files, each with its name and its text.
    added: &'static [(&'static str, &'static str)],
    /// The data files that are repeated to make a larger world, each with the columns that hold
    /// keys of the repeated kinds.
    repeated: &'static [(&'static str, &'static [&'static str])],
    /// The worlds to time.
    pub sizes: &'static [Size],
    /// The world that `--quick` checks.
    pub quick: Size,
    /// Whether the cost of a tick changes as the game goes on. If so, every timing sample starts
    /// from the first tick.
    pub drifts: bool,
    /// The kinds, with the fields or formulas, that the twins take from the world that `setup` makes.
    inputs: &'static [(&'static str, &'static [&'static str])],
    /// Every field and global that a tick changes.
    pub outputs: &'static [Output],
    /// A query that is true after the checked ticks only if the rarest rules and events have run.
    pub is_eventful: &'static str,
    rust: fn(&Start) -> Box<dyn Port>,
    /// The source of the Lua twin. `luajit.rs` says what the script takes and returns.
    #[cfg_attr(not(feature = "luajit"), expect(dead_code))]
    lua: &'static str,
}

/// One world of a game.
pub struct Size {
    pub name: &'static str,
    /// How many times the game's `repeated` files are repeated.
    copies: usize,
    /// The values that replace those of the game's constants.
    constants: &'static [(&'static str, f64)],
    /// How many ticks run before results are compared: enough for the rarest rules and events to
    /// run.
    pub checked_ticks: u32,
    /// The ticks in one timing sample: a multiple of the period of every rule that takes noticeable
    /// time.
    pub ticks_per_sample: u32,
}

/// A running game: an Ordain world or one of its twins.
pub trait Player {
    fn tick(&mut self) -> Result<()>;

    /// Runs a tick, and calls `after` at the end of each phase (such as a rule or an event) with
    /// Ordain's title for that phase.
    fn tick_by_phases(&mut self, after: &mut dyn FnMut(&str)) -> Result<()>;

    /// Reads a field as [`Contender::read`](crate::contenders::Contender::read) does, or a global
    /// if `kind` is [`GLOBAL`]. A set or a list reads as its [`digest`].
    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>>;
}

/// A running twin.
pub trait Port: Player {
    /// Goes back to the state before the first tick.
    fn restart(&mut self, start: &Start) -> Result<()>;
}

/// Returns a number that depends on all the ids in a list, and on their order.
fn digest(ids: impl IntoIterator<Item = f64>) -> f64 {
    ids.into_iter().fold(0_u32, |hash, id| hash.wrapping_mul(1_000_003) ^ id as u32).into()
}

pub const RUST: &str = "Rust";
pub const LUAJIT: &str = "LuaJIT";

impl Game {
    /// Returns what the twins take from `world`, which must not have ticked yet.
    pub fn start(&self, world: &World) -> Result<Start> {
        Start::read(world, self.inputs)
    }

    /// Returns each twin with its title.
    pub fn twins(&self, start: &Start) -> Result<Vec<(&'static str, Box<dyn Port>)>> {
        Ok(vec![
            (RUST, (self.rust)(start)),
            #[cfg(feature = "luajit")]
            (LUAJIT, luajit::twin(self, start)?),
        ])
    }
}
