//! What a catalogue and a battle may use. `docs/fleet.md` states the same figures.

/// The bound of AP, LP, manpower and an `evolve`'s count. The sum of two still fits 32 bits.
pub const MOST_POINTS: i32 = 1_000_000_000;

/// A ship names its loadout in 16 bits, and each type has two.
pub const MOST_TYPES: usize = 30_000;

/// Ships in one battle, created ones included. They take about half a gigabyte.
pub const MOST_SHIPS: usize = 20_000_000;

/// Triggered actions that follow from one untriggered action: one for each ship of a huge fleet.
pub const MOST_TRIGGERED: usize = 10_000_000;

/// Steps of work that any battle may take: about a second.
pub const BASE_WORK: u64 = 100_000_000;

/// Further steps for each ship, so that a battle whose cost is linear fits at any size.
pub const WORK_PER_SHIP: u64 = 100;

/// Steps of the language in one evaluation of a formula. One with lists or text is charged them all.
pub const FORMULA_WORK: u64 = 10_000;

/// Battles behind one set of odds. Their sums of ships then fit 64 bits.
pub const MOST_RUNS: u64 = 1_000_000_000;

/// A tournament is quadratic in its types, and so is its page.
pub const MOST_RIVALS: usize = 500;
