//! The languages that a host's formulas may be written in. Internal to Ordain: use the `ordain` crate.
//!
//! A dialect parses its text and lowers it to the checker's typed tree, adding built-in functions
//! where it needs them. It has no evaluator of its own, and the crates that this one depends on
//! know nothing about it.

#[cfg(any(feature = "globe", feature = "silvertree"))]
mod calls;
#[cfg(feature = "globe")]
mod globe;
#[cfg(feature = "silvertree")]
pub mod silvertree;

use std::collections::BTreeSet;

use ordain_builtins::table;
use ordain_check::tree::Function;
use ordain_check::{Checked, Conventions, HostInputs, Program};
use ordain_syntax::Source;

/// The language that a formula is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The expressions of the rules language: typed, on real numbers.
    #[default]
    Ordain,
    /// Silver Tree's formulas: untyped, on 32-bit integers, with objects, `where` and `set`.
    #[cfg(feature = "silvertree")]
    SilverTree,
    /// The globe kit's formulas: every value is a number, and names ignore letter case.
    #[cfg(feature = "globe")]
    Globe,
}

impl Dialect {
    /// Returns the names of the dialect's built-in functions, in alphabetical order.
    pub fn functions(self) -> impl Iterator<Item = &'static str> {
        let names: BTreeSet<_> = match self {
            Self::Ordain => table::all().map(|builtin| builtin.name).collect(),
            #[cfg(feature = "silvertree")]
            Self::SilverTree => silvertree::FUNCTIONS.iter().map(|builtin| builtin.name).collect(),
            #[cfg(feature = "globe")]
            Self::Globe => globe::function_names().collect(),
        };
        names.into_iter()
    }
}

/// Returns the settings that the checker needs for a dialect, such as whether names ignore case.
pub fn conventions(dialect: Dialect) -> Conventions {
    match dialect {
        Dialect::Ordain => Conventions::default(),
        #[cfg(feature = "silvertree")]
        Dialect::SilverTree => silvertree::CONVENTIONS,
        #[cfg(feature = "globe")]
        Dialect::Globe => globe::CONVENTIONS,
    }
}

/// Parses and checks one formula, and returns it as a function whose parameters are the host's
/// inputs.
pub fn check_formula(
    dialect: Dialect,
    program: &Program,
    file: &Source,
    host: &HostInputs,
) -> Checked<Function> {
    match dialect {
        Dialect::Ordain => ordain_check::check_formula(program, file, host),
        #[cfg(feature = "silvertree")]
        Dialect::SilverTree => silvertree::check(program, file, host),
        #[cfg(feature = "globe")]
        Dialect::Globe => globe::check(program, file, host),
    }
}
