//! The requests about documents, one to a file.

mod completion;
mod fixes;
mod formatting;
mod hover;
mod keywords;
mod navigation;
mod outline;
mod rename;
mod stale;

use std::sync::Arc;

use lsp_server::{ErrorCode, Message, RequestId};
use ordain::{Diagnostic, Source};
use ordain_check::index::Symbol;
use ordain_syntax::{Layout, Reporter, Span};
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::client::Client;
use crate::project::Project;
use crate::protocol::{Lines, Refusal, parse};
use crate::uri;
use crate::workspace::Workspace;

pub fn capabilities(client: &Client) -> Value {
    let mut capabilities = json!({
        "positionEncoding": "utf-16",
        // Whole texts, so that one lost message cannot put all later edits in the wrong place.
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", "\""] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentFormattingProvider": true,
        "documentSymbolProvider": true,
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    });
    if client.prepares_renames {
        capabilities["renameProvider"] = json!({ "prepareProvider": true });
    }
    if client.action_literals {
        capabilities["codeActionProvider"] = json!({ "codeActionKinds": ["quickfix"] });
    } else if client.applies_edits {
        capabilities["codeActionProvider"] = true.into();
        capabilities["executeCommandProvider"] = json!({ "commands": [fixes::COMMAND] });
    }
    capabilities
}

pub struct Session<'a> {
    pub workspace: &'a Workspace,
    pub send: &'a dyn Fn(Message),
    /// The id of the request that is being answered.
    pub id: &'a RequestId,
}

/// A request about one file of a project.
struct Query<'a> {
    session: &'a Session<'a>,
    project: Project,
    file: u32,
    params: Value,
}

type Answer = Result<Value, Refusal>;

pub fn answer(session: &Session, method: &str, params: Value) -> Answer {
    if method == "workspace/executeCommand" {
        return fixes::execute(session, &params);
    }
    let answer = match method.strip_prefix("textDocument/") {
        Some("completion") => completion::answer,
        Some("hover") => hover::answer,
        Some("definition") => navigation::definition,
        Some("references") => navigation::references,
        Some("prepareRename") => rename::prepare,
        Some("rename") => rename::answer,
        Some("codeAction") => fixes::answer,
        Some("formatting") => formatting::answer,
        Some("documentSymbol") => outline::answer,
        _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("unknown request `{method}`"))),
    };
    let uri: String = parse(params["textDocument"]["uri"].clone())?;
    match Project::around(session.workspace, &uri::to_name(&uri)) {
        Some((project, file)) => answer(&Query { session, project, file, params }),
        None => Ok(Value::Null),
    }
}

impl Query<'_> {
    fn source(&self) -> &Source {
        &self.project.files[self.file as usize]
    }

    fn client(&self) -> &Client {
        &self.session.workspace.client
    }

    fn lines(&self) -> Lines<'_> {
        Lines::new(self.source().text())
    }

    fn cursor(&self) -> Result<Span, Refusal> {
        let at = self.lines().offset(parse(self.params["position"].clone())?) as u32;
        Ok(Span { file: self.file, start: at, end: at })
    }

    fn whole(&self) -> Arc<Analysis> {
        self.session.workspace.cache.whole(self.project.clone())
    }

    /// The name at the cursor, with an analysis that knows its declaration.
    fn name(&self) -> Result<Option<Named>, Refusal> {
        let cursor = self.cursor()?;
        Ok(Named::at(self.session.workspace.cache.near(self.project.clone(), cursor), cursor))
    }
}

struct Named {
    analysis: Arc<Analysis>,
    span: Span,
    symbol: Symbol,
}

impl Named {
    fn at(analysis: Arc<Analysis>, cursor: Span) -> Option<Self> {
        let (span, symbol) = analysis.index.use_at(cursor.file, cursor.start)?.clone();
        Some(Self { analysis, span, symbol })
    }
}

/// The extents of a text's declarations and statements, and its syntax errors.
fn layout(text: &str) -> (Layout, Vec<Diagnostic>) {
    let mut reporter = Reporter::new(vec![text.into()]);
    (Layout::of(0, &mut reporter), reporter.finish())
}
