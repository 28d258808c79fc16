//! What the editor has told us: its folders, its options and its open documents.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::{
    DidChangeTextDocumentParams, InitializeParams, TextDocumentContentChangeEvent, Uri,
    WorkspaceFolder, WorkspaceFoldersChangeEvent,
};
use ordain::{Diagnostic, Error, Source};
use serde::Deserialize;

use crate::analysis::Cache;
use crate::client::Client;
use crate::protocol::Lines;
use crate::tables::KnownFiles;
use crate::{uri, wire};

/// The state of the editor's session. It is cheap to clone, and clones share one analysis cache.
#[derive(Clone, Default)]
pub struct Workspace {
    pub client: Client,
    /// The editor's workspace folders.
    pub roots: Vec<PathBuf>,
    options: Options,
    /// The open documents, keyed by source name.
    pub documents: BTreeMap<String, Document>,
    /// A counter that goes up when files change on disk or workspace folders change, so that
    /// projects are loaded again.
    pub saves: u64,
    pub cache: Cache,
    pub data_files: KnownFiles,
}

#[derive(Clone)]
pub struct Document {
    pub uri: Uri,
    pub version: Option<i32>,
    pub source: Source,
}

/// The editor's `initializationOptions`. Paths are kept as given, because they are relative to the
/// first workspace folder, which may change.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Options {
    game: String,
    mods: Vec<String>,
}

impl Workspace {
    #[expect(deprecated, reason = "older editors name their folder only in the older ways")]
    pub fn new(params: InitializeParams) -> Self {
        let mut roots: Vec<_> = folders(&params.workspace_folders.unwrap_or_default()).collect();
        // `workspaceFolders` superseded `rootUri`, which superseded `rootPath`, so try them in that
        // order.
        if roots.is_empty() {
            let root = params.root_uri.as_ref().map(uri::to_name).or(params.root_path);
            roots.extend(root.map(PathBuf::from));
        }
        let options = params.initialization_options.unwrap_or_default();
        let options = wire::parse_sound_parts(options).unwrap_or_default();
        Self { client: Client::new(params.capabilities), roots, options, ..Self::default() }
    }

    pub fn change_folders(&mut self, event: &WorkspaceFoldersChangeEvent) {
        for removed in folders(&event.removed) {
            self.roots.retain(|root| *root != removed);
        }
        self.roots.extend(folders(&event.added));
        // A mod may now resolve to a different game, so force projects to be loaded again.
        self.saves += 1;
    }

    /// Returns the folder in the option `game`, if set. All other packages are treated as its mods.
    pub fn game(&self) -> Option<PathBuf> {
        self.folder(&self.options.game)
    }

    /// Returns the folders in the option `mods`, which are also searched for packages.
    pub fn mods(&self) -> impl Iterator<Item = PathBuf> {
        self.options.mods.iter().filter_map(|path| self.folder(path))
    }

    fn folder(&self, path: &str) -> Option<PathBuf> {
        if path.is_empty() {
            return None;
        }
        let root = self.roots.first().map_or(Path::new(""), PathBuf::as_path);
        Some(uri::normalized(&std::path::absolute(root.join(path)).ok()?))
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) {
        let source = Source::new(uri::to_name(&uri), text);
        let version = (version != wire::NO_VERSION).then_some(version);
        self.documents.insert(source.name().into(), Document { uri, version, source });
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let document = params.text_document;
        // A full-text change needs no earlier text, so it works even if `didOpen` was lost.
        let open = self.documents.get(&uri::to_name(&document.uri));
        let mut whole = open.map(|document| document.source.text().to_owned());
        for TextDocumentContentChangeEvent { range, text, .. } in params.content_changes {
            match (range, &mut whole) {
                (Some(range), Some(whole)) => {
                    whole.replace_range(Lines::new(whole).bytes(range), &text)
                }
                (Some(_), None) => {}
                (None, _) => whole = Some(text),
            }
        }
        let Some(whole) = whole else { return };
        self.open(document.uri, document.version, whole);
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.remove(&uri::to_name(uri));
    }

    /// Returns the editor's text of a source if it is open, and otherwise reads the file.
    pub fn source(&self, name: &str) -> Result<Source, Error> {
        match self.documents.get(name) {
            Some(document) => Ok(document.source.clone()),
            // Read only regular files, since reading a pipe could block for ever.
            None if Path::new(name).is_file() => ordain::read_source(name),
            None => Err(Diagnostic::error("io", "it is not a regular file").in_file(name).into()),
        }
    }

    pub fn uri(&self, name: &str) -> Uri {
        self.documents.get(name).map_or_else(|| uri::from_name(name), |open| open.uri.clone())
    }

    /// Returns whether `folder` is inside a workspace folder or contains an open document. The
    /// server may edit the files of such a folder.
    pub fn holds(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| folder.starts_with(root))
            || self.documents.keys().any(|name| Path::new(name).starts_with(folder))
    }
}

fn folders(list: &[WorkspaceFolder]) -> impl Iterator<Item = PathBuf> {
    list.iter().map(|folder| uri::to_name(&folder.uri).into())
}
