//! Finds and reads the files of a game.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{io_error, manifest, read_text};
use crate::{Diagnostic, RulesBuilder};

const MANIFEST: &str = "ordain.toml";
const MOST_MANIFEST_BYTES: u64 = 1 << 20;
const UNREAD_TABLES: [&str; 4] = ["ods", "tsv", "xls", "xlsx"];

/// Adds a folder's files to a builder. An error means that there is no game to check.
pub(crate) fn read_game(builder: &mut RulesBuilder, folder: &Path) -> Result<(), Diagnostic> {
    if !std::fs::metadata(folder).map_err(|error| io_error("read", folder, &error))?.is_dir() {
        return Err(Diagnostic::error(
            "io",
            format!("`{}` is a file, but a game is a folder", folder.display()),
        )
        .with_hint(format!("name the folder that holds {MANIFEST}")));
    }
    if !folder.join(MANIFEST).is_file() {
        let message = format!("`{}` has no {MANIFEST}, so it is not a game", folder.display());
        return Err(Diagnostic::error("bad-manifest", message)
            .with_hint("add one with `name = \"…\"` and `version = \"1.0.0\"`, or start a game with `ordain new`"));
    }
    match read_text(&folder.join(MANIFEST), MOST_MANIFEST_BYTES, "") {
        Ok(source) => manifest::read(&source, builder),
        Err(error) => builder.diagnostics.push(error),
    }

    let limits = builder.chosen_limits();
    let (mut sources, mut source_bytes) = (Vec::new(), 0);
    for path in files(folder, "ord", usize::MAX, &mut builder.diagnostics) {
        match read_text(&path, limits.source, "source") {
            // The checker reports rules that are too large together, so it need not have them all.
            _ if source_bytes > limits.source => break,
            Ok(source) => {
                source_bytes += source.text().len() as u64;
                sources.push(source);
            }
            Err(error) => builder.diagnostics.push(error),
        }
    }
    builder.sources.splice(0..0, sources);

    let (data, mut data_bytes) = (folder.join("data"), 0);
    for path in files(&data, "csv", 1, &mut builder.diagnostics) {
        let source = read_text(&path, limits.memory.saturating_sub(data_bytes), "memory");
        let source = source.map_err(|error| builder.diagnostics.push(error)).ok();
        data_bytes += source.as_ref().map_or(0, |source| source.text().len() as u64);
        if let Some(empty) = source.as_ref().filter(|source| source.text().trim().is_empty()) {
            let warning = Diagnostic::warning(
                "empty-file",
                "this table is empty, without even a header",
            )
            .in_file(empty.name())
            .with_hint(
                "save it again; if there are to be no rows, keep the header or remove the file",
            );
            builder.diagnostics.push(warning);
        }
        builder.tables.push((stem(&path), source));
    }
    // Without a word, a table that was never saved as CSV would just give an empty kind.
    for path in UNREAD_TABLES.iter().flat_map(|other| files(&data, other, 1, &mut Vec::new())) {
        let name = stem(&path);
        if !builder.tables.iter().any(|(kind, _)| kind.eq_ignore_ascii_case(&name)) {
            let warning = Diagnostic::warning("unread-file", "only CSV files are read as data")
                .in_file(path.display().to_string())
                .with_hint(format!("save it as data/{name}.csv"));
            builder.diagnostics.push(warning);
        }
    }
    Ok(())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The files with an extension, in the byte order of their relative paths. Hidden ones, and the lock
/// files of office programs, are left out. Links to folders are not followed, as they could loop.
fn files(
    folder: &Path,
    extension: &str,
    depth: usize,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<PathBuf> {
    let is_hidden = |name: &[u8]| name.starts_with(b".") || name.starts_with(b"~$");
    let entries = WalkDir::new(folder).max_depth(depth).into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| {
        entry.depth() == 0 || !is_hidden(entry.file_name().as_encoded_bytes())
    }) {
        match entry {
            Ok(entry)
                if entry
                    .path()
                    .extension()
                    .is_some_and(|found| found.eq_ignore_ascii_case(extension)) =>
            {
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
    files.sort_by_cached_key(|path| {
        path.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
    });
    files
}
