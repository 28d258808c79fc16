//! Limits repeated errors, so that a mistake on every row does not bury the other errors.

use ordain_syntax::Diagnostic;
use ordain_syntax::wording::{examples, plural, quote};

/// The most errors shown for one column or part of a table. It is enough to show a pattern.
const MOST_ERRORS: usize = 20;

/// Appends the first `MOST_ERRORS` diagnostics to a list, and only counts the rest.
pub struct Capped<'a> {
    errors: &'a mut Vec<Diagnostic>,
    count: usize,
    first_hidden: Option<Diagnostic>,
}

impl<'a> Capped<'a> {
    pub fn new(errors: &'a mut Vec<Diagnostic>) -> Self {
        Self { errors, count: 0, first_hidden: None }
    }

    pub fn push(&mut self, error: impl FnOnce() -> Diagnostic) {
        if self.count < MOST_ERRORS {
            self.errors.push(error());
        } else if self.count == MOST_ERRORS {
            self.first_hidden = Some(error());
        }
        self.count += 1;
    }

    /// Adds a summary of how many diagnostics were left out for `part` of `file`, if any were.
    pub fn finish(self, file: &str, part: &str) {
        if let Some(first) = self.first_hidden {
            let more = self.count - MOST_ERRORS;
            let noun = if first.is_error() { "error" } else { "warning" };
            let message = format!("{more} more {} in {part}", plural(more, noun));
            let summary = Diagnostic::error(first.code(), message).with_severity(first.severity());
            self.errors.push(summary.in_file(file));
        }
    }
}

/// The first few names, each in backticks.
pub fn list(names: &[&str]) -> String {
    examples(names.iter().map(|name| quote(name)), MOST_ERRORS)
}
