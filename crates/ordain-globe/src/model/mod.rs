//! A checked model.

mod file;
mod loader;
mod map;
mod names;
mod properties;
mod reader;
mod starts;
mod syntax;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ordain::files::Links;
use ordain::{Diagnostic, Error, Source};

pub use loader::ModelLoader;
pub(crate) use map::Map;
pub(crate) use names::{Names, position};
pub(crate) use properties::{HexProperty, PopProperty};

use crate::rule::Rule;
use crate::store::Store;

/// Formulas read `turn` as a number, which is exact up to here.
const MOST_TURNS: u64 = (1 << 53) - 1;

/// A map, the properties of its hexes and pops, their formulas, and the first pops.
///
/// It never changes, so clone it freely and share it between threads and [`Globe`](crate::Globe)s.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    name: String,
    turns: Option<u64>,
    warnings: Vec<Diagnostic>,
    images: Vec<PathBuf>,
    pub links: Links,
    pub file: String,
    pub pop_limit: usize,
    pub map: Map,
    pub store: Store,
    pub names: Names,
    pub hex: Vec<HexProperty>,
    pub pop: Vec<PopProperty>,
    /// These four are places in `pop`.
    pub size: usize,
    pub dominance: usize,
    pub capdistance: Option<usize>,
    pub seamigrate: Option<usize>,
    pub migrate_potential: Option<Rule>,
    pub migrate_percentage: Option<Rule>,
    pub join: Option<Rule>,
    pub split: Option<Rule>,
    pub starts: Vec<starts::Start>,
}

impl Model {
    /// Reads a model file and the images beside it. The error holds every mistake in them.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::loader().load(path)
    }

    /// Reads the text of a model, whose images are in `folder`.
    pub fn read(source: &Source, folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::loader().read(source, folder)
    }

    /// Starts on a model that is read with other settings.
    pub fn loader() -> ModelLoader {
        ModelLoader::default()
    }

    /// The image files that it was made from.
    pub fn images(&self) -> &[PathBuf] {
        &self.0.images
    }

    /// The model's `name`, or else that of its file.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The model's `turns`: how long a run lasts unless told otherwise.
    pub fn turns(&self) -> Option<u64> {
        self.0.turns
    }

    /// What is legal but probably wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// How many hexes the map has, land and water.
    pub fn hexes(&self) -> usize {
        self.0.map.grid.len()
    }

    /// The names of the properties of a hex: `terrain`, then the others as written.
    pub fn hex_properties(&self) -> impl Iterator<Item = &str> {
        self.0.names.hex.iter().map(String::as_str)
    }

    /// The names of the properties of a pop, as written.
    pub fn pop_properties(&self) -> impl Iterator<Item = &str> {
        self.0.names.pop.iter().map(String::as_str)
    }

    /// Refuses what was compiled for another model.
    pub(crate) fn require_same(&self, other: &Self) -> Result<(), Error> {
        match Arc::ptr_eq(&self.0, &other.0) {
            true => Ok(()),
            false => {
                Err(Diagnostic::error("wrong-rules", "this was made for another model").into())
            }
        }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("name", &self.name()).finish_non_exhaustive()
    }
}
