//! The limits on catalogues and battles. `docs/fleet.md` states the same figures.

/// The upper limit of AP, LP, manpower and an `evolve`'s count. The sum of two such values still
/// fits in an `i32`.
pub const MOST_POINTS: i32 = 1_000_000_000;

/// The most ship types in a catalogue. Each type has two loadouts, whose ids must fit in 16 bits.
pub const MOST_TYPES: usize = 30_000;

/// The most ships in one battle, created ones included. That many take about half a gigabyte.
pub const MOST_SHIPS: usize = 20_000_000;

/// The most triggered actions that may follow from one untriggered action. This allows one for each
/// ship of a huge fleet.
pub const MOST_TRIGGERED: usize = 10_000_000;

/// The steps of work that a battle of any size may take, which is about a second of run time.
pub const BASE_WORK: u64 = 100_000_000;

/// The extra steps allowed for each ship, so that a battle of linear cost fits at any size.
pub const WORK_PER_SHIP: u64 = 100;

/// The most evaluator steps in one evaluation of a formula. A formula that uses lists or text has
/// no fixed cost, so it is charged this maximum.
pub const FORMULA_WORK: u64 = 10_000;

/// The most battles that one call of `odds` may fight, so that its totals of ships fit in 64 bits.
pub const MOST_RUNS: u64 = 1_000_000_000;

/// The most ship types in a tournament, whose run time and HTML page both grow quadratically.
pub const MOST_RIVALS: usize = 500;
