//! Reads the files of a game and its mods.

use super::layout::MANIFEST;
use super::manifest::{self, Settings};
use super::{Folder, Listing, LoadOptions, PackageFile, Role, io_error, is_package};
use crate::limits::Limit;
use crate::rules::About;
use crate::{Diagnostic, Limits, Mod, Source};

const MOST_MANIFEST_BYTES: u64 = 1 << 20;

/// Spreadsheet extensions. Where such a file is not read, it is taken to be the source of the table
/// with the same name, and gets no `unread-file` warning.
const SPREADSHEETS: [&str; 4] = ["ods", "xls", "xlsm", "xlsx"];

/// The maximum number of `unread-file` warnings, which is enough to reveal a misplaced folder.
const MOST_UNREAD_SHOWN: usize = 20;

/// Reads the files of each package that has a folder. The game comes first, and only its manifest
/// sets limits, unless the host has set them. Returns an error if a folder is not a package at all.
pub(crate) fn read_packages(
    packages: &mut [Mod],
    about: &mut About,
    limits: &mut Option<Limits>,
    options: &LoadOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let is_set_by_host = |limit: &&Limit| {
        limits.is_some() || options.limits.iter().any(|(given, _)| given.name == limit.name)
    };
    let set_by_host: Vec<_> = Limit::ALL.iter().filter(is_set_by_host).map(|it| it.name).collect();
    let with_overrides = |limits: Option<Limits>| {
        let overrides = options.limits.iter();
        overrides.fold(limits.unwrap_or_default(), |all, (limit, value)| limit.set(all, *value))
    };
    let mut used = Used::default();
    for (at, package) in packages.iter_mut().enumerate() {
        let Some(folder) = package.folder.take() else { continue };
        let is_game = at == 0;
        let mut listing = list(&folder, options, is_game)?;
        diagnostics.append(&mut listing.errors);
        let mut reader =
            Reader { folder, listing: &listing, package, used: &mut used, diagnostics };
        let settings = reader.manifest(is_game, &set_by_host);
        if is_game {
            (about.ticks, *limits) = (settings.ticks, limits.or(Some(settings.limits)));
        }
        reader.contents(with_overrides(*limits).0);
    }
    (about.links, *limits) = (options.links, Some(with_overrides(*limits)));
    Ok(())
}

/// Lists the files of a folder, or returns an error if the folder is not a package.
fn list(folder: &Folder, options: &LoadOptions, is_game: bool) -> Result<Listing, Diagnostic> {
    let (root, what) = (&folder.root, if is_game { "game" } else { "mod" });
    let no_manifest = || {
        let message = format!("`{}` has no {MANIFEST}, so it is not a {what}", root.display());
        let hint = r#"add one with `name = "…"` and `version = "1.0.0"`, or start a game with `ordain new`"#;
        Diagnostic::error("bad-manifest", message).with_hint(hint)
    };
    if folder.is_on_disk() {
        if root.is_file() {
            let message = format!("`{}` is a file, but a {what} is a folder", root.display());
            return Err(Diagnostic::error("io", message)
                .with_hint(format!("name the folder that holds {MANIFEST}")));
        }
        std::fs::read_dir(root).map_err(|error| io_error("read", root, &error))?;
        // Check for the manifest before listing, as a wrong folder may hold any number of files.
        return if is_package(root) { Ok(folder.list(options.links)) } else { Err(no_manifest()) };
    }
    // A game in memory needs no manifest, as the host cannot have named the wrong folder.
    let listing = folder.list(options.links);
    let has_manifest = listing.with_role(Role::Manifest).next().is_some();
    if is_game || has_manifest { Ok(listing) } else { Err(no_manifest()) }
}

/// The bytes of text and of data that have been read so far, across all packages.
#[derive(Default)]
struct Used {
    text: u64,
    data: u64,
}

struct Reader<'a> {
    folder: Folder,
    listing: &'a Listing,
    package: &'a mut Mod,
    used: &'a mut Used,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    /// Reads a file of at most `most` bytes. Reports the error and returns `None` if that fails.
    fn read(&mut self, file: &PackageFile, most: u64, setting: &str) -> Option<Source> {
        let read = self.folder.read(&file.path, most, setting);
        let (source, warning) = read.map_err(|error| self.diagnostics.push(error)).ok()?;
        self.diagnostics.extend(warning);
        Some(source)
    }

    fn manifest(&mut self, is_game: bool, set_by_host: &[&str]) -> Settings {
        // If the name exists in several letter cases, the usual lowercase one sorts last.
        let file = self.listing.with_role(Role::Manifest).last();
        match file.and_then(|file| self.read(file, MOST_MANIFEST_BYTES, "")) {
            Some(source) => {
                manifest::read(&source, self.package, is_game, set_by_host, self.diagnostics)
            }
            None => Settings::default(),
        }
    }

    fn contents(&mut self, limits: ordain_check::Limits) {
        let rules = self.texts(Role::Rules, limits.source);
        self.package.sources.splice(0..0, rules.into_iter().map(|(_, source)| source));
        self.tables(limits.memory);
        self.warn_of_unread_files();
        #[cfg(feature = "fluent")]
        for (file, source) in self.texts(Role::Locale, limits.source) {
            self.package.locales.push((file.inner.subject().into(), source));
        }
    }

    fn texts(&mut self, role: Role, most: u64) -> Vec<(&'a PackageFile, Source)> {
        let mut texts = Vec::new();
        for file in self.listing.with_role(role) {
            // Stop reading well past the source limit. The checker reports the excess, and does not
            // need every file to do so.
            if self.used.text > 2 * most {
                break;
            }
            if let Some(source) = self.read(file, most, "source") {
                self.used.text += source.text().len() as u64;
                texts.push((file, source));
            }
        }
        texts
    }

    fn tables(&mut self, memory: u64) {
        for file in self.listing.with_role(Role::Table) {
            let subject = file.inner.subject();
            let most = memory.saturating_sub(self.used.data);
            let (sources, warning) = match self.folder.tables(&file.path, most) {
                Ok(tables) => tables,
                Err(error) => {
                    self.diagnostics.push(error);
                    self.package.tables.push((subject.into(), None));
                    continue;
                }
            };
            self.diagnostics.extend(warning);
            if sources.iter().all(|source| source.text().trim().is_empty()) {
                let warning = Diagnostic::warning(
                    "empty-file",
                    "this table is empty, without even a header",
                )
                .in_file(file.path.display().to_string())
                .with_hint(
                    "save it again; if there are to be no rows, keep the header or remove the file",
                );
                self.diagnostics.push(warning);
            }
            let has_several = sources.len() > 1;
            for source in sources {
                self.used.data += source.text().len() as u64;
                let name = source.sheet_name().filter(|_| has_several).map_or(subject, str::trim);
                self.package.tables.push((name.into(), Some(source)));
            }
        }
    }

    /// Warns about files in `data` that are not read. Otherwise a table that was never saved as CSV
    /// would silently give an empty kind.
    fn warn_of_unread_files(&mut self) {
        let has_its_table = |file: &PackageFile| {
            let name = file.inner.subject();
            SPREADSHEETS.iter().any(|extension| file.inner.has_extension(extension))
                && self.package.tables.iter().any(|(kind, _)| kind.eq_ignore_ascii_case(name))
        };
        let mut unread = self.listing.with_role(Role::Unread).filter(|file| !has_its_table(file));
        for file in unread.by_ref().take(MOST_UNREAD_SHOWN) {
            let warning = Diagnostic::warning("unread-file", "this file is not read")
                .in_file(file.path.display().to_string())
                .with_hint(
                    "if it is a table, save it as data/<Kind>.csv; if not, move it out of data",
                );
            self.diagnostics.push(warning);
        }
        let more = unread.count();
        if let Some(last) = self.diagnostics.pop_if(|_| more > 0) {
            self.diagnostics.push(last.with_hint(format!("{more} more file(s) are not read")));
        }
    }
}
