//! What the editor has told us: its folders, its options and its open documents.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ordain::{Diagnostic, Error, Source};
use serde::Deserialize;
use serde_json::Value;

use crate::analysis::Cache;
use crate::protocol::{Lines, Range};
use crate::uri;

/// Cloning it is cheap, and clones share one cache.
#[derive(Clone, Default)]
pub struct Workspace {
    pub roots: Vec<PathBuf>,
    /// The game that every other package is a mod of.
    pub game: Option<PathBuf>,
    /// More folders in which to look for packages.
    pub mods: Vec<PathBuf>,
    /// By the names of their sources.
    pub documents: BTreeMap<String, Document>,
    /// How often files have changed on disk.
    pub saves: u64,
    pub cache: Cache,
}

#[derive(Clone)]
pub struct Document {
    pub uri: String,
    pub version: Option<i64>,
    pub source: Source,
}

#[derive(Deserialize)]
pub struct Change {
    range: Option<Range>,
    text: String,
}

impl Workspace {
    /// From the parameters of `initialize`.
    pub fn new(params: &Value) -> Self {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]);
        let roots: Vec<PathBuf> =
            uris.filter_map(|root| Some(uri::to_name(root.as_str()?).into())).collect();
        let folder = |option: &Value| {
            let path = option.as_str().filter(|path| !path.is_empty())?;
            let root = roots.first().map_or(Path::new(""), PathBuf::as_path);
            Some(uri::tidy(&std::path::absolute(root.join(path)).ok()?))
        };
        let options = &params["initializationOptions"];
        let mods = options["mods"].as_array().into_iter().flatten().filter_map(folder).collect();
        Self { game: folder(&options["game"]), mods, roots, ..Self::default() }
    }

    pub fn open(&mut self, uri: &str, version: Option<i64>, text: &str) {
        let source = Source::new(uri::to_name(uri), text);
        self.documents.insert(source.name().into(), Document { uri: uri.into(), version, source });
    }

    pub fn change(&mut self, uri: &str, version: Option<i64>, changes: Vec<Change>) {
        let Some(document) = self.documents.get(&uri::to_name(uri)) else { return };
        let mut whole = document.source.text().to_owned();
        for Change { range, text } in changes {
            match range {
                Some(range) => whole.replace_range(Lines::new(&whole).bytes(range), &text),
                None => whole = text,
            }
        }
        self.open(uri, version, &whole);
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(&uri::to_name(uri));
    }

    /// The open document, or else the file.
    pub fn source(&self, name: &str) -> Result<Source, Error> {
        match self.documents.get(name) {
            Some(document) => Ok(document.source.clone()),
            // Reading a pipe could wait for ever.
            None if Path::new(name).is_file() => ordain::read_source(name),
            None => Err(Diagnostic::error("io", "it is not a regular file").in_file(name).into()),
        }
    }

    pub fn uri(&self, name: &str) -> String {
        self.documents.get(name).map_or_else(|| uri::from_name(name), |open| open.uri.clone())
    }

    /// Whether the user is working in this folder, so that it may be edited.
    pub fn holds(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| folder.starts_with(root))
            || self.documents.keys().any(|name| Path::new(name).starts_with(folder))
    }
}
