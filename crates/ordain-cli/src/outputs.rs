//! Checks the paths that a command will write, before the command does any work.

use std::path::{Path, PathBuf};

use ordain::files::Links;
use ordain::internal::{is_stream, resolve};
use ordain::{Diagnostic, Error};

const EXPORT: &str = "--export";

/// The only option whose file may overwrite the save given to `--load`.
const SAVE: &str = "--save";

/// The name and the path of each standard stream. If one is redirected to a file, renaming an
/// output over that file would lose what the stream has written.
const STREAMS: [(&str, &str); 2] =
    [("standard output", "/dev/fd/1"), ("standard error", "/dev/fd/2")];

#[must_use]
pub struct Outputs {
    links: Links,
    inputs: Vec<PathBuf>,
    loaded_save: Option<PathBuf>,
    /// The files to be written, each with the command-line option that names it.
    files: Vec<(&'static str, PathBuf)>,
    /// The folder of `--export`, which the export creates if it is missing.
    export: Option<PathBuf>,
}

impl Outputs {
    pub fn new(links: Links) -> Self {
        Self { links, inputs: Vec::new(), loaded_save: None, files: Vec::new(), export: None }
    }

    /// Returns an empty `Outputs` that allows any symlink, for a command that loads no game or mod
    /// and so has no untrusted folder.
    pub fn of_kit() -> Self {
        Self::new(Links::Anywhere)
    }

    pub fn reads(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| resolve(path.as_ref())));
        self
    }

    pub fn writes(mut self, option: &'static str, path: Option<impl Into<PathBuf>>) -> Self {
        self.files.extend(path.map(|path| (option, path.into())));
        self
    }

    /// Registers the files of `--load` and `--save`, the only input and output that may be one
    /// file.
    pub fn saves(mut self, load: Option<&PathBuf>, save: Option<&PathBuf>) -> Self {
        self.loaded_save = load.map(|path| resolve(path));
        self.writes(SAVE, save)
    }

    /// Registers the folder of `--export`. `files` returns the paths that an export writes in it.
    pub fn exports<I: IntoIterator<Item = PathBuf>>(
        mut self,
        folder: Option<&PathBuf>,
        files: impl FnOnce(&Path) -> I,
    ) -> Self {
        let paths = folder.map(|folder| files(folder)).into_iter().flatten();
        self.files.extend(paths.map(|path| (EXPORT, path)));
        self.export = folder.cloned();
        self
    }

    /// Checks that each output has a valid path and overwrites no input or other output. Failing
    /// early avoids wasting a long run or destroying a file.
    pub fn check(mut self) -> Result<(), Error> {
        let mut errors = Vec::new();
        errors.extend(self.export.as_ref().and_then(|folder| self.check_folder(folder).err()));
        if !errors.is_empty() {
            // Skip the export's files, which would each repeat the error of their folder.
            self.files.retain(|(option, _)| *option != EXPORT);
        }
        let targets: Vec<_> = self.files.iter().map(|(_, path)| resolve(path)).collect();
        for (at, (_, path)) in self.files.iter().enumerate() {
            let outcome = self.check_place(path).and_then(|()| self.check_overwrite(at, &targets));
            errors.extend(outcome.err());
        }
        if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
    }

    fn check_folder(&self, folder: &Path) -> Result<(), Diagnostic> {
        match folder.ancestors().find(|place| place.exists() && !place.is_dir()) {
            Some(file) => {
                Err(refusal(folder, &format!("`{}` is a file", file.display()), "name a folder"))
            }
            None => self.links.check_output(folder),
        }
    }

    fn check_place(&self, path: &Path) -> Result<(), Diagnostic> {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(refusal(path, "it names a folder", "add the name of a file"));
        }
        let will_exist = |folder: &Path| {
            folder.as_os_str().is_empty()
                || folder.is_dir()
                || self.export.as_ref().is_some_and(|export| export.starts_with(folder))
        };
        if let Some(folder) = path.parent().filter(|folder| !will_exist(folder)) {
            let why = format!("there is no folder `{}`", folder.display());
            return Err(refusal(path, &why, "make the folder first"));
        }
        self.links.check_output(path)
    }

    /// Checks that the output at index `at` overwrites no input and no other output. `targets`
    /// holds the resolved path of each of `self.files`.
    fn check_overwrite(&self, at: usize, targets: &[PathBuf]) -> Result<(), Diagnostic> {
        let ((option, path), target) = (&self.files[at], &targets[at]);
        // Writing to a device or a pipe overwrites nothing.
        if is_stream(path) && !path.is_file() {
            return Ok(());
        }
        let is_loaded = self.loaded_save.as_ref() == Some(target) && *option != SAVE;
        if is_loaded || self.inputs.contains(target) {
            let hint = format!("give `{option}` another place");
            return Err(refusal(path, "it is an input of this command", &hint));
        }
        let earlier = targets[..at].iter().position(|other| other == target);
        let redirected = STREAMS
            .iter()
            .find(|(_, stream)| !is_stream(path) && resolve(stream.as_ref()) == *target);
        let exported = self.export.as_ref().filter(|folder| resolve(folder).starts_with(target));
        let other = earlier.map(|earlier| self.files[earlier].0);
        match other.or(redirected.map(|(name, _)| *name)).or(exported.map(|_| EXPORT)) {
            Some(other) => {
                let why = format!("both {other} and {option} go there");
                Err(refusal(path, &why, "give each a place of its own"))
            }
            None => Ok(()),
        }
    }
}

fn refusal(path: &Path, why: &str, hint: &str) -> Diagnostic {
    Diagnostic::error("io", format!("cannot write `{}`: {why}", path.display()))
        .in_file(path.display().to_string())
        .with_hint(hint)
}
