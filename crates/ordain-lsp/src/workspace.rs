//! What the editor has told us: its folders, its options and its open documents.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ordain::{Diagnostic, Error, Source};
use serde::Deserialize;
use serde_json::Value;

use crate::analysis::Cache;
use crate::client::Client;
use crate::protocol::{Lines, Range};
use crate::uri;

/// Cloning it is cheap, and clones share one cache.
#[derive(Clone, Default)]
pub struct Workspace {
    pub client: Client,
    /// The editor's workspace folders.
    pub roots: Vec<PathBuf>,
    /// The `initializationOptions`. Their paths start from the first root, which may change.
    options: Value,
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
        let mut roots: Vec<_> = folders(&params["workspaceFolders"]).collect();
        // Each of the three replaced the one after it in the protocol.
        if roots.is_empty() {
            let root = params["rootUri"].as_str().map(uri::to_name);
            roots.extend(root.as_deref().or(params["rootPath"].as_str()).map(PathBuf::from));
        }
        let (client, options) =
            (Client::new(&params["capabilities"]), params["initializationOptions"].clone());
        Self { client, roots, options, ..Self::default() }
    }

    /// From the `event` of `workspace/didChangeWorkspaceFolders`.
    pub fn change_folders(&mut self, event: &Value) {
        for removed in folders(&event["removed"]) {
            self.roots.retain(|root| *root != removed);
        }
        self.roots.extend(folders(&event["added"]));
        // A mod may now find another game, with which it must be loaded anew.
        self.saves += 1;
    }

    /// The game that every other package is a mod of.
    pub fn game(&self) -> Option<PathBuf> {
        self.folder(&self.options["game"])
    }

    /// More folders in which to look for packages.
    pub fn mods(&self) -> impl Iterator<Item = PathBuf> {
        self.options["mods"].as_array().into_iter().flatten().filter_map(|path| self.folder(path))
    }

    fn folder(&self, option: &Value) -> Option<PathBuf> {
        let path = option.as_str().filter(|path| !path.is_empty())?;
        let root = self.roots.first().map_or(Path::new(""), PathBuf::as_path);
        Some(uri::normalized(&std::path::absolute(root.join(path)).ok()?))
    }

    pub fn open(&mut self, uri: &str, version: Option<i64>, text: &str) {
        let source = Source::new(uri::to_name(uri), text);
        self.documents.insert(source.name().into(), Document { uri: uri.into(), version, source });
    }

    pub fn change(&mut self, uri: &str, version: Option<i64>, changes: Vec<Change>) {
        // A whole text needs no earlier one, so a document recovers even if its opening was lost.
        let open = self.documents.get(&uri::to_name(uri));
        let mut whole = open.map(|document| document.source.text().to_owned());
        for Change { range, text } in changes {
            match (range, &mut whole) {
                (Some(range), Some(whole)) => {
                    whole.replace_range(Lines::new(whole).bytes(range), &text)
                }
                (Some(_), None) => {}
                (None, _) => whole = Some(text),
            }
        }
        let Some(whole) = whole else { return };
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

/// The paths of a list of `WorkspaceFolder`s.
fn folders(list: &Value) -> impl Iterator<Item = PathBuf> {
    let uris = list.as_array().into_iter().flatten().filter_map(|folder| folder["uri"].as_str());
    uris.map(|uri| uri::to_name(uri).into())
}
