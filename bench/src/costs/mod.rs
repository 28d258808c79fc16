//! Cost cases. Each pairs a game that declares much but uses little with a baseline game that does
//! the same work in a cheap way.

pub mod content;
mod events;
pub mod memory;
mod modifiers;
mod searches;
pub mod steps;
mod tables;

use anyhow::{Context, Result, ensure};
use ordain::{Evaluator, Rules, World};

use crate::contenders::engine::ensure_no_faults;

pub const ALL: &[Case] = &[
    modifiers::OWN,
    modifiers::INHERITED,
    modifiers::PARENTS_STAT,
    modifiers::UNATTACHED,
    events::RARE,
    events::ONCE,
    events::SHARED_STAT,
    searches::TOP_ONE,
    searches::JOIN,
    tables::CONSTANT_LIST,
    tables::IF_CHAIN,
    tables::MATCH,
    searches::PICK_OTHER,
    searches::PICK_WEIGHTED,
    searches::IN_TURN,
    searches::IN_TURN_AFTER_SETUP,
    searches::TRANSFER,
];

pub struct Case {
    pub name: &'static str,
    pub measure: Measure,
    /// The most that the game should cost, as a time or as a multiple of the baseline.
    pub target: &'static str,
    /// Builds the game to measure and its baseline, in that order.
    pub games: fn(Scale) -> [Game; 2],
}

#[derive(Clone, Copy)]
pub enum Measure {
    /// The time of the second tick.
    Tick,
    /// The time of the tick just after `setup`.
    FirstTick,
    /// The resident memory of the world.
    Memory,
}

/// A divisor for a game's numbers of entities and declarations, which shrinks it for a quick run.
#[derive(Clone, Copy)]
pub struct Scale(usize);

impl Scale {
    pub const FULL: Self = Self(1);
    pub const QUICK: Self = Self(20);

    fn of(self, count: usize) -> usize {
        count / self.0
    }
}

pub struct Game {
    pub title: String,
    rules: String,
    /// The name of a kind, and how many entities of that kind the host spawns after `setup`.
    from_host: Option<(&'static str, usize)>,
    answer: Answer,
}

/// The value that a query must have after a game's first tick. It is computed in Rust, without
/// Ordain.
#[derive(Clone, Copy)]
struct Answer {
    query: &'static str,
    value: f64,
    /// How far from `value` the result may be.
    margin: f64,
}

impl Answer {
    fn exactly(query: &'static str, value: usize) -> Self {
        Self { query, value: value as f64, margin: 0.0 }
    }

    /// Allows a small relative error, because a float sum depends on the order of its terms.
    fn about(query: &'static str, value: f64) -> Self {
        Self { query, value, margin: 1e-9 * value.abs() }
    }

    fn of(self, title: impl Into<String>, rules: String) -> Game {
        Game { title: title.into(), rules, from_host: None, answer: self }
    }
}

impl Game {
    /// Starts a world for this game. `rules` must be compiled from this game's source.
    pub fn start(&self, rules: &Rules) -> Result<World> {
        let mut world = World::builder(rules).evaluator(Evaluator::Avx2).threads(1).start()?;
        if let Some((kind, count)) = self.from_host {
            world.spawn_many(rules.kind(kind)?, count)?;
        }
        Ok(world)
    }

    /// Runs the first tick and checks its result. Returns the compiled rules and the steps of work
    /// that the tick was charged.
    pub fn check(&self) -> Result<(Rules, u64)> {
        let rules = Rules::compile(&self.rules)?;
        let mut world = self.start(&rules)?;
        let mut work = 0;
        world.tick_by_phases(|phase, _| work += phase.work)?;
        ensure_no_faults(&world)?;
        let Answer { query, value, margin } = self.answer;
        let found = world.eval(&rules.query(query)?, &[])?;
        let found = found.as_number().with_context(|| format!("`{query}` is not a number"))?;
        ensure!((found - value).abs() <= margin, "`{query}` is {found}, but {value} was expected");
        Ok((rules, work))
    }
}

/// Returns two games that share the declarations in `world`. Each entry of `ways` has a game's
/// title and the body of its only rule.
fn two_ways(answer: Answer, world: &str, ways: [(&str, &str); 2]) -> [Game; 2] {
    ways.map(|(title, rule)| answer.of(title, format!("{world}\nrule work {{ {rule} }}")))
}

/// Returns `count` lines of source, made by calling `line` with each number in `0..count`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Returns the sum of each entity's value times its id, so that a value stored in the wrong entity
/// changes the total.
fn checksum(entities: usize, value: impl Fn(usize) -> usize) -> usize {
    (1..=entities).map(|id| id * value(id)).sum()
}

/// Returns statements that spawn the parents and then the children, round-robin over the parents.
/// [`parent_of`] returns a child's parent.
fn spawn_families(parent: &str, parents: usize, child: &str, children: usize) -> String {
    format!(
        "repeat {parents} {{ spawn {parent} {{}} }}
         repeat {} {{ {parent} {{ spawn {child} {{}} }} }}",
        children / parents
    )
}

fn parent_of(child: usize, parents: usize) -> usize {
    (child - 1) % parents + 1
}

/// Returns statements that spawn `count` entities in few steps. `count` must be a multiple of 50.
fn spawn(kind: &str, count: usize) -> String {
    assert!(count.is_multiple_of(50), "{count} cannot be spawned in fifties");
    format!("every 1..50 {{ every 1..{} {{ spawn {kind} {{}} }} }}", count / 50)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_result_is_refused() {
        let rules = "global n: int\nrule count { n += 2 }";
        let check = |value| Answer::exactly("n", value).of("counting", rules.to_owned()).check();
        assert!(check(2).is_ok());
        assert!(check(3).is_err());
    }
}
