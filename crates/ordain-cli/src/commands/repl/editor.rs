//! Reads what is typed, with history and completion.

use std::collections::{BTreeSet, VecDeque};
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
    /// None if the lines are not typed by a person.
    typed: Option<rustyline::Editor<Words, FileHistory>>,
    /// Lines that were pasted together.
    pasted: VecDeque<String>,
}

impl Editor {
    pub fn new() -> Result<Self, Error> {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let editor =
            || rustyline::Editor::with_config(config.max_history_size(HISTORY_LINES)?.build());
        let mut typed = is_typed().then(editor).transpose().map_err(unreadable)?;
        // There is none the first time, and the prompt works as well without.
        let _ = typed.as_mut().zip(history_file()).map(|(editor, path)| editor.load_history(&path));
        Ok(Self { typed, pasted: VecDeque::new() })
    }

    /// The next entry, which goes on while a bracket is open. None at the end of the input.
    pub fn read(&mut self, words: impl Fn() -> Words) -> Result<Option<String>, Error> {
        let Some(mut entry) = self.line(&words)? else { return Ok(None) };
        while is_unfinished(&entry) && (self.typed.is_none() || !self.pasted.is_empty()) {
            let Some(more) = self.line(&words)? else { break };
            entry = format!("{entry}\n{more}");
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

/// What Tab completes.
#[derive(Default)]
pub struct Words {
    pub all: BTreeSet<String>,
    /// What may follow a dot.
    pub fields: BTreeSet<String>,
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
    /// known path, it is a field.
    fn completions(&self, before: &str) -> (usize, Vec<String>) {
        let starting = |words: &BTreeSet<String>, start: &str| -> Vec<String> {
            words.iter().filter(|word| word.starts_with(start)).cloned().collect()
        };
        let path = before
            .trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | ':'))
            .len();
        let name = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        match starting(&self.all, &before[path..]) {
            found if !found.is_empty() => (path, found),
            _ => (
                name,
                starting(
                    if before[..name].ends_with('.') { &self.fields } else { &self.all },
                    &before[name..],
                ),
            ),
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
        let words = Words {
            all: ["pc", "pc.money", "prestige", "money", "more", ":tick"].map(String::from).into(),
            fields: ["money".into()].into(),
        };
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
