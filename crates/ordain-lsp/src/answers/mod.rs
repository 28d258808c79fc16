//! Dispatches the requests about documents. Each feature has its own submodule.

mod capabilities;
mod completion;
mod fixes;
mod formatting;
mod hover;
mod items;
mod keywords;
mod navigation;
mod outline;
mod rename;
mod stale;

use std::sync::Arc;

use lsp_server::{ErrorCode, Message, RequestId};
use lsp_types::request::{
    CodeActionRequest, Completion, DocumentSymbolRequest, ExecuteCommand, Formatting,
    GotoDefinition, HoverRequest, PrepareRenameRequest, References, Rename, Request,
};
use lsp_types::{Position, TextDocumentIdentifier, Uri};
use ordain::{Diagnostic, Source};
use ordain_check::index::Symbol;
use ordain_syntax::{Layout, Reporter, Span};
use serde::Deserialize;
use serde_json::Value;

use crate::analysis::Analysis;
use crate::client::Client;
use crate::project::Project;
use crate::protocol::{Lines, Refusal};
use crate::workspace::Workspace;
use crate::{uri, wire};

pub use capabilities::capabilities;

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
}

/// The result of a request about a document. `None` is sent as JSON null.
type Answer<T> = Result<Option<T>, Refusal>;

pub fn answer(session: &Session, method: &str, params: Value) -> Result<Value, Refusal> {
    match method {
        Completion::METHOD => session.ask::<Completion>(params, completion::answer),
        HoverRequest::METHOD => session.ask::<HoverRequest>(params, hover::answer),
        GotoDefinition::METHOD => session.ask::<GotoDefinition>(params, navigation::definition),
        References::METHOD => session.ask::<References>(params, navigation::references),
        PrepareRenameRequest::METHOD => {
            session.ask::<PrepareRenameRequest>(params, rename::prepare)
        }
        Rename::METHOD => session.ask::<Rename>(params, rename::answer),
        CodeActionRequest::METHOD => session.ask::<CodeActionRequest>(params, fixes::answer),
        Formatting::METHOD => session.ask::<Formatting>(params, formatting::answer),
        DocumentSymbolRequest::METHOD => {
            session.ask::<DocumentSymbolRequest>(params, outline::answer)
        }
        ExecuteCommand::METHOD => {
            fixes::execute(session, wire::request_params::<ExecuteCommand>(params)?)?;
            Ok(Value::Null)
        }
        _ => Err(Refusal(ErrorCode::MethodNotFound, format!("unknown request `{method}`"))),
    }
}

/// Extracts `textDocument` from any request's parameters. The types of `lsp-types` nest that member
/// in different ways, though it is the same in JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AboutDocument {
    text_document: TextDocumentIdentifier,
}

impl Session<'_> {
    /// Answers a request about a document, or returns null if the document cannot be read.
    fn ask<R: Request>(
        &self,
        params: Value,
        answer: fn(&Query, R::Params) -> Result<R::Result, Refusal>,
    ) -> Result<Value, Refusal> {
        let params = wire::request_params::<R>(params)?;
        let about: AboutDocument = wire::parse_sound_parts(wire::plain_json(&params))?;
        let name = uri::to_name(&about.text_document.uri);
        let Some((project, file)) = Project::around(self.workspace, &name) else {
            return Ok(Value::Null);
        };
        answer(&Query { session: self, project, file }, params).map(wire::to_json)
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

    fn uri(&self) -> Uri {
        self.session.workspace.uri(self.source().name())
    }

    fn cursor(&self, position: Position) -> Span {
        let at = self.lines().offset(position) as u32;
        Span { file: self.file, start: at, end: at }
    }

    fn whole(&self) -> Arc<Analysis> {
        self.session.workspace.cache.whole(self.project.clone())
    }

    /// Returns the name at `position`, with an analysis that has its declaration, or `None` if no
    /// name is there.
    fn name(&self, position: Position) -> Option<Named> {
        let cursor = self.cursor(position);
        Named::at(self.session.workspace.cache.near(self.project.clone(), cursor), cursor)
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

/// Parses `text`, and returns the spans of its declarations and statements, and its syntax errors.
fn layout(text: &str) -> (Layout, Vec<Diagnostic>) {
    let mut reporter = Reporter::new(vec![text.into()]);
    (Layout::of(0, &mut reporter), reporter.finish())
}
