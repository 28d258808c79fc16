//! Entities from and to tables.

mod export;
mod flaws;
mod import;
mod patch;

pub(crate) use import::load;
