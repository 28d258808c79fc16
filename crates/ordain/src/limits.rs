//! The limits that a host can set.

use crate::Diagnostic;

/// Bounds on the resources that rules may use. When passed to
/// [`RulesBuilder::limits`](crate::RulesBuilder::limits), they replace all limits in the game's
/// manifest, so untrusted rules cannot raise their own.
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
    /// Returns the default limits, which apply to a game whose manifest sets none.
    pub fn defaults() -> Self {
        Self(ordain_check::Limits::DEFAULT)
    }

    /// Sets the maximum nesting depth of brackets and blocks, up to 1,000, or 40 in WebAssembly.
    #[must_use]
    pub fn nesting(mut self, levels: u32) -> Self {
        self.0.nesting = levels.min(ordain_check::Limits::MOST_NESTING);
        self
    }

    /// Sets the maximum total size of all rules files, in bytes. It is capped at 1 GiB.
    #[must_use]
    pub fn source(mut self, bytes: u64) -> Self {
        self.0.source = bytes.min(ordain_check::Limits::MOST_SOURCE);
        self
    }

    /// Sets the maximum steps of work in one tick, or in one call from the host.
    #[must_use]
    pub fn work(mut self, steps: u64) -> Self {
        self.0.work = steps.min(ordain_check::Limits::MOST_BUDGET);
        self
    }

    /// Sets the maximum size in bytes of the world with its waiting messages. The same bound
    /// applies to the rows of one scope.
    #[must_use]
    pub fn memory(mut self, bytes: u64) -> Self {
        self.0.memory = bytes.min(ordain_check::Limits::MOST_BUDGET);
        self
    }

    /// Sets the maximum length of a chain of reactions that each trigger the next, up to 1,000.
    #[must_use]
    pub fn reactions(mut self, levels: u32) -> Self {
        self.0.reactions = levels.min(ordain_check::Limits::MOST_REACTIONS);
        self
    }

    /// Sets the maximum number of bytes in one text, or of elements in one list. It is capped at
    /// 2³² - 1.
    #[must_use]
    pub fn value_size(mut self, size: u64) -> Self {
        self.0.value_size = size.min(ordain_check::Limits::MOST_VALUE_SIZE);
        self
    }
}

/// Describes one of the [`Limits`], under the name that manifests and the command line use.
#[derive(Debug)]
pub struct Limit {
    /// The name of the limit, such as `work`.
    pub name: &'static str,
    /// The maximum value that a host can set.
    pub most: u64,
    /// The maximum value that a game's manifest can set.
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

    /// Returns the limit with this name, or an error that lists the valid names.
    pub fn named(name: &str) -> Result<&'static Self, Diagnostic> {
        Self::ALL.iter().find(|limit| limit.name == name).ok_or_else(|| {
            let names = Self::ALL.each_ref().map(|limit| limit.name).join(", ");
            Diagnostic::error("wrong-arguments", format!("there is no limit `{name}`"))
                .with_hint(format!("the limits are {names}"))
        })
    }

    /// Returns `limits` with this limit set to `value`, capped at the limit's maximum.
    #[must_use]
    pub fn set(&self, limits: Limits, value: u64) -> Limits {
        (self.setter)(limits, value.min(self.most))
    }
}
