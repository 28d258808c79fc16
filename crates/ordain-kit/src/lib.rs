//! What a kit needs to check files of its own format. A kit is a library for one kind of game, such
//! as `ordain-conquest`, `ordain-fleet` or `ordain-globe`.
//!
//! ```
//! use ordain::{Diagnostic, Source};
//! use ordain_kit::Findings;
//!
//! let source = Source::new("fleet.txt", "3 slop");
//! let mut findings = Findings::default();
//! let unknown = Diagnostic::error("unknown-name", "there is no such ship").at(&source, 2..6);
//! let unknown = findings.suggest(unknown, "slop", ["sloop", "frigate"]);
//! findings.add(unknown);
//! assert!(findings.finish().unwrap_err().to_string().contains("did you mean `sloop`?"));
//! ```
//!
//! [`Findings`] gathers the mistakes in a file, and [`bad_json`] explains one in JSON.

#![warn(missing_docs, missing_debug_implementations)]

mod findings;

pub use findings::Findings;
#[doc(inline)]
pub use ordain::table::{bad_json, json_reason};
