//! The workloads. Each has its Ordain rules and the same computation written for other contenders.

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

/// The usual ticks per sample. Samples are short so that some run without being preempted.
const SHORT_SAMPLE: u32 = 2;

pub struct Workload {
    pub name: &'static str,
    pub rules: &'static str,
    /// Builds the plain Rust contender, whose result all other contenders must match.
    pub rust: fn(&Realm) -> Box<dyn Contender>,
    /// The workload in each scripting language, as pairs of language name and source.
    #[cfg_attr(not(any(feature = "luajit", feature = "rhai")), expect(dead_code))]
    pub scripts: &'static [(&'static str, &'static str)],
    pub outputs: &'static [Output],
    pub ticks_per_sample: u32,
    /// Adjacent workloads with the same family name are summarised by a geometric mean in the
    /// report.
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
    /// The largest allowed relative difference from the reference value.
    pub tolerance: f64,
}

impl Output {
    pub const fn exact(kind: &'static str, field: &'static str) -> Self {
        Self { kind, field, tolerance: 0.0 }
    }

    /// Returns an output with a small tolerance, because contenders may add its terms in any order.
    pub const fn sum(kind: &'static str, field: &'static str) -> Self {
        Self { kind, field, tolerance: 1e-9 }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.kind, self.field)
    }
}
