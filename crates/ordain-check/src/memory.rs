//! Keeps checking within the `memory` limit. A short text can make a large tree: a constant is
//! copied to each use, and a draw mixes in every scope around it.
//!
//! The bytes are estimated from counts, never measured, so that every machine accepts the same
//! rules.

use ordain_syntax::{Diagnostic, Reporter, Source, Span};

use crate::Limits;
use crate::tree::Expr;

/// Checking may always use this many bytes, so that a game with a tiny `memory` limit can still be
/// checked.
const LEAST_BYTES: u64 = 64 << 20;

/// The measured bytes per token, brace, body and node, rounded up. A brace stands for a declaration
/// or a block.
const TOKEN_BYTES: u64 = 100;
const BRACE_BYTES: u64 = 2400;
const BODY_BYTES: u64 = 1000;
const NODE_BYTES: u64 = 160;

const HINT: &str =
    "move tables of values into data files, or raise `memory` under [limits] in ordain.toml";

fn allowance(limits: &Limits) -> u64 {
    limits.memory.max(LEAST_BYTES)
}

fn message(limits: &Limits) -> String {
    format!("checking the rules would take more than {} bytes of memory", allowance(limits))
}

/// Estimates the bytes of a file's syntax tree. Each word and each punctuation mark counts as a
/// token.
fn of_syntax(file: &Source) -> u64 {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'_') | !byte.is_ascii();
    let is_blank = |byte: u8| (byte == b' ') | (byte == b'\t') | (byte == b'\r');
    let text = file.text().as_bytes();
    // Branch-free `u8` counters over short chunks let the compiler vectorize this loop.
    let blocks = text.chunks(128).zip(text.get(1..).unwrap_or_default().chunks(128));
    let bytes = blocks.map(|(earlier, block)| {
        let (mut tokens, mut braces) = (0_u8, 0_u8);
        for (&before, &byte) in earlier.iter().zip(block) {
            tokens += u8::from(!(is_blank(byte) | is_word(before) & is_word(byte)));
            braces += u8::from(byte == b'{');
        }
        u64::from(tokens) * TOKEN_BYTES + u64::from(braces) * BRACE_BYTES
    });
    bytes.sum()
}

/// Returns an error if the files' syntax trees alone would exceed the memory limit.
pub fn refusal(files: &[Source], limits: &Limits) -> Option<Diagnostic> {
    let mut bytes = 0;
    let file = files.iter().find(|file| {
        bytes += of_syntax(file);
        bytes > allowance(limits)
    })?;
    Some(Diagnostic::error("limit", message(limits)).in_file(file.name()).with_hint(HINT))
}

/// The bytes that checking is estimated to have taken so far.
pub struct MemoryEstimate {
    bytes: u64,
    limits: Limits,
}

impl MemoryEstimate {
    /// Creates an estimate that starts at the size of the files' syntax trees.
    pub fn new(files: &[Source], limits: Limits) -> Self {
        Self { bytes: files.iter().map(of_syntax).sum(), limits }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn is_exhausted(&self) -> bool {
        self.bytes > allowance(&self.limits)
    }

    /// Adds a checked expression to the estimate, which was `before` when its checking began. Its
    /// subexpressions were already counted, and may have been folded away, so only the difference
    /// is added.
    pub fn count_expr(&mut self, reporter: &mut Reporter, expr: &Expr, before: u64, span: Span) {
        let whole = before + u64::from(expr.cost.own_size) * NODE_BYTES;
        self.add(reporter, whole.saturating_sub(self.bytes), span);
    }

    /// Adds tree nodes that are created outside any expression to the estimate.
    pub fn count_nodes(&mut self, reporter: &mut Reporter, nodes: usize, span: Span) {
        self.add(reporter, nodes as u64 * NODE_BYTES, span);
    }

    /// Adds the fixed overhead of a function or an effect to the estimate, without its expressions.
    pub fn count_body(&mut self, reporter: &mut Reporter, span: Span) {
        self.add(reporter, BODY_BYTES, span);
    }

    fn add(&mut self, reporter: &mut Reporter, bytes: u64, span: Span) {
        let was_within = !self.is_exhausted();
        self.bytes += bytes;
        if was_within && self.is_exhausted() {
            reporter.error(span, "limit", message(&self.limits)).hint(HINT);
        }
    }
}
