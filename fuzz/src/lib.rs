//! What the targets share.

pub mod formula;
pub mod save;

use ordain::{Diagnostic, Error, Limits, Source};

/// Drawing one takes longer than most runs do.
const MOST_DRAWN: usize = 3;

/// Small enough that no input takes long.
pub fn limits() -> Limits {
    Limits::defaults().work(50_000).memory(1 << 20).value_size(2_000).reactions(8)
}

/// An input that stands for several files has a form feed between them.
pub fn parts(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|&byte| byte == b'\x0c')
}

/// The text of a file, in any encoding that is read.
pub fn source(name: &str, bytes: &[u8]) -> Option<Source> {
    accepted(Source::decode(name, bytes).map_err(Error::from))
}

/// The value, unless there is an error, which must then be a well-formed one.
#[track_caller]
pub fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    if let Err(error) = &result {
        assert!(error.diagnostics().iter().any(Diagnostic::is_error), "refused with no error");
        check_diagnostics(error.diagnostics());
    }
    result.ok()
}

/// Each must point at whole characters of its file, and be safe to show in a terminal.
pub fn check_diagnostics(diagnostics: &[Diagnostic]) {
    for found in diagnostics {
        assert!(!found.message().is_empty(), "`{}` has no message", found.code());
        if let Some((source, range)) = found.place() {
            assert!(source.text().get(range).is_some(), "misplaced: {}", found.message());
        }
    }
    for found in diagnostics.iter().take(MOST_DRAWN) {
        let drawn = found.to_string();
        assert!(!drawn.contains(|c: char| c.is_control() && c != '\n'), "a control in {drawn:?}");
    }
}
