//! Builds a self-contained HTML page of facts, line charts, heat maps, figures, playable maps,
//! tables and chapters, and formats numbers and words for readers. The command and the kits use it
//! for reports.
//!
//! ```
//! use ordain_report::{LineChart, Page, Table};
//!
//! let gold = LineChart::new("Treasury", "tick", vec![0.0, 1.0, 2.0])
//!     .series("gold", vec![Some(100.0), None, Some(1250.0)]);
//! let html = Page::new("Harvest")
//!     .fact("Ticks", "2")
//!     .chart(gold)
//!     .table(Table::new("Final values", ["Name", "Value"]).row(["gold", "1250"]))
//!     .render();
//! assert!(html.contains("1,250"));
//! ```
//!
//! The page makes no requests and shows its charts without JavaScript, which only adds the
//! exact values, for the pointer and the keyboard. All text is escaped. The same input gives the same bytes.
//!
//! To work on the page, look at the output of the `gallery` example, and check the style sheet
//! and script in `assets/` with `npm ci && npm run check`. `npm test` opens reports in browsers.
//! Building the crate needs no npm.

#![warn(missing_docs, missing_debug_implementations)]

mod assets;
mod chapter;
mod chart;
mod figure;
mod heat;
mod map;
mod number;
mod pack;
mod page;
mod scale;
mod share;
mod table;
mod text;
mod words;

pub use chapter::Article;
pub use chart::LineChart;
pub use figure::Figure;
pub use heat::{HeatCell, HeatMap};
pub use map::{Atlas, Layer, Piece, Timelapse};
pub use number::{abridged, rounded};
pub use ordain_syntax::wording::{and_list, plural, shortened};
pub use page::Page;
pub use scale::{ColourScale, Rgb};
pub use share::Share;
pub use table::Table;
pub use text::Text;
pub use words::{counted, grouped, in_percent, listed, percent, quoted, shortened_apart};
