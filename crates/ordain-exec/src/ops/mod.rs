//! The operators over the rows of a frame. They never run a block of statements; `runtime` does
//! that.

mod aggregate;
mod cells;
mod column_filter;
mod draw;
mod filter;
mod keyed_store;
mod pass;
mod project;
mod reduce;
mod scan;
mod sort;
mod store;
mod table_sums;

pub use aggregate::Aggregator;
pub use cells::{KeyedCells, with_cells};
pub use filter::{estimate_holding, filter};
pub use pass::{PassFault, PassOutcome, run_pass};
pub use project::{Projection, project, vectorised};
pub use scan::{Scanner, table_as_stored};
pub use sort::{limit, sort};
pub use store::{store, store_alone, store_by_rows};

use ordain_world::State;

use crate::interp::{Cx, Library, Scratch, Services};
use crate::settings::Options;

/// The context of an operator that changes the world. It is like `Cx`, but with a mutable state.
pub struct Writer<'a> {
    pub library: &'a Library,
    pub services: &'a dyn Services,
    pub state: &'a mut State,
    pub options: &'a Options,
    pub scratch: &'a mut Scratch,
}

impl Writer<'_> {
    #[inline]
    pub fn cx(&mut self) -> Cx<'_> {
        let Self { library, services, state, options, scratch } = self;
        Cx { library, services: *services, state, options, objects: &(), scratch }
    }
}
