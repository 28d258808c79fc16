//! Turns JSON into the types of `lsp-types`, and back.
//!
//! Those types refuse a whole message for one flaw, even in a part that the server never reads. Not
//! every editor keeps to the protocol, so a message is repaired before it is parsed.

use lsp_server::{ErrorCode, Message, RequestId};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWorkspaceFolders, DidOpenTextDocument, Notification,
};
use lsp_types::request::{
    CodeActionRequest, Completion, Formatting, Initialize, References, Request,
};
use lsp_types::{
    ClientCapabilities, CodeActionContext, CodeActionKindLiteralSupport, CompletionTriggerKind,
    FormattingOptions, ReferenceContext, WorkspaceFolder,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::protocol::Refusal;
use crate::uri;

/// The version that is filled in for a document when the editor sends none.
pub const NO_VERSION: i32 = i32::MIN;

/// Parses the parameters of a request, dropping any optional part that is malformed.
pub fn request_params<R: Request>(params: Value) -> Result<R::Params, Refusal> {
    parse_sound_parts(repaired(R::METHOD, params))
}

/// Parses the parameters of a notification, or returns `None` if any part is malformed. Dropping
/// just that part is unsafe: a change without its range would replace the whole text.
pub fn notification_params<N: Notification>(params: Value) -> Option<N::Params> {
    serde_json::from_value(repaired(N::METHOD, params)).ok()
}

pub fn request<R: Request>(id: RequestId, params: R::Params) -> Message {
    lsp_server::Request { id, method: R::METHOD.into(), params: to_json(params) }.into()
}

pub fn notification<N: Notification>(params: N::Params) -> Message {
    lsp_server::Notification { method: N::METHOD.into(), params: to_json(params) }.into()
}

/// Serializes an outgoing value, and restores each URI to the editor's own spelling.
pub fn to_json(value: impl Serialize) -> Value {
    let mut json = plain_json(value);
    respell_uris(&mut json, &|sent| uri::unwrap(sent).into_owned());
    json
}

/// Serializes a value without restoring its URIs. It is for parts of a message that will go through
/// [`to_json`] later.
pub fn plain_json(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("the protocol's types all have a JSON form")
}

/// Parses `json`, removing malformed parts until it succeeds. If a required part is then missing,
/// the error describes the first malformed part.
pub fn parse_sound_parts<T: DeserializeOwned>(mut json: Value) -> Result<T, Refusal> {
    let mut first_flaw = None;
    loop {
        let flaw = match serde_path_to_error::deserialize(&json) {
            Ok(parsed) => return Ok(parsed),
            Err(flaw) => flaw,
        };
        let why = first_flaw.get_or_insert_with(|| flaw.to_string());
        if remove(&mut json, &flaw.path().iter().collect::<Vec<_>>()).is_none() {
            return Err(Refusal(ErrorCode::InvalidParams, why.clone()));
        }
    }
}

/// Removes and returns the value at `path`, or else its deepest ancestor that can be removed.
/// Returns `None` if nothing was removed.
fn remove(json: &mut Value, path: &[&Segment]) -> Option<Value> {
    match (json, path.split_first()?) {
        (Value::Object(members), (Segment::Map { key }, rest)) => {
            remove(members.get_mut(key)?, rest).or_else(|| members.remove(key))
        }
        (Value::Array(items), (Segment::Seq { index }, rest)) => {
            remove(items.get_mut(*index)?, rest).or_else(|| Some(items.remove(*index)))
        }
        _ => None,
    }
}

fn repaired(method: &str, mut params: Value) -> Value {
    respell_uris(&mut params, &|received| uri::wrap(received).as_str().into());
    for (path, stand_in) in stand_ins(method) {
        fill(&mut params, path, &stand_in);
    }
    params
}

/// Returns `(path, default)` for each member that the protocol requires of `method` but the server
/// can do without. In a path, `*` matches each item of a list.
fn stand_ins(method: &str) -> Vec<(&'static str, Value)> {
    let no_folders = || plain_json(Vec::<WorkspaceFolder>::new());
    match method {
        Initialize::METHOD => vec![
            ("capabilities", plain_json(ClientCapabilities::default())),
            (
                "capabilities.textDocument.codeAction.codeActionLiteralSupport.codeActionKind",
                plain_json(CodeActionKindLiteralSupport::default()),
            ),
            ("workspaceFolders.*.name", "".into()),
        ],
        DidChangeWorkspaceFolders::METHOD => vec![
            ("event.added", no_folders()),
            ("event.removed", no_folders()),
            ("event.added.*.name", "".into()),
            ("event.removed.*.name", "".into()),
        ],
        DidOpenTextDocument::METHOD | DidChangeTextDocument::METHOD => {
            vec![
                ("textDocument.languageId", "".into()),
                ("textDocument.version", NO_VERSION.into()),
            ]
        }
        CodeActionRequest::METHOD => vec![
            ("context", plain_json(CodeActionContext::default())),
            ("context.diagnostics", Value::Array(Vec::new())),
        ],
        Completion::METHOD => {
            vec![("context.triggerKind", plain_json(CompletionTriggerKind::INVOKED))]
        }
        Formatting::METHOD => vec![
            ("options", plain_json(FormattingOptions::default())),
            ("options.tabSize", 2.into()),
            ("options.insertSpaces", true.into()),
        ],
        References::METHOD => vec![
            ("context", plain_json(ReferenceContext { include_declaration: true })),
            ("context.includeDeclaration", true.into()),
        ],
        _ => Vec::new(),
    }
}

/// Sets the member at the dotted `path` to `stand_in`, if it is missing or null and its parent
/// exists.
fn fill(json: &mut Value, path: &str, stand_in: &Value) {
    match (json, path.split_once('.')) {
        (Value::Array(items), Some(("*", rest))) => {
            items.iter_mut().for_each(|item| fill(item, rest, stand_in));
        }
        (Value::Object(members), Some((name, rest))) => {
            if let Some(member) = members.get_mut(name) {
                fill(member, rest, stand_in);
            }
        }
        (Value::Object(members), None) if members.get(path).is_none_or(Value::is_null) => {
            members.insert(path.into(), stand_in.clone());
        }
        _ => {}
    }
}

/// Applies `respell` to each URI in a message, including the keys of a `WorkspaceEdit`'s `changes`.
fn respell_uris(json: &mut Value, respell: &dyn Fn(&str) -> String) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| respell_uris(item, respell)),
        Value::Object(members) => {
            for (name, member) in members {
                match (name.as_str(), member) {
                    ("uri" | "rootUri", Value::String(uri)) => *uri = respell(uri),
                    ("changes", Value::Object(edits)) => {
                        let by_uri = std::mem::take(edits).into_iter();
                        *edits = by_uri.map(|(uri, edits)| (respell(&uri), edits)).collect();
                    }
                    (_, member) => respell_uris(member, respell),
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}
