//! Turns parsed rules into a schema and a typed tree, reporting every mistake on the way. Internal
//! to Ordain: use the `ordain` crate.

mod checker;
mod cost;
mod limits;
mod lints;
mod offer;
mod program;
mod schema;
pub mod tree;
mod types;
mod walk;

pub use checker::{check_formula, check_game, check_script, check_signatures};
pub use cost::Cost;
pub use limits::Limits;
pub use lints::UNKNOWN_KEY;
pub use offer::{Dialect, Offer};
pub use program::{Checked, KeyMention, Program};
pub use schema::{Enum, EnumId, Field, FieldId, Kind, KindId, Schema};
pub use types::Type;
pub use walk::Variables;

/// For looking up only: nothing may depend on its order.
type Map<K, V> = foldhash::HashMap<K, V>;
