//! The intermediate representation: a graph of operations, and the lowering of typed trees to it.

pub mod bounds;
mod fallback;
mod fold_into_store;
pub mod graph;
pub mod lower;
pub mod pass;
mod presence;
pub mod rewrites;
mod switch;
mod table;
mod unroll;

pub use fallback::{Bulk, Fallback};
