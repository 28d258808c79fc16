//! The limits of maps and games. Each is far above what real maps need.

/// The most bytes in a map's file, and in the text that its XML entities expand to.
pub const MOST_BYTES: usize = 32 << 20;

/// The deepest nesting of brackets in a formula, and of continents. Both are walked recursively, so
/// this bounds the stack.
pub const MOST_NESTING: usize = 32;

/// The most characters in a name. Names are repeated in log lines and conditions, so this bounds
/// their size too.
pub const LONGEST_NAME: usize = 200;

/// The most bytes in a formula.
pub const LONGEST_FORMULA: usize = 20_000;

/// The largest absolute value of an amount, a bonus, a count or a coordinate.
pub const LARGEST_NUMBER: u32 = 1_000_000;

/// The most armies on one territory or in a player's reserve. The sum of two such counts fits in 32
/// bits.
pub const MOST_ARMIES: u32 = 1_000_000_000;

/// The highest round number. A game's round counter stops here.
pub const LAST_ROUND: u32 = 1_000_000_000;

/// The most players in a game, so that a set of players fits in a 64-bit mask.
pub const MOST_PLAYERS: usize = 64;

/// The most components that all border conditions together may read, counting a continent each time
/// it is reached. Continents that share components could otherwise double the work at each level of
/// nesting.
pub const MOST_CONDITION_PARTS: u64 = 1_000_000;
