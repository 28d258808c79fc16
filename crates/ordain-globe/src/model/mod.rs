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

/// The limit on turns. Formulas read `turn` as an `f64`, which is exact up to this value.
const MOST_TURNS: u64 = (1 << 53) - 1;

/// A map, the properties of its hexes and pops, their formulas, and the first pops.
///
/// A model is immutable and cheap to clone, so threads and [`Globe`](crate::Globe)s can share it.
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
    /// The index in `pop` of the `size` property. The next three fields are such indexes too.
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

    /// Returns a loader, for reading a model with non-default settings.
    pub fn loader() -> ModelLoader {
        ModelLoader::default()
    }

    /// Returns the paths of the image files that the model was built from.
    pub fn images(&self) -> &[PathBuf] {
        &self.0.images
    }

    /// Returns the model's `name` setting, or else the stem of its file name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Returns the model's `turns` setting, if it has one: the default length of a run.
    pub fn turns(&self) -> Option<u64> {
        self.0.turns
    }

    /// Returns warnings about parts of the model that are legal but probably wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Returns how many hexes the map has, counting both land and water.
    pub fn hexes(&self) -> usize {
        self.0.map.grid.len()
    }

    /// Returns the names of the hex properties: `terrain`, then the others in declaration order.
    pub fn hex_properties(&self) -> impl Iterator<Item = &str> {
        self.0.names.hex.iter().map(String::as_str)
    }

    /// Returns the names of the pop properties, in declaration order.
    pub fn pop_properties(&self) -> impl Iterator<Item = &str> {
        self.0.names.pop.iter().map(String::as_str)
    }

    /// Returns an error unless `other` is this model or a clone of it. This guards against using a
    /// condition, colouring, question or report with the wrong model.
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
