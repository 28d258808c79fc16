//! The one type for every error and warning.

use std::fmt;
use std::ops::Range;

use crate::Source;
use crate::sheet::separators;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The operation cannot continue.
    Error,
    /// Legal, but probably wrong.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// An error or a warning, with its location and hints. It displays with an excerpt of its source.
#[derive(Clone)]
pub struct Diagnostic(pub(crate) Box<Parts>);

#[derive(Clone)]
pub(crate) struct Parts {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub file: Option<String>,
    pub place: Option<Place>,
    pub related: Vec<(Place, String)>,
    pub hints: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Place {
    pub source: Source,
    pub range: Range<usize>,
}

impl Place {
    fn new(source: &Source, range: Range<usize>) -> Self {
        let start = source.text().floor_char_boundary(range.start);
        let end = source.text().ceil_char_boundary(range.end).max(start);
        Self { source: source.clone(), range: start..end }
    }

    pub fn line(&self) -> usize {
        self.source.line_at(self.range.start).0
    }

    pub fn column(&self) -> usize {
        let (_, line) = self.source.line_at(self.range.start);
        let before = &self.source.text()[line.start..self.range.start];
        match self.source.as_sheet() {
            Some(_) => separators(before, b',').count() + 1,
            None => before.chars().count() + 1,
        }
    }

    pub fn cell(&self) -> Option<String> {
        Some(self.source.as_sheet()?.reference(self.line(), self.column()))
    }
}

impl Diagnostic {
    /// Makes an error. `code` is a stable name for its kind, such as `unknown-name`.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            severity: Severity::Error,
            code,
            message: message.into(),
            file: None,
            place: None,
            related: Vec::new(),
            hints: Vec::new(),
        }))
    }

    /// Makes a warning.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::error(code, message).with_severity(Severity::Warning)
    }

    /// Sets the location to a byte range of `source`.
    #[must_use]
    pub fn at(mut self, source: &Source, bytes: Range<usize>) -> Self {
        self.0.place = Some(Place::new(source, bytes));
        self
    }

    /// Names the file, for a problem that has no particular location in it.
    #[must_use]
    pub fn in_file(mut self, name: impl Into<String>) -> Self {
        self.0.file = Some(name.into());
        self
    }

    /// Adds a hint on how to fix the problem.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    /// Suggests the candidate that is spelled most like `name`, if one is close.
    #[must_use]
    pub fn with_nearest<'a>(
        self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let Some(near) = crate::nearest(name, candidates) else { return self };
        let suggested = self.with_hint(format!("did you mean `{near}`?"));
        crate::disguise_hint(name, near).into_iter().fold(suggested, Self::with_hint)
    }

    /// Adds a second, labelled location that helps to explain the problem.
    #[must_use]
    pub fn with_related(
        mut self,
        source: &Source,
        bytes: Range<usize>,
        label: impl Into<String>,
    ) -> Self {
        self.0.related.push((Place::new(source, bytes), label.into()));
        self
    }

    /// Changes the severity, as a strict mode does.
    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Whether this is an error.
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// The stable name of this kind of diagnostic.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The hints on how to fix the problem.
    pub fn hints(&self) -> &[String] {
        &self.0.hints
    }

    /// The name of the file.
    pub fn file(&self) -> Option<&str> {
        self.0.place.as_ref().map(|place| place.source.name()).or(self.0.file.as_deref())
    }

    /// The line number, counted from 1, if the diagnostic has a location.
    pub fn line(&self) -> Option<usize> {
        self.0.place.as_ref().map(Place::line)
    }

    /// The column, counted in characters from 1, if the diagnostic has a location.
    pub fn column(&self) -> Option<usize> {
        self.0.place.as_ref().map(Place::column)
    }

    /// The sheet and the cell, such as `Good!C7`, if the location is in a workbook. There
    /// [`line`](Self::line) and [`column`](Self::column) count rows and cells.
    pub fn cell(&self) -> Option<String> {
        self.0.place.as_ref()?.cell()
    }

    /// The byte range in the source, if the diagnostic has a location.
    pub fn range(&self) -> Option<Range<usize>> {
        self.0.place.as_ref().map(|place| place.range.clone())
    }

    /// The source and the byte range in it, if the diagnostic has a location.
    pub fn place(&self) -> Option<(&Source, Range<usize>)> {
        self.0.place.as_ref().map(|place| (&place.source, place.range.clone()))
    }
}

/// Returns a diagnostic's secondary locations, each as a source, a byte range and a label.
pub fn related(diagnostic: &Diagnostic) -> impl Iterator<Item = (&Source, Range<usize>, &str)> {
    let related = diagnostic.0.related.iter();
    related.map(|(place, label)| (&place.source, place.range.clone(), label.as_str()))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}
