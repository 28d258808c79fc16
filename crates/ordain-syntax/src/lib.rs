//! Sources, the one diagnostic type, and the parser. Internal to Ordain: use the `ordain` crate.

mod decode;
mod diagnostic;
mod render;
mod source;
mod suggest;

pub use diagnostic::{Diagnostic, Severity};
pub use render::printable;
pub use source::{Source, Span};
pub use suggest::nearest;
