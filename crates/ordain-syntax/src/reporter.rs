//! Gathers the diagnostics of one compilation.

use std::collections::BTreeSet;

use crate::{Diagnostic, Source, Span};

/// Nobody reads more, and each one costs time to place and to show.
const MOST_DIAGNOSTICS: usize = 5000;

/// A spelling hint searches every name, so this many comparisons are allowed in all.
const SPELLING_BUDGET: usize = 4_000_000;

/// Turns spans into diagnostics, and keeps them in the order of the files.
pub struct Reporter {
    sources: Vec<Source>,
    found: Vec<(Span, Diagnostic)>,
    errors: usize,
    spelling_budget: usize,
}

impl Reporter {
    /// A span's `file` indexes `sources`.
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

    /// Reports text that passes the limit of nesting.
    pub fn too_nested(&mut self, span: Span, limit: u32) {
        self.error(span, "limit", format!("this nests more than {limit} levels deep"))
            .hint("flatten it, or raise `nesting` under [limits] in ordain.toml");
    }

    fn add(&mut self, span: Span, diagnostic: Option<Diagnostic>) -> Report<'_> {
        let diagnostic = diagnostic.map(|d| d.at(self.source(span.file), span.range()));
        Report { reporter: self, span, diagnostic }
    }

    /// Everything reported, in the order of the files, each thing once.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(|(span, _)| (span.file, span.start));
        // Several things may start at one place, so repeats need not be neighbours.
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

/// A diagnostic that is still being written. It is filed when dropped.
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

    /// Suggests the nearest spelling, if any is near.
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

    /// Adds the hint unless there is one already.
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
