//! Reads the REPL's input, with history and completion on a terminal.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::path::PathBuf;

use ordain::{Diagnostic, Error};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config};

use super::words::Words;

const HISTORY_LINES: usize = 1000;

pub struct Editor {
    /// The line editor, or `None` if standard input is not a terminal.
    typed: Option<rustyline::Editor<Words, FileHistory>>,
    /// The lines of a multi-line paste that have not been consumed yet.
    pasted: VecDeque<String>,
}

impl Editor {
    pub fn new() -> Result<Self, Error> {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let editor =
            || rustyline::Editor::with_config(config.max_history_size(HISTORY_LINES)?.build());
        let mut typed = is_typed().then(editor).transpose().map_err(unreadable)?;
        // Ignore errors: the history file does not exist on the first run, and is optional.
        let _ = typed.as_mut().zip(history_file()).map(|(editor, path)| editor.load_history(&path));
        Ok(Self { typed, pasted: VecDeque::new() })
    }

    /// Reads the next entry, which continues over further lines while a bracket is open. Returns
    /// `None` at the end of the input.
    pub fn read(&mut self, words: impl Fn() -> Words) -> Result<Option<String>, Error> {
        let Some(mut entry) = self.line(&words)? else { return Ok(None) };
        let mut open = opened(&entry);
        while open > 0 && (self.typed.is_none() || !self.pasted.is_empty()) {
            let Some(more) = self.line(&words)?.filter(|more| !more.is_empty()) else { break };
            open += opened(&more);
            entry.extend(["\n", &more]);
        }
        Ok(Some(entry))
    }

    fn line(&mut self, words: impl Fn() -> Words) -> Result<Option<String>, Error> {
        let Some(editor) = &mut self.typed else {
            let line = std::io::stdin()
                .lines()
                .next()
                .transpose()
                .map_err(|why| unreadable(why.into()))?;
            return Ok(line.map(|line| line.trim_start_matches('\u{feff}').into()));
        };
        if self.pasted.is_empty() {
            editor.set_helper(Some(words()));
            match editor.readline("> ") {
                Ok(lines) => self.pasted.extend(lines.split('\n').map(String::from)),
                Err(ReadlineError::Interrupted) => self.pasted.push_back(String::new()),
                Err(ReadlineError::Eof) => {}
                Err(why) => return Err(unreadable(why)),
            }
            if let Some(path) = history_file() {
                let _ = path.parent().map(std::fs::create_dir_all);
                let _ = editor.append_history(&path);
            }
        }
        Ok(self.pasted.pop_front())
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

/// Returns whether the entry needs another line: a bracket is open and the last line is not empty.
fn is_unfinished(entry: &str) -> bool {
    entry.lines().map(opened).sum::<i64>() > 0 && !entry.ends_with('\n')
}

/// Returns how many more brackets a line opens than it closes, ignoring strings and comments.
fn opened(line: &str) -> i64 {
    let (mut open, mut quote, mut is_escaped) = (0, None, false);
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
    open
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
    fn an_entry_goes_on_while_a_bracket_is_open() {
        assert!(is_unfinished("Nation {") && is_unfinished("max(1,\n2"));
        assert!(!is_unfinished("\"(\" # {") && !is_unfinished("'{'") && !is_unfinished("max(1,\n"));
    }
}
