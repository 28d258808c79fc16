//! A mock editor with its own temporary folder. In its texts, `|` marks the cursor.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use lsp_server::{Connection, Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const WORLD: &str = r#"enum Job { farmer, soldier, "mill hand" }
# The rate of <b>tax</b>, as `a_b`.
const TAX = 0.02
global year: int
kind Nation { name: key; money: number; ally: Nation; population = sum(Pop, size) }
kind Pop {
  nation: parent Nation
  job: Job
  size: int in 0..   # heads
  stat zeal: number
  key(nation, job)
}
fn pay(work: Job, hours: number) = if(work == "farmer", hours, TAX)
effect grant(to: Nation) { to.money += pay(Job.soldier, 1) }
modifier keen on Nation { Pop { zeal += 1 } }
event riot on Nation {}
rule calendar { year += 1 }
"#;

pub struct Editor {
    folder: TempDir,
    pub connection: Connection,
    texts: BTreeMap<String, String>,
    version: i32,
    /// The file and the position of the last `|`.
    cursor: (String, Value),
    pub notes: Vec<Notification>,
    pub requests: Vec<Request>,
}

impl Editor {
    /// Starts an editor whose folder `g` holds a game with these rules.
    pub fn game(rules: &str) -> Self {
        Self::start(json!(null)).package("g", "").with("g/world.ord", rules)
    }

    pub fn start(options: Value) -> Self {
        let mut editor = Self::silent();
        let params = json!({
            "rootUri": editor.uri(""),
            "initializationOptions": options,
            "capabilities": every_capability(),
        });
        editor.initialize(params);
        editor
    }

    /// Performs the `initialize` handshake, and returns the server's capabilities.
    pub fn initialize(&mut self, params: Value) -> Value {
        let result = self.request("initialize", params).unwrap();
        self.notify("initialized", json!({}));
        result["capabilities"].clone()
    }

    pub fn silent() -> Self {
        let (server, connection) = Connection::memory();
        std::thread::spawn(move || ordain_lsp::serve(server));
        let (texts, cursor, notes, requests) = Default::default();
        Self {
            folder: TempDir::new().unwrap(),
            connection,
            texts,
            version: 0,
            cursor,
            notes,
            requests,
        }
    }

    /// Returns the full path of `file`. It is nested so deeply in the temporary folder that the
    /// server's search for nearby packages cannot find those of other tests.
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join("a/b/my é").join(file)
    }

    pub fn uri(&self, file: &str) -> String {
        let path = self.path(file).display().to_string().replace('\\', "/");
        format!(
            "file:///{}",
            path.trim_start_matches('/').replace(' ', "%20").replace('é', "%C3%A9")
        )
    }

    fn file(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap_or(uri).into()
    }

    pub fn package(self, folder: &str, depends: &str) -> Self {
        let name = folder.rsplit('/').next().unwrap();
        let depends: String =
            depends.split_whitespace().map(|name| format!("{name} = '*'\n")).collect();
        self.with(
            &format!("{folder}/ordain.toml"),
            &format!("name = '{name}'\nversion = '1.0.0'\n[depends]\n{depends}"),
        )
    }

    pub fn with(self, file: &str, text: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), text).unwrap();
        self
    }

    pub fn text(&self, file: &str) -> String {
        self.texts
            .get(file)
            .cloned()
            .unwrap_or_else(|| std::fs::read_to_string(self.path(file)).unwrap())
    }

    /// Opens a document, or replaces its text, without saving it.
    pub fn write(&mut self, file: &str, marked: &str) -> &mut Self {
        if let Some((before, _)) = marked.split_once('|') {
            let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
            self.cursor = (
                file.into(),
                json!({ "line": before.matches('\n').count(), "character": character }),
            );
        }
        self.version += 1;
        let text = marked.replacen('|', "", 1);
        let mut document = json!({ "uri": self.uri(file), "version": self.version });
        if self.texts.insert(file.into(), text.clone()).is_some() {
            let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
            self.notify("textDocument/didChange", params);
        } else {
            document["text"] = text.into();
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        }
        self
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    fn receive(&mut self) -> Message {
        let message = self.connection.receiver.recv_timeout(Duration::from_secs(60));
        message.unwrap_or_else(|_| panic!("nothing came after {:#?}", self.notes))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.connection.sender.send(Request::new(1.into(), method.into(), params).into()).unwrap();
        loop {
            match self.receive() {
                Message::Response(response) => return response.response_result,
                Message::Notification(note) => self.notes.push(note),
                Message::Request(request) => self.requests.push(request),
            }
        }
    }

    /// Sends the request `textDocument/{method}` for the cursor's position, and returns the
    /// response.
    pub fn try_ask(&mut self, method: &str, mut params: Value) -> Result<Value, ResponseError> {
        let (file, position) = &self.cursor;
        params["textDocument"] = json!({ "uri": self.uri(file) });
        params["position"] = position.clone();
        params["range"] = json!({ "start": position, "end": position });
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn ask(&mut self, method: &str) -> Value {
        self.try_ask(method, json!({})).unwrap()
    }

    /// Waits until the diagnostics of `file` match `wanted`, each written as `line:character code`,
    /// and returns them.
    pub fn shows(&mut self, file: &str, wanted: &[&str]) -> Value {
        loop {
            let last = self.notes.iter().rfind(|note| note.params["uri"] == self.uri(file));
            if let Some(Value::Array(shown)) = last.map(|note| &note.params["diagnostics"]) {
                let brief = |found: &Value| {
                    let start = &found["range"]["start"];
                    format!(
                        "{}:{} {}",
                        start["line"],
                        start["character"],
                        found["code"].as_str().unwrap()
                    )
                };
                if shown.iter().map(brief).collect::<Vec<_>>() == wanted {
                    return shown.clone().into();
                }
            }
            if let Message::Notification(note) = self.receive() {
                self.notes.push(note);
            }
        }
    }

    /// Formats each location as `file:line text`, where `text` is the source in its range.
    pub fn places(&self, locations: Value) -> Vec<String> {
        let places = locations.as_array().unwrap().iter().map(|location| {
            let (file, range) = (self.file(location["uri"].as_str().unwrap()), &location["range"]);
            let text = self.text(&file);
            format!("{file}:{} {}", range["start"]["line"], &text[bytes(&text, range)])
        });
        places.collect()
    }

    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let file = self.file(uri);
            self.write(&file, &edited(self.text(&file), edits));
        }
    }
}

pub fn every_capability() -> Value {
    let kinds = json!({ "valueSet": (1..=25).collect::<Vec<_>>() });
    json!({
        "workspace": { "applyEdit": true, "workspaceFolders": true },
        "textDocument": {
            "rename": { "prepareSupport": true },
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1] } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
            "completion": {
                "completionItem": { "documentationFormat": ["markdown"] },
                "completionItemKind": kinds,
            },
            "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } },
                "isPreferredSupport": true,
            },
        },
    })
}

pub fn edited(mut text: String, edits: &Value) -> String {
    for edit in edits.as_array().unwrap().iter().rev() {
        text.replace_range(bytes(&text, &edit["range"]), edit["newText"].as_str().unwrap());
    }
    text
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let [start, end] = [&range["start"], &range["end"]].map(|position| {
        let [line, units] =
            ["line", "character"].map(|part| position[part].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let before: Vec<_> = text[start..].encode_utf16().take(units).collect();
        start + String::from_utf16(&before).unwrap().len()
    });
    start..end
}
