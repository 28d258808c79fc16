//! Gathers the diagnostics of one catalogue, fleet or ability string.

use ordain::{Diagnostic, Error, Severity};

use crate::limits::MOST_DIAGNOSTICS;

#[derive(Default)]
pub struct Notes {
    shown: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Notes {
    /// Whether a diagnostic is still worth an expensive hint.
    pub fn has_room(&self) -> bool {
        self.shown.len() < MOST_DIAGNOSTICS
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.add_located(diagnostic, |located| located);
    }

    /// Finding a place inside a long cell takes time, so it is done only for what will be shown.
    pub fn add_located(
        &mut self,
        diagnostic: Diagnostic,
        locate: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        let alike = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *alike += 1;
        if *alike <= MOST_DIAGNOSTICS {
            self.shown.push(locate(diagnostic));
        }
    }

    /// The warnings in the order of the text, or everything if there is an error.
    pub fn finish(mut self) -> Result<Vec<Diagnostic>, Error> {
        self.shown.sort_by_key(|diagnostic| diagnostic.range().map_or(usize::MAX, |at| at.start));
        for (count, severity) in
            [(self.errors, Severity::Error), (self.warnings, Severity::Warning)]
        {
            if count > MOST_DIAGNOSTICS {
                let message =
                    format!("{} more {severity}s are not shown", count - MOST_DIAGNOSTICS);
                self.shown.push(Diagnostic::error("limit", message).with_severity(severity));
            }
        }
        if self.errors > 0 { Err(self.shown.into()) } else { Ok(self.shown) }
    }
}
