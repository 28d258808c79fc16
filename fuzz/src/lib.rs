//! Helpers that the fuzz targets share.

pub mod formula;
pub mod save;

use ordain::{Diagnostic, Error, Limits, Source};

/// The most diagnostics rendered from one list. Rendering one takes longer than most fuzz runs do.
const MOST_DRAWN: usize = 3;

/// Returns limits that are small enough that no input runs for long.
pub fn limits() -> Limits {
    Limits::defaults().work(50_000).memory(1 << 20).value_size(2_000).reactions(8)
}

/// Splits an input into the files that it represents, which are separated by form feeds.
pub fn parts(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|&byte| byte == b'\x0c')
}

/// Decodes a file in any supported encoding, or returns `None` if it cannot be decoded.
pub fn source(name: &str, bytes: &[u8]) -> Option<Source> {
    accepted(Source::decode(name, bytes).map_err(Error::from))
}

/// Returns the `Ok` value. For an error, asserts that its diagnostics are well-formed and returns
/// `None`.
#[track_caller]
pub fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    if let Err(error) = &result {
        assert!(error.diagnostics().iter().any(Diagnostic::is_error), "refused with no error");
        check_diagnostics(error.diagnostics());
    }
    result.ok()
}

/// Asserts that each diagnostic has a message and a span on character boundaries, and that the
/// first few render without control characters.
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
