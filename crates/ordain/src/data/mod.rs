//! Entities from and to tables.

mod export;
mod flaws;
mod import;

pub(crate) use import::load;
