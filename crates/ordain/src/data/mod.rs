//! Entities from and to tables.

mod export;
mod import;

pub(crate) use import::load;
