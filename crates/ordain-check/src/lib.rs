//! Turns parsed rules into a schema and a typed tree, reporting every mistake on the way. Internal
//! to Ordain: use the `ordain` crate.
//!
//! `driver.rs` runs the passes in order. Each pass has a small state of its own, reports to the
//! `Session`, and looks names up in the `Symbols`.

// The passes, in the order in which they run.
mod merge;

mod declare;

mod modifiers;

mod bodies;

mod order;

mod lints;

// What the passes share, and what they make.
pub mod build;
mod content;
mod driver;
mod host;
pub mod index;
mod limits;
mod memory;
mod names;
mod program;
mod schema;
mod session;
pub mod tree;
mod types;
mod version;

pub use bodies::{FormulaChecker, OpenElement};
pub use content::{Adjustment, Content, ItemTables, ItemValue};
pub use driver::{
    check_formula, check_formula_with, check_game, check_packages, check_script, check_signatures,
    declarations, survey,
};
pub use host::{Conventions, HostInputs, HostName};
pub use limits::Limits;
pub use lints::UNKNOWN_KEY;
pub use names::Callable;
pub use program::{Bound, Checked, KeyMention, Label, Migration, Override, Package, Program};
pub use schema::{
    Attachments, Collection, ConstantLine, Enum, EnumId, Field, FieldId, ItemTotal, KEPT_LET,
    Keyed, Kind, KindId, LAST_READING, Modifier, Purpose, Queue, Schema, UNREAD,
};
pub use tree::{Cost, Footprint, Variables};
pub use types::{Repr, StorageClass, Type};
pub use version::parse_version;

/// A hash map for lookups only: no result may depend on its iteration order.
type Map<K, V> = foldhash::HashMap<K, V>;
