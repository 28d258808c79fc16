//! The limits that a host can set.

use crate::Diagnostic;

/// Bounds on what rules may use. Given to [`RulesBuilder::limits`](crate::RulesBuilder::limits),
/// they replace all those of the game's manifest, so rules from strangers cannot raise their own.
///
/// ```
/// let strict = ordain::Limits::defaults().work(50_000_000).memory(64 << 20);
/// let rules = ordain::Rules::builder().source("a.ord", "rule r { repeat 1e9 {} }").limits(strict).build()?;
/// assert_eq!(ordain::World::new(&rules, 0)?.tick().unwrap_err().code(), "limit");
/// # Ok::<(), ordain::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits(pub(crate) ordain_check::Limits);

impl Default for Limits {
    fn default() -> Self {
        Self::defaults()
    }
}

impl Limits {
    /// The limits of a game whose manifest sets none.
    pub fn defaults() -> Self {
        Self(ordain_check::Limits::DEFAULT)
    }

    /// Levels of brackets and blocks, up to 1,000, or 40 in WebAssembly.
    #[must_use]
    pub fn nesting(mut self, levels: u32) -> Self {
        self.0.nesting = levels.min(ordain_check::Limits::MOST_NESTING);
        self
    }

    /// Bytes of all rules files together, up to 1 GiB.
    #[must_use]
    pub fn source(mut self, bytes: u64) -> Self {
        self.0.source = bytes.min(ordain_check::Limits::MOST_SOURCE);
        self
    }

    /// Steps of work in one tick, or in one call from the host.
    #[must_use]
    pub fn work(mut self, steps: u64) -> Self {
        self.0.work = steps.min(ordain_check::Limits::MOST_BUDGET);
        self
    }

    /// Bytes of the world with its waiting messages, and of the rows of one scope.
    #[must_use]
    pub fn memory(mut self, bytes: u64) -> Self {
        self.0.memory = bytes.min(ordain_check::Limits::MOST_BUDGET);
        self
    }

    /// Levels of reactions to what reactions do, up to 1,000.
    #[must_use]
    pub fn reactions(mut self, levels: u32) -> Self {
        self.0.reactions = levels.min(ordain_check::Limits::MOST_REACTIONS);
        self
    }

    /// Bytes of one text, or elements of one list, up to 2³² - 1.
    #[must_use]
    pub fn value_size(mut self, size: u64) -> Self {
        self.0.value_size = size.min(ordain_check::Limits::MOST_VALUE_SIZE);
        self
    }
}

/// One of the [`Limits`], as manifests and the command line name it.
#[derive(Debug)]
pub struct Limit {
    /// Such as `work`.
    pub name: &'static str,
    /// The greatest value that a host can give it.
    pub most: u64,
    /// The greatest value that a game can give itself.
    pub most_in_manifest: u64,
    setter: fn(Limits, u64) -> Limits,
}

impl Limit {
    /// Every limit.
    pub const ALL: &[Self; 6] = {
        use ordain_check::Limits as Bounds;
        &[
            Self::new("nesting", Bounds::MOST_NESTING as u64, |all, n| all.nesting(n as u32)),
            Self::new("source", Bounds::MOST_SOURCE, Limits::source),
            Self {
                most_in_manifest: 100 * Bounds::DEFAULT.work,
                ..Self::new("work", Bounds::MOST_BUDGET, Limits::work)
            },
            Self {
                most_in_manifest: 16 << 30,
                ..Self::new("memory", Bounds::MOST_BUDGET, Limits::memory)
            },
            Self::new("value_size", Bounds::MOST_VALUE_SIZE, Limits::value_size),
            Self::new("reactions", Bounds::MOST_REACTIONS as u64, |all, n| all.reactions(n as u32)),
        ]
    };

    const fn new(name: &'static str, most: u64, setter: fn(Limits, u64) -> Limits) -> Self {
        Self { name, most, most_in_manifest: most, setter }
    }

    /// The limit with this name, or else an error that lists the names.
    pub fn named(name: &str) -> Result<&'static Self, Diagnostic> {
        Self::ALL.iter().find(|limit| limit.name == name).ok_or_else(|| {
            let names = Self::ALL.each_ref().map(|limit| limit.name).join(", ");
            Diagnostic::error("wrong-arguments", format!("there is no limit `{name}`"))
                .with_hint(format!("the limits are {names}"))
        })
    }

    /// Gives this limit a value, or its greatest if that is less.
    #[must_use]
    pub fn set(&self, limits: Limits, value: u64) -> Limits {
        (self.setter)(limits, value.min(self.most))
    }
}
