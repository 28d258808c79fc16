//! The rows of a frame in which a statement has faulted.

use ordain_builtins::Cause;

/// The faults of one statement in one frame.
#[derive(Debug, Default)]
pub struct Failures {
    pub count: u64,
    /// The first row that faulted, and the cause.
    pub first: Option<(usize, Cause)>,
}

impl Failures {
    /// Adds the faults of other rows.
    pub fn merge(&mut self, more: Self) {
        if let Some((row, cause)) = more.first {
            self.note(row, more.count, cause);
        }
    }

    pub fn note(&mut self, row: usize, count: u64, cause: Cause) {
        self.count += count;
        if self.first.as_ref().is_none_or(|(first, _)| row < *first) {
            self.first = Some((row, cause));
        }
    }
}
