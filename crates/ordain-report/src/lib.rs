//! Builds a self-contained HTML page of facts, line charts, heat maps, figures, playable maps and
//! tables, and formats numbers and words for readers. The command and the kits use it for reports.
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
//! exact values under the pointer. All text is escaped. The same input gives the same bytes.
//!
//! To work on the page, look at the output of the `gallery` example, and check the style sheet
//! and script in `assets/` with `npm ci && npm run check`. Building the crate needs no npm.

#![warn(missing_docs, missing_debug_implementations)]

mod chart;
mod figure;
mod heat;
mod map;
mod number;
mod page;
mod scale;
mod share;
mod table;
mod words;

pub use chart::LineChart;
pub use figure::Figure;
pub use heat::{HeatCell, HeatMap};
pub use map::{Atlas, Layer, Timelapse};
pub use number::{abridged, rounded};
pub use ordain_syntax::wording::{and_list, plural, shortened};
pub use page::Page;
pub use scale::{ColourScale, Rgb};
pub use share::Share;
pub use table::Table;
pub use words::{counted, grouped, listed, percent, quoted};
