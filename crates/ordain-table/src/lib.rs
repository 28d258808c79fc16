//! Reads tables from CSV, JSON and workbooks, and writes them as CSV. Use it as `ordain::table`.
//!
//! ```
//! use ordain_syntax::Source;
//! use ordain_table::Table;
//!
//! let source = Source::new("Nation.csv", "Nations of 1836\nName;Area\nBaden;15.070,5\n");
//! let table = Table::read(&source, &["name", "area"]).unwrap();
//! let mut errors = Vec::new();
//! assert_eq!(table.column("name").unwrap().text(0), Some("Baden"));
//! assert_eq!(table.column("area").unwrap().numbers(&mut errors), [Some(15070.5)]);
//! ```

#![warn(missing_docs, missing_debug_implementations)]

mod capped;
mod column;
mod comments;
mod elements;
mod format;
mod guard;
mod header;
mod json;
mod list;
mod marks;
mod names;
mod number;
mod objects;
mod scan;
mod stored;
mod table;
mod totals;
#[cfg(feature = "workbooks")]
mod workbook;
mod write;

pub use column::Column;
pub use elements::{Elements, ListFormat};
pub use format::{Format, decode};
pub use json::{bad_json, json_reason};
pub use table::Table;
pub use write::{Element, ListCell, Writer};
