//! A game or a mod before it is compiled.

use std::fmt;
use std::ops::Range;

use crate::Source;

/// A mod, for [`RulesBuilder::with_mod`](crate::RulesBuilder::with_mod).
///
/// ```
/// use ordain::{Mod, Rules, World};
///
/// let harder = Mod::new("harder", "1.0.0").source("tax.ord", "override const TAX = 0.5");
/// let rules = Rules::builder().source("game.ord", "const TAX = 0.1").with_mod(harder).build()?;
/// assert_eq!(World::new(&rules, 0)?.eval(&rules.query("TAX")?, &[])?, 0.5.into());
/// # Ok::<(), ordain::Error>(())
/// ```
#[must_use]
pub struct Mod {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) depends: Vec<Dependency>,
    pub(crate) sources: Vec<Source>,
    /// By the name of the kind. None is a file that could not be read, and has been reported.
    #[cfg(feature = "tables")]
    pub(crate) tables: Vec<(String, Option<Source>)>,
    /// By language.
    #[cfg(feature = "fluent")]
    pub(crate) locales: Vec<(String, Source)>,
    #[cfg(feature = "fs")]
    pub(crate) folder: Option<crate::fs::Folder>,
}

pub(crate) struct Dependency {
    pub name: String,
    pub versions: String,
    pub place: Option<(Source, Range<usize>)>,
}

impl Mod {
    /// A mod with nothing in it yet. Its version is a semantic one, such as `1.2.0`, `1.2` or `v1.2`.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: version.into(),
            depends: Vec::new(),
            sources: Vec::new(),
            #[cfg(feature = "tables")]
            tables: Vec::new(),
            #[cfg(feature = "fluent")]
            locales: Vec::new(),
            #[cfg(feature = "fs")]
            folder: None,
        }
    }

    /// One whose manifest, if it has any, is yet to be read.
    pub(crate) fn nameless() -> Self {
        Self::new("", "")
    }

    /// The mod in a folder, which is laid out as a game is.
    #[cfg(feature = "fs")]
    pub fn folder(path: impl Into<std::path::PathBuf>) -> Self {
        Self { folder: Some(crate::fs::Folder::on_disk(path.into())), ..Self::nameless() }
    }

    /// The mod in files that the host holds, as for [`RulesBuilder::files`](crate::RulesBuilder::files).
    /// They include its manifest. Diagnostics show them as lying in `folder`.
    #[cfg(feature = "fs")]
    pub fn files(
        folder: impl Into<std::path::PathBuf>,
        files: impl IntoIterator<Item = (impl AsRef<std::path::Path>, impl Into<Vec<u8>>)>,
    ) -> Self {
        Self {
            folder: Some(crate::fs::Folder::in_memory(folder.into(), files)),
            ..Self::nameless()
        }
    }

    /// Needs another package, in versions written as for Cargo: `"1"`, `">=1.2, <3"` or `"*"`.
    pub fn depends(mut self, name: impl Into<String>, versions: impl Into<String>) -> Self {
        self.depends.push(Dependency { name: name.into(), versions: versions.into(), place: None });
        self
    }

    /// Adds declarations, with the name that diagnostics show for them.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources.push(Source::new(name, text));
        self
    }

    /// Adds rows to the data of a kind, or patches those that have the same keys.
    #[cfg(feature = "tables")]
    pub fn data(mut self, kind: impl Into<String>, csv: impl Into<String>) -> Self {
        let kind = kind.into();
        let source = Source::new(self.path(&format!("data/{kind}.csv")), csv);
        self.tables.push((kind, Some(source)));
        self
    }

    /// Adds Fluent messages for a language, such as `fr` or `pt-BR`.
    #[cfg(feature = "fluent")]
    pub fn locale(mut self, language: impl Into<String>, fluent: impl Into<String>) -> Self {
        let language = language.into();
        let source = Source::new(self.path(&format!("locale/{language}.ftl")), fluent);
        self.locales.push((language, source));
        self
    }

    #[cfg(any(feature = "tables", feature = "fluent"))]
    fn path(&self, file: &str) -> String {
        if self.name.is_empty() { file.into() } else { format!("{}/{file}", self.name) }
    }
}

impl fmt::Debug for Mod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mod")
            .field("name", &self.name)
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}
