//! Standard output and standard error. Everything that a command says goes through here.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use ordain::{Diagnostic, Error, Severity};

use crate::json::Json;

/// The size in bytes at which buffered notes are flushed to standard error. They are buffered
/// because a game may log a line for each entity.
const NOTE_BUFFER: usize = 1 << 16;

pub struct Console {
    pub json: bool,
    strict: bool,
    colour_results: bool,
    colour_notes: bool,
    notes: String,
    results_closed: bool,
    notes_closed: bool,
    errors: usize,
    warnings: usize,
}

impl Console {
    pub fn new(json: bool, strict: bool) -> Self {
        let colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        Self {
            json,
            strict,
            colour_results: colour && io::stdout().is_terminal(),
            colour_notes: colour && io::stderr().is_terminal(),
            notes: String::new(),
            results_closed: false,
            notes_closed: false,
            errors: 0,
            warnings: 0,
        }
    }

    /// Writes a line to standard output at once. The caller must escape any untrusted text in it.
    pub fn result(&mut self, line: impl std::fmt::Display) {
        self.bytes(format!("{line}\n").as_bytes());
    }

    /// Writes bytes to standard output unchanged, after flushing any buffered notes.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.flush();
        if self.results_closed {
            return;
        }
        let mut out = io::stdout().lock();
        let written = out.write_all(bytes).and_then(|()| out.flush());
        if let Err(error) = written {
            self.results_closed = true;
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.report(&Diagnostic::error("io", format!("cannot write the output: {error}")));
            }
        }
    }

    /// Buffers a line for standard error. The caller must escape any untrusted text in it.
    pub fn note(&mut self, line: impl std::fmt::Display) {
        use std::fmt::Write;
        let _ = writeln!(self.notes, "{line}");
        if self.notes.len() >= NOTE_BUFFER {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if !self.notes.is_empty() && !self.notes_closed {
            self.notes_closed = io::stderr().write_all(self.notes.as_bytes()).is_err();
            self.results_closed |= self.notes_closed && streams_are_one();
        }
        self.notes.clear();
    }

    /// Returns whether standard output is known to be closed, as after a broken pipe.
    pub fn is_closed(&self) -> bool {
        self.results_closed
    }

    /// Returns `text` in bold if standard output is a terminal with colour, and otherwise
    /// unchanged.
    pub fn bold(&self, text: &str) -> String {
        if self.colour_results { format!("\x1b[1m{text}\x1b[0m") } else { text.into() }
    }

    /// Returns the diagnostic with its final severity: `--strict` turns a warning into an error.
    pub fn judged(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let severity = if self.strict { Severity::Error } else { diagnostic.severity() };
        diagnostic.clone().with_severity(severity)
    }

    /// Applies `--strict` to a diagnostic and counts it toward the exit status, without printing
    /// it.
    pub fn count(&mut self, diagnostic: &Diagnostic) -> Diagnostic {
        let judged = self.judged(diagnostic);
        *if judged.is_error() { &mut self.errors } else { &mut self.warnings } += 1;
        judged
    }

    pub fn report(&mut self, diagnostic: &Diagnostic) {
        let judged = self.count(diagnostic);
        if self.json {
            self.note(Json::serialized(&judged));
        } else {
            self.note(format_args!("{}\n", judged.render(self.colour_notes)));
        }
    }

    pub fn report_all(&mut self, diagnostics: &[Diagnostic]) {
        diagnostics.iter().for_each(|diagnostic| self.report(diagnostic));
    }

    /// Returns the `Ok` value, or reports the error and returns `None`. The command can then go on,
    /// so that one run finds every mistake.
    pub fn accept<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.inspect_err(|error| self.report_all(error.diagnostics())).ok()
    }

    /// Resets the error count, so that the errors so far do not affect the exit status.
    pub fn forgive(&mut self) {
        self.errors = 0;
    }

    pub fn has_failed(&self) -> bool {
        self.errors > 0
    }

    /// Returns the number of errors and the number of warnings so far.
    pub fn counts(&self) -> (usize, usize) {
        (self.errors, self.warnings)
    }

    pub fn finish(mut self) -> ExitCode {
        self.flush();
        if self.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

/// Returns whether standard output and standard error are the same file or pipe, as after `2>&1`.
#[cfg(unix)]
fn streams_are_one() -> bool {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::fs::MetadataExt;
    let identity = |stream: BorrowedFd| {
        let metadata = std::fs::File::from(stream.try_clone_to_owned().ok()?).metadata().ok()?;
        Some((metadata.dev(), metadata.ino()))
    };
    identity(io::stdout().as_fd()).is_some_and(|out| Some(out) == identity(io::stderr().as_fd()))
}

#[cfg(not(unix))]
fn streams_are_one() -> bool {
    false
}
