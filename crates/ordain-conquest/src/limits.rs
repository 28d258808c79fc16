//! What a map and a game may hold. Each bound is far above real use.

/// Bytes of a map's file, or of the text that its entities stand for.
pub const MOST_BYTES: usize = 32 << 20;

/// Levels of brackets in a formula, and of continents, both of which are walked by recursion.
pub const MOST_NESTING: usize = 32;

/// Characters of a name, which every log line and every condition on it repeats.
pub const LONGEST_NAME: usize = 200;

/// Bytes of a formula.
pub const LONGEST_FORMULA: usize = 20_000;

/// The size of an amount, a bonus, a count or a coordinate.
pub const LARGEST_NUMBER: u32 = 1_000_000;

/// Armies on one territory, or in hand. The sum of two such counts fits in 32 bits.
pub const MOST_ARMIES: u32 = 1_000_000_000;

/// The rounds that a game counts.
pub const LAST_ROUND: u32 = 1_000_000_000;

/// A set of players is the bits of one word.
pub const MOST_PLAYERS: usize = 64;

/// Components that all border conditions read together, counting a continent each time it is
/// reached. Continents that share their parts could otherwise double the work at each level.
pub const MOST_CONDITION_PARTS: u64 = 1_000_000;
