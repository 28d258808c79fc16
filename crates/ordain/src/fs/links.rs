//! Keeps the symbolic links of a package from reaching files outside it.

use std::fs;
use std::path::{Path, PathBuf};

use super::file_system::{Disk, FileSystem};
use super::listing::is_package;
use crate::Diagnostic;

/// The maximum number of symbolic links followed in one path, as on Linux. It stops link cycles.
pub(super) const MOST_LINKS: usize = 40;

/// Where the symbolic links in a package may point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Links {
    /// Only to files of the same package. This is the safe choice for untrusted packages.
    #[default]
    Inside,
    /// Anywhere, for packages that the host trusts.
    Anywhere,
}

impl Links {
    /// Returns an error if `path` resolves outside `folder`, unless `self` allows that.
    pub fn check(self, folder: &Path, path: &Path) -> Result<(), Diagnostic> {
        self.check_in(&Disk, folder, path)
    }

    pub(super) fn check_in(
        self,
        files: &dyn FileSystem,
        folder: &Path,
        path: &Path,
    ) -> Result<(), Diagnostic> {
        if self == Self::Anywhere || files.resolve(path).starts_with(files.resolve(folder)) {
            return Ok(());
        }
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let message =
            format!("`{}` leads out of the folder `{}`", path.display(), folder.display());
        Err(Diagnostic::error("outside-link", message)
            .in_file(path.display().to_string())
            .with_hint("put a copy in the folder; or, if you trust its author, pass --allow-links"))
    }

    /// Returns an error if an output path goes through a symbolic link that is in a package and
    /// points outside it, unless `self` allows that.
    pub fn check_output(self, path: &Path) -> Result<(), Diagnostic> {
        for link in path.ancestors().filter(|step| step.is_symlink()) {
            let folder = resolve(link.parent().unwrap_or(link));
            if let Some(package) = folder.ancestors().find(|above| is_package(above)) {
                self.check(package, link)?;
            }
        }
        Ok(())
    }
}

/// Returns the absolute path with every symbolic link resolved. The file need not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let mut links_left = MOST_LINKS;
    fs::canonicalize(&absolute).unwrap_or_else(|_| follow(&absolute, &mut links_left))
}

/// Resolves a path one component at a time, as `canonicalize` fails if the path does not exist.
fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        let next = real.join(part);
        real = match (fs::canonicalize(&next), fs::read_link(&next)) {
            (Ok(existing), _) => existing,
            (Err(_), Ok(target)) if *links_left > 0 => {
                *links_left -= 1;
                follow(&real.join(target), links_left)
            }
            _ if part == std::path::Component::ParentDir => real.parent().unwrap_or(&real).into(),
            _ => next,
        };
    }
    real
}
