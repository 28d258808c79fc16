//! Writes files atomically, so that a crash or a full disk leaves the existing files intact.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

use super::io_error;
use super::links::{MOST_LINKS, resolve};
use crate::{Diagnostic, Error};

/// Writes a file atomically, by writing a temporary file in the same folder and renaming it. The
/// path always holds either all of its old contents or all of `bytes`.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    Ok(Pending::write(path.as_ref(), |file| file.write_all(bytes))?.commit()?)
}

/// Like [`write_file`] for several files. No file is replaced until all have been written to disk.
pub fn write_files(files: &[(PathBuf, Vec<u8>)]) -> Result<(), Error> {
    let write =
        |(path, bytes): &(PathBuf, Vec<u8>)| Pending::write(path, |file| file.write_all(bytes));
    let pending: Vec<_> = files.iter().map(write).collect::<Result<_, _>>()?;
    Ok(pending.into_iter().try_for_each(Pending::commit)?)
}

/// Returns whether a path is a device, a pipe or an open descriptor, so that writing to it replaces
/// no file.
pub fn is_stream(path: &Path) -> bool {
    descriptor(path).is_some() || fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// Returns the open file descriptor that a path such as `/dev/fd/3` or `/dev/stdout` names.
fn descriptor(path: &Path) -> Option<u32> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut steps = std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS);
    let step = steps.find(|step| step.parent().is_some_and(|it| resolve(it) == descriptors))?;
    step.file_name()?.to_str()?.parse().ok()
}

/// Opens a stream for appending, so that a redirection such as `>> log` keeps the log's contents.
fn open_stream(path: &Path) -> io::Result<Box<dyn Write>> {
    // Reopening stdout or stderr would create a second file offset, and later output to the
    // original descriptor would overwrite what is written here.
    Ok(match descriptor(path) {
        Some(1) => Box::new(io::stdout()),
        Some(2) => Box::new(io::stderr()),
        _ => Box::new(File::options().append(true).open(path)?),
    })
}

/// A temporary file that is fully written, but not yet renamed to `path`. Dropping it deletes it.
pub(crate) struct Pending {
    /// The temporary file, or `None` if the path is a stream, which was written directly.
    temporary: Option<TempPath>,
    path: PathBuf,
}

impl Pending {
    pub fn write(
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, Diagnostic> {
        Self::try_write(path, fill).map_err(|error| io_error("write", path, &error))
    }

    fn try_write(
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        if is_stream(path) {
            let mut stream = open_stream(path)?;
            fill(&mut stream)?;
            stream.flush()?;
            return Ok(Self { temporary: None, path: path.into() });
        }
        let earlier = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        // A rename would ignore the read-only flag, which version control sets to protect files.
        if earlier.as_ref().is_some_and(|earlier| earlier.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        // Write to the target of a symbolic link, so that the link itself is not replaced.
        let path = resolve(path);
        let create = |name: &Path| File::create_new(name);
        let mut file = tempfile::Builder::new()
            .prefix(".ordain-")
            .suffix(".tmp")
            .make_in(path.parent().unwrap_or(&path), create)?;
        if let Some(earlier) = earlier {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        Ok(Self { temporary: Some(file.into_temp_path()), path })
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        rename(temporary, &self.path).map_err(|error| io_error("write", &self.path, &error))?;
        // Syncing the folder makes the rename survive a power cut. Errors are ignored, as not every
        // system supports this and the file is complete anyway.
        let _ = self.path.parent().map(|folder| File::open(folder)?.sync_all());
        Ok(())
    }
}

/// Renames a file. On Windows that fails while a virus scanner or an indexer has either file open,
/// so it is retried with growing pauses, for about two seconds in all.
fn rename(mut temporary: TempPath, path: &Path) -> io::Result<()> {
    let mut pauses = (0..11).map(|tries| Duration::from_millis(1 << tries));
    while let Err(failure) = temporary.persist(path) {
        match pauses.next() {
            Some(pause) if is_held_open(&failure.error) => std::thread::sleep(pause),
            _ => return Err(failure.error),
        }
        temporary = failure.path;
    }
    Ok(())
}

fn is_held_open(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows)
        && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disk_that_fills_up_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.save");
        write_file(&path, b"earlier").unwrap();
        let failed = Pending::write(&path, |file| {
            file.write_all(b"half of the la")?;
            assert_eq!(fs::read(&path)?, b"earlier", "a kill at this point would lose it");
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(failed.err().map(|error| error.code()), Some("io"));
        assert_eq!(fs::read(&path).unwrap(), b"earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
