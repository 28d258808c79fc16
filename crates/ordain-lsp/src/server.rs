//! The life of a session. Requests are answered in order on this thread, and diagnostics come from
//! another, so that no answer waits for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use crate::answers::{self, Session};
use crate::protocol::{Refusal, parse};
use crate::publish::{self, Job};
use crate::workspace::Workspace;

/// Serves one editor until it goes. Gives whether it asked for a shutdown first, as it should.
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
                Message::Notification(note) if note.method == "exit" => break,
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
    /// None until `initialize`.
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
        // A fault of ours must not cost the user their session.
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
            ("initialize", None) => {
                let workspace = self.workspace.insert(Workspace::new(&params));
                let capabilities = answers::capabilities(&workspace.client);
                let about = json!({ "name": "ordain", "version": env!("CARGO_PKG_VERSION") });
                Ok(json!({ "capabilities": capabilities, "serverInfo": about }))
            }
            ("initialize", _) => refuse(ErrorCode::InvalidRequest, "`initialize` was sent before"),
            (_, None) => refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            ("shutdown", _) => {
                self.is_shut = true;
                Ok(Value::Null)
            }
            (_, Some(workspace)) => {
                answers::answer(&Session { workspace, send: self.send, id }, method, params)
            }
        }
    }

    fn notification(&mut self, Notification { method, mut params }: Notification) {
        let Some(workspace) = self.workspace.as_mut().filter(|_| !self.is_shut) else { return };
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default().to_owned();
        let version = document["version"].as_i64();
        match (method.as_str(), document["text"].as_str()) {
            ("initialized", _) if workspace.client.watches_files => {
                return (self.send)(watch_files().into());
            }
            ("textDocument/didOpen", Some(text)) => workspace.open(&uri, version, text),
            ("textDocument/didChange", _) => {
                let changes = params.get_mut("contentChanges").map(Value::take);
                let Ok(changes) = parse(changes.unwrap_or_default()) else { return };
                workspace.change(&uri, version, changes);
            }
            ("workspace/didChangeWorkspaceFolders", _) => {
                workspace.change_folders(&params["event"])
            }
            ("textDocument/didClose", _) => workspace.close(&uri),
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => workspace.saves += 1,
            _ => return,
        }
        let _ = self.jobs.send(Job::Check(workspace.clone()));
    }
}

fn watch_files() -> Request {
    let watchers =
        ["**/*.{ord,csv,ftl}", "**/ordain.toml"].map(|glob| json!({ "globPattern": glob }));
    let registration = json!({
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": watchers },
    });
    Request::new(
        0.into(),
        "client/registerCapability".into(),
        json!({ "registrations": [registration] }),
    )
}
