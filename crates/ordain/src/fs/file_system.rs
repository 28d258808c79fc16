//! What listing a package asks of a file system.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A file system that [`Listing::of_in`](super::Listing::of_in) can walk. A host supplies one where
/// Rust's own cannot reach the files, as in WebAssembly.
pub trait FileSystem {
    /// Returns the names of a folder's entries, in any order.
    fn read_dir(&self, folder: &Path) -> io::Result<Vec<OsString>>;
    /// Returns whether the path leads to a folder, perhaps through symbolic links.
    fn is_dir(&self, path: &Path) -> bool;
    /// Returns whether the path leads to a regular file, perhaps through symbolic links.
    fn is_file(&self, path: &Path) -> bool;
    /// Returns whether the path itself is a symbolic link.
    fn is_symlink(&self, path: &Path) -> bool;
    /// Returns the absolute path with every symbolic link resolved.
    fn resolve(&self, path: &Path) -> PathBuf;
}

/// The operating system's files.
pub(super) struct Disk;

impl FileSystem for Disk {
    fn read_dir(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_symlink(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        super::resolve(path)
    }
}
