//! The files of one game or mod, on disk or in memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Decoded, Links, Listing, Role, Tables, read_bytes, too_long, with_setting};
use crate::{Diagnostic, Source};

pub(crate) struct Folder {
    pub root: PathBuf,
    /// The contents of in-memory files, by paths that start with `root`. `None` if on disk.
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

    pub fn list(&self, links: Links) -> Listing {
        match &self.held {
            Some(held) => Listing::of_paths(&self.root, held.keys()),
            None => Listing::of(&self.root, links, Role::ALL),
        }
    }

    /// Reads a file of at most `most` bytes. `setting` names the limit to raise for a larger file,
    /// or is empty if there is no such limit.
    pub fn read(&self, path: &Path, most: u64, setting: &str) -> Result<Decoded, Diagnostic> {
        let bytes = self.bytes(path, most, setting)?;
        Source::decode_with_warning(path.display().to_string(), &bytes, None)
    }

    /// Reads the tables of a file, which may take at most `most` bytes of the memory limit.
    pub fn tables(&self, path: &Path, most: u64) -> Result<Tables, Diagnostic> {
        let bytes = self.bytes(path, most, "memory")?;
        ordain_table::decode(&path.display().to_string(), &bytes, most).map_err(|error| {
            if error.code() == "limit" { with_setting(error, "memory") } else { error }
        })
    }

    fn bytes(&self, path: &Path, most: u64, setting: &str) -> Result<Cow<'_, [u8]>, Diagnostic> {
        let Some(held) = &self.held else { return read_bytes(path, most, setting).map(Cow::from) };
        match held.get(path).map_or(&[][..], Vec::as_slice) {
            bytes if bytes.len() as u64 > most => Err(too_long(path, most, setting)),
            bytes => Ok(bytes.into()),
        }
    }
}
