//! The server's main loop. Requests are answered in order on this thread, and diagnostics come from
//! another, so that no answer waits for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidChangeWorkspaceFolders, DidCloseTextDocument,
    DidOpenTextDocument, DidSaveTextDocument, Exit, Initialized, Notification as _,
};
use lsp_types::request::{Initialize, RegisterCapability, Request as _, Shutdown};
use lsp_types::{
    DidChangeWatchedFilesRegistrationOptions, FileSystemWatcher, GlobPattern, InitializeResult,
    Registration, RegistrationParams, ServerInfo,
};
use serde_json::Value;

use crate::answers::{self, Session};
use crate::protocol::Refusal;
use crate::publish::{self, Job};
use crate::wire::{self, notification_params};
use crate::workspace::Workspace;

/// Serves one editor until it exits or disconnects. Returns whether it sent `shutdown` first, as
/// the protocol requires.
pub fn serve(connection: Connection) -> bool {
    let send = |message: Message| drop(connection.sender.send(message));
    let (jobs, queue) = mpsc::channel();
    std::thread::scope(|scope| {
        let again = jobs.clone();
        scope.spawn(|| publish::run(queue, again, &send));
        let mut server = Server { send: &send, jobs, workspace: None, is_shut: false };
        for message in &connection.receiver {
            match message {
                Message::Request(request) => server.request(request),
                Message::Notification(note) if note.method == Exit::METHOD => break,
                Message::Notification(note) => server.notification(note),
                Message::Response(_) => {}
            }
        }
        server.is_shut
    })
}

struct Server<'a> {
    send: &'a dyn Fn(Message),
    jobs: mpsc::Sender<Job>,
    /// The editor's state, or `None` until the `initialize` request has arrived.
    workspace: Option<Workspace>,
    is_shut: bool,
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = self.jobs.send(Job::Stop);
    }
}

impl Server<'_> {
    fn request(&mut self, Request { id, method, params }: Request) {
        // Turn a panic into an error response, so that a bug does not end the user's session.
        let answer = catch_unwind(AssertUnwindSafe(|| self.answer(&id, &method, params)));
        let failed = |_| Err(Refusal(ErrorCode::InternalError, format!("`{method}` failed")));
        (self.send)(Message::Response(match answer.unwrap_or_else(failed) {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        }));
    }

    fn answer(&mut self, id: &RequestId, method: &str, params: Value) -> Result<Value, Refusal> {
        let refuse = |code, why: &str| Err(Refusal(code, why.into()));
        match (method, &self.workspace) {
            _ if self.is_shut => refuse(ErrorCode::InvalidRequest, "the server is shutting down"),
            (Initialize::METHOD, None) => {
                // Malformed parameters fall back to the defaults, since the server needs none of
                // them.
                let params = wire::request_params::<Initialize>(params).unwrap_or_default();
                let workspace = self.workspace.insert(Workspace::new(params));
                Ok(wire::to_json(InitializeResult {
                    capabilities: answers::capabilities(&workspace.client),
                    server_info: Some(ServerInfo {
                        name: "ordain".into(),
                        version: Some(env!("CARGO_PKG_VERSION").into()),
                    }),
                }))
            }
            (Initialize::METHOD, _) => {
                refuse(ErrorCode::InvalidRequest, "`initialize` was sent before")
            }
            (_, None) => refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            (Shutdown::METHOD, _) => {
                self.is_shut = true;
                Ok(Value::Null)
            }
            (_, Some(workspace)) => {
                answers::answer(&Session { workspace, send: self.send, id }, method, params)
            }
        }
    }

    fn notification(&mut self, Notification { method, params }: Notification) {
        let Some(workspace) = self.workspace.as_mut().filter(|_| !self.is_shut) else { return };
        match method.as_str() {
            Initialized::METHOD if workspace.client.watches_files => {
                return (self.send)(watch_files());
            }
            DidOpenTextDocument::METHOD => {
                let Some(params) = notification_params::<DidOpenTextDocument>(params) else {
                    return;
                };
                let document = params.text_document;
                workspace.open(document.uri, document.version, document.text);
            }
            DidChangeTextDocument::METHOD => {
                let Some(params) = notification_params::<DidChangeTextDocument>(params) else {
                    return;
                };
                workspace.change(params);
            }
            DidCloseTextDocument::METHOD => {
                let Some(params) = notification_params::<DidCloseTextDocument>(params) else {
                    return;
                };
                workspace.close(&params.text_document.uri);
            }
            DidChangeWorkspaceFolders::METHOD => {
                let Some(params) = notification_params::<DidChangeWorkspaceFolders>(params) else {
                    return;
                };
                workspace.change_folders(&params.event);
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => workspace.saves += 1,
            _ => return,
        }
        let _ = self.jobs.send(Job::Check(workspace.clone()));
    }
}

fn watch_files() -> Message {
    let watcher = |glob: &str| FileSystemWatcher {
        glob_pattern: GlobPattern::String(glob.into()),
        kind: None,
    };
    let watchers = vec![
        watcher("**/*.{ord,csv,ftl}"),
        watcher("**/[dD]ata/*.{tsv,json,xlsx,xls,ods}"),
        watcher("**/ordain.toml"),
    ];
    let registration = Registration {
        id: "files".into(),
        method: DidChangeWatchedFiles::METHOD.into(),
        register_options: Some(wire::plain_json(DidChangeWatchedFilesRegistrationOptions {
            watchers,
        })),
    };
    let params = RegistrationParams { registrations: vec![registration] };
    wire::request::<RegisterCapability>(0.into(), params)
}
