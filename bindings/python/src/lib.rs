//! The native part of the Python package. Its public classes and their manual are in `python/`.

mod columns;
mod conquest;
mod convert;
mod fleet;
mod formula;
mod globe;
mod guarded;
mod host;
mod news;
mod report;
mod rules;
mod table;
mod world;

use pyo3::prelude::*;

/// For 0, a pool of the object's own with a thread for each core. A forked process, such as a
/// worker of `multiprocessing`, can start such a pool, but could not restart rayon's global one.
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
        host::read,
        news::diff,
        report::write_file,
        rules::{Rules, package_files},
        table::write_table,
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
