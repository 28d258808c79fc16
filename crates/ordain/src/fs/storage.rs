//! The files of one game or mod, on disk or in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::folder::MANIFEST;
use super::{io_error, read_text, too_long};
use crate::{Diagnostic, Source};

pub(crate) struct Folder {
    pub root: PathBuf,
    /// By paths that begin with the root. None if they are on disk.
    held: Option<BTreeMap<PathBuf, Vec<u8>>>,
}

impl Folder {
    pub fn on_disk(root: PathBuf) -> Self {
        Self { root, held: None }
    }

    pub fn in_memory(
        root: PathBuf,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<Vec<u8>>)>,
    ) -> Self {
        let place = |path: &Path| -> PathBuf {
            root.iter().chain(path.iter().filter(|&part| part != "." && part != "/")).collect()
        };
        let held = files.into_iter().map(|(path, bytes)| (place(path.as_ref()), bytes.into()));
        Self { held: Some(held.collect()), root }
    }

    pub fn is_on_disk(&self) -> bool {
        self.held.is_none()
    }

    pub fn has(&self, path: &Path) -> bool {
        self.held.as_ref().map_or_else(|| path.is_file(), |held| held.contains_key(path))
    }

    /// Reads a file of at most `most` bytes. `setting` names the limit that allows more, if there is one.
    pub fn read(&self, path: &Path, most: u64, setting: &str) -> Result<Source, Diagnostic> {
        let Some(held) = &self.held else { return read_text(path, most, setting) };
        match held.get(path).map_or(&[][..], Vec::as_slice) {
            bytes if bytes.len() as u64 > most => Err(too_long(path, most, setting)),
            bytes => Source::decode(path.display().to_string(), bytes),
        }
    }

    /// The files with an extension, at most `depth` below `folder`, in the byte order of their paths.
    pub fn files(
        &self,
        folder: &Path,
        extension: &str,
        depth: usize,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<PathBuf> {
        let is_wanted = |path: &&PathBuf| {
            let is_near =
                |inner: &Path| inner.iter().count() <= depth && !inner.iter().any(is_hidden);
            path.strip_prefix(folder).is_ok_and(is_near) && has_extension(path, extension)
        };
        let mut files = match &self.held {
            Some(held) => held.keys().filter(is_wanted).cloned().collect(),
            None => walk(folder, extension, depth, diagnostics),
        };
        // A folder with a manifest of its own is another package.
        files.retain(|path| {
            !path
                .ancestors()
                .skip(1)
                .take_while(|&above| above != folder)
                .any(|above| self.has(&above.join(MANIFEST)))
        });
        files.sort_by_cached_key(|path| {
            path.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
        });
        files
    }
}

/// The lock files of office programs count as hidden.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name.as_encoded_bytes().starts_with(b"~$")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Links to folders are not followed, as they could loop.
fn walk(
    folder: &Path,
    extension: &str,
    depth: usize,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).max_depth(depth).into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        match entry {
            Ok(entry) if has_extension(entry.path(), extension) => {
                if entry.path().is_file() {
                    files.push(entry.into_path());
                } else if !entry.path().is_dir() {
                    diagnostics.push(io_error(
                        "read",
                        entry.path(),
                        &std::io::Error::other("it is not a regular file"),
                    ));
                }
            }
            Err(error) if error.depth() > 0 || folder.exists() => {
                let path = error.path().unwrap_or(folder).to_owned();
                diagnostics.push(io_error("read", &path, &error.into()));
            }
            _ => {}
        }
    }
    files
}
