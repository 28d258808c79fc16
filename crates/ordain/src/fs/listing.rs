//! Finds the files of a package.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::io_error;
use super::layout::{InnerPath, MANIFEST, Role};
use super::links::{Links, resolve};
use crate::Diagnostic;

/// One file of a game or a mod.
#[derive(Clone, Debug)]
pub struct PackageFile {
    /// The file's path as it is spelled on disk, starting with the package's folder.
    pub path: PathBuf,
    /// The file's role in the package.
    pub role: Role,
    pub(super) inner: InnerPath,
}

impl PackageFile {
    /// Returns the kind that a table is named after, or the language of a translation.
    pub fn subject(&self) -> &str {
        self.inner.subject()
    }
}

/// The files of a game or a mod.
#[derive(Debug, Default)]
pub struct Listing {
    /// The files in the order in which they are read: the byte order of their paths in NFC.
    pub files: Vec<PackageFile>,
    /// The errors that caused files or subfolders to be left out of `files`.
    pub errors: Vec<Diagnostic>,
}

impl Listing {
    /// Lists the files in a folder that have one of the `wanted` roles. A subfolder with its own
    /// manifest is another package, and is left out.
    ///
    /// ```
    /// use ordain::files::{Links, Listing, Role};
    ///
    /// let realm = Listing::of("../../examples/realm".as_ref(), Links::Inside, &[Role::Rules]);
    /// assert!(realm.files[0].path.ends_with("1-world.ord"));
    /// ```
    pub fn of(folder: &Path, links: Links, wanted: &[Role]) -> Self {
        let (followed, listing) = Default::default();
        let mut walk = Walk { root: folder, links, wanted, followed, listing };
        walk.folder(folder, true);
        walk.listing.sorted()
    }

    /// Like [`of`](Self::of), but for files held in memory, whose paths start with `root`.
    pub(super) fn of_paths<'a>(root: &Path, paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let paths: Vec<_> = paths.map(|path| (path, inner_path(root, path))).collect();
        let packages: BTreeSet<_> =
            paths.iter().filter_map(|(_, inner)| inner.inner_package()).collect();
        let own =
            paths.iter().filter(|(_, inner)| !inner.folders().any(|it| packages.contains(it)));
        let files = own.filter_map(|(path, inner)| {
            Some(PackageFile { path: path.into(), role: inner.role()?, inner: inner.clone() })
        });
        Self { files: files.collect(), errors: Vec::new() }.sorted()
    }

    pub(super) fn with_role(&self, role: Role) -> impl Iterator<Item = &PackageFile> {
        self.files.iter().filter(move |file| file.role == role)
    }

    fn sorted(mut self) -> Self {
        self.files.sort_by(|a, b| (&a.inner, &a.path).cmp(&(&b.inner, &b.path)));
        self
    }
}

impl Role {
    /// The roles of the files that are read when a game is loaded.
    pub const READ: &[Self] = &[Self::Manifest, Self::Rules, Self::Table, Self::Locale];
    pub(super) const ALL: &[Self] =
        &[Self::Manifest, Self::Rules, Self::Table, Self::Locale, Self::Unread];
}

/// Returns whether a folder contains a manifest, `ordain.toml`.
pub fn is_package(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case(MANIFEST))
}

fn inner_path(root: &Path, path: &Path) -> InnerPath {
    InnerPath::new(path.strip_prefix(root).unwrap_or(path))
}

struct Walk<'a> {
    root: &'a Path,
    links: Links,
    wanted: &'a [Role],
    /// The folders outside the package that symbolic links have led to. Each is entered only once,
    /// as links can form a cycle.
    followed: BTreeSet<PathBuf>,
    listing: Listing,
}

impl Walk<'_> {
    fn folder(&mut self, folder: &Path, takes_rules: bool) {
        let root = self.root;
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
            let is_other_package = || entry.path().is_dir() && is_package(entry.path());
            entry.depth() == 0
                || !(inner_path(root, entry.path()).is_hidden() || is_other_package())
        });
        for entry in entries {
            let outcome = match entry {
                Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => Ok(()),
                Ok(entry) if entry.path().is_dir() => self.linked_folder(entry.path()),
                Ok(entry) => self.file(entry.into_path(), takes_rules),
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    Err(io_error("read", &path, &cause))
                }
            };
            self.listing.errors.extend(outcome.err());
        }
    }

    /// Follows a symbolic link to a folder. Rules inside the package are already found at their
    /// real paths and must not be read twice, so a link within the package is followed only if it
    /// is `data` or `locale`.
    fn linked_folder(&mut self, link: &Path) -> Result<(), Diagnostic> {
        self.links.check(self.root, link)?;
        let target = resolve(link);
        if inner_path(self.root, link).is_data_or_locale() {
            self.folder(link, false);
        } else if !target.starts_with(resolve(self.root))
            && !self.followed.iter().any(|earlier| target.starts_with(earlier))
        {
            self.followed.insert(target);
            self.folder(link, true);
        }
        Ok(())
    }

    fn file(&mut self, path: PathBuf, takes_rules: bool) -> Result<(), Diagnostic> {
        let inner = inner_path(self.root, &path);
        let is_wanted = |role: &Role| self.wanted.contains(role);
        let Some(role) = inner.role().filter(is_wanted) else { return Ok(()) };
        if role == Role::Rules && !takes_rules {
            return Ok(());
        }
        if role != Role::Unread {
            if path.is_symlink() {
                self.links.check(self.root, &path)?;
            }
            // Only regular files are accepted, as opening a named pipe could block forever.
            if !path.is_file() {
                return Err(io_error("read", &path, &io::Error::other("it is not a regular file")));
            }
        }
        self.listing.files.push(PackageFile { path, role, inner });
        Ok(())
    }
}
