//! Sources, the one diagnostic type, the parser and the formatter. Internal to Ordain: use the `ordain` crate.

pub mod ast;
mod decode;
mod diagnostic;
mod format;
mod json;
mod lexer;
mod parser;
mod render;
mod reporter;
pub mod silvertree;
mod source;
mod suggest;
mod token;
mod words;

pub use decode::encode_like;
pub use diagnostic::{Diagnostic, Severity, related};
pub use format::format;
pub use parser::{
    DECLARATION_WORDS, Layout, STATEMENT_WORDS, parse_file, parse_formula, parse_globe,
    parse_script,
};
pub use render::printable;
pub use reporter::{Report, Reporter};
pub use source::{Source, Span};
pub use suggest::nearest;
pub use words::{is_name, is_name_part, quoted};

/// Runs one level of a recursion over a tree, on a new stack if this one is nearly full. The
/// nesting limit bounds the depth; this makes it safe on a host's small threads too.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    const RESERVE: usize = 256 << 10;
    const GROWTH: usize = 4 << 20;
    if !cfg!(target_family = "wasm") {
        return stacker::maybe_grow(RESERVE, GROWTH, level);
    }
    LEVELS.set(LEVELS.get() + 1);
    let result = stacker::maybe_grow(RESERVE, GROWTH, level);
    LEVELS.set(LEVELS.get() - 1);
    result
}

thread_local! {
    static LEVELS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

/// How many levels of [`with_stack`] are running on a stack that cannot grow. Only WebAssembly has one.
pub fn fixed_stack_levels() -> Option<u32> {
    cfg!(target_family = "wasm").then(|| LEVELS.get())
}
