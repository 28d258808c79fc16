//! What is run. Each workload holds its rules and the same work written for each peer.

mod aggregate;
mod churn;
pub mod dense;
mod linked;
mod scoped;
mod shapes;

use std::fmt;

use crate::contenders::Contender;
use crate::realm::Realm;

pub const ALL: &[Workload] = &[
    dense::WORKLOAD,
    scoped::WORKLOAD,
    aggregate::WORKLOAD,
    linked::WORKLOAD,
    churn::WORKLOAD,
    shapes::BRANCHES,
    shapes::FILTER,
    shapes::CENSUS,
    shapes::SHARES,
    shapes::CALLS,
];

/// Few, so that some samples fall between the machine's interruptions.
const SHORT_SAMPLE: u32 = 2;

pub struct Workload {
    pub name: &'static str,
    pub rules: &'static str,
    /// Also the reference that all others must agree with.
    pub rust: fn(&Realm) -> Box<dyn Contender>,
    /// By language.
    #[cfg_attr(not(any(feature = "luajit", feature = "rhai")), expect(dead_code))]
    pub scripts: &'static [(&'static str, &'static str)],
    pub outputs: &'static [Output],
    pub ticks_per_sample: u32,
    /// Neighbours in one family get a geometric mean.
    pub family: &'static str,
}

impl Workload {
    #[cfg(any(feature = "luajit", feature = "rhai"))]
    pub fn script(&self, language: &str) -> Option<&'static str> {
        self.scripts.iter().find(|(known, _)| *known == language).map(|(_, script)| *script)
    }
}

/// A field that a workload writes.
#[derive(Clone, Copy)]
pub struct Output {
    pub kind: &'static str,
    pub field: &'static str,
    /// Relative.
    pub tolerance: f64,
}

impl Output {
    pub const fn exact(kind: &'static str, field: &'static str) -> Self {
        Self { kind, field, tolerance: 0.0 }
    }

    /// Contenders may add up its terms in different orders.
    pub const fn sum(kind: &'static str, field: &'static str) -> Self {
        Self { kind, field, tolerance: 1e-9 }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.kind, self.field)
    }
}
