//! Sources, the one diagnostic type, the parser and the formatter. Internal to Ordain: use the
//! `ordain` crate.

pub mod ast;
mod brackets;
mod calls;
mod comments;
mod decode;
mod diagnostic;
mod essence;
mod format;
mod lexer;
mod mentions;
mod parser;
mod pasted;
#[cfg(feature = "serde")]
pub mod record;
mod render;
mod reporter;
mod sheet;
mod source;
mod stack;
mod suggest;
mod token;
pub mod wording;
mod words;

pub use calls::calls;
pub use comments::comment_of;
pub use decode::encode_like;
pub use diagnostic::{Diagnostic, Severity, related};
pub use essence::essence;
pub use format::format;
pub use lexer::Grammar;
pub use mentions::Mentions;
pub use parser::{
    DECLARATION_WORDS, Layout, STATEMENT_WORDS, parse_file, parse_formula, parse_formula_with,
    parse_script,
};
pub use pasted::{CURLY_QUOTES, LONE_CR_HINT, bare_spelling, disguise_hint, pasted_hint};
pub use render::printable;
pub use reporter::{Report, Reporter};
pub use sheet::{Position, Sheet, Stored};
pub use source::{Source, Span};
pub use stack::{Deep, fixed_stack_levels, keep_to_thread_stacks, with_large_stack, with_stack};
pub use suggest::nearest;
pub use words::{is_name, is_name_part, is_name_start, is_space, quoted};
