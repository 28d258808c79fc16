//! Reads a model with settings.

use std::path::Path;

use ordain::files::{Links, read_with_warning};
use ordain::{Error, Source};

use super::{Model, file};

/// Reads a model with settings. Made by [`Model::loader`].
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ModelLoader {
    links: Links,
}

impl ModelLoader {
    /// Lets the model's images lie outside its folder, whether a link or their path leads there.
    /// Without this such an image is an `outside-link` error.
    pub fn allow_links(mut self) -> Self {
        self.links = Links::Anywhere;
        self
    }

    /// As [`Model::load`].
    pub fn load(self, path: impl AsRef<Path>) -> Result<Model, Error> {
        let path = path.as_ref();
        let (source, warning) = read_with_warning(path)?;
        let mut parts = file::read(&source, path.parent().unwrap_or(path), self.links)?;
        parts.warnings.extend(warning);
        Ok(Model(parts.into()))
    }

    /// As [`Model::read`].
    pub fn read(self, source: &Source, folder: impl AsRef<Path>) -> Result<Model, Error> {
        file::read(source, folder.as_ref(), self.links).map(|parts| Model(parts.into()))
    }
}
