//! Quick fixes. Each is derived from a hint of the checker, so a fix and its hint always agree.

use std::ops::Range;

use lsp_server::ErrorCode;
use lsp_types::request::ApplyWorkspaceEdit;
use lsp_types::{
    ApplyWorkspaceEditParams, CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams,
    CodeActionResponse, Command, ExecuteCommandParams, NumberOrString, WorkspaceEdit,
};
use ordain::Diagnostic;
use ordain_syntax::{is_name, is_name_part, quoted};

use super::{Answer, Query, Session};
use crate::diagnostics::describe;
use crate::protocol::Refusal;
use crate::text::line_around;
use crate::wire;

/// The command that applies a fix, for editors that support no code action literals. Its argument
/// is the `WorkspaceEdit`.
pub const COMMAND: &str = "ordain.applyFix";

/// The tokens `x` for which a syntax hint "write `x`" means to replace just the token in error.
const TOKENS: [&str; 15] =
    ["==", "!=", "<=", ">=", "=", "and", "or", "not", "^", "-", "*", "/", "#", "let", "else if"];

struct Fix {
    title: String,
    bytes: Range<usize>,
    text: String,
}

pub(super) fn answer(query: &Query, params: CodeActionParams) -> Answer<CodeActionResponse> {
    let (lines, workspace) = (query.lines(), query.session.workspace);
    let asked = lines.bytes(params.range);
    let (source, client) = (query.source(), query.client());
    // Code action kinds form a hierarchy whose root is the empty kind, so that includes quick
    // fixes.
    let is_wanted = |kinds: Vec<CodeActionKind>| {
        kinds.contains(&CodeActionKind::QUICKFIX) || kinds.contains(&CodeActionKind::EMPTY)
    };
    if !params.context.only.is_none_or(is_wanted)
        || !(client.action_literals || client.applies_edits)
    {
        return Ok(Some(Vec::new()));
    }
    // `unknown-key` warnings need the data files, so the analysis lacks them. Rebuild them from the
    // diagnostics that the editor sent with the request.
    let unknown_key = Some(NumberOrString::String(ordain_check::UNKNOWN_KEY.into()));
    let shown = params.context.diagnostics.iter();
    let keys = shown.filter(|shown| shown.code == unknown_key).filter_map(|shown| {
        let mut parts = shown.message.split("\nhint: ");
        let warning = Diagnostic::warning(ordain_check::UNKNOWN_KEY, parts.next()?);
        Some(parts.fold(warning.at(source, lines.bytes(shown.range)), Diagnostic::with_hint))
    });
    let (analysis, keys, mut actions) = (query.whole(), keys.collect::<Vec<_>>(), Vec::new());
    for found in analysis.diagnostics.iter().chain(&keys) {
        let Some(bytes) = found.range().filter(|_| found.file() == Some(source.name())) else {
            continue;
        };
        if bytes.start > asked.end || bytes.end < asked.start {
            continue;
        }
        let described = describe(workspace, [found]);
        let fixes =
            found.hints().iter().filter_map(|hint| fix(found, hint, source.text(), bytes.clone()));
        // List the fixes that keep the name before those that respell it, as they are more often
        // right.
        let mut fixes: Vec<_> = fixes.collect();
        fixes.sort_by_key(|fix| !fix.title.starts_with("Write"));
        actions.extend(fixes.into_iter().enumerate().map(|(at, Fix { title, bytes, text })| {
            let changes = [(query.uri(), vec![lines.edit(bytes, &text)])];
            let edit = WorkspaceEdit::new(changes.into());
            if !client.action_literals {
                let arguments = Some(vec![wire::plain_json(edit)]);
                return CodeActionOrCommand::Command(Command::new(
                    title,
                    COMMAND.into(),
                    arguments,
                ));
            }
            CodeActionOrCommand::CodeAction(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(described.clone()),
                edit: Some(edit),
                is_preferred: client.preferred_actions.then_some(at == 0 && found.is_error()),
                ..Default::default()
            })
        }));
    }
    Ok(Some(actions))
}

pub(super) fn execute(session: &Session, params: ExecuteCommandParams) -> Result<(), Refusal> {
    let is_offered = params.command == COMMAND && session.workspace.client.applies_edits;
    let argument = params.arguments.into_iter().next().filter(|_| is_offered);
    let Some(edit) = argument.and_then(|edit| serde_json::from_value(edit).ok()) else {
        let why = format!("the only command is `{COMMAND}`, as a code action gives it");
        return Err(Refusal(ErrorCode::InvalidParams, why));
    };
    let id = format!("fix {}", session.id).into();
    let params = ApplyWorkspaceEditParams { label: None, edit };
    (session.send)(wire::request::<ApplyWorkspaceEdit>(id, params));
    Ok(())
}

fn fix(found: &Diagnostic, hint: &str, text: &str, bytes: Range<usize>) -> Option<Fix> {
    let written = &text[bytes.clone()];
    if let Some(near) = hint.strip_prefix("did you mean `").and_then(|rest| rest.strip_suffix("`?"))
    {
        return respell(found, near, written, bytes.start);
    }
    if let Some((_, rest)) = hint.split_once("put `# allow(") {
        let (code, line) = (rest.split_once(')')?.0, line_around(text, bytes.start));
        let indent = &text[line.start..line.end - text[line.clone()].trim_start().len()];
        let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
        return Some(Fix {
            title: format!("Allow `{code}` here"),
            bytes: line.start..line.start,
            text: format!("{indent}# allow({code}){ending}"),
        });
    }
    if hint.starts_with("write straight double quotes") {
        return straighten(text, bytes);
    }
    let (_, advice) = hint.split_once("write `").or_else(|| hint.split_once("in quotes: `"))?;
    let (code, _) = advice.split_once('`')?;
    let (bytes, new) = match found.code() {
        "syntax" if TOKENS.contains(&code) => {
            let length = if code == "#" { 2 } else { bytes.len() };
            let (before, after) = (&text[..bytes.start], &text[bytes.start + length..]);
            let is_word = code.starts_with(is_name_part);
            let space = |is_needed: bool| if is_word && is_needed { " " } else { "" };
            let left = space(before.ends_with(|c: char| !c.is_whitespace() && !"([{".contains(c)));
            let right = space(!after.starts_with(char::is_whitespace));
            (bytes.start..bytes.start + length, format!("{left}{code}{right}"))
        }
        "bad-scope" if code.starts_with("every list") => (bytes, format!("every {written}")),
        // These hints are templates with a part for the user to fill in, so they make no fix.
        _ if code.ends_with(" by link")
            || code.contains(['…', '['])
            || code.starts_with("where ") =>
        {
            return None;
        }
        "wrong-nesting" | "unknown-name" | "unknown-field" | "ambiguous-name"
            if is_name(written) && !code.starts_with("disable ") && !hint.contains(" or ") =>
        {
            (bytes, code.into())
        }
        _ => return None,
    };
    Some(Fix { title: format!("Write `{}`", new.trim()), bytes, text: new })
}

fn respell(found: &Diagnostic, near: &str, written: &str, start: usize) -> Option<Fix> {
    let (within, text) = match found.code() {
        "unknown-warning" => {
            let code = found.message().split('`').nth(1)?;
            let at = written.rfind(code)?;
            (at..at + code.len(), near.into())
        }
        _ if written.starts_with('"') => (0..written.len(), quoted(near)),
        // The span is the name of a constant. The misspelling is in the constant's value, not here.
        "unknown-member" | "unknown-key" if !found.message().ends_with(&format!("`{written}`")) => {
            return None;
        }
        _ if is_name(near)
            || near == "true"
            || near == "false"
            || near == "none"
            || near == "let" =>
        {
            let at = written.find(is_name_part)?;
            let length = written[at..].find(|c| !is_name_part(c));
            (at..length.map_or(written.len(), |length| at + length), near.into())
        }
        _ => return None,
    };
    Some(Fix {
        title: format!("Change to `{near}`"),
        bytes: start + within.start..start + within.end,
        text,
    })
}

/// Returns a fix that puts straight double quotes around a string in curly or single quotes.
/// `opener` is the byte range of the opening quote.
fn straighten(text: &str, opener: Range<usize>) -> Option<Fix> {
    let rest = &text[opener.end..line_around(text, opener.end).end];
    let is_single = text[opener.clone()].starts_with(['\'', '‘', '’']);
    let closers: &[char] = if is_single { &['\'', '’'] } else { &['”', '“', '"'] };
    let (length, closer) = rest.match_indices(closers).next()?;
    (!rest[..length].contains('"')).then(|| Fix {
        title: "Write straight double quotes".into(),
        bytes: opener.start..opener.end + length + closer.len(),
        text: format!("\"{}\"", &rest[..length]),
    })
}
