//! Finds and reads the files of a game.

use std::path::{Path, PathBuf};

use super::manifest::{self, Settings};
use super::{Folder, io_error};
use crate::rules::About;
use crate::{Diagnostic, Error, Limits, Mod, Source};

pub(super) const MANIFEST: &str = "ordain.toml";
const MOST_MANIFEST_BYTES: u64 = 1 << 20;
const UNREAD_TABLES: [&str; 4] = ["ods", "tsv", "xls", "xlsx"];

/// Reads the packages that are in folders. The game is the first, and its manifest alone gives the
/// limits, unless the host has. An error means that one is no package at all.
pub(crate) fn read_packages(
    packages: &mut [Mod],
    about: &mut About,
    limits: &mut Option<Limits>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut used = Used::default();
    for (at, package) in packages.iter_mut().enumerate() {
        if let Some(folder) = package.folder.take() {
            let settings = read_manifest(&folder, package, at == 0, diagnostics)?;
            if at == 0 {
                (about.ticks, *limits) = (settings.ticks, limits.or(Some(settings.limits)));
            }
            let mut reader = Reader {
                folder: &folder,
                package,
                limits: limits.unwrap_or_default().0,
                used: &mut used,
                diagnostics,
            };
            reader.rules();
            reader.data();
            #[cfg(feature = "fluent")]
            reader.locales();
        }
    }
    Ok(())
}

fn read_manifest(
    files: &Folder,
    package: &mut Mod,
    is_game: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Settings, Diagnostic> {
    let (folder, what) = (&files.root, if is_game { "game" } else { "mod" });
    if files.is_on_disk()
        && !std::fs::metadata(folder).map_err(|error| io_error("read", folder, &error))?.is_dir()
    {
        return Err(Diagnostic::error(
            "io",
            format!("`{}` is a file, but a {what} is a folder", folder.display()),
        )
        .with_hint(format!("name the folder that holds {MANIFEST}")));
    }
    if !files.has(&folder.join(MANIFEST)) {
        // A host that hands over the files cannot have named the wrong folder.
        if is_game && !files.is_on_disk() {
            return Ok(Settings::default());
        }
        let message = format!("`{}` has no {MANIFEST}, so it is not a {what}", folder.display());
        let hint = r#"add one with `name = "…"` and `version = "1.0.0"`, or start a game with `ordain new`"#;
        return Err(Diagnostic::error("bad-manifest", message).with_hint(hint));
    }
    let source = files
        .read(&folder.join(MANIFEST), MOST_MANIFEST_BYTES, "")
        .map_err(|error| diagnostics.push(error));
    Ok(source.map_or(Settings::default(), |source| {
        manifest::read(&source, package, is_game, diagnostics)
    }))
}

/// The bytes that have been read, of all packages.
#[derive(Default)]
struct Used {
    text: u64,
    data: u64,
}

struct Reader<'a> {
    folder: &'a Folder,
    package: &'a mut Mod,
    limits: ordain_check::Limits,
    used: &'a mut Used,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    fn texts(&mut self, folder: &Path, extension: &str) -> Vec<(PathBuf, Source)> {
        let mut texts = Vec::new();
        for path in self.folder.files(folder, extension, usize::MAX, self.diagnostics) {
            match self.folder.read(&path, self.limits.source, "source") {
                // The checker reports rules that are too large together, so it need not have them all.
                _ if self.used.text > 2 * self.limits.source => break,
                Ok(source) => {
                    self.used.text += source.text().len() as u64;
                    texts.push((path, source));
                }
                Err(error) => self.diagnostics.push(error),
            }
        }
        texts
    }

    fn rules(&mut self) {
        let sources = self.texts(&self.folder.root, "ord");
        self.package.sources.splice(0..0, sources.into_iter().map(|(_, source)| source));
    }

    /// A language is a file `locale/fr.ftl`, or a folder `locale/fr` of such files.
    #[cfg(feature = "fluent")]
    fn locales(&mut self) {
        let folder = self.folder.root.join("locale");
        for (path, source) in self.texts(&folder, "ftl") {
            let language = path
                .strip_prefix(&folder)
                .ok()
                .and_then(|inner| inner.iter().next())
                .map(|first| stem(Path::new(first)));
            self.package.locales.push((language.unwrap_or_default(), source));
        }
    }

    fn data(&mut self) {
        let (folder, limits) = (self.folder, self.limits);
        let data = folder.root.join("data");
        for path in self.folder.files(&data, "csv", 1, self.diagnostics) {
            let source =
                self.folder.read(&path, limits.memory.saturating_sub(self.used.data), "memory");
            let source = source.map_err(|error| self.diagnostics.push(error)).ok();
            self.used.data += source.as_ref().map_or(0, |source| source.text().len() as u64);
            if let Some(empty) = source.as_ref().filter(|source| source.text().trim().is_empty()) {
                let warning = Diagnostic::warning(
                    "empty-file",
                    "this table is empty, without even a header",
                )
                .in_file(empty.name())
                .with_hint(
                    "save it again; if there are to be no rows, keep the header or remove the file",
                );
                self.diagnostics.push(warning);
            }
            self.package.tables.push((stem(&path), source));
        }
        // Without a word, a table that was never saved as CSV would just give an empty kind.
        for path in
            UNREAD_TABLES.iter().flat_map(|other| folder.files(&data, other, 1, &mut Vec::new()))
        {
            let name = stem(&path);
            if !self.package.tables.iter().any(|(kind, _)| kind.eq_ignore_ascii_case(&name)) {
                let warning = Diagnostic::warning("unread-file", "only CSV files are read as data")
                    .in_file(path.display().to_string())
                    .with_hint(format!("save it as data/{name}.csv"));
                self.diagnostics.push(warning);
            }
        }
    }
}

/// The `.ord` files of a folder, at any depth, in the order in which a game reads them. The error
/// names each file or inner folder that cannot be read.
///
/// ```
/// let files = ordain::rules_files("../../examples/realm")?;
/// assert!(files[0].ends_with("1-world.ord"));
/// # Ok::<(), ordain::Error>(())
/// ```
pub fn rules_files(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
    let (folder, mut errors) = (folder.as_ref(), Vec::new());
    std::fs::read_dir(folder).map_err(|error| io_error("read", folder, &error))?;
    let found = Folder::on_disk(folder.into()).files(folder, "ord", usize::MAX, &mut errors);
    if errors.is_empty() { Ok(found) } else { Err(errors.into()) }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}
