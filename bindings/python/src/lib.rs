//! The native module of the Python package. The public classes and their docs are in `python/`.

mod columns;
mod conquest;
mod convert;
mod fleet;
mod formula;
mod globe;
mod guarded;
mod handles;
mod host;
mod keys;
mod records;
mod report;
mod rules;
mod table;
mod world;

use pyo3::prelude::*;

/// Replaces 0 with the number of cores, so that the engine starts a private pool instead of using
/// rayon's global one. A forked process, such as a `multiprocessing` worker, can start a private
/// pool but cannot restart the global one.
fn thread_count(asked: usize) -> usize {
    if asked > 0 { asked } else { std::thread::available_parallelism().map_or(1, usize::from) }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        conquest::{Map, odds},
        fleet::Catalogue,
        formula::{Formula, draws_of_seed},
        globe::{Globe, Model},
        handles::{ChangeFeed, Checkpoint},
        host::read,
        report::write_file,
        rules::{Rules, package_files},
        table::write_table,
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
