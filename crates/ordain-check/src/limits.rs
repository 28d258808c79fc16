//! What a game may use. Each bound is far above real use, and makes hostile rules end quickly.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Levels of brackets and blocks.
    pub nesting: u32,
    /// Bytes of all rules files together.
    pub source: u64,
    /// Steps in one tick, or in one call from the host.
    pub work: u64,
    /// Bytes of the world, and of the rows of one scope.
    pub memory: u64,
    /// Bytes of one text, or elements of one list.
    pub value_size: u64,
    /// Levels of reactions to what reactions do.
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

    /// Trees are dropped by recursion, which must fit any thread's stack. WebAssembly's calls use
    /// the host's stack, which cannot be grown, and in a browser's worker is half a megabyte. A
    /// level of [`depth`](Self::depth) was measured to take up to 2.6 KB of it.
    pub const MOST_NESTING: u32 = if cfg!(target_family = "wasm") { 40 } else { 1000 };

    /// Each level takes stack.
    pub const MOST_REACTIONS: u32 = 1000;
    /// Spans are 32 bits wide.
    pub const MOST_SOURCE: u64 = 1 << 30;
    /// Of work and of memory, which are counted down past zero.
    pub const MOST_BUDGET: u64 = i64::MAX as u64;
    /// A save gives the length of a text 32 bits.
    pub const MOST_VALUE_SIZE: u64 = u32::MAX as u64;

    /// The depth of a formula or a block together with all that it calls.
    pub fn depth(&self) -> u32 {
        self.nesting * 4
    }
}
