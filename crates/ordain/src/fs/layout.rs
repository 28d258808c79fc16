//! Determines the role of each file in a package from its path alone.
//!
//! Operating systems and archivers spell the same path in different ways, and every spelling must
//! load the same game.

use std::path::Path;

use ordain_table::Format;
use unicode_normalization::UnicodeNormalization;

pub(super) const MANIFEST: &str = "ordain.toml";
const DATA: &str = "data";
const LOCALE: &str = "locale";

/// Files that Windows Explorer creates in folders, and that are ignored.
const SYSTEM_FILES: [&str; 2] = ["desktop.ini", "thumbs.db"];

/// The role of a file in a game or a mod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// `ordain.toml`.
    Manifest,
    /// An `.ord` file at any depth.
    Rules,
    /// A `.csv`, `.tsv` or `.json` file directly in `data`, or with the feature `workbooks` an
    /// `.xlsx`, `.xls` or `.ods` file there.
    Table,
    /// An `.ftl` file at any depth in `locale`.
    Locale,
    /// Any other file in `data`. It is not read, although its author may expect it to be.
    Unread,
}

/// A path within a package, normalized to be the same on every system: `/` separators and NFC.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct InnerPath(String);

impl InnerPath {
    pub fn new(path: &Path) -> Self {
        let text: String = path.to_string_lossy().nfc().collect();
        let parts: Vec<_> =
            text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        Self(parts.join("/"))
    }

    /// Returns the file's role, or `None` if the package ignores the file.
    pub fn role(&self) -> Option<Role> {
        let parts: Vec<_> = self.0.split('/').collect();
        let is_in = |folder| parts.len() > 1 && parts[0].eq_ignore_ascii_case(folder);
        if self.is_hidden() {
            None
        } else if self.0.eq_ignore_ascii_case(MANIFEST) {
            Some(Role::Manifest)
        } else if self.has_extension("ord") {
            Some(Role::Rules)
        } else if is_in(DATA) {
            let is_table =
                parts.len() == 2 && Format::of_file(&self.0).is_some_and(Format::is_read);
            Some(if is_table { Role::Table } else { Role::Unread })
        } else if is_in(LOCALE) && self.has_extension("ftl") {
            Some(Role::Locale)
        } else {
            None
        }
    }

    /// Returns whether the file is hidden. Lock files and backups of editors and office programs
    /// count as hidden too.
    pub fn is_hidden(&self) -> bool {
        let name = self.0.rsplit('/').next().unwrap_or_default();
        self.0.split('/').any(|part| part.starts_with('.') || part.starts_with("~$"))
            || name.ends_with(['~', '#']) && name.contains('.')
            || SYSTEM_FILES.iter().any(|file| name.eq_ignore_ascii_case(file))
    }

    pub fn is_data_or_locale(&self) -> bool {
        [DATA, LOCALE].iter().any(|folder| self.0.eq_ignore_ascii_case(folder))
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        Path::new(&self.0).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    /// Returns the name of a table's kind, or the language of a Fluent file, such as `fr` for both
    /// `locale/fr.ftl` and `locale/fr/events.ftl`.
    pub fn subject(&self) -> &str {
        let second = self.0.split('/').nth(1).unwrap_or_default();
        second.rsplit_once('.').map_or(second, |(stem, _)| stem)
    }

    /// If this path is the manifest of a nested package, returns that package's folder.
    pub fn inner_package(&self) -> Option<&str> {
        let (folder, name) = self.0.rsplit_once('/')?;
        name.eq_ignore_ascii_case(MANIFEST).then_some(folder)
    }

    /// Returns the folders that contain the file, excluding the package's root.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(at, _)| &self.0[..at])
    }
}
