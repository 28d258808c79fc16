//! All of the library's file I/O.

mod atomic;
mod file_system;
mod folder;
mod layout;
mod links;
mod listing;
mod manifest;
mod options;
mod storage;

pub(crate) use atomic::Pending;
pub use atomic::{is_stream, write_file, write_files};
pub use file_system::FileSystem;
pub(crate) use folder::read_packages;
pub use layout::Role;
pub use links::{Links, resolve};
pub use listing::{Listing, PackageFile, is_package};
pub(crate) use options::LoadOptions;
pub(crate) use storage::Folder;

use std::io::{self, Read};
use std::path::Path;

use crate::{Diagnostic, Error, Source};

/// The text of a file, with a warning if its encoding had to be guessed.
type Decoded = (Source, Option<Diagnostic>);

/// Reads a text file of up to 1 GiB, in any encoding that [`Source::decode`] accepts.
pub fn read_source(path: impl AsRef<Path>) -> Result<Source, Error> {
    Ok(read_source_with_warning(path)?.0)
}

/// Like [`read_source`], but also returns a warning if the encoding had to be guessed.
pub fn read_source_with_warning(
    path: impl AsRef<Path>,
) -> Result<(Source, Option<Diagnostic>), Error> {
    Ok(read_text(path.as_ref(), ordain_check::Limits::MOST_SOURCE, "")?)
}

/// The tables of a file, with a warning if its encoding had to be guessed.
type Tables = (Vec<Source>, Option<Diagnostic>);

/// Reads the tables of a file of up to 1 GiB, for [`Table::read`](crate::table::Table::read). CSV,
/// TSV and JSON hold one. With the feature `workbooks`, a workbook holds one for each sheet that is
/// not empty and whose name does not start with `#` or `_`.
pub fn read_tables(path: impl AsRef<Path>) -> Result<Tables, Error> {
    let bytes = read_bytes(path.as_ref(), ordain_check::Limits::MOST_SOURCE, "")?;
    decode_tables(&path.as_ref().display().to_string(), &bytes)
}

/// Like [`read_tables`], for a file in memory. The extension of `name` gives its format.
pub fn decode_tables(name: &str, bytes: &[u8]) -> Result<Tables, Error> {
    let _mode = ordain_simd::FloatMode::enter();
    Ok(ordain_table::decode(name, bytes, ordain_check::Limits::MOST_SOURCE)?)
}

fn read_text(path: &Path, most: u64, setting: &str) -> Result<Decoded, Diagnostic> {
    Source::decode_with_warning(path.display().to_string(), &read_bytes(path, most, setting)?, None)
}

/// Reads a file of at most `most` bytes. `setting` names the limit to raise for a larger file, or
/// is empty if there is no such limit.
pub(crate) fn read_bytes(path: &Path, most: u64, setting: &str) -> Result<Vec<u8>, Diagnostic> {
    let read = || {
        let file = std::fs::File::open(path)?;
        // A pipe or a device reports no useful length, so the read itself is bounded too.
        let length = file.metadata()?.len();
        let mut bytes = Vec::new();
        if length <= most {
            bytes.reserve(length as usize);
            file.take(most.saturating_add(1)).read_to_end(&mut bytes)?;
        }
        Ok((length.max(bytes.len() as u64) <= most).then_some(bytes))
    };
    read()
        .map_err(|error| io_error("read", path, &error))?
        .ok_or_else(|| too_long(path, most, setting))
}

fn too_long(path: &Path, most: u64, setting: &str) -> Diagnostic {
    let error = Diagnostic::error("limit", format!("this file passes the limit of {most} bytes"))
        .in_file(path.display().to_string());
    with_setting(error, setting)
}

fn with_setting(error: Diagnostic, setting: &str) -> Diagnostic {
    if setting.is_empty() {
        error
    } else {
        error
            .with_hint(format!("if this is meant, raise `{setting}` under [limits] in ordain.toml"))
    }
}

pub(crate) fn io_error(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("io", format!("cannot {verb} `{}`: {error}", path.display()))
        .in_file(path.display().to_string())
}
