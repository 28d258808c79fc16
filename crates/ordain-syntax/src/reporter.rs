//! Gathers the diagnostics of one compilation.

use std::collections::BTreeSet;

use crate::{Diagnostic, Source, Span};

/// The most diagnostics that are kept. Nobody reads more, and each takes time to locate and render.
const MOST_DIAGNOSTICS: usize = 5000;

/// The most name comparisons for spelling hints in one compilation, as each hint searches every
/// name.
const SPELLING_BUDGET: usize = 4_000_000;

/// Turns spans into diagnostics, and keeps them in the order of the files.
pub struct Reporter {
    sources: Vec<Source>,
    found: Vec<(Span, Diagnostic)>,
    errors: usize,
    spelling_budget: usize,
}

impl Reporter {
    /// Creates a reporter. The `file` of each span is an index into `sources`.
    pub fn new(sources: Vec<Source>) -> Self {
        Self { sources, found: Vec::new(), errors: 0, spelling_budget: SPELLING_BUDGET }
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub fn source(&self, file: u32) -> &Source {
        &self.sources[file as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source(span.file).text()[span.range()]
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn error(
        &mut self,
        span: Span,
        code: &'static str,
        message: impl Into<String>,
    ) -> Report<'_> {
        self.errors += 1;
        let wanted = self.errors <= MOST_DIAGNOSTICS;
        self.add(span, wanted.then(|| Diagnostic::error(code, message)))
    }

    pub fn warning(
        &mut self,
        span: Span,
        code: &'static str,
        message: impl Into<String>,
    ) -> Report<'_> {
        let wanted = self.found.len() < MOST_DIAGNOSTICS;
        self.add(span, wanted.then(|| Diagnostic::warning(code, message)))
    }

    /// Reports that the code at `span` exceeds the nesting limit.
    pub fn too_nested(&mut self, span: Span, limit: u32) {
        self.error(span, "limit", format!("this nests more than {limit} levels deep"))
            .hint("flatten it, or raise `nesting` under [limits] in ordain.toml");
    }

    fn add(&mut self, span: Span, diagnostic: Option<Diagnostic>) -> Report<'_> {
        let diagnostic = diagnostic.map(|d| d.at(self.source(span.file), span.range()));
        Report { reporter: self, span, diagnostic }
    }

    /// Returns the diagnostics, sorted by file and position, without duplicates.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(|(span, _)| (span.file, span.start));
        // Several diagnostics may start at one position, so duplicates need not be adjacent.
        let mut seen = BTreeSet::new();
        self.found.retain(|(span, found)| seen.insert((*span, found.message().to_owned())));
        let mut all: Vec<_> = self.found.into_iter().map(|(_, diagnostic)| diagnostic).collect();
        if self.errors > MOST_DIAGNOSTICS {
            let message = format!("only {MOST_DIAGNOSTICS} of {} errors are shown", self.errors);
            all.push(Diagnostic::error("limit", message));
        }
        all
    }
}

/// A diagnostic under construction. It is added to the reporter when it is dropped.
pub struct Report<'a> {
    reporter: &'a mut Reporter,
    span: Span,
    diagnostic: Option<Diagnostic>,
}

impl Report<'_> {
    pub fn hint(&mut self, hint: impl Into<String>) -> &mut Self {
        self.diagnostic = self.diagnostic.take().map(|d| d.with_hint(hint));
        self
    }

    /// Suggests the candidate that is spelled most like `name`, if one is close.
    pub fn nearest<'n>(
        &mut self,
        name: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> &mut Self {
        let budget = &mut self.reporter.spelling_budget;
        let affordable = candidates.into_iter().take(*budget).inspect(|_| *budget -= 1);
        self.diagnostic = self.diagnostic.take().map(|d| d.with_nearest(name, affordable));
        self
    }

    /// Adds `hint` unless the diagnostic already has a hint.
    pub fn or_hint(&mut self, hint: impl Into<String>) -> &mut Self {
        if self.diagnostic.as_ref().is_some_and(|d| d.hints().is_empty()) {
            self.hint(hint)
        } else {
            self
        }
    }

    pub fn related(&mut self, span: Span, label: impl Into<String>) -> &mut Self {
        let source = self.reporter.source(span.file);
        self.diagnostic =
            self.diagnostic.take().map(|d| d.with_related(source, span.range(), label));
        self
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        self.reporter.found.extend(self.diagnostic.take().map(|d| (self.span, d)));
    }
}
