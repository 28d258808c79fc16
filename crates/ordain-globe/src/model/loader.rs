//! Reads a model with settings.

use std::path::Path;

use ordain::files::{Links, read_source_with_warning};
use ordain::{Error, FloatGuard, Source};

use super::{Model, Parts, file};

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
        let (source, warning) = read_source_with_warning(path)?;
        let mut parts = self.parts(&source, path.parent().unwrap_or(path))?;
        parts.warnings.extend(warning);
        Ok(Model(parts.into()))
    }

    /// As [`Model::read`].
    pub fn read(self, source: &Source, folder: impl AsRef<Path>) -> Result<Model, Error> {
        self.parts(source, folder.as_ref()).map(|parts| Model(parts.into()))
    }

    fn parts(self, source: &Source, folder: &Path) -> Result<Parts, Error> {
        let _mode = FloatGuard::enter();
        ordain::with_large_stack(|| file::read(source, folder, self.links))
    }
}
