//! The resource limits of a game. Each is far above real use, and makes hostile rules end quickly.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The maximum nesting depth of brackets and blocks.
    pub nesting: u32,
    /// The maximum total size of the rules files, in bytes.
    pub source: u64,
    /// The maximum steps of work in one tick, or in one call from the host.
    pub work: u64,
    /// The maximum bytes that the world, and the rows of one scope, may take.
    pub memory: u64,
    /// The maximum bytes in one text, or elements in one list.
    pub value_size: u64,
    /// The maximum depth to which reactions may trigger further reactions.
    pub reactions: u32,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        nesting: if Self::MOST_NESTING < 256 { Self::MOST_NESTING } else { 256 },
        source: 16 << 20,
        work: 2_000_000_000,
        memory: 1 << 30,
        value_size: 10_000_000,
        reactions: 32,
    };

    /// The highest allowed `nesting`. Trees are dropped recursively, which must fit any thread's
    /// stack. WebAssembly uses the host's stack, which cannot grow and is half a megabyte in a
    /// browser's worker. One level of [`depth`](Self::depth) was measured to take up to 2.6 KB of
    /// that stack.
    pub const MOST_NESTING: u32 = if cfg!(target_family = "wasm") { 40 } else { 1000 };

    /// The highest allowed `reactions`, as each level of reactions uses stack space.
    pub const MOST_REACTIONS: u32 = 1000;
    /// The highest allowed `source`, as spans hold 32-bit offsets.
    pub const MOST_SOURCE: u64 = 1 << 30;
    /// The highest allowed `work` and `memory`. They must fit an `i64`, as their counters can go
    /// negative.
    pub const MOST_BUDGET: u64 = i64::MAX as u64;
    /// The highest allowed `value_size`, as a save stores the length of a text in 32 bits.
    pub const MOST_VALUE_SIZE: u64 = u32::MAX as u64;

    /// Returns the maximum depth of a formula or a block, including everything that it calls.
    pub fn depth(&self) -> u32 {
        self.nesting * 4
    }
}
