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
    /// The tables, each with the name of its kind. A workbook's only sheet has the name of its file
    /// here. `None` stands for a file that could not be read, whose error has been reported.
    #[cfg(feature = "tables")]
    pub(crate) tables: Vec<(String, Option<Source>)>,
    /// The Fluent files, each with its language tag.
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
    #[cfg(feature = "tables")]
    pub(crate) fn readable_tables(&self) -> Vec<(&str, &Source)> {
        self.tables
            .iter()
            .filter_map(|(name, source)| Some((name.as_str(), source.as_ref()?)))
            .collect()
    }

    /// Creates an empty mod. `version` is a semantic version, such as `1.2.0`, `1.2` or `v1.2`.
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

    /// Creates a package with no name or version. Its manifest, if it has one, supplies them later.
    pub(crate) fn nameless() -> Self {
        Self::new("", "")
    }

    /// Creates a mod that is read from a folder, which has the same layout as a game's.
    #[cfg(feature = "fs")]
    pub fn folder(path: impl Into<std::path::PathBuf>) -> Self {
        Self { folder: Some(crate::fs::Folder::on_disk(path.into())), ..Self::nameless() }
    }

    /// Creates a mod from files held in memory, as for
    /// [`RulesBuilder::files`](crate::RulesBuilder::files). The files must include the mod's
    /// manifest. Diagnostics show their paths under `folder`.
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

    /// Adds a dependency on another package. `versions` is a requirement in Cargo's syntax, such as
    /// `"1"`, `">=1.2, <3"` or `"*"`.
    pub fn depends(mut self, name: impl Into<String>, versions: impl Into<String>) -> Self {
        self.depends.push(Dependency { name: name.into(), versions: versions.into(), place: None });
        self
    }

    /// Adds the source text of rules. `name` is the file name that diagnostics show.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources.push(Source::new(name, text));
        self
    }

    /// Adds a CSV table for a kind. A row with the key of an existing row patches that row, and any
    /// other row adds an entity.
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
