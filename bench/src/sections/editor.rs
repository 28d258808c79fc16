//! Measures the language server's response times on one file of 10,000 lines.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use ordain_lsp::{Connection, Message};
use serde_json::{Value, json};

use super::{Section, checking};
use crate::options::Options;
use crate::realm::SCHEMA;
use crate::table::{self, count, figure};

pub const SECTION: Section = Section { name: "editor", items: || vec!["answers"], run };

const LINES: usize = 10_000;
const URI: &str = "untitled:large";

/// Each entry has an LSP method, the statement in which it is requested, and text that the response
/// must contain. `|` marks the cursor.
const REQUESTS: [(&str, &str, &str); 9] = [
    ("publishDiagnostics", "size += milit|ncy", "did you mean `militancy`"),
    ("completion", "size += province.nation.|", "treasury"),
    ("completion", "size += max(1, mo|", "mood400"),
    ("hover", "size += wa|ge7(1)", "fn wage7"),
    ("definition", "size += wa|ge7(1)", "range"),
    ("references", "si|ze += 1", "range"),
    ("codeAction", "size += milit|ncy", "Change to `militancy`"),
    ("rename", "si|ze += 1", "heads"),
    ("formatting", "si|ze+=1", "newText"),
];

struct Editor {
    connection: Connection,
    rules: String,
    version: i32,
}

impl Editor {
    fn send(&self, message: Value) -> Result<()> {
        Ok(self.connection.sender.send(serde_json::from_value(message)?)?)
    }

    /// Returns two times in seconds: from an edit to the response to a request sent right after it,
    /// and for the same request repeated once the diagnostics have arrived.
    fn edit_and_ask(&mut self, (method, statement, piece): (&str, &str, &str)) -> Result<[f64; 2]> {
        self.version += 1;
        let line = format!("rule edit{} {{ Pop {{ {statement} }} }}\n", self.version);
        let text = format!("{}{}", self.rules, line.replace('|', ""));
        let at = json!({ "line": self.rules.lines().count(), "character": line.find('|') });
        let document = json!({ "uri": URI, "version": self.version });
        let change = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        let params = json!({
            "textDocument": document,
            "position": at,
            "range": { "start": at, "end": at },
            "newName": "heads",
        });
        let request =
            json!({ "id": 1, "method": format!("textDocument/{method}"), "params": params });
        let change = json!({ "method": "textDocument/didChange", "params": change });
        if method == "publishDiagnostics" {
            return Ok([self.exchange(Some(change), None, piece)?, f64::NAN]);
        }
        let at_once = self.exchange(Some(change), Some(request.clone()), piece)?;
        Ok([at_once, self.exchange(None, Some(request), piece)?])
    }

    /// Sends an edit, a request or both. Returns the seconds until the response, or until the
    /// diagnostics if there is no request. It waits for both, so that the server ends up idle.
    fn exchange(&self, change: Option<Value>, request: Option<Value>, piece: &str) -> Result<f64> {
        let (is_changed, is_asked, start) = (change.is_some(), request.is_some(), Instant::now());
        change.into_iter().chain(request).try_for_each(|message| self.send(message))?;
        let (mut answer, mut diagnostics) = (None, None);
        while (is_changed && diagnostics.is_none()) || (is_asked && answer.is_none()) {
            match self.connection.receiver.recv_timeout(Duration::from_secs(60))? {
                Message::Response(response) => {
                    let result = response.response_result.map_err(|why| anyhow!(why.message))?;
                    answer = Some((start.elapsed(), result));
                }
                Message::Notification(note) if note.params["version"] == self.version => {
                    diagnostics = Some((start.elapsed(), note.params));
                }
                _ => {}
            }
        }
        let (time, result) = answer.or(diagnostics).unwrap_or_default();
        ensure!(result.to_string().contains(piece), "expected {piece} in {result}");
        Ok(time.as_secs_f64())
    }
}

fn run(_: &[&str], options: &Options) -> Result<bool> {
    let (server, connection) = Connection::memory();
    std::thread::spawn(move || ordain_lsp::serve(server));
    let rules = format!("{SCHEMA}\n{}", checking::source(LINES));
    let mut editor = Editor { connection, rules, version: 0 };
    let literals = json!({ "codeActionKind": { "valueSet": ["quickfix"] } });
    let offered =
        json!({ "textDocument": { "codeAction": { "codeActionLiteralSupport": literals } } });
    editor
        .send(json!({ "id": 0, "method": "initialize", "params": { "capabilities": offered } }))?;
    editor.connection.receiver.recv()?;
    let opened = json!({ "textDocument": { "uri": URI, "text": "" } });
    editor.send(json!({ "method": "textDocument/didOpen", "params": opened }))?;

    let mut samples = REQUESTS.map(|_| Vec::new());
    for _ in 0..if options.quick { 1 } else { 1 + 10 * options.seconds } {
        for (request, samples) in REQUESTS.into_iter().zip(&mut samples) {
            samples.push(editor.edit_and_ask(request)?);
        }
    }
    if options.quick {
        println!("answers: the language server answers each request");
        return Ok(true);
    }
    let rows = REQUESTS.iter().zip(samples).map(|((method, statement, _), samples)| {
        let best = [0, 1].map(|at| samples.iter().map(|times| times[at]).fold(f64::NAN, f64::min));
        let cells = best.map(|time| if time.is_nan() { String::new() } else { figure(time * 1e3) });
        [format!("{method} in `{}`", statement.replace('|', ""))].into_iter().chain(cells).collect()
    });
    let title =
        format!("The language server on {} lines, in ms", count(editor.rules.lines().count()));
    table::print(&title, &["answer", "just after an edit", "later"], &rows.collect::<Vec<_>>());
    Ok(true)
}
