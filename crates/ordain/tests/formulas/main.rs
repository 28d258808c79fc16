//! Formulas with no world, in every dialect.

mod agree;
mod calls;
mod explain;
mod globe;
mod hostile;
mod objects;
mod silvertree;
mod silvertree_later;
mod support;
