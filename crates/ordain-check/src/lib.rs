//! Turns parsed rules into a schema and a typed tree, reporting every mistake on the way. Internal
//! to Ordain: use the `ordain` crate.

mod checker;
mod cost;
mod footprint;
mod homes;
mod host;
pub mod index;
mod limits;
mod lints;
mod places;
mod program;
mod schema;
mod shape;
pub mod tree;
mod types;
mod version;
mod walk;

pub use checker::{
    check_formula, check_game, check_packages, check_script, check_signatures, survey,
};
pub use cost::Cost;
pub use footprint::Footprint;
pub use host::{Dialect, HostInputs};
pub use limits::Limits;
pub use lints::UNKNOWN_KEY;
pub use program::{Checked, KeyMention, Migration, Override, Package, Program};
pub use schema::{
    Attachments, ConstantLine, Enum, EnumId, Field, FieldId, Kind, KindId, LAST_READING, Modifier,
    Purpose, Queue, Schema, UNREAD,
};
pub use types::Type;
pub use version::parse_version;
pub use walk::Variables;

/// For looking up only: nothing may depend on its order.
type Map<K, V> = foldhash::HashMap<K, V>;
