//! Reads a model with settings.

use std::path::Path;

use ordain::files::{Links, read_source_with_warning};
use ordain::{Error, FloatGuard, Source};

use super::{Model, Parts, file};

/// Reads a model with non-default settings. Made by [`Model::loader`].
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ModelLoader {
    links: Links,
}

impl ModelLoader {
    /// Allows the model's images to lie outside its folder, whether a symbolic link or their path
    /// leads there. By default such an image is an `outside-link` error.
    pub fn allow_links(mut self) -> Self {
        self.links = Links::Anywhere;
        self
    }

    /// Reads a model file like [`Model::load`], with this loader's settings.
    pub fn load(self, path: impl AsRef<Path>) -> Result<Model, Error> {
        let path = path.as_ref();
        let (source, warning) = read_source_with_warning(path)?;
        let mut parts = self.parts(&source, path.parent().unwrap_or(path))?;
        parts.warnings.extend(warning);
        Ok(Model(parts.into()))
    }

    /// Reads the text of a model like [`Model::read`], with this loader's settings.
    pub fn read(self, source: &Source, folder: impl AsRef<Path>) -> Result<Model, Error> {
        self.parts(source, folder.as_ref()).map(|parts| Model(parts.into()))
    }

    fn parts(self, source: &Source, folder: &Path) -> Result<Parts, Error> {
        let _mode = FloatGuard::enter();
        ordain::with_large_stack(|| file::read(source, folder, self.links))
    }
}
