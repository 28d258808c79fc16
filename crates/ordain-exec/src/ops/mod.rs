//! The operators over the rows of a frame. None of them runs a block: that is for `runtime`.

mod aggregate;
mod column_filter;
mod draw;
mod filter;
mod held_lines;
mod pass;
mod project;
mod reduce;
mod scan;
mod sort;
mod store;
mod table_sums;

pub use aggregate::Aggregator;
pub use filter::{estimate_passing, filter};
pub use held_lines::LinesReader;
pub use pass::{PassFault, run_pass};
pub use project::{Projection, project, vectorised};
pub use scan::{Scanner, table_as_stored};
pub use sort::{limit, sort};
pub use store::{store, store_by_rows};

use ordain_world::State;

use crate::interp::{Cx, Library, Scratch, Services};
use crate::settings::Options;

/// What an operator that changes the world is given.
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
