//! The physical plan: each statement with its operators and its compiled code.
//!
//! `plan` defines the tree that is run, and `build` makes that tree from the logical plan. Every
//! choice between operators is made in `choose`, and no choice changes a result or the work that is
//! charged.

mod build;
pub mod choose;
mod display;
mod plan;
mod row_reasons;

pub use build::Planner;
pub use display::{PlanNode, describe, describe_action};
pub use plan::{Block, Eval, Op, Routine, Scope, Source, Spawn, Stage, Stmt, Store};
