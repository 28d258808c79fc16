//! Finds the files of a package.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::file_system::{Disk, FileSystem};
use super::io_error;
use super::layout::{InnerPath, MANIFEST, Role};
use super::links::Links;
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
        Self::walk(&Disk, folder, links, wanted)
    }

    /// Like [`of`](Self::of), for the files of every role, in a file system that the host supplies.
    pub fn of_in(files: &dyn FileSystem, folder: &Path, links: Links) -> Self {
        Self::walk(files, folder, links, Role::ALL)
    }

    fn walk(files: &dyn FileSystem, folder: &Path, links: Links, wanted: &[Role]) -> Self {
        let (followed, listing) = Default::default();
        let mut walk = Walk { files, root: folder, links, wanted, followed, listing };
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
    has_manifest(&Disk, folder)
}

fn has_manifest(files: &dyn FileSystem, folder: &Path) -> bool {
    files.read_dir(folder).unwrap_or_default().iter().any(|it| it.eq_ignore_ascii_case(MANIFEST))
}

fn inner_path(root: &Path, path: &Path) -> InnerPath {
    InnerPath::new(path.strip_prefix(root).unwrap_or(path))
}

struct Walk<'a> {
    files: &'a dyn FileSystem,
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
        let mut names = self.files.read_dir(folder).unwrap_or_else(|error| {
            self.listing.errors.push(io_error("read", folder, &error));
            Vec::new()
        });
        names.sort();
        for name in names {
            let outcome = self.entry(folder.join(name), takes_rules);
            self.listing.errors.extend(outcome.err());
        }
    }

    fn entry(&mut self, path: PathBuf, takes_rules: bool) -> Result<(), Diagnostic> {
        if inner_path(self.root, &path).is_hidden() {
            Ok(())
        } else if !self.files.is_dir(&path) {
            self.file(path, takes_rules)
        } else if has_manifest(self.files, &path) {
            Ok(())
        } else if self.files.is_symlink(&path) {
            self.linked_folder(&path)
        } else {
            self.folder(&path, takes_rules);
            Ok(())
        }
    }

    /// Follows a symbolic link to a folder. Rules inside the package are already found at their
    /// real paths and must not be read twice, so a link within the package is followed only if it
    /// is `data` or `locale`.
    fn linked_folder(&mut self, link: &Path) -> Result<(), Diagnostic> {
        self.links.check_in(self.files, self.root, link)?;
        let target = self.files.resolve(link);
        if inner_path(self.root, link).is_data_or_locale() {
            self.folder(link, false);
        } else if !target.starts_with(self.files.resolve(self.root))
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
            if self.files.is_symlink(&path) {
                self.links.check_in(self.files, self.root, &path)?;
            }
            // Only regular files are accepted, as opening a named pipe could block forever.
            if !self.files.is_file(&path) {
                return Err(io_error("read", &path, &io::Error::other("it is not a regular file")));
            }
        }
        self.listing.files.push(PackageFile { path, role, inner });
        Ok(())
    }
}
