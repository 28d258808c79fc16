//! Lists a game's folder with the engine's own walk, over the file system of Node.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use ordain::files::{FileSystem, Links, Listing, Role};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::output::{array, object};

#[wasm_bindgen]
extern "C" {
    /// The object `disk` of `js/node.js`.
    pub type Disk;

    #[wasm_bindgen(method, catch, js_name = readDir)]
    fn names_in(this: &Disk, folder: &str) -> std::result::Result<Vec<String>, js_sys::Error>;

    #[wasm_bindgen(method, catch)]
    fn is(this: &Disk, sort: &str, path: &str) -> std::result::Result<bool, JsValue>;

    #[wasm_bindgen(method, catch, js_name = resolve)]
    fn real_path(this: &Disk, path: &str) -> std::result::Result<String, JsValue>;
}

impl FileSystem for Disk {
    fn read_dir(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        match self.names_in(&folder.to_string_lossy()) {
            Ok(names) => Ok(names.into_iter().map(Into::into).collect()),
            Err(error) => Err(io::Error::other(String::from(error.message()))),
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.is("folder", &path.to_string_lossy()).unwrap_or(false)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.is("file", &path.to_string_lossy()).unwrap_or(false)
    }

    fn is_symlink(&self, path: &Path) -> bool {
        self.is("link", &path.to_string_lossy()).unwrap_or(false)
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        // A link that leads nowhere stays as it is, and is then refused as no regular file.
        self.real_path(&path.to_string_lossy()).map_or_else(|_| path.into(), Into::into)
    }
}

/// Lists the files of a package. The engine needs only the names of those that it does not read.
///
/// @internal Used by `readFolder`.
#[wasm_bindgen(js_name = listFolder, unchecked_return_type = "{ path: string; isRead: boolean }[]")]
pub fn list_folder(disk: &Disk, folder: &str, allow_links: bool) -> Result<JsValue> {
    let links = if allow_links { Links::Anywhere } else { Links::Inside };
    let Listing { files, errors } = Listing::of_in(disk, folder.as_ref(), links);
    if !errors.is_empty() {
        return Err(ordain::Error::from(errors).into());
    }
    Ok(array(files.iter().map(|file| {
        let path = file.path.strip_prefix(folder).unwrap_or(&file.path).to_string_lossy();
        object([("path", path.as_ref().into()), ("isRead", (file.role != Role::Unread).into())])
    })))
}
