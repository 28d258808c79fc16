//! Peoples spreading, splitting and conquering on a hex map: the real Earth, or rows of text.
//!
//! ```
//! use ordain::Source;
//! use ordain_globe::{Globe, Model};
//!
//! let text = r#"
//!     map = { grid = "flat", rows = [".###"] }
//!     pop = [{ name = "size", update = "size * 2" }, { name = "dominance" }]
//!     rules = { migrate_potential = "not special.IsSameIdentity", migrate_percentage = "25" }
//!     start = [{ x = 1, y = 0, size = 100 }]
//! "#;
//! let model = Model::read(&Source::new("band.toml", text), ".")?;
//! let mut globe = Globe::new(&model, 0)?;
//! globe.step()?;
//! assert_eq!(*globe.pop_column("size")?, [150.0, 50.0]);
//! # Ok::<(), ordain::Error>(())
//! ```
//!
//! A [`Model`] is read and checked once. A [`Globe`] is the state that its turns change.
//!
//! | To | Start at |
//! |---|---|
//! | choose the seed and threads, or go on from a save | [`Globe::builder`] |
//! | stop when something happens | [`Model::condition`] |
//! | see why a pop does what it does | [`Globe::explain`] |
//! | read the state | [`Globe::census`], [`Globe::pop_column`], [`Globe::export`] |
//! | draw it | [`Globe::png`], [`Report`] |
//!
//! `docs/globe.md` in the repository is the manual.

#![warn(missing_docs, missing_debug_implementations)]

mod builder;
mod clock;
mod explain;
mod export;
mod faults;
mod globe;
mod grid;
mod hexes;
mod history;
mod image;
mod model;
mod objects;
mod people;
mod picture;
mod presence;
mod probe;
mod question;
mod report;
mod rows;
mod rule;
mod store;
mod tallies;
mod turn;
mod watch;

pub use builder::GlobeBuilder;
pub use explain::Account;
pub use export::Sheet;
pub use globe::{Census, Globe, Realm};
pub use model::{Model, ModelLoader};
pub use picture::Drawing;
pub use probe::{Colouring, Condition};
pub use question::Question;
pub use report::Report;
