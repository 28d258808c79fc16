//! Imports entities from tables, and exports them again.

mod cells;
mod export;
mod flaws;
mod import;
mod items;
mod join;
mod lists;
mod naming;
mod origins;
mod patch;
mod setup_done;

pub(crate) use import::load;
pub use items::PackageTables;
#[cfg(feature = "fs")]
pub use items::{ItemTable, Precedence, precedence, table_of};
pub(crate) use join::join;
pub(crate) use origins::Origin;
pub(crate) use setup_done::SetupDone;
#[cfg(feature = "fs")]
pub use setup_done::TABLE as SETUP_DONE;

use crate::Diagnostic;

/// The maximum number of similar errors shown per column, as a mistake often repeats in every row.
const MOST_REPEATS: usize = 20;

/// Reports the first `MOST_REPEATS` of a list of similar mistakes, and how many more there are.
fn report<T>(found: &mut Vec<Diagnostic>, mistakes: Vec<T>, describe: impl FnMut(T) -> Diagnostic) {
    let more = mistakes.len().saturating_sub(MOST_REPEATS);
    found.extend(mistakes.into_iter().take(MOST_REPEATS).map(describe));
    if let Some(last) = found.pop_if(|_| more > 0) {
        found.push(last.with_hint(format!("{more} more row(s) have the same fault")));
    }
}
