//! The places that a command will write to.

use std::path::{Path, PathBuf};

use ordain::Diagnostic;

/// Finds now what would otherwise waste a long run. `export` is a folder that will be made.
pub fn unwritable<'a>(
    files: impl IntoIterator<Item = &'a PathBuf>,
    export: Option<&Path>,
) -> Vec<Diagnostic> {
    let refusal = |path: &Path, why: String, hint: &str| {
        Diagnostic::error("io", format!("cannot write `{}`: {why}", path.display()))
            .in_file(path.display().to_string())
            .with_hint(hint)
    };
    let will_exist = |folder: &Path| {
        folder.as_os_str().is_empty()
            || folder.is_dir()
            || export.is_some_and(|export| export.starts_with(folder))
    };
    let files = files.into_iter().filter_map(|path| {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Some(refusal(path, "it names a folder".into(), "add the name of a file"));
        }
        let folder = path.parent().filter(|folder| !will_exist(folder))?;
        let why = format!("there is no folder `{}`", folder.display());
        Some(refusal(path, why, "make the folder first"))
    });
    let folder = export.iter().filter_map(|path| {
        let file = path.ancestors().find(|place| place.exists() && !place.is_dir())?;
        Some(refusal(path, format!("`{}` is a file", file.display()), "name a folder"))
    });
    files.chain(folder).collect()
}
