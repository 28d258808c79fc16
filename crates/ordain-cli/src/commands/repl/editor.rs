//! Reads what is typed, with history and completion.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::PathBuf;

use ordain::{Diagnostic, Error};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config};

const HISTORY_LINES: usize = 1000;

pub struct Editor {
    lines: rustyline::Editor<Words, FileHistory>,
    /// None if the lines are not typed by a person.
    history: Option<PathBuf>,
}

/// What Tab completes.
pub struct Words(pub BTreeSet<String>);

impl Editor {
    pub fn new() -> Result<Self, Error> {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let lines = config
            .max_history_size(HISTORY_LINES)
            .and_then(|config| rustyline::Editor::with_config(config.build()));
        let mut editor = Self {
            lines: lines.map_err(unreadable)?,
            history: history_file().filter(|_| is_typed()),
        };
        // There is none the first time, and the prompt works as well without.
        let _ = editor.history.as_ref().map(|path| editor.lines.load_history(path));
        Ok(editor)
    }

    /// The next entry, which goes on while a bracket is open. None at the end of the input.
    pub fn read(&mut self, words: Words) -> Result<Option<String>, Error> {
        self.lines.set_helper(Some(words));
        let entry = match self.lines.readline(if is_typed() { "> " } else { "" }) {
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => String::new(),
            Err(ReadlineError::Eof) => return Ok(None),
            Err(why) => return Err(unreadable(why)),
        };
        if let Some(path) = &self.history {
            let _ = path.parent().map(std::fs::create_dir_all);
            let _ = self.lines.append_history(path);
        }
        Ok(Some(entry))
    }
}

pub fn is_typed() -> bool {
    std::io::stdin().is_terminal()
}

fn unreadable(why: ReadlineError) -> Error {
    Diagnostic::error("io", format!("cannot read the input: {why}")).into()
}

fn history_file() -> Option<PathBuf> {
    let set = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder = set("XDG_STATE_HOME").or_else(|| set("LOCALAPPDATA"));
    Some(
        folder.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("ordain/history"),
    )
}

impl Words {
    /// Where the word before the cursor starts, and what it could be. After a dot that starts no
    /// known path, it is the last name alone.
    fn completions(&self, before: &str) -> (usize, Vec<String>) {
        let starting = |start: &str| -> Vec<String> {
            self.0.iter().filter(|word| word.starts_with(start)).cloned().collect()
        };
        let path = before
            .trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | ':'))
            .len();
        let name = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        match starting(&before[path..]) {
            found if !found.is_empty() => (path, found),
            _ => (name, starting(&before[name..])),
        }
    }
}

impl Completer for Words {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completions(&line[..at]))
    }
}

/// Whether a bracket is still open. An empty line ends the entry anyway.
fn is_unfinished(entry: &str) -> bool {
    let mut open = 0_i64;
    for line in entry.lines() {
        let (mut quote, mut is_escaped) = (None, false);
        for c in line.chars() {
            match (quote, c) {
                (Some(closer), _) if c == closer && !is_escaped => quote = None,
                (None, '"' | '\'') => quote = Some(c),
                (None, '#') => break,
                (None, '(' | '[' | '{') => open += 1,
                (None, ')' | ']' | '}') => open -= 1,
                _ => {}
            }
            is_escaped = quote == Some('"') && c == '\\' && !is_escaped;
        }
    }
    open > 0 && !entry.ends_with('\n')
}

impl Validator for Words {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl rustyline::hint::Hinter for Words {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Words {}

impl rustyline::Helper for Words {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_names_paths_and_commands() {
        let words =
            Words(["pc", "pc.money", "prestige", "money", ":tick"].map(String::from).into());
        let complete = |before| words.completions(before);
        assert_eq!(complete("1 + pr"), (4, vec!["prestige".into()]));
        assert_eq!(complete("pc.m"), (0, vec!["pc.money".into()]));
        assert_eq!(complete("Nation[\"é\"].mo"), (13, vec!["money".into()]));
        assert_eq!(complete(":t"), (0, vec![":tick".into()]));
    }

    #[test]
    fn an_entry_goes_on_while_a_bracket_is_open() {
        assert!(is_unfinished("Nation {") && is_unfinished("max(1,\n2"));
        assert!(!is_unfinished("\"(\" # {") && !is_unfinished("'{'") && !is_unfinished("max(1,\n"));
    }
}
