//! The state of a game: columns, ids, indexes, hashes and saves. Internal to Ordain: use the
//! `ordain` crate.
//!
//! An entity lives in a *slot* of its kind's columns, and a link holds the slot of its target. A
//! *compact* table has no gaps and is in canonical order, so each parent's children are one range.
//! A change only appends a slot or marks one dead, and patches the indexes; slots move only when
//! the [`OwnedState`] compacts. Nothing that rules can observe depends on slots.

mod attach;
mod bits;
mod buckets;
mod change;
mod checkpoint;
mod collections;
mod column;
mod compact;
mod content;
mod draft;
mod family;
mod grid;
mod index;
mod journal;
mod keys;
mod numbers;
mod order;
mod owned;
mod revert;
mod save;
mod show;
mod siblings;
mod snapshot;
mod spawn;
mod state;
mod store;
mod totals;
mod undo;
mod word_lists;

pub use bits::Bits;
pub use checkpoint::Checkpoint;
pub use column::{Column, Sparse};
pub use draft::{Draft, Flaw, IdMap, Problem};
pub use family::{Family, FamilyVersion};
pub use index::SlotList;
pub use journal::{Logs, SlotLog};
pub use numbers::Numbers;
pub use order::Runs;
pub use owned::{Compactor, OwnedState};
pub use save::{Loaded, PackageRecord, PackageRole, Unknown};
pub use siblings::SiblingRuns;
pub use snapshot::ColumnSnapshot;
pub use spawn::Given;
pub use state::{MOST_IDS, State};
pub use totals::Totals;
pub use undo::{Savepoint, Transaction};
pub use word_lists::{MemberBits, WordLists};

/// A hash map for lookups only. Its iteration order is random, so nothing may depend on it.
type Map<K, V> = foldhash::HashMap<K, V>;

/// The pointer that clones of a world share a column by. It has no weak count, so a store finds that
/// the column is unshared without the atomic write that the standard `Arc` makes.
pub type Shared<T> = triomphe::Arc<T>;
