//! The error of every call that can fail.

use std::fmt;

use crate::Diagnostic;

/// One or more errors, together with any warnings that were found in the same call.
///
/// Displaying an `Error` prints them all, with source excerpts and hints. To tell errors apart in
/// code, use [`code`](Self::code), as the wording of messages may change.
#[derive(Clone)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Diagnostic::error(code, message).into()
    }

    /// Returns all the errors and warnings, in file order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// Returns the stable code of the first error, such as `unknown-name` or `limit`.
    pub fn code(&self) -> &'static str {
        self.0.iter().find(|diagnostic| diagnostic.is_error()).map_or("", Diagnostic::code)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self(diagnostics)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
