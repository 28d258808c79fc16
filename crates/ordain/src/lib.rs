//! A rules engine for strategy and simulation games: checked at load, as fast as hand-written
//! loops, and bit-exact on every machine.
//!
//! A formula can be used on its own:
//!
//! ```
//! let damage = ordain::Formula::compile("max(strength * 2 - armor, 1)", &["strength", "armor"])?;
//! assert_eq!(damage.call(&[15.0, 4.0])?, 26.0);
//! # Ok::<(), ordain::Error>(())
//! ```
//!
//! Rules run a whole world:
//!
//! ```
//! use ordain::{Rules, World};
//!
//! let rules = Rules::compile(
//!     "kind Nation { literacy: number; prestige: int }
//!      rule renown { Nation where literacy > 70 { prestige += 5 } }",
//! )?;
//! let literacy = rules.field::<f64>("Nation", "literacy")?;
//! let prestige = rules.field::<f64>("Nation", "prestige")?;
//!
//! let mut world = World::new(&rules, 0)?;
//! let france = world.spawn(rules.kind("Nation")?).set(literacy, 82.0).finish()?;
//! world.tick()?;
//! assert_eq!(world.get(france, prestige)?, 5.0);
//! # Ok::<(), ordain::Error>(())
//! ```
//!
//! [`Rules`] are compiled once and shared. A [`World`] is the state that they change, and the host
//! decides when it ticks. Names are resolved once, into handles such as [`Field`] and [`Effect`].
//!
//! | To | Start at |
//! |---|---|
//! | evaluate formulas, with no world | [`Formula`], [`Context`] |
//! | compile rules from several texts, with data or host functions | [`Rules::builder`] |
//! | read and write one entity | [`World::get`], [`World::set`], [`World::spawn`], [`World::find`] |
//! | read and write a whole kind | [`World::column`], [`World::fill`] |
//! | run rules | [`World::tick`], [`World::call`], [`World::apply`], [`World::eval`] |
//! | hear from rules | [`World::take_messages`], [`World::faults`] |
//! | add mods, and reload | [`Mod`], [`World::reload`] |
//! | show tooltips and choices | [`World::tooltip`], [`World::explain`], [`World::preview`], [`World::choices`] |
//! | list and take actions | [`World::offers`], [`World::preview_action`], [`World::take`] |
//! | keep a view up to date | [`ChangeFeed`], [`World::changes`] |
//! | build an inspector or an editor | [`Rules::schema`] |
//! | try moves and take them back | [`World::checkpoint`], [`World::roll_back`] |
//! | spread a tick over frames | [`World::tick_phase`] |
//! | find what went wrong | [`Diff`], [`World::tick_by_phases`], [`World::trace`] |
//! | compare, save and load | [`Rules::digest`], [`World::hash`], [`World::save`], [`WorldBuilder::load`] |
//! | bound what rules may use | [`Limits`] |
//! | build a loop or a file format of your own, as the kits do | [`Threads`], [`FloatGuard`], [`Random`], [`hints`] |
//!
//! Every call that can fail returns an [`Error`], which displays with source excerpts and hints.
//! `docs/embedding.md` in the repository is the guide.
//!
//! These features are on by default: `fs` reads game folders (`Rules::load`) and writes files, `tables`
//! reads and writes CSV, `serde` converts values, `fluent` translates events, and `silvertree` and
//! `globe` add those [dialects](Dialect). `workbooks`, which is off, reads tables from spreadsheets.
//!
//! The items in this reference and the error codes stay compatible in later versions. The wording
//! of messages may change, and so may hidden items, which exist for the `ordain` command.

#![warn(missing_docs, missing_debug_implementations)]

mod access;
mod actions;
mod bounds;
mod builder;
mod checkpoint;
mod choice;
mod columns;
mod constants;
mod context;
#[cfg(feature = "tables")]
mod data;
mod diff;
mod digest;
mod error;
mod example;
mod feed;
mod field;
mod float_guard;
mod formula;
#[cfg(feature = "fs")]
mod fs;
mod host;
mod inspect;
mod keys;
mod limits;
mod load_order;
#[cfg(feature = "fluent")]
mod locale;
mod names;
mod numbers;
mod overrides;
mod package;
mod query;
mod random;
#[cfg(feature = "serde")]
mod record;
mod rules;
pub mod schema;
mod start;
mod testing;
mod threads;
mod upgrade;
mod versions;
mod world;

pub use access::Spawn;
pub use builder::RulesBuilder;
pub use checkpoint::Checkpoint;
pub use choice::{Choice, ChoiceOption};
pub use context::Context;
pub use diff::{Action, Change, Diff, Preview};
pub use digest::Digest;
pub use error::Error;
pub use feed::{ChangeFeed, Changes, FieldChanges, GlobalChange, KindChanges};
pub use field::{ColumnType, Field, FieldType, Global, Kind};
pub use float_guard::FloatGuard;
pub use formula::{Formula, Outcome, RowFaults};
#[cfg(feature = "fs")]
pub use fs::{read_source, write_file};
pub use host::Call;
pub use inspect::Phase;
pub use limits::{Limit, Limits};
pub use numbers::{display_number, format_number};
pub use ordain_dialects::Dialect;
pub use ordain_exec::{
    ActionCost, Entity, Explanation, Failure, Fault, Input, Message, Object, Offer, PlanNode, Role,
    StatLine, Taken, Term, Tooltip, TooltipLine, Value, Write,
};
pub use ordain_syntax::{
    Diagnostic, Severity, Source, keep_to_thread_stacks, printable, with_large_stack,
};
pub use overrides::Override;
pub use package::Mod;
pub use query::{Effect, Query, Script};
pub use random::Random;
#[cfg(feature = "serde")]
pub use record::Record;
pub use rules::Rules;
pub use schema::Schema;
pub use start::{Evaluator, WorldBuilder};
pub use testing::TestOutcome;
pub use threads::Threads;
pub use world::{StateHash, World};

/// The files of games and mods, for tools that pack, copy or watch them.
#[cfg(feature = "fs")]
pub mod files {
    pub use crate::fs::{
        FileSystem, Links, Listing, PackageFile, Role, decode_tables, is_package,
        read_source_with_warning, read_tables, write_files,
    };
}

/// The helpers behind Ordain's own hints, for a host that reports a [`Diagnostic`] about a file
/// format of its own.
pub mod hints {
    pub use ordain_syntax::{LONE_CR_HINT, nearest, pasted_hint};
}

/// Ordain's CSV reader and writer, for a host's own tables that hold no entities.
///
/// ```
/// use ordain::{Source, table::Table};
///
/// let source = Source::new("ships.csv", "Name;Speed\nsloop;12,5\n");
/// let table = Table::read(&source, &["name", "speed"])?;
/// let mut errors = Vec::new();
/// assert_eq!(table.column("speed").unwrap().numbers(&mut errors), [Some(12.5)]);
/// # Ok::<(), ordain::Error>(())
/// ```
#[cfg(feature = "tables")]
pub mod table {
    pub use ordain_table::{Column, Element, ListCell, Table, Writer, bad_json, json_reason};
}

/// What the `ordain` command and its language server need. It may change in any release.
#[doc(hidden)]
#[cfg(feature = "fs")]
pub mod internal {
    pub use crate::data::{ItemTable, Precedence, SETUP_DONE, precedence, table_of};
    pub use crate::fs::{is_stream, resolve};
    pub use ordain_table::Format;
}

#[cfg(all(doctest, feature = "fs"))]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(all(doctest, feature = "serde", feature = "silvertree", feature = "globe"))]
#[doc = include_str!("../../../docs/formulas.md")]
struct FormulaGuide;
